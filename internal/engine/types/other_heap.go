package types

import "github.com/massdebug/massdebug/ecs"

// A Heap follows the references in recorded values into given bytes. So one set of types can read a world at two
// moments. It panics as the methods of a [Value] do.
type Heap struct{ recorded Recorded }

// NewHeap returns a heap for the types of the recording that t is from.
func NewHeap(t *Type, bytes func() []byte) *Heap {
	h := &Heap{recorded: *t.recorded}
	h.recorded.Heap = bytes
	return h
}

// Offset returns where in the heap a pointer, a slice or a map leads, or 0 for nil.
func (h *Heap) Offset(v Value) uint64 { return h.recorded.word(v, 0) }

// Follow returns the first of the values that a pointer, a string, a slice or a map leads to, and their number.
func (h *Heap) Follow(v Value) (first ecs.Column, length int) {
	first.Base, length = h.recorded.dereference(v)
	return first, length
}

// HeldOffset returns where in the heap the value of an interface is, or 0 if the interface itself has room for it.
func (h *Heap) HeldOffset(v Value) uint64 {
	if h.Held(v).Type.StoredSize() <= uintptr(h.recorded.WordBytes) {
		return 0
	}
	return h.recorded.word(v, 1)
}

// Held returns the value in an interface. It does not exist if the interface is nil.
func (h *Heap) Held(v Value) Value {
	if h.Offset(v) == 0 {
		return Value{}
	}
	return h.recorded.held(v)
}
