package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/guess"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

const (
	maxRequests = 64
	// tickBudget is how long a Tick keeps starting new requests. It never stops the first request.
	tickBudget = 4 * time.Millisecond
	// viewerLife is how long the viewers' workspace is kept after the last request.
	viewerLife = 10 * time.Second
)

// ErrBusy is what [Loop.Do] returns when too many calls are already waiting.
var ErrBusy = fmt.Errorf("%d requests are already waiting for the simulation to call Tick", maxRequests)

// viewers holds the calls of Do that wait for a Tick, and the workspace that serves them.
type viewers struct {
	waiting   atomic.Int32 // len(queue), for Tick to read without the lock
	mu        sync.Mutex
	queue     []*request
	open      []*Viewer                 // the viewers that could resume the host; some may have gone since
	workspace atomic.Pointer[Workspace] // home while it holds memory, and otherwise nil

	home       *Workspace // nil until the first request
	lastServed time.Time  // used only by the goroutine that owns the world
}

type request struct {
	run    func(*Workspace)
	viewer *Viewer // nil for the user's own call of Do
	done   chan error
}

// Viewer is a client outside the program, such as the panel. Viewers' requests never change the world, so
// they share one snapshot in each Tick. Any other request runs the user's code on the world's goroutine,
// and may spawn or remove entities between two calls. So each call in such a request takes a new snapshot.
type Viewer struct {
	// TimeLimit is how long a request may run before its passes are abandoned. It also applies to each
	// check of the viewer's tripwires. For this and for MaxItems, 0 means no limit.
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

// AddViewer registers a viewer that could resume the host. Any goroutine may call it, more than once.
func (l *Loop) AddViewer(viewer *Viewer) {
	v := &l.viewers
	v.mu.Lock()
	defer v.mu.Unlock()
	if !slices.Contains(v.open, viewer) {
		v.open = slices.DeleteFunc(v.open, (*Viewer).gone)
		v.open = append(v.open, viewer)
	}
}

func (v *viewers) anyOpen() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.ContainsFunc(v.open, func(viewer *Viewer) bool { return !viewer.gone() })
}

// setViewer says which viewer the following passes are for, and starts that viewer's time limit. nil
// stands for the host's own code, which has no limit.
func (l *Loop) setViewer(v *Viewer) {
	l.viewer = v
	l.deadline = time.Time{}
	if v != nil && v.TimeLimit > 0 {
		l.deadline = time.Now().Add(v.TimeLimit)
	}
}

// MaxItems returns the limit on a frame's items: the host's own limit, or the current viewer's if lower.
func (l *Loop) MaxItems(own int) int {
	if l.viewer != nil && l.viewer.MaxItems > 0 {
		return min(own, l.viewer.MaxItems)
	}
	return own
}

// Do queues read for the next Tick to call, and waits until it has run. Any goroutine may call Do, except
// the one that owns the world. The viewer is nil for the user's own code.
func (l *Loop) Do(ctx context.Context, viewer *Viewer, read func(*Workspace)) error {
	if l.state.Load()&closed != 0 {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if viewer != nil {
		l.AddViewer(viewer)
	}
	q := &request{run: read, viewer: viewer, done: make(chan error, 1)}
	if !l.viewers.enqueue(q) {
		return ErrBusy
	}
	var cause error
	select {
	case err := <-q.done:
		return err
	case <-ctx.Done():
		cause = ctx.Err()
	case <-l.done:
		cause = ErrClosed
	}
	if l.viewers.withdraw(q) {
		return cause
	}
	return <-q.done // a Tick has already started the request
}

// ServeNow calls read at once, under a viewer's limits, and returns a panic in it as an error. It is meant
// for a past tick, which belongs to its caller and has no Tick to wait for.
func (l *Loop) ServeNow(viewer *Viewer, read func()) error {
	l.setViewer(viewer)
	defer l.setViewer(nil)
	return Guard(read)
}

// serveViewers serves the waiting requests, within tickBudget. Requests that arrive meanwhile are left for
// the next tick, so that a viewer cannot stall the host.
func (l *Loop) serveViewers() {
	v := &l.viewers
	waiting := v.waiting.Load()
	if waiting == 0 {
		return
	}
	start := time.Now()
	defer func() { l.cost.Viewers += time.Since(start) }()
	if v.home == nil {
		v.home = l.newFollowingWorkspace()
	}
	v.workspace.Store(v.home)
	v.lastServed = time.Now()
	for range waiting {
		next := v.dequeue()
		if next == nil {
			return
		}
		l.setReadOnly(next.viewer != nil)
		l.setViewer(next.viewer)
		next.serve(v.home)
		if time.Since(v.lastServed) > tickBudget {
			return
		}
	}
}

// serve runs a request and answers its caller, even if the request calls runtime.Goexit.
func (q *request) serve(w *Workspace) {
	err := errors.New("the function given to Do ended its goroutine")
	defer func() { q.done <- err }()
	err = Guard(func() { q.run(w) })
}

// expire frees the viewers' memory once no request has come for viewerLife.
func (v *viewers) expire() {
	if time.Since(v.lastServed) > viewerLife {
		v.release()
	}
}

// release empties the viewers' workspace. No pass may be running.
func (v *viewers) release() {
	if w := v.workspace.Swap(nil); w != nil {
		w.dropBuffers()
		w.lookbacks = nil
		w.guesser = guess.Guesser{}
		w.hostGuesses = spec.Guesses{}
	}
}

// dequeue removes and returns the oldest request, or nil if there is none. It also returns nil if the lock
// is taken, so that the host never waits for it.
func (v *viewers) dequeue() *request {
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

// enqueue adds a request. It reports false if the queue is full.
func (v *viewers) enqueue(q *request) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.queue) == maxRequests {
		return false
	}
	v.queue = append(v.queue, q)
	v.waiting.Add(1)
	return true
}

// withdraw removes a request from the queue. It reports false if a Tick has already taken the request.
func (v *viewers) withdraw(q *request) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	i := slices.Index(v.queue, q)
	if i < 0 {
		return false
	}
	v.queue = slices.Delete(v.queue, i, i+1)
	v.waiting.Add(-1)
	return true
}
