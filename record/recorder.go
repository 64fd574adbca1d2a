package record

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
	"weak"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/goroutine"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Recorder records a world on each [debugcore.Debugger.Tick]. Its embedded [Recording] gives access to
// the ticks that are in memory. Any goroutine may call its methods.
type Recorder struct {
	*Recording

	options Options
	loop    *loop.Loop
	ring    *ring.Ring // nil if there is no world
	kernels kernel.Set
	tracker *pages.Tracker // nil with Options.CompareAll
	meter   *capture.Meter

	// The loop owns the ticker. owner is the goroutine that calls Tick.
	ticker weak.Pointer[ticker]
	owner  goroutine.Owner

	closing  chan struct{} // closed by Stop
	stopping sync.Once
	saves    pending    // the saves in progress
	saving   sync.Mutex // held by the one of them that is writing
	logging  sync.Mutex

	file *pathFile // nil without Options.Path

	crashing sync.Mutex
	// crashFiles counts the files in Options.CrashDir, and lastCrashFile is the path of the latest.
	crashFiles    int
	lastCrashFile string
	// lastPanic has the stack of the last panic, and the end of the ring once that had been noted.
	lastPanic struct {
		stack string
		end   int64
	}

	mu     sync.Mutex
	status Status
	idle   time.Duration  // the part of status.Time that went into a pause in which nothing changed
	last   tape.Moment    // the latest tick, whether or not it was recorded
	freed  bool           // Close has given the memory back, or is about to
	marks  map[string]int // how many of each kind have been offered
	// saved describes the last file that has been saved to each path.
	saved map[string]os.FileInfo
}

// Status is what a recorder holds, and what it has cost.
type Status struct {
	// Running reports that the recorder has not been stopped, and its debugger has not been closed.
	Running bool `json:"running"`
	// Recorded counts the ticks that have been recorded. Skipped counts those that could not be, because
	// the world did not fit or because of [Options.SkipWhenBehind].
	Recorded int64 `json:"recorded"`
	Skipped  int64 `json:"skipped"`
	// Time is the total time that the recorder has added to Tick. Waited is the part of that time that
	// was spent waiting for the disk.
	Time   time.Duration `json:"time_ns"`
	Waited time.Duration `json:"waited_ns"`
	// Types shares the rest of Time, apart from pauses, among the components and resources, the slowest first.
	Types []TypeCost `json:"types"`
	// TrackedBytes is how much of the world is compared only where it has been written; see [Options.CompareAll].
	TrackedBytes int64 `json:"tracked_bytes"`
	// MemoryBytes is all the memory that the recorder holds. HistoryBytes is the part of that memory
	// that stores the ticks before the newest.
	MemoryBytes  int64 `json:"memory_bytes"`
	HistoryBytes int64 `json:"history_bytes"`
	// FileBytes is how much has been written to [Options.Path].
	FileBytes int64 `json:"file_bytes"`
	// Kept is the new path of the recording that was at [Options.Path] before, or "" if there was none.
	Kept string `json:"kept,omitempty"`
	// Err is the first failure, which Close also returns. After a disk failure, recording continues in
	// memory. After a world that was too large, it continues once the world fits. After any other failure it has
	// stopped, but the recorded ticks are kept.
	Err error `json:"-"`
}

// Start records a debugger's world as it is now, and then at each Tick. Call it on the goroutine that owns the
// world. It returns an error if the world does not fit in [Options.Memory].
//
// A debugger can have one recorder at a time. For a nil debugger, Start returns a recorder that does
// nothing.
func Start(d *debugcore.Debugger, options Options) (*Recorder, error) {
	r := &Recorder{
		Recording: &Recording{},
		options:   options,
		last:      tape.Moment{Tick: tape.BeforeTicks},
		closing:   make(chan struct{}),
		marks:     map[string]int{},
		saved:     map[string]os.FileInfo{},
	}
	if d == nil {
		return r, nil
	}
	if err := r.start(d); err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	return r, nil
}

