package flatten

// A clipped slice, such as s[:n:n], hides where its array ends. This file finds it by its start, so that it shares the
// window of s, and the recording shows that the two share memory. The window's key has the array's real end, so a
// clipped slice misses the shortcut in [heap.reach], and is looked up here at every moment.

// startKey is the key of an array's window in the index of starts.
func startKey(start uintptr, k kind) key { return key{start: start, arrayEnd: start, kind: k} }

// findOrAddArray returns the object for a slice, if no window has the end of its array as a key.
func (h *heap) findOrAddArray(t *target) int32 {
	own := key{t.address(), t.arrayEnd, t.kind}
	other := h.byStart.find(startKey(own.start, own.kind).hash(), func(number int32) bool {
		return h.objects[number].start == own.start && h.objects[number].kind == own.kind
	})
	length := t.windowBytes()
	if other != none && h.objects[other].arrayEnd > t.arrayEnd {
		if h.clippedEnds == nil {
			h.clippedEnds = map[uintptr]bool{}
		}
		h.clippedEnds[t.arrayEnd] = true
		if t.size <= h.objects[other].length {
			return other
		}
		own.arrayEnd = h.objects[other].arrayEnd
	}
	// The new window replaces one with the same start, which is too short or was made for a clipped slice.
	h.retire(other)
	// A clipped slice that was reached earlier may belong in the new window.
	h.unsettled = h.unsettled || other == none && h.clippedEnds[t.arrayEnd]
	return h.add(own, length)
}
