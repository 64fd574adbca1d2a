package ring

import "slices"

// Follower reads a ring's moments in order. The ring keeps each moment until the follower has read it.
type Follower struct {
	ring  *Ring
	next  int64
	wake  chan struct{}
	delta [][]byte
}

// Follow returns a follower that starts at the oldest moment. The caller must Stop it.
func (r *Ring) Follow() *Follower {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := &Follower{
		ring:  r,
		next:  r.first,
		wake:  make(chan struct{}, 1),
		delta: [][]byte{}, // not nil, since Delta returns nil only for a missing delta
	}
	r.followers = append(r.followers, f)
	return f
}

// Next returns the number of the next moment to read, which may not exist yet.
func (f *Follower) Next() int64 { return f.next }

// Recorded returns a channel that receives a value when there may be a new moment.
func (f *Follower) Recorded() <-chan struct{} { return f.wake }

// Delta returns the delta that leads to the next moment, as segments of patches. They are valid until
// Advance. The result is nil only if the ring does not hold that delta.
func (f *Follower) Delta() [][]byte {
	r := f.ring
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.checkHeld(f.next-1) != nil {
		return nil
	}
	delta := r.delta(f.next)
	f.delta = f.delta[:0]
	for i := range delta.count() {
		f.delta = append(f.delta, r.log.at(delta.extent(i)))
	}
	return f.delta
}

// Advance marks the next moment as read.
func (f *Follower) Advance() {
	clear(f.delta)
	r := f.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	f.next++
	signal(r.advanced)
}

// Stop removes the follower, so that the ring may forget the moments that it has not read.
func (f *Follower) Stop() {
	r := f.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	r.followers = slices.DeleteFunc(r.followers, func(other *Follower) bool { return other == f })
	signal(r.advanced)
}
