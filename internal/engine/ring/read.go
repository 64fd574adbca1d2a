package ring

import (
	"cmp"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// batchBytes is how much a reader restores while it holds the lock. A batch is small enough not to
	// hold up a capture, and to stay in the cache while one delta after another is applied to it.
	batchBytes = 8 * tape.ChunkBytes
	// copyCost is the cost of copying the shadow, measured in deltas applied.
	copyCost = 1
)

// Span implements [tape.Tape].
func (r *Ring) Span() (first, end int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.first, r.end
}

// Moment implements [tape.Tape].
func (r *Ring) Moment(n int64) (tape.Moment, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if err := r.checkHeld(n); err != nil {
		return tape.Moment{}, err
	}
	return r.moments.at(n).Moment, nil
}

// AppendDelta appends a copy of the patches that lead to moment n. Unlike a [Follower], it keeps nothing from being
// forgotten meanwhile, and fails if that happens.
func (r *Ring) AppendDelta(dst []byte, n int64) ([]byte, error) {
	for i, more := 0, true; more; i++ {
		r.mu.RLock()
		err := cmp.Or(r.checkHeld(n-1), r.checkHeld(n))
		more = err == nil && i < r.delta(n).count()
		if more {
			dst = append(dst, r.log.at(r.delta(n).extent(i))...)
		}
		r.mu.RUnlock()
		if err != nil {
			return dst, err
		}
	}
	return dst, nil
}

// checkHeld returns an error unless the ring holds moment n.
func (r *Ring) checkHeld(n int64) error {
	switch {
	case r.closed:
		return tape.ErrClosed
	case n < r.first || n >= r.end:
		return tape.ErrForgotten
	}
	return nil
}

// Definitions implements [tape.Tape].
func (r *Ring) Definitions() tape.Definitions {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.defined
}

// Restore implements [tape.Tape]. It starts from the windows' current bytes or from a copy of the
// shadow, whichever is cheaper.
func (r *Ring) Restore(windows []tape.Window, from, to int64) error {
	_, end := r.Span()
	costFromWindows := max(from-to, to-from)
	costFromShadow := end - 1 - to + copyCost
	reuseWindows := from != tape.NoMoment && costFromWindows <= costFromShadow
	for batch := range tape.Batches(windows, batchBytes) {
		if reuseWindows && r.move(batch, from, to) == nil {
			continue
		}
		newest, err := r.copyShadow(batch, to)
		if err != nil {
			return err
		}
		if err := r.move(batch, newest, to); err != nil {
			return err
		}
	}
	return nil
}

// copyShadow fills the windows with the newest moment, and returns that moment's number. It fails if
// the ring no longer holds target, the moment that the caller wants to reach.
func (r *Ring) copyShadow(windows []tape.Window, target int64) (int64, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if err := r.checkHeld(target); err != nil {
		return 0, err
	}
	for _, w := range windows {
		for id := w.Start; id < w.End(); id++ {
			chunk := w.Chunk(id)
			n := copy(chunk, r.shadow.chunk(id))
			clear(chunk[n:])
		}
	}
	// A capture that is waiting has already updated part of the shadow. Undo that in the copy.
	for _, t := range r.capture.tasks {
		if t.patches.length > 0 && t.first < windows[len(windows)-1].End() {
			if err := tape.Apply(r.kernels, windows, r.log.at(t.patches)); err != nil {
				return 0, err
			}
		}
	}
	return r.end - 1, nil
}

// move applies the deltas between two moments. It starts with the oldest delta, because the ring will
// forget that one first.
func (r *Ring) move(windows []tape.Window, from, to int64) error {
	for n := min(from, to) + 1; n <= max(from, to); n++ {
		if err := r.applyDelta(windows, n); err != nil {
			return err
		}
	}
	return nil
}

// applyDelta applies the delta between moments n-1 and n.
func (r *Ring) applyDelta(windows []tape.Window, n int64) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if err := r.checkHeld(n - 1); err != nil {
		return err
	}
	delta := r.delta(n)
	end := windows[len(windows)-1].End()
	for i := delta.search(windows[0].Start); i < delta.count() && delta.first(i) < end; i++ {
		if err := tape.Apply(r.kernels, windows, r.log.at(delta.extent(i))); err != nil {
			return err
		}
	}
	return nil
}
