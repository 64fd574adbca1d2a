package ring

import "slices"

// Follower reads the moments in turn. Until it has read one, the ring keeps it.
type Follower struct {
	ring  *Ring
	next  int64
	wake  chan struct{}
	delta [][]byte
}

// Follow starts at the oldest moment. The follower must be stopped.
func (r *Ring) Follow() *Follower {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := &Follower{r, r.first, make(chan struct{}, 1), [][]byte{}}
	r.followers = append(r.followers, f)
	return f
}

// Next returns the moment that it is to read, which may not exist yet.
func (f *Follower) Next() int64 { return f.next }

// Recorded receives when there may be a new moment.
func (f *Follower) Recorded() <-chan struct{} { return f.wake }

// Delta returns the stretches of patches that lead to the next moment, which are valid until
// Advance. It is nil only if the ring does not have them.
func (f *Follower) Delta() [][]byte {
	r := f.ring
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.holds(f.next-1) != nil {
		return nil
	}
	delta := r.moment(f.next).delta
	f.delta = f.delta[:0]
	for i := range delta.count() {
		f.delta = append(f.delta, r.log.at(delta.extent(i)))
	}
	return f.delta
}

// Advance says that the next moment has been read.
func (f *Follower) Advance() { clear(f.delta); f.change(func() { f.next++ }) }

// Stop lets the ring forget what it has not read.
func (f *Follower) Stop() {
	f.change(func() {
		f.ring.followers = slices.DeleteFunc(f.ring.followers, func(other *Follower) bool { return other == f })
	})
}

func (f *Follower) change(change func()) {
	f.ring.mu.Lock()
	defer f.ring.mu.Unlock()
	change()
	signal(f.ring.advanced)
}
