package loop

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

// ErrBusy is what [Loop.Do] returns when too many calls are already waiting.
var ErrBusy = fmt.Errorf("%d requests are already waiting for the simulation to call Tick", maxRequests)

// viewers is the calls of Do that wait for a Tick, and the reader that serves them.
type viewers struct {
	waiting atomic.Int32 // len(queue), for Tick to read without the lock
	mu      sync.Mutex
	queue   []*request
	open    []*Viewer                 // those that could resume the host, unless they have gone since
	reader  atomic.Pointer[Workspace] // Close may drop it

	// The rest is the owning goroutine's.
	lastServed time.Time
}

type request struct {
	run    func(*Workspace)
	viewer *Viewer // nil for the user's own
	done   chan error
}

// Viewer is a party outside the program, such as the panel. Its requests never change the world,
// so they share one snapshot for each Tick. In any other request, each call takes its own: that is
// the user's code on the world's goroutine, and may spawn or remove entities between two calls.
type Viewer struct {
	// TimeLimit is when a request's passes are given up, and likewise each check of its tripwires.
	TimeLimit time.Duration
	MaxItems  int // in a frame
	// Gone is closed when the viewer can no longer resume a host that it has paused.
	Gone <-chan struct{}
}

func (v *Viewer) gone() bool {
	select {
	case <-v.Gone:
		return true
	default:
		return false
	}
}

// AddViewer says that a viewer could resume the host. Any goroutine may call it, and call it again.
func (l *Loop) AddViewer(viewer *Viewer) {
	v := &l.viewers
	v.mu.Lock()
	defer v.mu.Unlock()
	if !slices.Contains(v.open, viewer) {
		v.open = append(slices.DeleteFunc(v.open, (*Viewer).gone), viewer)
	}
}

func (v *viewers) anyOpen() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.ContainsFunc(v.open, func(viewer *Viewer) bool { return !viewer.gone() })
}

type viewerKey struct{}

// Context returns a context that marks the calls of Do as the viewer's.
func (v *Viewer) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, viewerKey{}, v)
}

// serveFor starts a viewer's time. With nil, the host's own code runs, and has no limit.
func (l *Loop) serveFor(v *Viewer) {
	if l.viewer, l.deadline = v, (time.Time{}); v != nil {
		l.deadline = time.Now().Add(v.TimeLimit)
	}
}

// MaxItems returns the most items in a frame, given the host's own limit.
func (l *Loop) MaxItems(own int) int {
	if l.viewer != nil {
		return min(own, l.viewer.MaxItems)
	}
	return own
}

// Do waits for the next Tick to call read. It is for any goroutine but the world's own.
func (l *Loop) Do(ctx context.Context, read func(*Workspace)) error {
	if l.state.Load()&closed != 0 {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	q := &request{run: read, done: make(chan error, 1)}
	if q.viewer, _ = ctx.Value(viewerKey{}).(*Viewer); q.viewer != nil {
		l.AddViewer(q.viewer)
	}
	if !l.viewers.add(q) {
		return ErrBusy
	}
	cause := ErrClosed
	select {
	case err := <-q.done:
		return err
	case <-ctx.Done():
		cause = ctx.Err()
	case <-l.done:
	}
	if l.viewers.withdraw(q) {
		return cause
	}
	return <-q.done
}

// ServeNow calls read at once, under a viewer's limits, and returns its panic as an error. It is for
// a past tick, which belongs to its caller and has no Tick to wait for.
func (l *Loop) ServeNow(viewer *Viewer, read func()) error {
	l.serveFor(viewer)
	defer l.serveFor(nil)
	return Guard(read)
}

// serveViewers leaves requests that arrive meanwhile for the next tick, so that a viewer cannot
// stall the host.
func (l *Loop) serveViewers() {
	v := &l.viewers
	n := v.waiting.Load()
	if n == 0 {
		return
	}
	defer func(start time.Time) { l.cost.Viewers += time.Since(start) }(time.Now())
	reader := v.reader.Load()
	if reader == nil {
		reader = l.newWorkspace()
		reader.followsHost = true
		v.reader.Store(reader)
	}
	for v.lastServed = time.Now(); n > 0; n-- {
		next := v.take()
		if next == nil {
			return
		}
		l.share(next.viewer != nil)
		l.serveFor(next.viewer)
		if next.serve(reader); time.Since(v.lastServed) > tickBudget {
			return
		}
	}
}

func (q *request) serve(r *Workspace) {
	err := errors.New("the function given to Do ended its goroutine")
	defer func() { q.done <- err }()
	err = Guard(func() { q.run(r) })
}

// expire gives back the viewers' buffers once nobody is watching.
func (v *viewers) expire() {
	if time.Since(v.lastServed) > viewerLife {
		v.reader.Store(nil)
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
