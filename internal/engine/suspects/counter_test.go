package suspects

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACounterAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c counter
	for _, words := range []uint64{1, 4, 30, 1000} {
		want := map[uint64]int{}
		c.clear()
		for range 40 * words {
			word := random.Uint64N(words) << (random.IntN(2) * 50)
			if random.IntN(5) < 2 {
				want[word]++
				require.Equal(t, want[word], c.add(word))
			} else {
				want[word] = max(want[word]-1, 0)
				require.Equal(t, want[word], c.remove(word))
			}
			if want[word] == 0 {
				delete(want, word)
			}
			require.Equal(t, want[word] > 0, c.has(word))
			require.Equal(t, len(want), c.distinct)
		}
	}
}
