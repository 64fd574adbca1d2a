// Package loop runs the debugger inside the program that it watches, called the host. It decides who may
// read the world and when, and it does the work of Tick.
//
//	             ┌─ the host's own Workspace   for its calls between ticks
//	Loop, Tick ──┼─ the tripwires' Workspace   while any is armed
//	             ├─ the recorder's Workspace   while there is a recorder
//	             └─ the viewers' Workspace     for 10 seconds after their last request
//
// Each [Workspace] has its own buffers and guesses. Workspaces share only what follows from the world
// alone, so the results of one never depend on what another has been asked.
//
// Unless its comment says otherwise, everything here must be used on the goroutine that owns the world.
package loop

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
	"github.com/massdebug/massdebug/parallel"
)

// Errors that any pass may return.
var (
	ErrClosed = errors.New("the debugger is closed")
	ErrNested = errors.New(
		"the debugger is in the middle of a pass: call it from one goroutine, and not from a layer or sink")
)

// Config configures a [Loop]. Its functions may be nil.
type Config struct {
	// Set Source and Pool for a live world. Set Past for a recorded tick, which supplies its own snapshot
	// and pool for each pass.
	Source  *snapshot.Source
	Pool    *parallel.Pool
	Past    *replay.Playhead
	Workers int
	Kernels kernel.Set
	// Reference selects the slow, plain code for drawing and counting, which defines the correct result.
	Reference   bool
	TypedLayers map[string]frame.Typed
	Comparison  Comparison

	Clock    func() int64
	Controls Controls
	// TripHandler may be nil. It is described by debugcore.WithTripHandler.
	TripHandler func(name string, watched bool) (resumes bool)
	// Churn is passed to a recorder, in its [Recordable].
	Churn func(key string) tape.PoolChurn
	// OnClose is called once, before Done is closed.
	OnClose func()
}

// Loop is the state of one debugger on one world.
type Loop struct {
	config Config
	own    *Workspace // for the host's own calls

	state atomic.Int32
	done  chan struct{}

	// While readOnly is set, no user code runs that could change the world, so the workspaces can share
	// one snapshot. snapshotValid says that the shared snapshot has been taken and is still current.
	snapshot      snapshot.Snapshot
	readOnly      bool
	snapshotValid bool

	ticks        int64
	systems      *timing.Clock // nil until the first BeginSystem
	betweenTicks tape.System   // the system that BeginBetweenTicks has begun, or 0
	pause        pause
	tripwires    tripwires
	viewers      viewers
	cost         Cost
	recorder     atomic.Pointer[Recorder]
	ticking      bool      // Tick, BeginSystem or ServeViewers is at work, and must not be reentered
	hasLookbacks bool      // some workspace has lookbacks that Tick must update
	viewer       *Viewer   // the viewer whose request is being served, or nil
	deadline     time.Time // of that request
}

// The bits of Loop.state. The goroutine that makes the state closed and not busy calls shutDown, so
// Close never has to wait for a pass.
const (
	busy = 1 << iota
	closed
)

// New returns a loop, which takes ownership of the pool.
func New(config Config) *Loop {
	l := &Loop{config: config, done: make(chan struct{})}
	l.own = l.newWorkspace()
	return l
}

// Cost is the total time for which the debugger has held up the host. A recorder counts its own time.
type Cost struct {
	// Searches is the time spent keeping the previous tick for searches that look back.
	Searches, Tripwires, Viewers time.Duration
}

// Cost returns the totals so far.
func (l *Loop) Cost() Cost { return l.cost }

// Workspace returns the workspace for the host's own calls.
func (l *Loop) Workspace() *Workspace { return l.own }

// Tick counts a tick, passes it to the recorder, checks the tripwires and serves the viewers.
func (l *Loop) Tick() {
	if l.ticking {
		return
	}
	if l.pause.ours {
		l.undoOrphanedPause()
	}
	if l.state.Load() != 0 {
		return
	}
	// Without a clock, this count is the tick number, so it must stand still while the host is paused.
	if l.config.Clock != nil || l.config.Controls == nil || !l.standingStill() {
		l.ticks++
	}
	hasWork := l.tripwires.armed > 0 ||
		l.viewers.waiting.Load() > 0 ||
		l.recorder.Load() != nil ||
		l.systems != nil ||
		l.hasLookbacks
	if hasWork {
		l.serve()
	}
	if l.viewers.workspace.Load() != nil {
		l.viewers.expire()
	}
}

