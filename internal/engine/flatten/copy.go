package flatten

// This file brings the heap's copy of each target up to date. The worker holds the lock throughout.

import (
	"github.com/massdebug/massdebug/internal/engine/pages"
)

// smallBytes is the size below which comparing an object again is quicker than remembering that it has been.
const smallBytes = 1024

// pendingCopy is a stretch of a target that has references of its own. It is queued, so that a long chain of pointers
// takes no stack.
type pendingCopy struct {
	target
	stretch
	offset int64 // of the target's start
}

// place returns the heap offset of a target. It copies the target, or queues it to be copied.
func (w *Worker) place(t *target) uint64 {
	if t.size == 0 {
		return emptyOffset
	}
	w.lock()
	w.placed++
	h := &w.flattener.heap
	number, isFirst := h.reach(t)
	if number == none {
		return emptyOffset // Finish reports the failure
	}
	o := &h.objects[number]
	offset := o.offset + o.distanceTo(t)
	if t.isPlain && o.length < smallBytes {
		h.image.store(offset, bytesAt(t.data, 0, int(t.size)))
		if t.hasEnums {
			w.nameEnums(0, int(t.size), t.data, t.plan)
		}
		return uint64(offset)
	}
	hasFixedSize := t.kind.class() == valueClass || t.kind.class() == mapClass
	switch {
	case hasFixedSize && !isFirst:
	case hasFixedSize && !t.isPlain:
		w.queue(t, stretch{0, t.size}, offset)
	default:
		w.copyRest(t, number, isFirst)
	}
	return uint64(offset)
}

// copyRest copies the bytes of a target that no other reference has led to at this moment.
func (w *Worker) copyRest(t *target, number int32, isFirst bool) {
	f := w.flattener
	at := f.heap.objects[number].distanceTo(t)
	offset := f.heap.objects[number].offset + at
	detail := &f.heap.details[number]
	if isFirst {
		detail.copiedBefore = detail.copied
		detail.copied = stretch{at, at}
	}
	copyStretch := func(start, end int64) {
		s := stretch{start - at, end - at}
		switch {
		case start >= end:
		case t.isPlain:
			w.copyPlain(t, s, offset, stretch{detail.copiedBefore.start - at, detail.copiedBefore.end - at})
		default:
			w.queue(t, s, offset)
		}
	}
	end := at + t.size
	done := detail.copied
	if at <= done.end && done.start <= end {
		detail.copied = stretch{min(at, done.start), max(end, done.end)}
		copyStretch(at, done.start)
		copyStretch(done.end, end)
		return
	}
	if t.isPlain && t.size < smallBytes {
		copyStretch(at, end)
		return
	}
	// Slices of one array can lead to each other, so even those that lie apart must be copied only once.
	apart := stretch{offset, offset + t.size}
	if _, seen := f.copiedApart[apart]; !seen {
		f.copiedApart[apart] = struct{}{}
		copyStretch(at, end)
	}
}

// copyPlain copies a stretch of a large target without references. Within known, the heap had the target's bytes at
// the last moment, so only written pages can differ.
func (w *Worker) copyPlain(t *target, s stretch, offset int64, known stretch) {
	f := w.flattener
	f.tracker.Watch(bytesAt(t.data, int(s.start), int(s.end-s.start)))
	for start := s.start; start < s.end; start += pages.PieceBytes {
		piece := stretch{start, min(start+pages.PieceBytes, s.end)}
		live := bytesAt(t.data, int(start), int(piece.end-start))
		isKnown := known.contains(piece)
		written := pages.AllParts
		if isKnown {
			written = f.tracker.Written(live, f.heap.image.data[offset+start:][:len(live)])
		}
		for from, to := range written.Runs(len(live)) {
			changed := f.heap.image.store(offset+start+int64(from), live[from:to])
			if t.hasEnums && (changed || !isKnown) {
				w.nameEnums(int(start)+from, int(start)+to, t.data, t.plan)
			}
		}
	}
}

func (w *Worker) queue(t *target, s stretch, offset int64) {
	w.flattener.pending = append(w.flattener.pending, pendingCopy{*t, s, offset})
}

// copyPending empties the queue, to which each copy may add.
func (w *Worker) copyPending() {
	f := w.flattener
	for len(f.pending) > 0 {
		last := len(f.pending) - 1
		next := f.pending[last]
		f.pending[last] = pendingCopy{}
		f.pending = f.pending[:last]
		switch {
		case f.heap.full:
		case next.kind.class() == mapClass:
			w.copyMap(&next.target, next.offset)
		default:
			w.copyFlattened(&next)
		}
	}
}

// copyFlattened flattens a stretch of values one piece at a time, and stores those that have changed.
func (w *Worker) copyFlattened(c *pendingCopy) {
	f := w.flattener
	for start := c.start; start < c.end; start += pages.PieceBytes {
		piece := f.scratch(int(min(pages.PieceBytes, c.end-start)))
		w.flatten(piece, int(start), c.data, c.plan)
		w.nameEnums(int(start), int(start)+len(piece), c.data, c.plan)
		f.heap.image.store(c.offset+start, piece)
	}
}
