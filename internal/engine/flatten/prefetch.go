package flatten

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// prefetchRows is the size of a batch of references.
const prefetchRows = 16

// prefetch starts to load all that is needed to copy the targets of the batch after the next: the targets themselves, and
// either their copies or, if the trail has other objects, their slots in the hash table.
func (f *Flattener) prefetch(references ecs.Column, n int, p *Plan) {
	h := &f.heap
	if p.Type.Kind == reflect.Interface {
		references = kernel.Field(references, WordBytes)
	}
	f.kernels.PrefetchEach(references, n)

	var words, slots [prefetchRows]uint32
	later := h.expected(3*prefetchRows, prefetchRows)
	for i, number := range later {
		words[i] = uint32(number)
	}
	f.kernels.Prefetch(kernel.ColumnOf(h.objects), words[:len(later)])

	misses := 0
	expected := h.expected(prefetchRows, n)
	for row, number := range expected {
		o := &h.objects[number]
		words[row] = uint32(o.offset / 8)
		if address := *kernel.At[uintptr](references, row); uint64(address-o.start) >= uint64(o.length) {
			if p.Type.Kind == reflect.Slice {
				address += uintptr(cap(*kernel.At[[]byte](references, row))) * p.elem.Type.Size
			}
			slots[misses] = key{address, address, o.kind}.hash() & h.byKey.mask()
			misses++
		}
	}
	f.kernels.Prefetch(ecs.Column{Base: kernel.ColumnOf(h.image.data).Base, Stride: 8}, words[:len(expected)])
	f.kernels.Prefetch(kernel.ColumnOf(h.byKey.slots), slots[:misses])
}

// fitsCache reports whether the heap is so small that reading ahead would only cost time.
func (h *heap) fitsCache() bool { return len(h.objects) < 2048 }
