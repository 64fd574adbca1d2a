package flatten

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheIndexAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var x index
	model := map[int32]bool{}
	for range 20_000 {
		number := rng.Int32N(300)
		hash := -uint32(number % 40) // they collide, and wrap round the table's end
		found := x.find(hash, func(other int32) bool { return other == number })
		require.Equal(t, model[number], found == number)
		if model[number] {
			x.remove(hash, number)
		} else {
			x.add(hash, number)
		}
		model[number] = !model[number]
	}
}
