// Package ring keeps a world's latest moments in memory, within a limit.
//
// It holds one copy of the world, the shadow, and the deltas that lead back from it:
//
//	oldest ◀── delta ── ◀── delta ── ◀── delta ── shadow (newest)
//
// To record is to compare the world with the shadow, which gives the delta and updates the shadow in
// one pass. To forget the oldest moment is to reuse its delta's memory. Full copies at intervals
// would make far moments quicker to reach, but each costs a dozen deltas.
//
//   - To add a moment, call [Ring.Record].
//   - To read one, use the ring as a [tape.Tape].
//   - To read every moment in turn before it is forgotten, as to write a file, call [Ring.Follow].
package ring

import (
	"errors"
	"slices"
	"sync"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// ErrForgotten is the error of reading a moment that has made room for newer ones.
var ErrForgotten = errors.New("the recorder no longer holds that tick; give it more Memory, or a Path")

// maxMoments is the most that it holds, however small they are.
const maxMoments, perMoment = 1 << 17, 64

// Ring is safe for concurrent use, with one goroutine recording.
type Ring struct {
	kernels kernel.Set
	limit   int64
	// advanced tells a recording that waits that a follower has got on, or gone.
	advanced chan struct{}

	// mu is held for all of a recording but its waits. Readers hold it for a batch at a time.
	mu         sync.RWMutex
	closed     bool
	defined    tape.Definitions
	first, end int64
	moments    []heldMoment // circular
	shadow     shadow
	log        log
	others     int64 // bytes that count against the limit, but are not the ring's
	followers  []*Follower
	capture    Capture
}

type heldMoment struct {
	tape.Moment
	delta segments // from the one before
}

// New returns a ring that holds at most so many bytes.
func New(limit int64, kernels kernel.Set) *Ring {
	r := &Ring{kernels: kernels, limit: limit, advanced: make(chan struct{}, 1), moments: make([]heldMoment, 64)}
	const allocatorPage = 8 << 10 // to which Go rounds a large allocation up
	r.log.pageBytes, r.capture.ring = int(min(max(limit/128, 2*taskBytes), 2<<20))&^(allocatorPage-1), r
	return r
}

// Close gives back the memory. Followers must have stopped.
func (r *Ring) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed, r.first, r.moments, r.shadow, r.log, r.others = true, r.end, nil, shadow{}, log{}, 0
	r.capture.tasks, r.capture.streams, r.capture.workers = nil, nil, nil
	signal(r.advanced)
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Bytes returns the memory that is held, and the part of it that deltas fill.
func (r *Ring) Bytes() (held, deltas int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.bytes(), r.log.filled()
}

func (r *Ring) bytes() int64 {
	return r.others + perMoment*int64(len(r.moments)) + r.capture.bytes() + r.shadow.bytes + r.log.bytes
}

func (r *Ring) moment(n int64) *heldMoment { return &r.moments[n%int64(len(r.moments))] }

// forgetOldest reports false if a follower needs it, or if it is the shadow itself.
func (r *Ring) forgetOldest() bool {
	if r.first+1 >= r.end || slices.ContainsFunc(r.followers, func(f *Follower) bool { return f.next <= r.first+1 }) {
		return false
	}
	r.first++
	r.moment(r.first).delta = nil
	r.log.release(r.first)
	return true
}

// forgetAll lets the shadow change without a delta. It reports false if a follower is not done.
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
func (r *Ring) backlog() (moments int64) {
	for _, f := range r.followers {
		moments = max(moments, r.end-f.next)
	}
	return moments
}

// makeRoom forgets old moments until so many more bytes are within the limit.
func (r *Ring) makeRoom(bytes int64) bool {
	for r.bytes()+bytes > r.limit {
		if !r.log.dropSparePage() && !r.forgetOldest() {
			return false
		}
	}
	return true
}

// makeRoomForMoment does the same for the list of moments, which may take a 16th of the limit.
func (r *Ring) makeRoomForMoment() bool {
	size := int64(len(r.moments))
	if r.end-r.first < size {
		return true
	}
	if size == maxMoments || 2*perMoment*size > r.limit/16 || !r.makeRoom(perMoment*size) {
		return r.end-r.first < size || r.forgetOldest()
	}
	grown := make([]heldMoment, 2*size)
	for n := r.first; n < r.end; n++ {
		grown[n%(2*size)] = *r.moment(n)
	}
	r.moments = grown
	return true
}

// Mark notes something that has happened.
func (r *Ring) Mark(mark tape.Mark) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.defined.Marks = append(r.defined.Marks, mark)
}
