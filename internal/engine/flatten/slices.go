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
// A slice that overlaps none of the window's data is loose: it gets an object of its own, found by its start. Otherwise
// two short slices at either end of a huge array would take the room of all of it.

func (h *heap) findOrAddSlice(t *target) int32 {
	byEnd := key{t.address(), t.arrayEnd, t.kind}
	array := h.find(byEnd)
	if array != none && h.objects[array].holds(t) {
		return array
	}
	byStart := key{t.address(), t.arrayEnd, t.kind.loose()}
	hasLoose := h.looseSlices[t.arrayEnd] > 0
	loose := int32(none)
	if hasLoose {
		loose = h.find(byStart)
	}
	if loose != none && h.objects[loose].holds(t) {
		return loose
	}
	h.retire(loose)

	var length int64
	switch {
	case array == none:
		h.unsettled = h.unsettled || hasLoose
		return h.findOrAddArray(t)
	case h.isOnlyUser(t, array):
		length = t.windowBytes()
	case h.overlaps(t, array):
		byEnd.start, length = widened(&h.objects[array], t)
	default:
		return h.add(byStart, min(t.capacity(), blockBytes(t.size)))
	}
	h.retire(array)
	h.unsettled = h.unsettled || hasLoose // the new window may hold some of them
	return h.add(byEnd, length)
}

// capacity returns the distance from a slice's start to the end of its array.
func (t *target) capacity() int64 { return int64(t.arrayEnd - t.address()) }

// windowBytes returns the length of a new window for a slice. A slice that outgrows its window is stored anew, so the
// window has room for it to grow by about a quarter.
func (t *target) windowBytes() int64 {
	roomToAppend := max(t.size/4, min(t.size, 1024), 32)
	return min(t.capacity(), blockBytes(t.size+roomToAppend))
}

func (h *heap) countLoose(arrayEnd uintptr, change int) {
	if h.looseSlices == nil {
		h.looseSlices = map[uintptr]int{}
	}
	h.looseSlices[arrayEnd] += change
	if h.looseSlices[arrayEnd] == 0 {
		delete(h.looseSlices, arrayEnd)
	}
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
		both.end = min(max(both.end, 2*o.length), at+t.capacity())
	}
	if at < 0 {
		// The start of the array is unknown, and no harm comes of a window that begins before it.
		const alignment = 8
		both.start = min(at, -(o.length &^ (alignment - 1)))
		both.start = max(both.start, -int64(o.start&^(alignment-1)))
	}
	return o.start + uintptr(both.start), both.end - both.start
}
