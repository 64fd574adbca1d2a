package ring

import "github.com/massdebug/massdebug/internal/engine/tape"

const (
	// batchBytes is how much is read under the lock at once. It keeps a recording from waiting, and
	// stays in the cache while one delta after another is applied to it.
	batchBytes = 8 * tape.ChunkBytes
	// copyCost is what a copy of the shadow costs, in deltas.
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
	if err := r.holds(n); err != nil {
		return tape.Moment{}, err
	}
	return r.moment(n).Moment, nil
}

func (r *Ring) holds(n int64) error {
	switch {
	case r.closed:
		return tape.ErrClosed
	case n < r.first || n >= r.end:
		return ErrForgotten
	}
	return nil
}

// Definitions implements [tape.Tape].
func (r *Ring) Definitions() tape.Definitions {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.defined
}

// Restore implements [tape.Tape].
func (r *Ring) Restore(windows []tape.Window, from, to int64) error {
	_, end := r.Span()
	near := from != tape.NoMoment && max(from-to, to-from) <= end-1-to+copyCost
	for batch := range tape.Batches(windows, batchBytes) {
		if near && r.move(batch, from, to) == nil {
			continue
		}
		newest, err := r.copyShadow(batch, to)
		if err == nil {
			err = r.move(batch, newest, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyShadow fills some windows with the newest moment, unless an earlier one is no longer held.
func (r *Ring) copyShadow(windows []tape.Window, earlier int64) (newest int64, err error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if err := r.holds(earlier); err != nil {
		return 0, err
	}
	for _, w := range windows {
		for place := w.Start; place < w.End(); place++ {
			chunk := w.Chunk(place)
			clear(chunk[copy(chunk, r.shadow.chunk(place)):])
		}
	}
	for _, t := range r.capture.tasks { // of a recording that is waiting
		if t.patches.length > 0 && t.first < windows[len(windows)-1].End() && err == nil {
			err = tape.Apply(r.kernels, windows, r.log.at(t.patches))
		}
	}
	return r.end - 1, err
}

// move applies the deltas between two moments. The oldest goes first, as it is the first to be lost.
func (r *Ring) move(windows []tape.Window, from, to int64) (err error) {
	for n := min(from, to) + 1; n <= max(from, to) && err == nil; n++ {
		err = r.applyDelta(windows, n)
	}
	return err
}

func (r *Ring) applyDelta(windows []tape.Window, n int64) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	err := r.holds(n - 1)
	if err != nil {
		return err
	}
	delta, end := r.moment(n).delta, windows[len(windows)-1].End()
	for i := delta.from(windows[0].Start); i < delta.count() && delta.first(i) < end && err == nil; i++ {
		err = tape.Apply(r.kernels, windows, r.log.at(delta.extent(i)))
	}
	return err
}
