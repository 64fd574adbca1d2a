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
	Key        uint64 // of the UID
}

// Finder counts the rows that pass a filter and keeps the first by UID, ties going by entity
// index. It reuses its memory. The zero value is ready for use.
type Finder struct {
	snapshot *snapshot.Snapshot
	limit    int
	slots    []finderSlot
	hits     []Hit
}

type finderSlot struct {
	matched int
	best    []Hit // a heap with the last on top
	_       [kernel.LineBytes]byte
}

// reservedHits is how many hits each worker has room for before it first meets one.
const reservedHits = 1024

// Find returns the number of matches and up to limit of them, which are valid until the next call.
// A program that is OfWorld matches once or not at all, and has no hits.
func (f *Finder) Find(s *snapshot.Snapshot, driver *scan.Driver, filter scan.Filter, limit int) (matched int, hits []Hit, err error) {
	if program, ok := filter.(*Program); ok && program.OfWorld {
		holds := program.Holds(s, driver, Hit{})
		if err := checkDeadline(driver); err != nil {
			return 0, nil, err
		}
		return int(kernel.OneIf(holds)), nil, nil
	}
	f.snapshot, f.limit = s, limit
	if len(f.slots) != driver.Workers() {
		f.slots = make([]finderSlot, driver.Workers())
	}
	for i := range f.slots {
		f.slots[i].matched, f.slots[i].best = 0, slices.Grow(f.slots[i].best[:0], min(limit, reservedHits))
	}
	rowsPerWorker := scan.ScalarRowsPerWorker
	if program, ok := filter.(*Program); ok {
		rowsPerWorker = program.rowsPerWorker
	}
	if err := driver.Run(s, filter, f, driver.PlanAll(s).Workers(rowsPerWorker)); err != nil {
		return 0, nil, err
	}
	f.hits = slices.Grow(f.hits[:0], min(limit, reservedHits)*len(f.slots))
	for i := range f.slots {
		matched += f.slots[i].matched
		f.hits = append(f.hits, f.slots[i].best...)
	}
	sortInTime(driver, f.hits, f.compare)
	if err := checkDeadline(driver); err != nil {
		return 0, nil, err
	}
	return matched, f.hits[:min(limit, len(f.hits))], nil
}

// Visit counts the matches of a block, and offers them to the worker's heap.
func (f *Finder) Visit(b *scan.Block) {
	const manyRows = 64
	slot, count := &f.slots[b.Worker], b.Rows.Count()
	if slot.matched += count; f.limit == 0 {
		return
	}
	uids, table, start, n := b.Snapshot.UIDs(b.Table), b.Table, b.Start, b.N
	if len(slot.best) == f.limit && count > manyRows {
		var near kernel.Bits
		b.MatchUIDs(uids, 0, slot.best[0].Key, &near)
		b.Rows.And(&near)
		count = b.Rows.Count()
	}
	// Taken from the front, every row of a descending block would enter the heap.
	if count > manyRows && uids.Key(start) > uids.Key(start+n-1) {
		for i, word := range slices.Backward(b.Rows[:]) {
			for ; word != 0; word &^= 1 << (bits.Len64(word) - 1) {
				f.offer(slot, uids, table, start+i*64+bits.Len64(word)-1)
			}
		}
		return
	}
	for i := range b.Rows.All() {
		f.offer(slot, uids, table, start+i)
	}
}

func (f *Finder) offer(slot *finderSlot, uids snapshot.UIDs, table, row int) {
	hit, heap := Hit{table, row, uids.Key(row)}, slot.best
	if len(heap) < f.limit {
		slot.best = append(slot.best, hit)
		f.siftUp(slot.best)
	} else if f.compare(hit, heap[0]) < 0 {
		heap[0] = hit
		f.siftDown(heap)
	}
}

// compare fetches the entity indices only for a tie, since each is a cache miss.
func (f *Finder) compare(a, b Hit) int {
	if a.Key != b.Key {
		return cmp.Compare(a.Key, b.Key)
	}
	return cmp.Compare(f.snapshot.Index(a.Table, a.Row), f.snapshot.Index(b.Table, b.Row))
}

// container/heap would box each hit.

func (f *Finder) siftUp(heap []Hit) {
	for i := len(heap) - 1; i > 0 && f.compare(heap[i], heap[(i-1)/2]) > 0; i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
}

func (f *Finder) siftDown(heap []Hit) {
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && f.compare(heap[child+1], heap[child]) > 0 {
			child++
		}
		if f.compare(heap[i], heap[child]) >= 0 {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

// ByUID is a filter for the entities whose UID has this key.
type ByUID uint64

// Narrow implements [scan.Filter].
func (key ByUID) Narrow(b *scan.Block) {
	var passed kernel.Bits
	b.MatchUIDs(b.Snapshot.UIDs(b.Table), uint64(key), uint64(key), &passed)
	b.Rows.And(&passed)
}

// ByIndex is a filter for the entity with this index.
type ByIndex uint32

// Narrow implements [scan.Filter].
func (index ByIndex) Narrow(b *scan.Block) {
	var passed kernel.Bits
	b.MatchIndices(uint32(index), uint32(index), &passed)
	b.Rows.And(&passed)
}
