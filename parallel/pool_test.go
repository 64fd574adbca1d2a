package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type jobFunc func(worker, task int)

func (f jobFunc) Do(worker, task int) { f(worker, task) }

func newPool(t *testing.T, workers int) *Pool {
	p, err := New(workers)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func TestEveryTaskRunsOnceAndNoWorkerIsShared(t *testing.T) {
	for _, workers := range []int{1, 2, 7, MaxWorkers} {
		p := newPool(t, workers)
		for tasks := range 200 {
			limit := 1 + tasks%9
			runs, inUse := make([]int, tasks), make([]atomic.Bool, min(workers, limit))
			require.NoError(t, p.Run(jobFunc(func(worker, task int) {
				if inUse[worker].Swap(true) {
					panic("shared")
				}
				runtime.Gosched()
				runs[task]++
				inUse[worker].Store(false)
			}), tasks, limit))
			for _, n := range runs {
				require.Equal(t, 1, n)
			}
		}
	}
}

// onHelper runs f on a goroutine of the pool's own, by holding the caller up until one has come.
func onHelper(p *Pool, f func()) error {
	arrived := make(chan struct{})
	var once atomic.Bool
	return p.Run(jobFunc(func(worker, _ int) {
		if worker == 0 {
			<-arrived
		} else if !once.Swap(true) {
			close(arrived)
			f()
		}
	}), 2, 2)
}

func TestAPanicComesBackAndThePoolGoesOn(t *testing.T) {
	p := newPool(t, 2)
	var failure *PanicError
	require.ErrorAs(t, onHelper(p, func() { panic("boom") }), &failure)
	require.Equal(t, "boom", failure.Value)
	require.Contains(t, string(failure.Stack), "onHelper")
	require.ErrorContains(t, onHelper(p, runtime.Goexit), "Goexit")
	require.ErrorContains(t, p.Run(jobFunc(func(int, int) { panic("caller") }), 1, 1), "caller")
	require.NoError(t, onHelper(p, func() {}))
}

func TestRunAllocatesNothing(t *testing.T) {
	p, job := newPool(t, 4), jobFunc(func(int, int) {})
	require.Zero(t, testing.AllocsPerRun(100, func() { _ = p.Run(job, 16, 4) }))
}

func TestALongWaitForAHelperEndsAndAllocatesNothing(t *testing.T) {
	var started, done atomic.Bool
	p, job := newPool(t, 2), jobFunc(func(worker, _ int) {
		if worker == 0 {
			for !started.Load() {
				runtime.Gosched()
			}
			return
		}
		started.Store(true)
		time.Sleep(10 * time.Millisecond)
		done.Store(true)
	})
	waited := true
	require.Zero(t, testing.AllocsPerRun(10, func() {
		started.Store(false)
		done.Store(false)
		waited = p.Run(job, 2, 2) == nil && done.Load() && waited
	}))
	require.True(t, waited)
}

func TestRunDoesNotYieldToOtherGoroutines(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p := newPool(t, 2)
	const rounds = 20
	overtaken := 0
	for range rounds {
		var other sync.WaitGroup
		var otherRan atomic.Bool
		other.Go(func() { otherRan.Store(true) })
		require.NoError(t, p.Run(new(countingJob), 2, 2))
		if otherRan.Load() {
			overtaken++
		}
		other.Wait()
	}
	require.Less(t, overtaken, rounds/2, "only a rare preemption may let another goroutine go first")
}

func TestLimitsAndClose(t *testing.T) {
	for _, workers := range []int{-1, MaxWorkers + 1} {
		_, err := New(workers)
		require.ErrorContains(t, err, "1 to 64")
	}
	p := newPool(t, 0)
	require.Equal(t, DefaultWorkers(), p.Workers())
	p.Close()
	require.ErrorIs(t, p.Run(jobFunc(func(int, int) {}), 1, 1), ErrClosed)
}

func TestSizesSurviveWhatCPUIDReports(t *testing.T) {
	for machine, c := range map[string]struct {
		topology
		procs, want int
	}{
		"one socket":                     {topology{8, 2, false, 16}, 16, 8},
		"two sockets":                    {topology{16, 2, false, 64}, 64, 32},
		"four sockets, a thread a core":  {topology{12, 1, false, 48}, 48, 48},
		"two sockets and a CPU quota":    {topology{16, 2, false, 64}, 20, 20},
		"two CPUs of a large host":       {topology{96, 2, false, 2}, 2, 2},
		"more than the limit":            {topology{64, 2, false, 256}, 256, MaxWorkers},
		"hybrid, asked on a large core":  {topology{6, 2, true, 12}, 12, 12},
		"the same, asked on a small one": {topology{12, 1, true, 12}, 12, 12},
		"no answer":                      {topology{0, 0, false, 6}, 6, 6},
	} {
		require.Equal(t, c.want, c.workers(c.procs), machine)
	}
	require.Equal(t, []int{1 << 16, 1 << 14, 1}, []int{chunkRowsFor(1<<20, 16), chunkRowsFor(-1, 16), chunkRowsFor(1<<20, 1<<21)})
}

// A helper that lingers after a job must get the next, however soon or late that comes.
func TestJobsInARowEachRunEveryTask(t *testing.T) {
	p, err := New(2)
	require.NoError(t, err)
	defer p.Close()
	var job countingJob
	for i := range 2000 {
		require.NoError(t, p.Run(&job, 4, 2))
		require.EqualValues(t, 4*(i+1), job.Load())
		for start := time.Now(); time.Since(start) < time.Duration(i%100)*time.Microsecond; {
			runtime.Gosched()
		}
	}
}

type countingJob struct{ atomic.Int64 }

func (j *countingJob) Do(_, _ int) { j.Add(1) }
