// Package flatten turns live values into recorded values, which contain no addresses. Package types
// defines the recorded form, and reads it.
//
// The parts of a value that may be read are first copied, and then each reference becomes an offset into
// a single heap. The target of a reference is stored in the heap as one object, however many references
// point to it. For each tick:
//
//	Begin ──▶ Worker.Flatten, on each column ──▶ Finish ──▶ End
//	          on any goroutine; only               copies the objects, and the
//	          gives objects their offsets          objects that they point to
//
// An object keeps its offset for as long as it stays at the same address, so that the heap changes little
// from tick to tick. The address is only a hint: every object is copied again in every tick.
package flatten

import (
	"sync"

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
	workers []Worker
}

// New returns a flattener for the given number of workers.
func New(workers int) *Flattener {
	f := &Flattener{named: map[enumValue]struct{}{}, workers: make([]Worker, workers)}
	for i := range f.workers {
		f.workers[i].flattener = f
	}
	return f
}

// Worker returns the worker with index i, for use by one goroutine.
func (f *Flattener) Worker(i int) *Worker { return &f.workers[i] }

// Begin starts a tick, in which the heap and its bookkeeping may take up to limit bytes.
func (f *Flattener) Begin(limit int64) {
	f.heap.begin(limit)
	for i := range f.workers {
		clear(f.workers[i].pointerCache[:])
	}
}

// Finish copies the objects, and returns the heap, which is valid until the next tick. It reports false
// if the heap is over the limit. Bytes then counts only a part of the memory that would be needed.
func (f *Flattener) Finish() (heap []byte, ok bool) {
	w := &f.workers[0]
	w.lock()
	defer w.unlock()
	for {
		next, more := f.heap.nextCopy()
		if !more {
			return f.heap.finish()
		}
		w.copyObject(next)
	}
}

// DropHeap frees the heap after a tick that was too large, so that the next starts afresh.
func (f *Flattener) DropHeap() { f.heap.drop() }

// HeapGrowth returns how much longer the heap of this tick is than that of the last one that was finished.
func (f *Flattener) HeapGrowth() int64 { return f.heap.growth() }

// End drops all pointers into the world. It must follow every Begin, even if Finish is never called.
func (f *Flattener) End() {
	clear(f.heap.pending)
	f.heap.pending = f.heap.pending[:0]
}

// Bytes estimates the memory that the flattener holds.
func (f *Flattener) Bytes() int64 {
	const (
		perType = 1024
		perName = 160
	)
	return f.heap.bytes() + perType*int64(len(f.List)) + perName*int64(len(f.named))
}
