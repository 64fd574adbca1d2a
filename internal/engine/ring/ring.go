// Package ring keeps a world's latest moments in memory, within a limit.
//
// The ring holds one copy of the world, called the shadow, and the deltas that lead back from it:
//
//	oldest ◀── delta ── ◀── delta ── ◀── delta ── shadow (newest)
//
// Recording a moment compares the world with the shadow, which produces the delta and updates the
// shadow in one pass. Forgetting the oldest moment frees its delta's memory for reuse. Full copies at
// intervals would make distant moments quicker to reach, but each would cost as much as a dozen deltas.
//
//   - To add a moment, call [Ring.Record].
//   - To read a moment, use the ring as a [tape.Tape].
//   - To read every moment before it is forgotten, for example to write a file, call [Ring.Follow].
package ring

import (
	"slices"
	"sync"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// maxMoments is the most moments that a ring holds, however small they are.
	maxMoments = 1 << 17
	// bytesPerMoment is the memory that is counted for each entry in the list of moments.
	bytesPerMoment = 64
)

// Ring is safe for concurrent use, as long as only one goroutine records.
type Ring struct {
	kernels kernel.Set
	limit   int64
	// advanced wakes a waiting capture when a follower advances or stops, or the ring is closed.
	advanced chan struct{}

	// A capture holds mu throughout, except while it waits. Readers hold it for one batch at a time.
	mu            sync.RWMutex
	closed        bool
	defined       tape.Definitions
	first, end    int64
	moments       []heldMoment // a circular buffer, indexed by the moment's number
	shadow        shadow
	log           log
	externalBytes int64 // memory outside the ring that counts against the limit
	followers     []*Follower
	capture       Capture
}

type heldMoment struct {
	tape.Moment
	delta segments // from the previous moment
}

// New returns a ring that holds at most limit bytes.
func New(limit int64, kernels kernel.Set) *Ring {
	r := &Ring{
		kernels:  kernels,
		limit:    limit,
		advanced: make(chan struct{}, 1),
		moments:  make([]heldMoment, 64),
	}
	const allocatorPage = 8 << 10 // Go rounds a large allocation up to a multiple of this
	pageBytes := min(max(limit/128, 2*taskBytes), 2<<20)
	r.log.pageBytes = int(pageBytes) &^ (allocatorPage - 1)
	r.capture.ring = r
	return r
}

// Close frees the ring's memory. All followers must have stopped.
func (r *Ring) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.first = r.end
	r.moments = nil
	r.shadow = shadow{}
	r.log = log{}
	r.externalBytes = 0
	r.capture.tasks = nil
	r.capture.streams = nil
	r.capture.workers = nil
	signal(r.advanced)
}

// signal sends on a channel without blocking.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Bytes returns the memory in use, and how much of it the deltas fill.
func (r *Ring) Bytes() (held, deltas int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.bytes(), r.log.filled()
}

func (r *Ring) bytes() int64 {
	return r.externalBytes + bytesPerMoment*int64(len(r.moments)) + r.capture.bytes() + r.shadow.bytes + r.log.bytes
}

func (r *Ring) moment(n int64) *heldMoment { return &r.moments[n%int64(len(r.moments))] }

// forgetOldest drops the oldest moment. It reports false, and drops nothing, if a follower still needs
// that moment or if only the shadow is left.
func (r *Ring) forgetOldest() bool {
	needsOldest := func(f *Follower) bool { return f.next <= r.first+1 }
	if r.first+1 >= r.end || slices.ContainsFunc(r.followers, needsOldest) {
		return false
	}
	r.first++
	r.moment(r.first).delta = nil
	r.log.release(r.first)
	return true
}

// forgetAll drops every moment, so that the shadow can change without a delta. It reports false, and
// drops nothing, if a follower has moments left to read.
func (r *Ring) forgetAll() bool {
	if r.backlog() > 0 {
		return false
	}
	r.first = r.end
	clear(r.moments)
	r.log.release(r.end)
	return true
}

// backlog returns how many moments the slowest follower has yet to read.
func (r *Ring) backlog() int64 {
	var moments int64
	for _, f := range r.followers {
		moments = max(moments, r.end-f.next)
	}
	return moments
}

// makeRoom frees spare pages and forgets old moments until the given number of extra bytes fits within
// the limit. It reports whether it succeeded.
func (r *Ring) makeRoom(bytes int64) bool {
	for r.bytes()+bytes > r.limit {
		if !r.log.dropSparePage() && !r.forgetOldest() {
			return false
		}
	}
	return true
}

// makeRoomForMoment makes sure that the list of moments has a free entry, and reports whether it
// succeeded. The list may grow to a 16th of the limit.
func (r *Ring) makeRoomForMoment() bool {
	size := int64(len(r.moments))
	if r.end-r.first < size {
		return true
	}
	mayGrow := size != maxMoments && 2*bytesPerMoment*size <= r.limit/16
	if !mayGrow || !r.makeRoom(bytesPerMoment*size) {
		// Even when makeRoom fails, it may have forgotten some moments.
		return r.end-r.first < size || r.forgetOldest()
	}
	grown := make([]heldMoment, 2*size)
	for n := r.first; n < r.end; n++ {
		grown[n%(2*size)] = *r.moment(n)
	}
	r.moments = grown
	return true
}

// Mark adds an event to the definitions.
func (r *Ring) Mark(mark tape.Mark) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.defined.Marks = append(r.defined.Marks, mark)
}
