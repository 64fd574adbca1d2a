package search

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Hit is an entity that matched.
type Hit struct {
	Table, Row int
	Key        uint64 // the UID's sort key
}

// Finder counts the rows that pass a filter and keeps those with the lowest UIDs, breaking ties by
// entity index. It reuses its memory. The zero value is ready for use.
type Finder struct {
	snapshot *snapshot.Snapshot
	limit    int
	slots    []finderSlot
	hits     []Hit
}

// finderSlot holds one worker's results.
type finderSlot struct {
	matched int
	best    []Hit // a max-heap: best[0] is the hit that sorts last
	// Scratch, for one word of a block's rows.
	rows [64]uint32
	keys [64]uint64
	_    [kernel.LineBytes]byte
}

// reservedHits is the most hits that each worker allocates room for in advance.
const reservedHits = 1024

// Find returns the number of matches and up to limit of them, which are valid until the next call.
// A program that is OfWorld matches once or not at all, and has no hits.
func (f *Finder) Find(
	s *snapshot.Snapshot, driver *scan.Driver, filter scan.Filter, limit int,
) (matched int, hits []Hit, err error) {
	program, isProgram := filter.(*Program)
	if isProgram && program.OfWorld {
		holds := program.Holds(s, driver, Hit{})
		if err := driver.CheckDeadline(); err != nil {
			return 0, nil, err
		}
		return int(kernel.OneIf(holds)), nil, nil
	}

	f.snapshot = s
	f.limit = limit
	if len(f.slots) != driver.Workers() {
		f.slots = make([]finderSlot, driver.Workers())
	}
	reserved := min(limit, reservedHits)
	for i := range f.slots {
		slot := &f.slots[i]
		slot.matched = 0
		slot.best = slices.Grow(slot.best[:0], reserved)
	}
	rowsPerWorker := scan.ScalarRowsPerWorker
	if isProgram {
		rowsPerWorker = program.rowsPerWorker
	}
	workers := driver.PlanAll(s).Workers(rowsPerWorker)
	if err := driver.Run(s, filter, f, workers); err != nil {
		return 0, nil, err
	}

	f.hits = slices.Grow(f.hits[:0], reserved*len(f.slots))
	for i := range f.slots {
		matched += f.slots[i].matched
		f.hits = append(f.hits, f.slots[i].best...)
	}
	sortUntilDeadline(driver, f.hits, f.compare)
	if err := driver.CheckDeadline(); err != nil {
		return 0, nil, err
	}
	return matched, f.hits[:min(limit, len(f.hits))], nil
}

// Visit counts the matches of a block, and offers them to the worker's heap.
func (f *Finder) Visit(b *scan.Block) {
	const manyRows = 64
	slot := &f.slots[b.Worker]
	count := b.Rows.Count()
	slot.matched += count
	if f.limit == 0 {
		return
	}
	uids := b.UIDs()
	if len(slot.best) == f.limit && count > manyRows {
		// The heap is full, so let a kernel drop the rows whose UID is too high to enter it.
		var lowEnough kernel.Bits
		b.MatchUIDs(uids, 0, slot.best[0].Key, &lowEnough)
		b.Rows.And(&lowEnough)
		count = b.Rows.Count()
	}
	// Go backwards through a block whose UIDs descend. Going forwards, every row would enter the heap.
	backwards := count > manyRows && uids.Key(b.Start) > uids.Key(b.Start+b.N-1)
	for words := b.Rows.Words(); words != 0; {
		at := bits.TrailingZeros64(words)
		if backwards {
			at = bits.Len64(words) - 1
		}
		words &^= 1 << at
		rows := kernel.AppendWord(slot.rows[:0], b.Rows[at], b.Start+64*at)
		keys := slot.keys[:len(rows)]
		b.UIDKeys(uids, rows, keys)
		if backwards {
			slices.Reverse(rows)
			slices.Reverse(keys)
		}
		for i, key := range keys {
			if len(slot.best) < f.limit || key <= slot.best[0].Key {
				f.offer(slot, Hit{Table: b.Table, Row: int(rows[i]), Key: key})
			}
		}
	}
}

func (f *Finder) offer(slot *finderSlot, hit Hit) {
	if len(slot.best) < f.limit {
		slot.best = append(slot.best, hit)
		f.siftUp(slot.best)
	} else if f.compare(hit, slot.best[0]) < 0 {
		f.replaceLast(slot.best, hit)
	}
}

// compare orders hits by UID. It fetches entity indices only to break a tie, since each is a cache miss.
func (f *Finder) compare(a, b Hit) int {
	if a.Key != b.Key {
		return cmp.Compare(a.Key, b.Key)
	}
	return cmp.Compare(f.snapshot.Index(a.Table, a.Row), f.snapshot.Index(b.Table, b.Row))
}

// The heap is written out here because container/heap would box each hit.

func (f *Finder) siftUp(heap []Hit) {
	i := len(heap) - 1
	for i > 0 {
		parent := (i - 1) / 2
		if f.compare(heap[i], heap[parent]) <= 0 {
			return
		}
		heap[i], heap[parent] = heap[parent], heap[i]
		i = parent
	}
}

// replaceLast puts a hit in place of the heap's root, and sifts it down.
func (f *Finder) replaceLast(heap []Hit, hit Hit) {
	i := 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) {
			left, right := &heap[child], &heap[child+1]
			child += int(kernel.OneIf(right.Key > left.Key)) // a branch here would be mispredicted half the time
			if right.Key == left.Key && f.compare(*right, *left) > 0 {
				child++
			}
		}
		if hit.Key >= heap[child].Key && f.compare(hit, heap[child]) >= 0 {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = hit
}

// ByIndex is a filter for the entity with this index.
type ByIndex uint32

// Narrow implements [scan.Filter].
func (index ByIndex) Narrow(b *scan.Block) {
	var passed kernel.Bits
	b.MatchIndices(uint32(index), uint32(index), &passed)
	b.Rows.And(&passed)
}
