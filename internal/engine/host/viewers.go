package host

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
	// viewerLife is how long the viewers' reader outlasts the last request.
	viewerLife = 10 * time.Second
)

// ErrBusy is what [Host.Do] returns when too many calls are already waiting.
var ErrBusy = fmt.Errorf("%d requests are already waiting for the simulation to call Tick", maxRequests)

// viewers is the calls of Do that wait for a Tick, and the reader that serves them.
type viewers struct {
	waiting atomic.Int32 // len(queue), for Tick to read without the lock
	mu      sync.Mutex
	queue   []*request

	// The rest is the owning goroutine's.
	reader     *Reader
	lastServed time.Time
	ticks      int
}

type request struct {
	run      func(*Reader)
	readOnly bool
	done     chan error
}

type readOnlyKey struct{}

// ReadOnly marks the context of requests that never change the world, as the panel's do not. They
// share one snapshot for each Tick. In any other request, each call takes its own: it is the
// user's code on the world's goroutine, and may spawn or remove entities between two calls.
func ReadOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, readOnlyKey{}, true)
}

// Do waits for the next Tick to call read. It is for any goroutine but the world's own.
func (h *Host) Do(ctx context.Context, read func(*Reader)) error {
	if h.state.Load()&closed != 0 {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	q := &request{run: read, readOnly: ctx.Value(readOnlyKey{}) != nil, done: make(chan error, 1)}
	if !h.viewers.add(q) {
		return ErrBusy
	}
	cause := ErrClosed
	select {
	case err := <-q.done:
		return err
	case <-ctx.Done():
		cause = ctx.Err()
	case <-h.done:
	}
	if h.viewers.withdraw(q) {
		return cause
	}
	return <-q.done
}

// serveViewers leaves requests that arrive meanwhile for the next tick, so that a viewer cannot
// stall the host.
func (h *Host) serveViewers() {
	v := &h.viewers
	n := v.waiting.Load()
	if n == 0 {
		return
	}
	if v.reader == nil {
		v.reader = h.newReader()
		v.reader.guesser = h.own.guesser // so that viewers start from what the host sees
	}
	for v.lastServed = time.Now(); n > 0; n-- {
		next := v.take()
		if next == nil {
			return
		}
		h.share(next.readOnly)
		if next.serve(v.reader); time.Since(v.lastServed) > tickBudget {
			return
		}
	}
}

func (q *request) serve(r *Reader) {
	err := errors.New("the function given to Do ended its goroutine")
	defer func() { q.done <- err }()
	err = Guard(func() { q.run(r) })
}

// expire gives back the viewers' buffers once nobody is watching. It seldom asks for the time,
// which costs more than all the rest of an idle Tick.
func (v *viewers) expire() {
	if v.reader == nil {
		return
	}
	if v.ticks++; v.ticks%64 == 0 && time.Since(v.lastServed) > viewerLife {
		v.reader = nil
	}
}

// take returns the oldest request. It would sooner return nil than make the host wait for a lock.
func (v *viewers) take() *request {
	if !v.mu.TryLock() {
		return nil
	}
	defer v.mu.Unlock()
	if len(v.queue) == 0 {
		return nil
	}
	next := v.queue[0]
	v.queue = slices.Delete(v.queue, 0, 1)
	v.waiting.Add(-1)
	return next
}

func (v *viewers) add(q *request) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.queue) == maxRequests {
		return false
	}
	v.queue = append(v.queue, q)
	v.waiting.Add(1)
	return true
}

// withdraw reports false if a Tick has already taken the request.
func (v *viewers) withdraw(q *request) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	i := slices.Index(v.queue, q)
	if i >= 0 {
		v.queue = slices.Delete(v.queue, i, i+1)
		v.waiting.Add(-1)
	}
	return i >= 0
}
