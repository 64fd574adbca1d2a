package debugcore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxRequests = 64
	// tickBudget is how long a Tick goes on starting requests. It always serves one.
	tickBudget = 4 * time.Millisecond
	// viewerLife is how long the viewers' buffers outlast the last request.
	viewerLife = 10 * time.Second
)

// ErrBusy is what [Debugger.Do] returns when 64 calls are already waiting for a Tick.
var ErrBusy = fmt.Errorf("%d requests are already waiting for the simulation to call Tick", maxRequests)

// requests is the calls of Do that wait for a Tick.
type requests struct {
	waiting atomic.Int32 // len(queue), for Tick to read without the lock
	mu      sync.Mutex
	queue   []*request

	// The rest is the owning goroutine's.
	calls, ticks int64
	ticking      bool
	viewer       *Debugger
	lastServed   time.Time
}

type request struct {
	run  func(*Debugger)
	done chan error
}

// Tick checks the tripwires and serves the viewers, such as a browser panel. Call it after each
// step of the simulation, and while paused. With nothing to do it reads nothing.
//
// It never touches a frame that you hold.
func (d *Debugger) Tick() {
	if d.detached() || d.requests.ticking || d.state.Load() != 0 {
		return
	}
	r := &d.requests
	r.calls++
	if d.config.clock != nil || !d.standingStill() {
		r.ticks++
	}
	if r.waiting.Load() > 0 || d.tripwires.armed() {
		d.serve()
	} else if r.viewer != nil && r.calls%64 == 0 && time.Since(r.lastServed) > viewerLife {
		r.viewer = nil
	}
}

func (d *Debugger) serve() {
	r := &d.requests
	r.ticking = true
	defer func() { r.ticking = false }()
	if r.viewer == nil {
		r.viewer = newDebugger(d.attachment)
	}
	if d.tripwires.armed() {
		r.viewer.checkTripwires()
	}
	// Requests that arrive meanwhile wait for the next tick, so that a viewer cannot stall the host.
	r.lastServed = time.Now()
	for n := r.waiting.Load(); n > 0; n-- {
		next := r.take()
		if next == nil {
			return
		}
		if next.serve(r.viewer); time.Since(r.lastServed) > tickBudget {
			return
		}
	}
}

// take returns the oldest request. It would sooner return nil than make the host wait for a lock.
func (r *requests) take() *request {
	if !r.mu.TryLock() {
		return nil
	}
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		return nil
	}
	next := r.queue[0]
	r.queue = slices.Delete(r.queue, 0, 1)
	r.waiting.Add(-1)
	return next
}

func (q *request) serve(viewer *Debugger) {
	err := errors.New("the function given to Do ended its goroutine")
	defer func() {
		if value := recover(); value != nil {
			err = panicError(value)
		}
		q.done <- err
	}()
	q.run(viewer)
	err = nil
}

// Do is how another goroutine reads the world. It waits for the next [Debugger.Tick], which calls
// read on the owning goroutine. The debugger that read is given has buffers of its own, shared
// with other calls of Do: copy what you keep, and do slow work after Do has returned.
//
// If ctx ends or the debugger is closed first, read has not run and never will. A panic in read
// is returned as an error. The owning goroutine must not call Do, as it would wait for itself.
func (d *Debugger) Do(ctx context.Context, read func(viewer *Debugger)) error {
	if d.detached() {
		return nil
	}
	if d.state.Load()&closed != 0 {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	q := &request{run: read, done: make(chan error, 1)}
	if !d.requests.add(q) {
		return ErrBusy
	}
	cause := ErrClosed
	select {
	case err := <-q.done:
		return err
	case <-ctx.Done():
		cause = ctx.Err()
	case <-d.done:
	}
	if d.requests.withdraw(q) {
		return cause
	}
	return <-q.done
}

func (r *requests) add(q *request) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == maxRequests {
		return false
	}
	r.queue = append(r.queue, q)
	r.waiting.Add(1)
	return true
}

// withdraw reports false if a Tick has already taken the request.
func (r *requests) withdraw(q *request) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.Index(r.queue, q)
	if i >= 0 {
		r.queue = slices.Delete(r.queue, i, i+1)
		r.waiting.Add(-1)
	}
	return i >= 0
}
