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
	moments       momentList
	shadow        shadow
	log           log
	externalBytes int64 // memory outside the ring that counts against the limit
	followers     []*Follower
	capture       Capture

	times trackTimes
}

// New returns a ring that holds at most limit bytes.
func New(limit int64, kernels kernel.Set) *Ring {
	r := &Ring{kernels: kernels, limit: limit, advanced: make(chan struct{}, 1)}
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
	r.moments = momentList{}
	r.shadow = shadow{}
	r.log = log{}
	r.externalBytes = 0
	r.capture.tasks = nil
	r.capture.chunks = nil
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

// Bytes returns the memory in use, and how much of it the earlier moments fill.
func (r *Ring) Bytes() (held, deltas int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.closed {
		return 0, 0
	}
	return r.bytes(), r.log.filled() + r.moments.extraBytes()
}

func (r *Ring) bytes() int64 {
	return r.externalBytes + r.fixedBytes() + r.log.bytes + r.moments.extraBytes()
}

// fixedBytes returns the ring's own memory that forgetting moments cannot free.
func (r *Ring) fixedBytes() int64 {
	return minMomentPages*momentPageBytes + r.capture.bytes() + r.shadow.bytes
}

// delta returns the segments that lead from moment n-1 to n. The ring must hold both.
func (r *Ring) delta(n int64) segments { return r.log.at(r.moments.at(n).delta) }

// forgetOldest drops the oldest moment. It reports false, and drops nothing, if a follower still needs
// that moment or if only the shadow is left.
func (r *Ring) forgetOldest() bool {
	needsOldest := func(f *Follower) bool { return f.next <= r.first+1 }
	if r.first+1 >= r.end || slices.ContainsFunc(r.followers, needsOldest) {
		return false
	}
	r.first++
	r.moments.release(r.first)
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
	r.moments.release(r.end)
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
// succeeded.
func (r *Ring) makeRoomForMoment() bool {
	for {
		cost := r.moments.cost(r.end)
		if cost == 0 || r.bytes()+cost <= r.limit {
			r.moments.grow(r.end)
			return true
		}
		if !r.log.dropSparePage() && !r.forgetOldest() {
			return false
		}
	}
}

// Mark adds an event to the definitions, and wakes the followers.
func (r *Ring) Mark(mark tape.Mark) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.defined.Marks = append(r.defined.Marks, mark)
	r.wakeFollowers()
}

// NoteCosts adds the latest costs to the definitions.
func (r *Ring) NoteCosts(costs tape.Costs) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.defined.Costs = append(r.defined.Costs, costs)
}

func (r *Ring) wakeFollowers() {
	for _, f := range r.followers {
		signal(f.wake)
	}
}
