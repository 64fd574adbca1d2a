package flatten

// This file finds the object of a slice.
//
// Appending within the capacity, popping from the front and taking a part all leave the end of the array where it is.
// So that address is the key, and all those slices share one window, which grows when they reach out of it:
//
//	array   ├──────────────────────────────────────────────────┤ key
//	window        ├─────────────────────────┤
//	slices        ├─────────┤  ├─────┤                ├───┤
//	                   ├──────────┤                   loose
//
// A slice that overlaps none of the window's data is loose: it gets an object of its own, found by its start. Or else
// two short slices at either end of a huge array would take the room of all of it.

func (h *heap) findOrAddSlice(t *target) int32 {
	byStart := key{address: t.address()}
	loose := int32(none)
	if h.looseSlices > 0 {
		loose = h.find(byStart, t.kind)
	}
	if loose != none && h.objects[loose].holds(t) {
		return loose
	}
	h.retire(loose)

	byEnd := key{address: t.address() + uintptr(t.capacity), isEnd: true}
	array := h.find(byEnd, t.kind)
	switch {
	case array != none && h.objects[array].holds(t):
		return array
	case array == none || h.isOnlyUser(t, array):
		h.retire(array)
		roomToAppend := max(t.size/4, min(t.size, 1024), 32)
		return h.add(byEnd, t.kind, t.address(), min(t.capacity, blockBytes(t.size+roomToAppend)))
	case h.overlaps(t, array):
		start, length := widened(&h.objects[array], t)
		h.retire(array)
		return h.add(byEnd, t.kind, start, length)
	}
	return h.add(byStart, t.kind, t.address(), min(t.capacity, blockBytes(t.size)))
}

// isOnlyUser guesses whether a slice is all that is left of what used an object, as when a list has outgrown its window.
func (h *heap) isOnlyUser(t *target, number int32) bool {
	used := h.details[number].copied
	return !h.isReached(number) && 2*t.size >= used.end-used.start
}

// overlaps reports whether a slice shares bytes with the data in an object.
func (h *heap) overlaps(t *target, number int32) bool {
	o := &h.objects[number]
	used := h.details[number].copied
	if used == (stretch{}) {
		used.end = o.length
	}
	start := o.distanceTo(t)
	return start < used.end && used.start < start+t.size
}

// distanceTo returns how far a target starts after the window does. It may be negative.
func (o *object) distanceTo(t *target) int64 { return int64(t.address()) - int64(o.start) }

// widened returns a window for both an object and a slice. It doubles on the side where the slice sticks out, so that
// a row of overlapping slices needs few new objects.
func widened(o *object, t *target) (start uintptr, length int64) {
	at := o.distanceTo(t)
	both := stretch{min(at, 0), max(at+t.size, o.length)}
	if at+t.size > o.length {
		both.end = min(max(both.end, 2*o.length), at+t.capacity)
	}
	if at < 0 {
		// The start of the array is unknown, and no harm comes of a window that begins before it.
		const alignment = 8
		both.start = min(at, -(o.length &^ (alignment - 1)))
		both.start = max(both.start, -int64(o.start&^(alignment-1)))
	}
	return o.start + uintptr(both.start), both.end - both.start
}
