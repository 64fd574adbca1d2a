package flatten

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// emptyOffset is the offset of every target that has no bytes but is not nil.
	emptyOffset = 1
	// firstOffset is the lowest offset of a real object.
	firstOffset = 8
)

// heap gives objects their offsets, and holds their recorded bytes.
type heap struct {
	image []byte
	end   int64 // the offset after the last object

	objects []object
	byKey   map[objectKey]int32 // indices into objects
	free    map[int64][]int64   // the offsets of free blocks, by their capacity
	pending []pendingCopy

	tick         uint32
	reached      int   // the number of objects reached in this tick
	reachedBytes int64 // their total capacity
	freeCount    int
	scratchBytes int64
	limit        int64
	// recordedBytes is the length of the last image that was finished.
	recordedBytes int64
}

// objectKey identifies an object from tick to tick. The address is a plain number, so it keeps nothing
// alive, and it is never dereferenced.
type objectKey struct {
	address    uintptr
	typeNumber int32 // of the elements, or of the map; -1 for the bytes of a string
	isMap      bool
}

type object struct {
	key              objectKey
	offset, capacity int64
	size             int64  // of the longest slice of the object that was reached in tick
	tick             uint32 // the last tick in which the object was reached
}

// pendingCopy is data that has yet to be copied into the heap. It points into the world, so it must not
// outlive the tick.
type pendingCopy struct {
	offset, size int64
	source       ecs.Column
	plan         *Plan // nil for the bytes of a string
	isMap        bool
}

// begin starts a tick. If a large heap has become mostly holes, it starts again with an empty one.
func (h *heap) begin(limit int64) {
	const small = 1 << 20
	mostlyHoles := h.end > small && h.reachedBytes < h.end/4
	if h.byKey == nil || mostlyHoles {
		h.drop()
		h.byKey = map[objectKey]int32{}
		h.free = map[int64][]int64{}
	}
	h.tick++
	h.reached = 0
	h.reachedBytes = 0
	h.limit = limit
}

// drop frees all objects.
func (h *heap) drop() { *h = heap{end: firstOffset, recordedBytes: h.recordedBytes} }

func (h *heap) bytes() int64 {
	const (
		perObject  = 48
		perKey     = 56
		perPending = 48
		perFree    = 16
	)
	return max(h.end, int64(cap(h.image))) +
		h.scratchBytes +
		(perObject+perKey)*int64(cap(h.objects)) +
		perPending*int64(cap(h.pending)) +
		perFree*int64(h.freeCount)
}

// growth returns how much more room a copy of the image needs than that of the last.
func (h *heap) growth() int64 { return max(h.end-h.recordedBytes, 0) }

// isOverLimit also counts the growth of the caller's copy, so that an image that could not be kept is never made.
func (h *heap) isOverLimit() bool { return h.bytes()+h.growth() > h.limit }

// placeList returns the offset of a list of values, and queues them to be copied. If p is nil, the list
// is the bytes of a string.
func (h *heap) placeList(list ecs.Column, length int, p *Plan) uint64 {
	key := objectKey{address: uintptr(list.Base), typeNumber: -1}
	size := int64(length)
	if p != nil {
		key.typeNumber = int32(p.Number)
		size *= int64(p.Type.Size)
	}
	if size == 0 {
		return emptyOffset
	}
	offset, queued := h.place(key, size)
	if queued < size {
		h.pending = append(h.pending, pendingCopy{
			offset: offset + queued,
			size:   size - queued,
			source: kernel.Field(list, uintptr(queued)),
			plan:   p,
		})
	}
	return uint64(offset)
}

// placeMap returns the offset of a map, and queues it to be copied.
func (h *heap) placeMap(v types.Value, p *Plan) uint64 {
	size := mapBytes(v)
	key := objectKey{address: uintptr(v.Start().Base), typeNumber: int32(p.Number), isMap: true}
	offset, queued := h.place(key, size)
	if queued == 0 {
		// v may be an entry of another map, which that map's next entry overwrites. So queue a clone.
		source := v.Clone().Column()
		h.pending = append(h.pending, pendingCopy{offset: offset, size: size, source: source, plan: p, isMap: true})
	}
	return uint64(offset)
}

// place finds or allocates an object of at least size bytes. It returns the object's offset, and how
// many of its bytes were already queued for copying in this tick. Once the heap is over its limit, place
// allocates nothing more and claims that all bytes are queued; finish then reports the failure.
func (h *heap) place(key objectKey, size int64) (offset, queued int64) {
	i, known := h.byKey[key]
	if !known || h.objects[i].capacity < size {
		if h.isOverLimit() {
			return emptyOffset, size
		}
		i = int32(len(h.objects))
		h.objects = append(h.objects, h.allocate(key, size))
		h.byKey[key] = i
	}
	o := &h.objects[i]
	if o.tick != h.tick {
		o.tick = h.tick
		o.size = 0
		h.reached++
		h.reachedBytes += o.capacity
	}
	queued = o.size
	o.size = max(o.size, size)
	return o.offset, queued
}

// allocate returns a new object. It rounds the size up by at most a quarter, so that a list can grow in
// place, and so that an object of a similar size can reuse the block later.
func (h *heap) allocate(key objectKey, size int64) object {
	step := int64(1) << max(3, bits.Len64(uint64(size))-3)
	o := object{key: key, offset: h.end, capacity: (size + step - 1) &^ (step - 1)}
	if free := h.free[o.capacity]; len(free) > 0 {
		o.offset = free[len(free)-1]
		h.free[o.capacity] = free[:len(free)-1]
		h.freeCount--
	} else {
		h.end += o.capacity
	}
	return o
}

// nextCopy removes and returns a pending copy, after growing the image to have room for it. It reports
// false if none is left, or if the heap is over its limit.
func (h *heap) nextCopy() (pendingCopy, bool) {
	if len(h.pending) == 0 || h.isOverLimit() {
		return pendingCopy{}, false
	}
	if missing := int(h.end) - len(h.image); missing > 0 {
		h.image = slices.Grow(h.image, missing)[:h.end]
	}
	last := &h.pending[len(h.pending)-1]
	next := *last
	*last = pendingCopy{}
	h.pending = h.pending[:len(h.pending)-1]
	return next, true
}

// finish frees the objects that were not reached in this tick, and returns the image. The bytes of freed
// objects stay in the image, since zeroing them would only add to the delta.
func (h *heap) finish() (image []byte, ok bool) {
	if h.isOverLimit() {
		h.pending = nil
		return nil, false
	}
	for i := 0; len(h.objects) > h.reached; {
		o := h.objects[i]
		if o.tick == h.tick {
			i++
			continue
		}
		// The key may belong to a larger object by now, if the list has outgrown this one.
		if h.byKey[o.key] == int32(i) {
			delete(h.byKey, o.key)
		}
		// Move the last object into the gap.
		last := len(h.objects) - 1
		if moved := h.objects[last].key; i < last && h.byKey[moved] == int32(last) {
			h.byKey[moved] = int32(i)
		}
		h.objects[i] = h.objects[last]
		h.objects = h.objects[:last]
		h.free[o.capacity] = append(h.free[o.capacity], o.offset)
		h.freeCount++
	}
	h.recordedBytes = int64(len(h.image))
	return h.image, true
}
