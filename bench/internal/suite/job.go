// Package suite defines the cases that both the benchmarks and the report measure.
package suite

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/massdebug/massdebug/bench/internal/floor"
)

// Case is one thing to measure.
type Case struct {
	// Name is the name that go test prints, without "Benchmark", such as Frame/n=1000000/impl=tuned.
	Name     string
	Entities int
	// Warm leaves the caches alone between runs.
	Warm bool
	// Slow marks a case that takes long, and so gets few runs.
	Slow bool
	// Ours marks the debugger's own cases, which must not allocate unless MayAllocate says so.
	Ours, MayAllocate bool
	build             func(*Worlds) Job
}

// Job is a case that is ready to run.
type Job struct {
	Run func()
	// between, if set, changes the world before each run.
	between func()
	// after, if set, follows each run, and is neither timed nor counted.
	after func()
	warm  bool
	// spent, if set, is where Run adds up the time to report, when only parts of Run should be timed.
	spent *time.Duration
	// calls, if set, is how often Run repeats what is measured. Time reports the time of one call.
	calls int
}

// Prepare builds the job, and runs it until its buffers have grown. It panics on an error: the
// suite's input is fixed.
func (c Case) Prepare(worlds *Worlds) Job {
	job := c.build(worlds)
	job.warm = c.Warm
	warmUpRuns := 3
	if c.Slow {
		warmUpRuns = 1
	}
	for range warmUpRuns {
		job.runBetween()
		job.Run()
		job.runAfter()
	}
	return job
}

// Time runs the job once, with cold caches unless it is a warm case.
func (j Job) Time() time.Duration {
	j.runBetween()
	defer j.runAfter()
	if !j.warm {
		floor.Evict()
	}
	if j.spent != nil {
		*j.spent = 0
		j.Run()
		return *j.spent
	}
	start := time.Now()
	j.Run()
	calls := time.Duration(max(j.calls, 1))
	return (time.Since(start) + calls/2) / calls
}

func (j Job) runBetween() {
	if j.between != nil {
		j.between()
	}
}

func (j Job) runAfter() {
	if j.after != nil {
		j.after()
	}
}

// Allocs returns the number and total size of one run's allocations, on all goroutines. It takes the
// median of a few runs, since the runtime allocates for itself when it starts a thread.
func (j Job) Allocs() (count, bytes uint64) {
	const runs = 5
	var counts, sizes [runs]uint64
	for i := range runs {
		j.runBetween()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		j.Run()
		runtime.ReadMemStats(&after)
		j.runAfter()
		counts[i] = after.Mallocs - before.Mallocs
		sizes[i] = after.TotalAlloc - before.TotalAlloc
	}
	return Median(counts[:]), Median(sizes[:])
}

// Median returns the middle value, or the higher of the two in the middle. It sorts values in place.
func Median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

func check(err error) {
	if err != nil {
		panic(fmt.Errorf("benchmark: %w", err))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// Sink keeps results alive, so that the compiler cannot drop the work.
var Sink uint64
