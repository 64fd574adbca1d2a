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

// shortlist keeps the lowest sort keys of those that the workers offer it. It holds every pick up to
// its bound. When it is full it drops the worse half, which lowers the bound. That costs a few
// steps without a branch for each pick; a heap would mispredict at every level.
type shortlist struct {
	picks  []pick
	bound  sortKey
	wanted int
	full   int    // the length at which it is trimmed
	random uint32 // for pivots
	// busy is the lock. It is held for microseconds, and to wait on a mutex, the runtime may allocate.
	busy atomic.Bool
}

func (l *shortlist) reset(wanted int) {
	l.bound, l.wanted, l.full = lastKey, wanted, 2*wanted+wanted/2
	l.picks = slices.Grow(l.picks[:0], l.full)
}

// offer adds the picks that are within the bound, and returns the new one. Any worker may call it.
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
		if l.picks = append(l.picks, picks[i]); len(l.picks) == l.full {
			l.thin()
		}
	}
	return l.bound
}

// thin drops about the worse half of the picks. If ties prevent that, the list grows.
func (l *shortlist) thin() {
	picks, pivot, left, needed := l.picks, l.bound, 0, l.needed()
	if needed > len(picks)/2 {
		l.trimOrGrow()
		return
	}
	for below := len(picks) / 2; left < needed; below = (below + len(picks)) / 2 {
		pivot, left = l.pivot(picks, below), 0
		for i := range picks {
			left += int(picks[i].key.borrow(pivot, 1))
		}
	}
	if left == len(picks) { // ties, or an unlucky pivot in a short list
		l.bound = pivot
		l.trimOrGrow()
		return
	}
	left = 0
	for i := range picks {
		within := picks[i].key.borrow(pivot, 1)
		picks[left] = picks[i]
		left += int(within)
	}
	l.bound, l.picks = pivot, picks[:left]
}

func (l *shortlist) trimOrGrow() {
	if l.trim(0); len(l.picks) > l.full/2 {
		l.full *= 2
	}
}

// needed returns how many picks to keep: those wanted, with all that share the lowest key as one. That
// is where crowds gather, such as the entities whose UID was never set. A crowd at any other key costs
// another scan.
func (l *shortlist) needed() int {
	lowest, others := lastKey, 0
	for i := range l.picks {
		if key := l.picks[i].key; key.less(lowest) {
			lowest, others = key, 0
		} else if key == lowest {
			others++
		}
	}
	return l.wanted + others
}

// trim lowers the bound until the needed picks are left, and at most slack more, apart from ties.
// It is a quickselect that stops early.
func (l *shortlist) trim(slack int) {
	needed := l.needed()
	for lo, hi := 0, len(l.picks); len(l.picks) > needed+slack && hi >= needed && lo < hi; {
		pivot := l.pivot(l.picks[lo:hi], min(needed+slack/2, hi-1)-lo)
		end := lo + partition(l.picks[lo:hi], pivot, 1)
		if end < needed {
			lo = end
			continue
		}
		if l.bound, l.picks = pivot, l.picks[:end]; end == hi {
			end = lo + partition(l.picks[lo:hi], pivot, 0)
		}
		hi = end
	}
}

// pivot returns a key that has about so many picks below it, judging by a random sample.
func (l *shortlist) pivot(picks []pick, below int) sortKey {
	var sample [11]sortKey
	for i := range sample {
		l.random = l.random*1664525 + 1013904223
		sample[i] = picks[uint64(l.random)*uint64(len(picks))>>32].key
	}
	var byRank [len(sample)]uint8 // a sort by counting, which has no branch to mispredict
	for i := range sample {
		rank := uint64(0)
		for j := range sample {
			rank += sample[j].borrow(sample[i], kernel.OneIf(j < i))
		}
		byRank[rank] = uint8(i)
	}
	return sample[byRank[int64(below)*int64(len(sample))/int64(len(picks))]]
}

// partition moves the picks below the pivot to the front, with those equal to it if orEqual is 1,
// and counts them.
func partition(picks []pick, pivot sortKey, orEqual uint64) int {
	front := 0
	for i := range picks {
		p := picks[i]
		picks[i], picks[front] = picks[front], p
		front += int(p.key.borrow(pivot, orEqual))
	}
	return front
}
