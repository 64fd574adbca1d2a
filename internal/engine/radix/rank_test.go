package radix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/parallel"
)

func TestARankIsThePlaceInSortedOrder(t *testing.T) {
	pool, err := parallel.New(3)
	require.NoError(t, err)
	defer pool.Close()
	rng := rand.New(rand.NewPCG(1, 1))
	var ranker Ranker
	for _, n := range []int{256, 100_001, 1000, 40_000} {
		spread := 1 + rng.IntN(maxSpread)
		lowest := []uint64{0, 1<<63 - 100, math.MaxUint64 - uint64(n*spread) + 1}[rng.IntN(3)]
		keys := make([]uint64, n)
		for i, offset := range rng.Perm(n * spread)[:n] {
			keys[i] = lowest + uint64(offset)
		}
		sorted := slices.Sorted(slices.Values(keys))
		want := make([]uint32, n)
		for i, key := range keys {
			rank, _ := slices.BinarySearch(sorted, key)
			want[i] = 3 * uint32(rank)
		}
		ranks := make([]uint32, n)
		rank := func() bool {
			ranked, err := ranker.Rank(pool, keys, ranks, 3)
			require.NoError(t, err)
			require.True(t, slices.Equal(want, ranks), "of %d keys", n)
			return ranked
		}
		require.True(t, rank())
		keys[0] = keys[n-1]
		require.False(t, rank(), "a key repeats")
		keys[0] ^= 1 << 50
		require.False(t, rank(), "a key is far from the rest")
	}
}
