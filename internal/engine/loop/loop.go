// Package loop is the debugger's life inside the program that it watches: who may read the world
// when, and what happens in Tick.
//
//	             ┌─ the host's own Reader   its calls between ticks
//	Host, Tick ──┼─ the tripwires' Reader   while any is armed
//	             ├─ the recorder's Reader   while there is one
//	             └─ the viewers' Reader     for 10 seconds after their last request
//
// Each [Workspace] has its own buffers and guesses, and all that they share follows from the world
// alone. So nothing that one of them returns depends on what another has been asked.
//
// Everything here is for the goroutine that owns the world, unless it says otherwise.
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
	ErrNested = errors.New("the debugger is in the middle of a pass: call it from one goroutine, and not from a layer or sink")
)

// Config is what a host is made of. Its functions may be nil.
type Config struct {
	// A live world has a Source and a Pool. A Past tick has its own, for each pass.
	Source  *snapshot.Source
	Pool    *parallel.Pool
	Past    *replay.Tick
	Workers int
	Kernels kernel.Set
	// Reference draws and counts in the plain way that defines the result.
	Reference   bool
	TypedLayers map[string]frame.Typed
	Comparison  Comparison

	Clock    func() int64
	Controls Controls
	// Churn and PastOption are those of a [Recordable].
	Churn      func(key string) tape.Pool
	PastOption any
	// OnClose is called once, before Done is closed.
	OnClose func()
}

// Loop is one debugger on one world.
type Loop struct {
	config Config
	own    *Workspace

	state atomic.Int32
	done  chan struct{}

	// While sharing is set, none of the user's code runs that could change the world. Then readers
	// take one snapshot between them, and listed says that they have.
	snapshot        snapshot.Snapshot
	sharing, listed bool

	ticks     int64
	systems   *timing.Clock // nil until one is named
	pause     pause
	tripwires tripwires
	viewers   viewers
	cost      Cost
	recorder  atomic.Pointer[Recorder]
	history   atomic.Pointer[any]
	save      atomic.Pointer[func(path string) error]
	ticking   bool
	watching  bool      // some reader keeps the previous tick
	viewer    *Viewer   // whose request is being served, or nil
	deadline  time.Time // of that request
}

// The bits of Host.state. Whoever makes it closed and not busy shuts down, so Close never
// waits for a pass.
const (
	busy = 1 << iota
	closed
)

// New returns a host, which owns the pool from then on.
func New(config Config) *Loop {
	l := &Loop{config: config, done: make(chan struct{})}
	l.own = l.newWorkspace()
	return l
}

// Cost is how long the host has been held up in all. A recorder keeps its own account.
type Cost struct {
	// Searches is the time to keep the previous tick for those that look back.
	Searches, Tripwires, Viewers time.Duration
}

// Cost returns the account so far.
func (l *Loop) Cost() Cost { return l.cost }

// Workspace returns the reader for the host's own calls.
func (l *Loop) Workspace() *Workspace { return l.own }

// Tick counts a tick, has it recorded, checks the tripwires and serves the viewers.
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
	if l.config.Clock != nil || l.config.Controls == nil || !l.standingStill() {
		l.ticks++
	}
	if l.tripwires.armed > 0 || l.viewers.waiting.Load() > 0 || l.recorder.Load() != nil || l.systems != nil || l.watching {
		l.serve()
	}
	if l.viewers.reader.Load() != nil {
		l.viewers.expire()
	}
}

// ServeViewers takes the place of Tick once a run has ended. It counts and records no tick.
func (l *Loop) ServeViewers() {
	if l.ticking || l.state.Load() != 0 {
		return
	}
	l.ticking = true
	defer l.endServing()
	l.serveViewers()
	l.viewers.expire()
}

func (l *Loop) serve() {
	l.ticking = true
	defer l.endServing()
	last := l.endTick()
	if recorder := l.recorder.Load(); recorder != nil {
		l.share(true)
		(*recorder).Ticked(l.TickNumber(), last)
	}
	if l.watching {
		start := time.Now()
		l.keepWatched()
		l.cost.Searches += time.Since(start)
	}
	if l.tripwires.armed > 0 {
		start := time.Now()
		l.checkTripwires(last.System)
		l.cost.Tripwires += time.Since(start)
	}
	l.serveViewers()
}

func (l *Loop) endServing() {
	l.ticking, l.sharing, l.listed = false, false, false
	l.serveFor(nil)
}

// share says whether what runs next is known to leave the world alone.
func (l *Loop) share(readOnly bool) { l.sharing, l.listed = readOnly, l.listed && readOnly }

func (l *Loop) takeSnapshot() (_ snapshot.Snapshot, _ *parallel.Pool, err error) {
	if past := l.config.Past; past != nil {
		taken, err := past.Take()
		if err != nil {
			return taken, nil, err
		}
		return taken, past.Pool(), nil
	}
	if !l.listed {
		l.snapshot, err = l.config.Source.Take()
		l.listed = l.sharing && err == nil
	}
	return l.snapshot, l.config.Pool, err
}

func (l *Loop) schema() (*snapshot.Schema, error) {
	if past := l.config.Past; past != nil {
		return past.Schema()
	}
	return l.config.Source.Schema()
}

// acquire starts a pass. Unless it fails, defer release.
func (l *Loop) acquire() error {
	switch {
	case l.state.CompareAndSwap(0, busy):
		return nil
	case l.state.Load()&closed != 0:
		return ErrClosed
	}
	return ErrNested
}

// release ends a pass, and turns a panic in it into an error.
func (l *Loop) release(err *error) {
	value := recover()
	if past := l.config.Past; past != nil {
		if fault := past.Release(); fault != nil {
			*err, value = fault, nil
		}
	}
	if l.state.And(^int32(busy))&closed != 0 {
		l.shutDown()
	}
	if value != nil {
		*err = panicError(value)
	}
}

// Between runs f unless the host is closed or a pass is running, and reports whether it did.
// Unlike a pass, it reads nothing.
func (l *Loop) Between(f func()) (ran bool) {
	if l.acquire() != nil {
		return false
	}
	defer l.release(new(error))
	f()
	return true
}

// Close stops the workers. Any goroutine may call it, any number of times. It returns at once,
// and a pass in progress finishes by itself.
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
