package frame

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAShortlistHoldsEveryPickUpToItsBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	orders := []func(i int) sortKey{
		func(i int) sortKey { return sortKey{uid: uint64(i)} },
		func(i int) sortKey { return sortKey{uid: ^uint64(i)} },
		func(int) sortKey { return sortKey{} },
		func(int) sortKey { return sortKey{uid: rng.Uint64N(20)} },
		func(int) sortKey { return sortKey{rng.Uint64N(2), rng.Uint64N(3), rng.Uint64()} },
	}
	for round := range 500 {
		var l shortlist
		l.reset(1 + rng.IntN(100))
		keys := make([]sortKey, rng.IntN(2000))
		for i := range keys {
			keys[i] = orders[round%len(orders)](i)
			l.offer([]pick{{key: keys[i]}})
		}
		l.trim(0)

		slices.SortFunc(keys, sortKey.compare)
		higher := slices.DeleteFunc(slices.Clone(keys), func(key sortKey) bool { return key == keys[0] })
		if len(higher) >= l.wanted {
			last := append(keys[:1:1], higher...)[l.wanted-1] // the lowest key counts once
			keys = slices.DeleteFunc(keys, func(key sortKey) bool { return key.compare(last) > 0 })
			require.Equal(t, last, l.bound)
		}
		got := make([]sortKey, len(l.picks))
		for i, p := range l.picks {
			got[i] = p.key
		}
		slices.SortFunc(got, sortKey.compare)
		require.Equal(t, keys, got)
	}
}

func TestOnlyTiesMakeAShortlistGrow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var l shortlist
	for wanted := 1; wanted < 40; wanted++ {
		l.reset(wanted)
		full := l.trimAt
		for uid := uint64(1 << 20); uid > 1<<19; uid -= 1 + rng.Uint64N(100) {
			l.offer([]pick{{key: sortKey{uid: uid}}})
		}
		require.Equal(t, full, l.trimAt, "with %d wanted", wanted)
	}
}

func TestAShuffleHasEachIndexOnceAndJumpsAbout(t *testing.T) {
	for n := 1; n < 300; n++ {
		order := appendShuffled(nil, n)
		highest, records := uint32(0), 0
		for _, at := range order[1:] {
			if at > highest {
				highest, records = at, records+1
			}
		}
		require.LessOrEqual(t, records, 2*bits.Len(uint(n)), "of %d", n)
		require.Len(t, order, n)
		for i, at := range slices.Sorted(slices.Values(order)) {
			require.EqualValues(t, i, at)
		}
	}
}
