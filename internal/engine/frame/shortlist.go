package frame

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// pick is an entity that passed the filters, and may be within its budget.
type pick struct {
	key        sortKey
	table, row uint32
}

const pickBytes = 32

// shortlist keeps the picks with the lowest sort keys, out of those that the workers offer. It holds
// every pick whose key is at most its bound. When it is full it drops the worse half, which lowers the
// bound. That takes a few branch-free steps for each pick, whereas a heap would mispredict a branch at
// every level.
type shortlist struct {
	picks  []pick
	bound  sortKey
	wanted int
	trimAt int    // the length at which the list is full
	random uint32 // the state of the generator that chooses pivots
	// busy is a spin lock. It is held for only microseconds, and the runtime may allocate when a
	// goroutine waits on a mutex.
	busy atomic.Bool
}

func (l *shortlist) reset(wanted int) {
	l.bound = lastKey
	l.wanted = wanted
	l.trimAt = 2*wanted + wanted/2
	l.picks = slices.Grow(l.picks[:0], l.trimAt)
}

// offer adds the picks that are within the bound, and returns the new bound. Any worker may call it.
func (l *shortlist) offer(picks []pick) sortKey {
	const spins = 1 << 12
	for polls := 0; l.busy.Load() || l.busy.Swap(true); polls++ {
		if polls > spins {
			runtime.Gosched()
		}
	}
	defer l.busy.Store(false)
	for i := range picks {
		if l.bound.less(picks[i].key) {
			continue
		}
		l.picks = append(l.picks, picks[i])
		if len(l.picks) == l.trimAt {
			l.halve()
		}
	}
	return l.bound
}

// halve drops about the worse half of the picks. If ties prevent that, the list grows instead.
func (l *shortlist) halve() {
	picks := l.picks
	needed := l.needed()
	if needed > len(picks)/2 {
		l.trimOrGrow()
		return
	}
	// Start near the median, and try higher pivots until one keeps enough picks.
	pivot := l.bound
	kept := 0
	for below := len(picks) / 2; kept < needed; below = (below + len(picks)) / 2 {
		pivot = l.pivot(picks, below)
		kept = 0
		for i := range picks {
			kept += int(picks[i].key.borrow(pivot, 1))
		}
	}
	if kept == len(picks) { // ties, or an unlucky pivot in a short list
		l.bound = pivot
		l.trimOrGrow()
		return
	}
	kept = 0
	for i := range picks {
		within := picks[i].key.borrow(pivot, 1)
		picks[kept] = picks[i]
		kept += int(within)
	}
	l.bound = pivot
	l.picks = picks[:kept]
}

func (l *shortlist) trimOrGrow() {
	l.trim(0)
	if len(l.picks) > l.trimAt/2 {
		l.trimAt *= 2
	}
}

// needed returns how many picks to keep. That is the number wanted, with all picks that share the lowest
// key counting as one. Large ties usually happen at the lowest key, for example among entities whose UID
// was never set. A large tie at any other key costs another scan.
func (l *shortlist) needed() int {
	lowest := lastKey
	duplicates := 0
	for i := range l.picks {
		key := l.picks[i].key
		if key.less(lowest) {
			lowest = key
			duplicates = 0
		} else if key == lowest {
			duplicates++
		}
	}
	return l.wanted + duplicates
}

// trim lowers the bound until the list has the needed picks and at most slack more, apart from ties.
// It is a quickselect that stops early.
func (l *shortlist) trim(slack int) {
	needed := l.needed()
	lo, hi := 0, len(l.picks)
	for len(l.picks) > needed+slack && hi >= needed && lo < hi {
		target := min(needed+slack/2, hi-1)
		pivot := l.pivot(l.picks[lo:hi], target-lo)
		end := lo + partition(l.picks[lo:hi], pivot, 1)
		if end < needed {
			lo = end
			continue
		}
		l.bound = pivot
		l.picks = l.picks[:end]
		if end == hi { // the pivot is the range's highest key, so exclude it to make progress
			end = lo + partition(l.picks[lo:hi], pivot, 0)
		}
		hi = end
	}
}

// pivot returns a key that has about the given number of picks below it, judging by a random sample.
func (l *shortlist) pivot(picks []pick, below int) sortKey {
	var sample [11]sortKey
	for i := range sample {
		l.random = l.random*1664525 + 1013904223
		at := (uint64(l.random) * uint64(len(picks))) >> 32
		sample[i] = picks[at].key
	}
	// Sort the sample by counting the keys that come before each, which has no branch to mispredict.
	// Equal keys are ordered by index.
	var byRank [len(sample)]uint8
	for i := range sample {
		rank := uint64(0)
		for j := range sample {
			rank += sample[j].borrow(sample[i], kernel.OneIf(j < i))
		}
		byRank[rank] = uint8(i)
	}
	wantedRank := int64(below) * int64(len(sample)) / int64(len(picks))
	return sample[byRank[wantedRank]]
}

// partition moves the picks below the pivot to the front, and returns how many there are. If orEqual
// is 1, that includes the picks equal to the pivot.
func partition(picks []pick, pivot sortKey, orEqual uint64) int {
	front := 0
	for i := range picks {
		p := picks[i]
		picks[i], picks[front] = picks[front], p
		front += int(p.key.borrow(pivot, orEqual))
	}
	return front
}
