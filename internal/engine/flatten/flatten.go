// Package flatten turns live values into recorded ones, which hold no address. Package types says
// what those look like, and reads them.
//
// A value is copied, and then fixed: what the rule for reading leaves out is zeroed, and each
// reference becomes an offset into one heap. What it leads to is an object there, however many
// others lead to it too. For each tick:
//
//	Begin ──▶ Worker.Fix, on each column ──▶ Finish ──▶ End
//	          on any goroutine; only           copies the objects, and those
//	          gives objects their offsets      that they lead to
//
// An object keeps its offset for as long as it stays at its address, so that the heap differs
// little from tick to tick. The address is only a hint: every object is copied anew.
package flatten

import (
	"sync"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// Flattener flattens one world, tick after tick.
type Flattener struct {
	// Describer numbers every type that has been met.
	types.Describer
	// EnumNames has those of the values that have been met.
	EnumNames []types.EnumName

	// mu is held by a worker that has needed any of the rest.
	mu      sync.Mutex
	plans   []*Plan // by type number
	named   map[enumValue]struct{}
	heap    heap
	workers []Worker
}

// New returns a flattener for so many workers.
func New(workers int) *Flattener {
	f := &Flattener{named: map[enumValue]struct{}{}, workers: make([]Worker, workers)}
	for i := range f.workers {
		f.workers[i].flattener = f
	}
	return f
}

// Worker returns the state of one goroutine.
func (f *Flattener) Worker(i int) *Worker { return &f.workers[i] }

// Begin starts a tick, in which the heap and its bookkeeping may take so many bytes.
func (f *Flattener) Begin(limit int64) {
	f.heap.begin(limit)
	for i := range f.workers {
		clear(f.workers[i].pointers[:])
	}
}

// Finish returns the heap, which is valid until the next tick. It fails, with a part of what would
// be needed in Bytes, if that is over the limit.
func (f *Flattener) Finish() (heap []byte, ok bool) {
	w := &f.workers[0]
	w.lock()
	defer w.unlock()
	for next, more := f.heap.next(); more; next, more = f.heap.next() {
		w.copyObject(next)
	}
	return f.heap.finish()
}

// End lets go of the world. It must follow Begin, even in a tick that is given up before Finish.
func (f *Flattener) End() {
	clear(f.heap.unread)
	f.heap.unread = f.heap.unread[:0]
}

// Bytes returns about how much memory it holds.
func (f *Flattener) Bytes() int64 {
	const perType, perName = 1024, 160
	return f.heap.bytes() + perType*int64(len(f.List)) + perName*int64(len(f.named))
}
