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

// Recorder records a world in each [debugcore.Debugger.Tick]. As a [Recording], it is the ticks that
// its memory holds. Any goroutine may call its methods.
type Recorder struct {
	*Recording

	options Options
	host    *loop.Loop
	ring    *ring.Ring // nil if there is no world
	kernels kernel.Set

	closing   chan struct{}
	writers   sync.WaitGroup // of the Path, and of saves
	once      sync.Once
	saving    sync.Mutex
	logging   sync.Mutex
	fileBytes atomic.Int64

	mu     sync.Mutex
	status Status
	last   tape.Moment // of the last Tick, recorded or not
	closed bool
}

// Status is what a recorder holds, and what it has cost.
type Status struct {
	// Recorded counts the ticks that it has recorded, and Skipped those that it has not because of
	// [Options.SkipWhenBehind].
	Recorded int64 `json:"recorded"`
	Skipped  int64 `json:"skipped"`
	// Time is how long it has held up Tick in all. Of that, it has Waited for the disk.
	Time   time.Duration `json:"time_ns"`
	Waited time.Duration `json:"waited_ns"`
	// MemoryBytes is all that it holds. Of that, HistoryBytes are the ticks before the newest.
	MemoryBytes  int64 `json:"memory_bytes"`
	HistoryBytes int64 `json:"history_bytes"`
	// FileBytes is how much has been written to [Options.Path].
	FileBytes int64 `json:"file_bytes"`
	// Err is the first failure, which Close returns too. If it was the disk's, recording goes on in
	// memory. Otherwise that has stopped, and keeps what it has.
	Err error `json:"-"`
}

// Start has a debugger record its world from the next Tick on. Call it on the goroutine that owns
// the world. It reads the world once, and refuses one that does not fit the memory.
//
// A debugger has one recorder at a time. That of a nil debugger does nothing.
func Start(d *debugcore.Debugger, options Options) (*Recorder, error) {
	r := &Recorder{Recording: &Recording{}, options: options, last: tape.Moment{Tick: tape.BeforeTicks}, closing: make(chan struct{})}
	if d == nil {
		return r, nil
	}
	if err := r.start(d); err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	return r, nil
}

func (r *Recorder) start(d *debugcore.Debugger) error {
	if r.host = loop.Of(d); r.host == nil {
		return errors.New("the debugger is not attached to a world: make it with Attach")
	}
	if err := cmp.Or(checkByteOrder(), r.options.complete()); err != nil {
		return err
	}
	return r.host.StartRecorder(func(reader *loop.Workspace, world loop.Recordable) (loop.Recorder, error) {
		r.ring, r.kernels = ring.New(r.options.Memory, world.Kernels), world.Kernels
		t := &ticker{Recorder: r, reader: reader, now: tape.Moment{Tick: tape.BeforeTicks}}
		err := reader.Read(loop.Record, func(s *snapshot.Snapshot) (err error) {
			t.capturer, err = capture.New(capture.Config{
				Ring: r.ring, World: tape.World{Name: d.Name(), Every: r.options.Every, EachSystem: r.options.EachSystem},
				Only: slices.Clone(r.options.Only), Except: slices.Clone(r.options.Except), Pools: world.Churn,
				Skips: r.options.SkipWhenBehind, Reserved: r.options.writerBytes(),
			}, s, reader.Guesses(), reader.Driver.Pool)
			return err
		})
		if err == nil {
			err = replay.Check(r.ring)
		}
		if err == nil && r.options.Path != "" {
			err = r.startFile()
		}
		if err != nil {
			return nil, r.explain(err)
		}
		player := &replay.Player{Tape: r.ring, Limit: math.MaxInt64, GoTypes: t.capturer.GoTypes()}
		r.Recording = &Recording{player: player, options: []debugcore.Option{world.Option.(debugcore.Option)}, run: latestRun}
		r.host.SetHistory(r.Recording)
		r.host.SetSave(r.Save)
		return t, nil
	})
}

// explain says what to do about a world that does not fit.
func (r *Recorder) explain(err error) error {
	if large, ok := errors.AsType[*ring.TooLargeError](err); ok {
		return fmt.Errorf("one copy of the world needs at least %s, and Memory is %s; raise that, or record less with Only, Except or debugcore.WithClosed",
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

// fail keeps the first failure, and logs each.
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

// Close stops recording, waits until its files are written, and gives back the memory. Its past
// ticks can no longer be read. It returns [Status.Err], and may be called again.
//
// Closing the debugger also stops the recording, but keeps the ticks.
func (r *Recorder) Close() error {
	if r == nil || r.ring == nil {
		return nil
	}
	r.once.Do(func() {
		r.host.StopRecorder()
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
