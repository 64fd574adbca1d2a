package radix_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/parallel"
)

func TestSortEqualsAComparisonSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	pool, err := parallel.New(3)
	require.NoError(t, err)
	defer pool.Close()
	var sorter radix.Sorter
	for round := range 300 {
		n := rng.IntN(1 << rng.IntN(14))
		if round%50 == 0 {
			n += 100_000 // enough for the pool
		}
		column := func() []uint64 {
			keys, base, width := make([]uint64, n), rng.Uint64(), rng.IntN(65)
			for i := range keys {
				keys[i] = base + rng.Uint64()>>width
				if rng.IntN(n) == 0 {
					keys[i] = -uint64(rng.IntN(2))
				}
			}
			return keys
		}
		first, second, unique := column(), column(), make([]uint64, n)
		order, want := make([]uint64, n), rng.Perm(n)
		for i, row := range want {
			order[i], unique[row] = uint64(row), uint64(n-row)
		}
		slices.SortFunc(want, func(a, b int) int {
			return cmp.Or(cmp.Compare(first[a], first[b]), cmp.Compare(second[a], second[b]), cmp.Compare(b, a))
		})

		require.NoError(t, sorter.Sort(pool, order, make([]uint64, n), first, second, unique))
		got := make([]int, n)
		for i, element := range order {
			got[i] = radix.Row(element)
		}
		require.Equal(t, want, got)
	}
}
