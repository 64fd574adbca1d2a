// Package parallel runs a loop on a persistent pool of goroutines, without allocating.
//
//   - To start a pool, call [New]; to stop its goroutines, [Pool.Close].
//   - To run a loop, implement [Job] on a pointer and call [Pool.Run].
//   - To size the work for this CPU, call [DefaultWorkers] and [ChunkRows].
//   - To tell the workers' time apart in a profile, call [Pool.SetLabels].
//
// One goroutine at a time may use a pool. The pool keeps no reference to a job after Run.
package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"sync/atomic"
	"time"
)

// ErrClosed is what [Pool.Run] returns after [Pool.Close].
var ErrClosed = errors.New("the worker pool is closed")

// Job is the body of a parallel loop.
type Job interface {
	// Do runs one task. No two calls in progress have the same worker, so it can index
	// per-worker state without a lock.
	Do(worker, task int)
}

// PanicError is a panic in a [Job].
type PanicError struct {
	// Value is what was passed to panic.
	Value any
	// Stack is the trace of the goroutine that panicked.
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("a worker panicked: %v", e.Value) }

// Pool is a set of workers. The goroutine that calls Run is worker 0.
type Pool struct {
	helpers []*helper
	closed  bool
	lingers bool // every worker can have a thread of its own
	labels  context.Context

	job      Job
	tasks    int64
	next     atomic.Int64
	failure  atomic.Pointer[PanicError]
	finished atomic.Int32 // helpers that have left the job
}

// helper is a worker with a goroutine of its own.
type helper struct {
	wake chan struct{}
	// invited is set by Run, and cleared by whoever comes first: the helper, to join the job, or
	// Run, to withdraw. So Run never waits for a helper that the OS was slow to wake.
	invited atomic.Bool
	// awake is set while the helper polls for an invitation, and so needs no waking.
	awake atomic.Bool
}

// New starts a pool of 1 to [MaxWorkers] workers; 0 means [DefaultWorkers].
func New(workers int) (*Pool, error) {
	if workers < 0 || workers > MaxWorkers {
		return nil, fmt.Errorf("cannot run %d workers: the limit is 1 to %d, or 0 for one per core", workers, MaxWorkers)
	}
	if workers == 0 {
		workers = DefaultWorkers()
	}
	p := &Pool{labels: context.Background(), lingers: workers <= runtime.GOMAXPROCS(0)}
	for worker := 1; worker < workers; worker++ {
		h := &helper{wake: make(chan struct{}, 1)}
		p.helpers = append(p.helpers, h)
		go p.serve(h, worker)
	}
	return p, nil
}

// Workers returns the number of workers, the caller included.
func (p *Pool) Workers() int { return len(p.helpers) + 1 }

// SetLabels gives the pool's own goroutines the pprof labels of ctx in later runs.
func (p *Pool) SetLabels(ctx context.Context) { p.labels = ctx }

// Run calls job.Do for each task from 0 to tasks-1, on at most maxWorkers workers, and returns
// when all calls have. Tasks start in order. After a panic no more start, and Run returns a
// [*PanicError].
func (p *Pool) Run(job Job, tasks, maxWorkers int) (err error) {
	if p.closed {
		return ErrClosed
	}
	p.job, p.tasks = job, int64(tasks)
	p.next.Store(0)
	invited := p.helpers[:max(0, min(tasks, maxWorkers, p.Workers())-1)]
	woken := false
	for _, h := range invited {
		if h.invited.Store(true); h.awake.Load() {
			continue
		}
		woken = true
		select {
		case h.wake <- struct{}{}:
		default: // it has yet to see an earlier call
		}
	}
	if woken {
		// A woken goroutine queues behind this one until another thread steals it. Yielding
		// starts it now, and this one resumes on the thread that was woken.
		runtime.Gosched()
	}
	// Deferred, so that helpers are out of the job even if it calls runtime.Goexit here.
	defer func() { err = p.join(invited) }()
	p.work(0)
	return nil
}

// Close stops the pool's goroutines, without waiting for them. It may be called again.
func (p *Pool) Close() {
	if p.closed {
		return
	}
	p.closed = true
	for _, h := range p.helpers {
		close(h.wake)
	}
}

func (p *Pool) join(invited []*helper) error {
	joined := int32(0)
	for _, h := range invited {
		if !h.invited.CompareAndSwap(true, false) {
			joined++
		}
	}
	p.awaitHelpers(joined)
	p.job = nil
	if failure := p.failure.Swap(nil); failure != nil {
		return failure
	}
	return nil
}

// awaitHelpers polls. A helper is at most one task from the end, which is sooner than a sleeping
// thread wakes; and to block on a channel, the runtime may allocate. If the wait goes on it naps, since
// the helper may need this very core, as when a hypervisor has put two virtual ones on it.
func (p *Pool) awaitHelpers(n int32) {
	const spins = 1 << 14
	for polls := 0; p.finished.Load() < n; polls++ {
		if polls > spins+yieldsBeforeNap {
			nap()
		}
		if polls > spins {
			runtime.Gosched()
		}
	}
	p.finished.Store(0)
}

func (p *Pool) serve(h *helper, worker int) {
	inJob := false
	defer func() {
		if inJob { // the job called runtime.Goexit, as t.Fatal does
			go p.serve(h, worker)
			p.finished.Add(1)
		}
	}()
	for range h.wake {
		for h.invited.CompareAndSwap(true, false) {
			pprof.SetGoroutineLabels(p.labels)
			inJob = true
			p.work(worker)
			inJob = false
			h.awake.Store(p.lingers)
			if p.finished.Add(1); p.lingers {
				h.linger()
			}
		}
	}
}

// linger polls for the next invitation for a moment. A pass is often several jobs in a row, and
// waking a thread takes about as long as this.
func (h *helper) linger() {
	const moment = 60 * time.Microsecond
	// Under testing/synctest the clock stands still, so the polls are counted too.
	for polls, start := 0, time.Now(); polls < 1<<12 && !h.invited.Load() && time.Since(start) < moment; {
		polls++
	}
	h.awake.Store(false) // before the last look at invited, so that Run either sees this or is seen
}

func (p *Pool) work(worker int) {
	completed := false
	defer func() {
		if completed {
			return
		}
		value := recover()
		if value == nil {
			value = "runtime.Goexit was called"
		}
		p.failure.CompareAndSwap(nil, &PanicError{Value: value, Stack: debug.Stack()})
		p.next.Store(p.tasks)
	}()
	for task := p.next.Add(1) - 1; task < p.tasks; task = p.next.Add(1) - 1 {
		p.job.Do(worker, int(task))
	}
	completed = true
}
