package search

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/view"
)

// Hit is the place of an entity in the current pass.
type Hit struct {
	Table, Row int

	key uint64 // of the UID
}

// Finder counts the rows that pass a filter and keeps the first by UID, ties going by entity
// index. It reuses its memory. The zero value is ready for use.
type Finder struct {
	world  *view.World
	filter view.Filter
	limit  int
	plan   view.Plan
	slots  []finderSlot
	hits   []Hit
}

type finderSlot struct {
	matched    int
	best       []Hit // a heap with the last on top
	rows, near view.Bits
	_          [kernel.LineBytes]byte
}

// reservedHits is how many hits each worker has room for before it first meets one.
const reservedHits = 1024

// Find returns the number of matches and up to limit of them, which are valid until the next call.
func (f *Finder) Find(world *view.World, filter view.Filter, limit int) (matched int, hits []Hit, err error) {
	f.world, f.filter, f.limit = world, filter, limit
	if len(f.slots) != world.Pool.Workers() {
		f.slots = make([]finderSlot, world.Pool.Workers())
	}
	for i := range f.slots {
		f.slots[i].matched, f.slots[i].best = 0, slices.Grow(f.slots[i].best[:0], min(limit, reservedHits))
	}
	f.plan.Reset()
	for i := range world.Runs {
		f.plan.AddRun(world, 0, &world.Runs[i])
	}
	rowsPerWorker := view.ScalarRowsPerWorker
	if program, ok := filter.(*Program); ok && program.cheap {
		rowsPerWorker = view.KernelRowsPerWorker
	}
	if err := f.plan.Run(world.Pool, f, rowsPerWorker); err != nil {
		return 0, nil, err
	}
	f.hits = slices.Grow(f.hits[:0], min(limit, reservedHits)*len(f.slots))
	for i := range f.slots {
		matched += f.slots[i].matched
		f.hits = append(f.hits, f.slots[i].best...)
	}
	slices.SortFunc(f.hits, f.compare)
	return matched, f.hits[:min(limit, len(f.hits))], nil
}

// Do implements parallel.Job.
func (f *Finder) Do(worker, task int) {
	slot := &f.slots[worker]
	for _, span := range f.plan.Task(task) {
		for start, n := range span.Blocks() {
			slot.rows.Fill(n)
			f.filter.Narrow(worker, span.Table, start, n, &slot.rows)
			count := slot.rows.Count()
			if slot.matched += count; count > 0 && f.limit > 0 {
				f.keepFirst(worker, span.Table, start, n, count)
			}
		}
	}
}

// keepFirst offers the matches of a block to the worker's heap.
func (f *Finder) keepFirst(worker, table, start, n, count int) {
	const manyRows = 64
	slot, uids := &f.slots[worker], f.world.UIDs(table)
	if len(slot.best) == f.limit && count > manyRows {
		uids.Match(worker, start, n, 0, slot.best[0].key, &slot.near)
		slot.rows.And(&slot.near)
		count = slot.rows.Count()
	}
	// Taken from the front, every row of a descending block would enter the heap.
	if count > manyRows && uids.Key(start) > uids.Key(start+n-1) {
		for i, word := range slices.Backward(slot.rows[:]) {
			for ; word != 0; word &^= 1 << (bits.Len64(word) - 1) {
				f.offer(slot, uids, table, start+i*64+bits.Len64(word)-1)
			}
		}
		return
	}
	for i := range slot.rows.All() {
		f.offer(slot, uids, table, start+i)
	}
}

func (f *Finder) offer(slot *finderSlot, uids view.UIDs, table, row int) {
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
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return cmp.Compare(f.world.Index(a.Table, a.Row), f.world.Index(b.Table, b.Row))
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

// ByUID is a filter for the entities with one UID.
type ByUID struct {
	World *view.World
	Key   uint64
}

// Narrow implements [view.Filter].
func (f *ByUID) Narrow(worker, table, start, n int, rows *view.Bits) {
	var passed view.Bits
	f.World.UIDs(table).Match(worker, start, n, f.Key, f.Key, &passed)
	rows.And(&passed)
}

// ByIndex is a filter for the entity with one index.
type ByIndex struct {
	World *view.World
	Index uint32
}

// Narrow implements [view.Filter].
func (f *ByIndex) Narrow(worker, table, start, n int, rows *view.Bits) {
	var passed view.Bits
	indices := f.World.Indices(worker, table, start, n)
	// The kernel reads raw memory. It relies on Indices returning n adjacent uint32s, at least one.
	f.World.Kernels.Match(unsafe.Pointer(&indices[0]), 4, 4, n, kernel.Between(uint64(f.Index), uint64(f.Index)), &passed)
	rows.And(&passed)
}
