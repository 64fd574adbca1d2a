package record

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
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

	closing   chan struct{}
	writers   sync.WaitGroup // counts the writer of Options.Path, and the saves in progress
	once      sync.Once
	saving    sync.Mutex
	logging   sync.Mutex
	fileBytes atomic.Int64

	mu     sync.Mutex
	status Status
	last   tape.Moment // the latest tick, whether or not it was recorded
	closed bool
}

// Status is what a recorder holds, and what it has cost.
type Status struct {
	// Recorded counts the ticks that have been recorded. Skipped counts the ticks that were left out
	// because of [Options.SkipWhenBehind].
	Recorded int64 `json:"recorded"`
	Skipped  int64 `json:"skipped"`
	// Time is the total time that the recorder has added to Tick. Waited is the part of that time that
	// was spent waiting for the disk.
	Time   time.Duration `json:"time_ns"`
	Waited time.Duration `json:"waited_ns"`
	// MemoryBytes is all the memory that the recorder holds. HistoryBytes is the part of that memory
	// that stores the ticks before the newest.
	MemoryBytes  int64 `json:"memory_bytes"`
	HistoryBytes int64 `json:"history_bytes"`
	// FileBytes is how much has been written to [Options.Path].
	FileBytes int64 `json:"file_bytes"`
	// Err is the first failure, which Close also returns. After a disk failure, recording continues in
	// memory. After any other failure recording has stopped, but the recorded ticks are kept.
	Err error `json:"-"`
}

// Start records a debugger's world from the next Tick on. Call it on the goroutine that owns the world.
// It reads the world once, and returns an error if the world does not fit in [Options.Memory].
//
// A debugger can have one recorder at a time. For a nil debugger, Start returns a recorder that does
// nothing.
func Start(d *debugcore.Debugger, options Options) (*Recorder, error) {
	r := &Recorder{
		Recording: &Recording{},
		options:   options,
		last:      tape.Moment{Tick: tape.BeforeTicks},
		closing:   make(chan struct{}),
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
	r.loop = loop.Of(d)
	if r.loop == nil {
		return errors.New("the debugger is not attached to a world: make it with Attach")
	}
	if err := checkByteOrder(); err != nil {
		return err
	}
	if err := r.options.checkAndFillDefaults(); err != nil {
		return err
	}
	return r.loop.StartRecorder(func(w *loop.Workspace, world loop.Recordable) (loop.Recorder, error) {
		r.ring = ring.New(r.options.Memory, world.Kernels)
		r.kernels = world.Kernels
		capturer, err := r.newCapturer(d.Name(), w, world)
		if err != nil {
			return nil, r.explain(err)
		}
		if r.options.Path != "" {
			if err := r.startFile(); err != nil {
				return nil, err
			}
		}
		r.Recording = &Recording{
			player:  &replay.Player{Tape: r.ring, Limit: math.MaxInt64, GoTypes: capturer.GoTypes()},
			options: []debugcore.Option{world.Option.(debugcore.Option)},
			run:     latestRun,
		}
		r.loop.SetHistory(r.Recording)
		r.loop.SetSave(r.Save)
		return &ticker{Recorder: r, workspace: w, capturer: capturer, now: tape.Moment{Tick: tape.BeforeTicks}}, nil
	})
}

// newCapturer reads the world once to set up a capturer, and checks that what it records can be replayed.
func (r *Recorder) newCapturer(name string, w *loop.Workspace, world loop.Recordable) (*capture.Capturer, error) {
	config := capture.Config{
		Ring:     r.ring,
		World:    tape.World{Name: name, Every: r.options.Every, EachSystem: r.options.EachSystem},
		Only:     slices.Clone(r.options.Only),
		Except:   slices.Clone(r.options.Except),
		Pools:    world.Churn,
		Skips:    r.options.SkipWhenBehind,
		Reserved: r.options.writerBytes(),
	}
	var capturer *capture.Capturer
	err := w.Read(loop.Record, func(s *snapshot.Snapshot) error {
		var err error
		capturer, err = capture.New(config, s, w.Guesses(), w.Driver.Pool)
		return err
	})
	if err != nil {
		return nil, err
	}
	return capturer, replay.Check(r.ring)
}

// explain replaces the error for a world that does not fit in memory with one that says what to do. It
// returns other errors unchanged.
func (r *Recorder) explain(err error) error {
	if large, ok := errors.AsType[*ring.TooLargeError](err); ok {
		return fmt.Errorf("one copy of the world needs at least %s, and Memory is %s; "+
			"raise that, or record less with Only, Except or debugcore.WithClosed",
			human.Bytes(large.Need), human.Bytes(r.options.Memory))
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
	r.mu.Unlock()
	status.MemoryBytes, status.HistoryBytes = r.ring.Bytes()
	status.FileBytes = r.fileBytes.Load()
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

// Close stops recording, waits until the recorder's files are written, and frees its memory. The
// recorded ticks can then no longer be read. Close returns [Status.Err], and may be called again.
//
// Closing the debugger also stops the recording, but keeps the ticks.
func (r *Recorder) Close() error {
	if r == nil || r.ring == nil {
		return nil
	}
	r.once.Do(func() {
		r.loop.StopRecorder()
		r.mu.Lock()
		r.closed = true
		r.mu.Unlock()
		close(r.closing)
		r.writers.Wait()
		r.player.Close()
		r.ring.Close()
	})
	return r.Status().Err
}