func (r *Recorder) start(d *debugcore.Debugger) error {
	if err := mdrec.CheckByteOrder(); err != nil {
		return err
	}
	if err := r.options.checkAndFillDefaults(); err != nil {
		return err
	}
	t := &ticker{Recorder: r, name: d.Name()}
	r.ticker = weak.Make(t)
	r.owner.Claim()
	return d.StartRecorder(t)
}

// RecorderOf returns the latest recorder that was started on a live debugger, or nil if there has been none.
func RecorderOf(d *debugcore.Debugger) *Recorder {
	_, isPast := d.Moment()
	if r := Of(d); r != nil && !isPast {
		return r.recorder
	}
	return nil
}

// explain replaces the error for a world that does not fit in memory with one that says what to do. It
// returns other errors unchanged.
func (r *Recorder) explain(err error) error {
	if large, ok := errors.AsType[*ring.TooLargeError](err); ok {
		need := human.Bytes(large.Need)
		memory := human.Bytes(r.options.Memory)
		if need == memory {
			need = "a little more than " + memory
		} else {
			need = "at least " + need
		}
		return fmt.Errorf("one copy of the world needs %s, and Memory is %s; "+
			"raise that, or record less with Only, Except or debugcore.WithClosed", need, memory)
	}
	return err
}

// Status returns the recorder's figures so far.
func (r *Recorder) Status() Status {
	if r == nil || r.ring == nil {
		return Status{}
	}
	r.mu.Lock()
	status := r.status
	idle := r.idle
	r.mu.Unlock()
	status.Running = !isClosed(r.closing) && !isClosed(r.loop.Done())
	status.MemoryBytes, status.HistoryBytes = r.ring.Bytes()
	status.Types = typeCostsOf(r.meter.Costs(r.ring, status.Time-status.Waited-idle))
	status.TrackedBytes = r.tracker.Bytes()
	if r.file != nil {
		status.FileBytes = r.file.bytes.Load()
	}
	return status
}

// fail logs an error, and keeps it in the status if it is the first.
func (r *Recorder) fail(err error) {
	r.mu.Lock()
	r.status.Err = cmp.Or(r.status.Err, err)
	r.mu.Unlock()
	r.log("%v", err)
}

func (r *Recorder) log(format string, args ...any) {
	r.logging.Lock()
	defer r.logging.Unlock()
	fmt.Fprintln(r.options.Log, "massdebug:", printable.Clean(fmt.Sprintf(format, args...)))
}

// Stop ends the recording, and waits until the recorder's files are written. The ticks in memory can still be read
// and saved. Stop returns [Status.Err], and may be called again.
//
// Called on the goroutine that owns the world, it first records what has changed since the last recorded tick.
func (r *Recorder) Stop() error {
	if r == nil || r.ring == nil {
		return nil
	}
	if t := r.ownTicker(); t != nil && !r.hasJustPanicked() {
		t.recordEnd()
	}
	r.stopping.Do(func() {
		r.loop.StopRecorder()
		r.finish()
		close(r.closing)
	})
	r.awaitEndOfFile()
	r.saves.Wait()
	return r.Status().Err
}

// finish notes the final costs and stops tracking pages, when no more moments will come. It may be called again.
func (r *Recorder) finish() {
	r.noteCosts()
	r.tracker.Close()
}

// Close is [Recorder.Stop], and then frees the recorder's memory, so that its ticks can no longer be read.
//
// If it is deferred and the goroutine is panicking, it first records the panic and saves it as [Options.CrashDir]
// says, and then lets the panic go on. The ticks then stay in memory, for a [Recorder.SaveOnPanic] that runs later.
//
// Closing the debugger also stops the recording, but keeps the ticks.
func (r *Recorder) Close() error {
	panicking, canRecover := goroutine.Panicking()
	if r == nil || r.ring == nil {
		return nil
	}
	if panicking {
		var value any
		if canRecover {
			value = recover()
			defer panic(value)
		}
		r.NotePanic(value)
		return r.Stop()
	}
	_ = r.Stop() // a save that begins meanwhile may still fail
	r.mu.Lock()
	r.freed = true
	r.mu.Unlock()
	r.saves.Wait()
	r.past.Close()
	r.ring.Close()
	return r.Status().Err
}
