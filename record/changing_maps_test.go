package record

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"
)

func TestAChangingMapIsRecordedExactly(t *testing.T) {
	type Address struct {
		Floor  int8
		Street string
	}
	// The recorder matches keys in one way for up to 12 entries, and in another for more.
	for _, size := range []int{5, 12, 13, 1000} {
		t.Run(fmt.Sprint("float/", size), func(t *testing.T) {
			testChangingMap(t, size, func(i int) float64 {
				if i%7 == 0 {
					return math.NaN()
				}
				return float64(i)
			})
		})
		t.Run(fmt.Sprint("string/", size), func(t *testing.T) {
			testChangingMap(t, size, func(i int) string { return fmt.Sprint("key ", i) })
		})
		t.Run(fmt.Sprint("struct/", size), func(t *testing.T) {
			testChangingMap(t, size, func(i int) Address { return Address{int8(i % 3), fmt.Sprint("street ", i/3)} })
		})
	}
}

// testChangingMap adds, changes and deletes entries of a map that stays at about one size.
func testChangingMap[K comparable](t *testing.T, size int, keyOf func(int) K) {
	type Ledger struct{ Entries map[K]int }
	entries := map[K]int{}
	world := ark.NewWorld()
	ark.AddResource(world, &Ledger{entries})
	d, rec := startOn(t, world, 1, Options{})
	random := rand.New(rand.NewPCG(1, uint64(size)))
	for tick := range 60 {
		if tick%20 == 0 {
			clear(entries) // nothing else removes a NaN
		}
		for range random.IntN(size) {
			delete(entries, keyOf(random.IntN(2*size)))
		}
		wanted := size - 1 + random.IntN(3)
		for len(entries) < wanted {
			entries[keyOf(random.IntN(2*size))] = random.Int()
		}
		d.Tick()
		requireLastIsExact(t, d, rec)

		d.Tick()
		_, end := rec.ring.Span()
		require.Empty(t, changesOf(t, rec, end-1), "nothing has changed since tick %d", tick)
	}
}