// ServeViewers replaces Tick once the simulation has ended. It does not count or record a tick.
func (l *Loop) ServeViewers() {
	if l.ticking || l.state.Load() != 0 {
		return
	}
	l.ticking = true
	defer l.endServing()
	l.serveViewers()
	l.viewers.expire()
}

// serve does the work at the end of a tick.
func (l *Loop) serve() {
	l.ticking = true
	defer l.endServing()
	last := l.endTick()
	if recorder := l.recorder.Load(); recorder != nil {
		l.setReadOnly(true)
		(*recorder).Entered()
		(*recorder).Ticked(l.TickNumber(), last)
	}
	if l.hasLookbacks {
		start := time.Now()
		l.updateLookbacks()
		l.cost.Searches += time.Since(start)
	}
	if l.tripwires.armed > 0 {
		start := time.Now()
		l.checkTripwires(last)
		l.cost.Tripwires += time.Since(start)
	}
	l.serveViewers()
}

func (l *Loop) endServing() {
	l.ticking = false
	l.setReadOnly(false)
	l.setViewer(nil)
}

// setReadOnly says whether the code that runs next is known to leave the world unchanged.
func (l *Loop) setReadOnly(readOnly bool) {
	l.readOnly = readOnly
	if !readOnly {
		l.snapshotValid = false
	}
}

// takeSnapshot returns the snapshot and the pool for a pass. It reuses the shared snapshot if it can.
func (l *Loop) takeSnapshot() (snapshot.Snapshot, *parallel.Pool, error) {
	if past := l.config.Past; past != nil {
		taken, err := past.Take()
		if err != nil {
			return taken, nil, err
		}
		return taken, past.Pool(), nil
	}
	if l.snapshotValid {
		return l.snapshot, l.config.Pool, nil
	}
	var err error
	l.snapshot, err = l.config.Source.Take()
	l.snapshotValid = l.readOnly && err == nil
	return l.snapshot, l.config.Pool, err
}

func (l *Loop) schema() (*snapshot.Schema, error) {
	if past := l.config.Past; past != nil {
		return past.Schema()
	}
	return l.config.Source.Schema()
}

// acquire starts a pass. If it succeeds, the caller must defer release.
func (l *Loop) acquire() error {
	if l.state.CompareAndSwap(0, busy) {
		return nil
	}
	if l.state.Load()&closed != 0 {
		return ErrClosed
	}
	return ErrNested
}

// release ends a pass. If the pass panicked, release stores the panic in *err.
func (l *Loop) release(err *error) {
	panicked := recover()
	if past := l.config.Past; past != nil {
		// A failure to read the recording is the real cause of any panic or error that followed it.
		if fault := past.Release(); fault != nil {
			*err = fault
			panicked = nil
		}
	}
	before := l.state.And(^int32(busy))
	if before&closed != 0 {
		l.shutDown()
	}
	if panicked != nil {
		*err = panicError(panicked)
	}
	if *err != nil {
		*err = explainFault(*err)
	}
}

// Between runs f between passes, and reports whether it did. It does not if the loop is closed or a pass
// is running. Unlike a pass, it does not read the world.
func (l *Loop) Between(f func()) (ran bool) {
	if l.acquire() != nil {
		return false
	}
	defer l.release(new(error))
	f()
	return true
}

// Close stops the workers. Any goroutine may call it, any number of times. It returns at once, and a
// pass in progress finishes normally.
func (l *Loop) Close() {
	before := l.state.Or(closed)
	if before&closed != 0 {
		return
	}
	if before&busy == 0 {
		l.shutDown()
	}
	if l.config.OnClose != nil {
		l.config.OnClose()
	}
	close(l.done)
}

// Done returns a channel that is closed by Close. Any goroutine may call it.
func (l *Loop) Done() <-chan struct{} { return l.done }
