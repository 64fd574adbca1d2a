package resets

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// world has a pool that grows to the most queries that have been open at once.
type world struct {
	locks   struct{ size uint8 }
	open    uint8
	queries int
}

func (w *world) inQuery(f func()) {
	w.queries++
	w.open++
	w.locks.size = max(w.locks.size, w.open)
	f()
	w.open--
}

func TestEachResetIsCountedOnce(t *testing.T) {
	w := &world{}
	counter := NewCounter(w, w.inQuery, "locks", "size")
	for resets := range 3 {
		require.Equal(t, resets, counter.Count())
		queries := w.queries
		require.Equal(t, resets, counter.Count())
		require.Equal(t, queries, w.queries, "without a reset, no query is opened")
		require.Zero(t, w.open)

		w.locks.size = 0
		w.inQuery(func() {}) // the host goes on after its reset
	}
}

func TestAWorldWithoutTheFieldIsLeftAlone(t *testing.T) {
	for _, path := range [][]string{{"locks", "length"}, {"gone", "size"}, {"locks"}, {"queries"}} {
		w := &world{}
		counter := NewCounter(w, w.inQuery, path...)
		require.Zero(t, counter.Count()+counter.Count(), path)
		require.Zero(t, w.queries, path)
	}
}
