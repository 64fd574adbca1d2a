package flatten

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// emptyOffset is that of all that has no bytes, but is not nil. The heap has none before firstOffset.
const emptyOffset, firstOffset = 1, 8

// heap gives objects their offsets, and holds their recorded bytes.
type heap struct {
	image []byte
	end   int64 // of the last object

	objects []object
	byKey   map[objectKey]int32
	free    map[int64][]int64 // offsets, by room
	unread  []contents

	tick         uint32
	reached      int   // objects, in this tick
	reachedBytes int64 // their room
	freeCount    int
	scratchBytes int64
	limit        int64
}

// objectKey holds an address as a number, which keeps nothing alive and is never followed.
type objectKey struct {
	address uintptr
	plan    int32 // the number of the elements' type, or of the map's; -1 for text
	isMap   bool
}

type object struct {
	key          objectKey
	offset, room int64
	size         int64  // of the longest slice of it, in the tick
	tick         uint32 // in which it was last reached
}

// contents is what is yet to be copied to an object. It points into the world, within one tick.
type contents struct {
	offset, size int64
	list         ecs.Column
	plan         *Plan // nil for text
	isMap        bool
}

func (h *heap) begin(limit int64) {
	const small = 1 << 20
	if h.byKey == nil || h.end > small && h.reachedBytes < h.end/4 { // most of it is holes
		*h = heap{end: firstOffset, byKey: map[objectKey]int32{}, free: map[int64][]int64{}}
	}
	h.tick, h.reached, h.reachedBytes, h.limit = h.tick+1, 0, 0, limit
}

func (h *heap) bytes() int64 {
	const perObject, perKey, perUnread, perFree = 48, 56, 48, 16
	return max(h.end, int64(cap(h.image))) + h.scratchBytes +
		(perObject+perKey)*int64(cap(h.objects)) + perUnread*int64(cap(h.unread)) + perFree*int64(h.freeCount)
}

// placeList returns the offset of so many values, or bytes of text.
func (h *heap) placeList(list ecs.Column, length int, p *Plan) uint64 {
	key, size := objectKey{uintptr(list.Base), -1, false}, int64(length)
	if p != nil {
		key.plan, size = int32(p.Number), size*int64(p.Type.Size)
	}
	if size == 0 {
		return emptyOffset
	}
	offset, copied := h.place(key, size)
	if copied < size {
		h.unread = append(h.unread, contents{offset + copied, size - copied, kernel.Field(list, uintptr(copied)), p, false})
	}
	return uint64(offset)
}

func (h *heap) placeMap(v types.Value, p *Plan) uint64 {
	size := mapBytes(v)
	offset, copied := h.place(objectKey{uintptr(v.Start().Base), int32(p.Number), true}, size)
	if copied == 0 { // v may be an entry of another map, which the next one overwrites
		h.unread = append(h.unread, contents{offset, size, v.Clone().Column(), p, true})
	}
	return uint64(offset)
}

// place finds or makes room for an object, and says how much of it has been seen to in this tick.
func (h *heap) place(key objectKey, size int64) (offset, copied int64) {
	i, known := h.byKey[key]
	if !known || h.objects[i].room < size {
		if h.bytes() > h.limit {
			return emptyOffset, size
		}
		i = int32(len(h.objects))
		h.byKey[key], h.objects = i, append(h.objects, h.allocate(key, size))
	}
	o := &h.objects[i]
	if o.tick != h.tick {
		o.tick, o.size, h.reached, h.reachedBytes = h.tick, 0, h.reached+1, h.reachedBytes+o.room
	}
	copied, o.size = o.size, max(o.size, size)
	return o.offset, copied
}

// allocate rounds the size up by at most a quarter, so that a list can grow where it is, and so
// that another object can take the place later.
func (h *heap) allocate(key objectKey, size int64) object {
	step := int64(1) << max(3, bits.Len64(uint64(size))-3)
	o := object{key: key, offset: h.end, room: (size + step - 1) &^ (step - 1)}
	if free := h.free[o.room]; len(free) > 0 {
		o.offset, h.free[o.room] = free[len(free)-1], free[:len(free)-1]
		h.freeCount--
	} else {
		h.end += o.room
	}
	return o
}

// next returns contents to copy, once the image has room for them.
func (h *heap) next() (contents, bool) {
	if len(h.unread) == 0 || h.bytes() > h.limit {
		return contents{}, false
	}
	if missing := int(h.end) - len(h.image); missing > 0 {
		h.image = slices.Grow(h.image, missing)[:h.end]
	}
	last := &h.unread[len(h.unread)-1]
	next := *last
	*last, h.unread = contents{}, h.unread[:len(h.unread)-1]
	return next, true
}

// finish frees the objects that were not reached. Their bytes stay, since zeroing them would only
// add to the delta.
func (h *heap) finish() (image []byte, ok bool) {
	if h.bytes() > h.limit {
		h.unread = nil
		return nil, false
	}
	for i := 0; len(h.objects) > h.reached; {
		o, last := h.objects[i], len(h.objects)-1
		if o.tick == h.tick {
			i++
			continue
		}
		if h.byKey[o.key] == int32(i) { // and not one that has outgrown it
			delete(h.byKey, o.key)
		}
		if moved := h.objects[last].key; i < last && h.byKey[moved] == int32(last) {
			h.byKey[moved] = int32(i)
		}
		h.objects[i], h.objects = h.objects[last], h.objects[:last]
		h.free[o.room], h.freeCount = append(h.free[o.room], o.offset), h.freeCount+1
	}
	return h.image, true
}
