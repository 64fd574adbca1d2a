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
	// Do runs one task. No two calls in progress have the same worker, so Do can use worker to index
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
	lingers bool // helpers poll briefly after a job; set only if every worker can have its own thread
	labels  context.Context
	decoy   chan struct{} // wakes a goroutine that does nothing; see invite

	job      Job
	tasks    int64
	next     atomic.Int64
	failure  atomic.Pointer[PanicError]
	finished atomic.Int32 // helpers that have left the job
}

// helper is a worker with a goroutine of its own.
type helper struct {
	wake chan struct{}
	// invited is set by Run. Either the helper clears it to join the job, or Run clears it to withdraw
	// the invitation, whichever comes first. So Run never waits for a helper that the OS was slow to wake.
	invited atomic.Bool
	// awake is set while the helper polls for an invitation, and so needs no waking.
	awake atomic.Bool
}

// New starts a pool of 1 to [MaxWorkers] workers; 0 means [DefaultWorkers].
func New(workers int) (*Pool, error) {
	if workers < 0 || workers > MaxWorkers {
		return nil, fmt.Errorf("cannot run %d workers: the limit is 1 to %d, or 0 for one per core",
			workers, MaxWorkers)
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
	if workers > 1 {
		p.decoy = make(chan struct{}, 1)
		go drain(p.decoy)
	}
	return p, nil
}

// Workers returns the number of workers, the caller included.
func (p *Pool) Workers() int { return len(p.helpers) + 1 }

// SetLabels gives the pool's own goroutines the pprof labels of ctx in later runs.
func (p *Pool) SetLabels(ctx context.Context) { p.labels = ctx }

// Run calls job.Do for each task from 0 to tasks-1, on at most maxWorkers workers, and returns
// when all calls have returned. Tasks start in order. After a panic no more tasks start, and Run
// returns a [*PanicError]. On the pool's own goroutines, a read of unmapped memory is a panic too; for the
// caller's, see [debug.SetPanicOnFault].
func (p *Pool) Run(job Job, tasks, maxWorkers int) (err error) {
	if p.closed {
		return ErrClosed
	}
	p.job = job
	p.tasks = int64(tasks)
	p.next.Store(0)
	workers := min(tasks, maxWorkers, p.Workers())
	invited := p.helpers[:max(0, workers-1)]
	p.invite(invited)
	// The join is deferred so that it also happens if the job calls runtime.Goexit on this goroutine.
	defer func() { err = p.join(invited) }()
	p.work(0)
	return nil
}

// invite asks some helpers to join the job, and wakes those that sleep.
func (p *Pool) invite(helpers []*helper) {
	anyAsleep := false
	for _, h := range helpers {
		h.invited.Store(true)
		if !h.awake.Load() {
			anyAsleep = true
			signal(h.wake)
		}
	}
	// Go's scheduler reserves the goroutine that was woken last for the caller's own thread, and lets another
	// thread take it only after a sleep. Waking the decoy last frees the helpers at once. Yielding would too, but
	// then the caller loses its core, and waits behind the program's other goroutines.
	if anyAsleep {
		signal(p.decoy)
	}
}

// signal wakes the receiver of a channel, unless an earlier signal is still waiting for it.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func drain(signals <-chan struct{}) {
	for range signals {
		continue
	}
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
	if p.decoy != nil {
		close(p.decoy)
	}
}

// join withdraws the invitations that were not taken up, waits for the helpers that did join the job,
// and returns the job's first panic.
func (p *Pool) join(invited []*helper) error {
	joined := int32(0)
	for _, h := range invited {
		if withdrawn := h.invited.CompareAndSwap(true, false); !withdrawn {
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

// awaitHelpers waits for n helpers to leave the job. It polls rather than blocks, for two reasons. A
// helper has at most one task left, which takes less time than waking a thread. And the runtime may
// allocate when a goroutine blocks on a channel.
//
// If the wait goes on, awaitHelpers starts to nap, because a helper may need this very core. That
// happens when a hypervisor has put two virtual cores on one physical core.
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
	debug.SetPanicOnFault(true) // a job that reads unmapped memory must not end the process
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
			p.finished.Add(1)
			if p.lingers {
				h.linger()
			}
		}
	}
}

// linger polls briefly for the next invitation. A pass is often several jobs in a row, and waking a
// thread would take about as long as the polling does.
func (h *helper) linger() {
	const (
		maxWait  = 60 * time.Microsecond
		maxPolls = 1 << 12 // needed under testing/synctest, where the clock stands still
	)
	start := time.Now()
	for range maxPolls {
		if h.invited.Load() || time.Since(start) >= maxWait {
			break
		}
	}
	// serve checks invited once more after this store. So either Run sees that the helper needs waking,
	// or the helper sees the invitation.
	h.awake.Store(false)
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
	for {
		task := p.next.Add(1) - 1
		if task >= p.tasks {
			break
		}
		p.job.Do(worker, int(task))
	}
	completed = true
}
