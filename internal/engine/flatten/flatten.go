// Package flatten turns live values into recorded values, which contain no addresses. Package types
// defines the recorded form, and reads it.
//
// The parts of a value that may be read are first copied, and then each reference becomes an offset into
// a single heap. The target of a reference is stored in the heap once, however many references lead to it.
// For each moment:
//
//	Begin ──▶ Worker.Flatten, on each column ──▶ Finish ──▶ Keep, if the moment is kept
//
// The heap lasts from moment to moment. A target keeps its offset for as long as it stays at the same address, and
// is compared with its copy in place. So only the parts of the heap that have changed need be recorded.
package flatten

import (
	"slices"
	"sync"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Flattener flattens one world, tick after tick.
type Flattener struct {
	// Describer numbers every type seen so far.
	types.Describer
	// EnumNames holds the names of the enum values seen so far.
	EnumNames []types.EnumName

	// mu guards the flattener's other state while workers run; see [Worker.lock].
	mu      sync.Mutex
	plans   []*Plan                // indexed by type number
	named   map[enumValue]struct{} // the values whose names have been looked up
	heap    heap
	tracker *pages.Tracker
	kernels kernel.Set
	workers []Worker

	pending     []pendingCopy
	copiedApart map[stretch]struct{} // by their offsets in the heap
	buffer      []byte
	mapScratch  mapScratch
}

// New returns a flattener for the given number of workers. The tracker may be nil.
func New(workers int, kernels kernel.Set, tracker *pages.Tracker) *Flattener {
	f := &Flattener{
		named:       map[enumValue]struct{}{},
		tracker:     tracker,
		kernels:     kernels,
		workers:     make([]Worker, workers),
		copiedApart: map[stretch]struct{}{},
	}
	for i := range f.workers {
		f.workers[i].flattener = f
	}
	return f
}

// Worker returns the worker with index i, for use by one goroutine.
func (f *Flattener) Worker(i int) *Worker { return &f.workers[i] }

// Begin starts a moment, in which the heap and its bookkeeping may take up to limit bytes.
func (f *Flattener) Begin(limit int64) {
	f.heap.begin(limit - f.scratchBytes())
	clear(f.copiedApart)
	for i := range f.workers {
		w := &f.workers[i]
		w.firstPiece = w.piece + 1
	}
}

// Finish returns the heap, which is valid until the next moment. It reports false if the heap is over the limit.
// Bytes then counts only a part of the memory that would be needed.
func (f *Flattener) Finish() (heap []byte, ok bool) {
	if f.heap.full {
		return nil, false
	}
	f.heap.finish(f.kernels)
	return f.heap.image.data, true
}

// IsUnsettled reports that flattening the same world again would change the heap, as when some references lead to a copy
// that a larger one has since replaced. Their values are right, but they do not show that they share storage.
func (f *Flattener) IsUnsettled() bool { return f.heap.unsettled }

// Compact starts the heap afresh if it has become mostly holes. All targets then move.
func (f *Flattener) Compact() {
	if f.heap.isMostlyHoles() {
		f.heap.drop()
	}
}

// HeapNumber counts how often the heap has been started afresh.
func (f *Flattener) HeapNumber() uint64 { return f.heap.number }

// HasHeap reports whether the heap has anything from earlier moments.
func (f *Flattener) HasHeap() bool { return f.heap.image.end > 0 }

// Changed returns the parts that may have changed since the last Keep, in the piece of the heap at an offset.
func (f *Flattener) Changed(offset int) pages.Parts {
	return f.heap.image.changed[offset/pages.PieceBytes]
}

// Keep says that the heap has been recorded.
func (f *Flattener) Keep() { clear(f.heap.image.changed) }

// DropHeap frees the heap after a moment that was too large, so that the next starts afresh.
func (f *Flattener) DropHeap() {
	f.heap.drop()
	f.pending = nil
	f.mapScratch = mapScratch{}
}

// HeapGrowth returns how much longer the heap of this moment is than that of the last one that was finished.
func (f *Flattener) HeapGrowth() int64 { return f.heap.growth() }

// End drops all pointers into the world. It must follow every Begin, even if Finish is never called.
func (f *Flattener) End() {
	clear(f.pending)
	f.pending = f.pending[:0]
}

// scratch returns a buffer, which is valid until the next call.
func (f *Flattener) scratch(size int) []byte {
	f.buffer = slices.Grow(f.buffer[:0], size)
	return f.buffer[:size]
}

// Bytes estimates the memory that the flattener holds.
func (f *Flattener) Bytes() int64 {
	const (
		perType = 1024
		perName = 160
	)
	return f.heap.bytes() + f.scratchBytes() + perType*int64(len(f.List)) + perName*int64(len(f.named))
}

func (f *Flattener) scratchBytes() int64 {
	const (
		perPending = 80
		perApart   = 32
	)
	return perPending*int64(cap(f.pending)) + perApart*int64(len(f.copiedApart)) + int64(cap(f.buffer)) + f.mapScratch.bytes()
}
