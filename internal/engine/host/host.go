// Package host is the debugger's life inside the program that it watches: who may read the world
// when, and what happens in Tick.
//
//	             ┌─ the host's own Reader   its calls between ticks
//	Host, Tick ──┼─ the tripwires' Reader   while any is armed
//	             ├─ the recorder's Reader   while there is one
//	             └─ the viewers' Reader     for 10 seconds after their last request
//
// Each [Reader] has its own buffers and guesses, and all that they share follows from the world
// alone. So nothing that one of them returns depends on what another has been asked.
//
// Everything here is for the goroutine that owns the world, unless it says otherwise.
package host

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

// Host is one debugger on one world.
type Host struct {
	config Config
	own    *Reader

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
func New(config Config) *Host {
	h := &Host{config: config, done: make(chan struct{})}
	h.own = h.newReader()
	return h
}

// Cost is how long the host has been held up in all. A recorder keeps its own account.
type Cost struct {
	// Searches is the time to keep the previous tick for those that look back.
	Searches, Tripwires, Viewers time.Duration
}

// Cost returns the account so far.
func (h *Host) Cost() Cost { return h.cost }

// Reader returns the reader for the host's own calls.
func (h *Host) Reader() *Reader { return h.own }

// Tick counts a tick, has it recorded, checks the tripwires and serves the viewers.
func (h *Host) Tick() {
	if h.ticking {
		return
	}
	if h.pause.ours {
		h.undoOrphanedPause()
	}
	if h.state.Load() != 0 {
		return
	}
	if h.config.Clock != nil || h.config.Controls == nil || !h.standingStill() {
		h.ticks++
	}
	if h.tripwires.armed > 0 || h.viewers.waiting.Load() > 0 || h.recorder.Load() != nil || h.systems != nil || h.watching {
		h.serve()
	}
	if h.viewers.reader.Load() != nil {
		h.viewers.expire()
	}
}

// ServeViewers takes the place of Tick once a run has ended. It counts and records no tick.
func (h *Host) ServeViewers() {
	if h.ticking || h.state.Load() != 0 {
		return
	}
	h.ticking = true
	defer h.endServing()
	h.serveViewers()
	h.viewers.expire()
}

func (h *Host) serve() {
	h.ticking = true
	defer h.endServing()
	last := h.endTick()
	if recorder := h.recorder.Load(); recorder != nil {
		h.share(true)
		(*recorder).Ticked(h.TickNumber(), last)
	}
	if h.watching {
		start := time.Now()
		h.keepWatched()
		h.cost.Searches += time.Since(start)
	}
	if h.tripwires.armed > 0 {
		start := time.Now()
		h.checkTripwires(last.System)
		h.cost.Tripwires += time.Since(start)
	}
	h.serveViewers()
}

func (h *Host) endServing() {
	h.ticking, h.sharing, h.listed = false, false, false
	h.serveFor(nil)
}

// share says whether what runs next is known to leave the world alone.
func (h *Host) share(readOnly bool) { h.sharing, h.listed = readOnly, h.listed && readOnly }

func (h *Host) takeSnapshot() (_ snapshot.Snapshot, _ *parallel.Pool, err error) {
	if past := h.config.Past; past != nil {
		taken, err := past.Take()
		if err != nil {
			return taken, nil, err
		}
		return taken, past.Pool(), nil
	}
	if !h.listed {
		h.snapshot, err = h.config.Source.Take()
		h.listed = h.sharing && err == nil
	}
	return h.snapshot, h.config.Pool, err
}

func (h *Host) schema() (*snapshot.Schema, error) {
	if past := h.config.Past; past != nil {
		return past.Schema()
	}
	return h.config.Source.Schema()
}

// acquire starts a pass. Unless it fails, defer release.
func (h *Host) acquire() error {
	switch {
	case h.state.CompareAndSwap(0, busy):
		return nil
	case h.state.Load()&closed != 0:
		return ErrClosed
	}
	return ErrNested
}

// release ends a pass, and turns a panic in it into an error.
func (h *Host) release(err *error) {
	value := recover()
	if past := h.config.Past; past != nil {
		if fault := past.Release(); fault != nil {
			*err, value = fault, nil
		}
	}
	if h.state.And(^int32(busy))&closed != 0 {
		h.shutDown()
	}
	if value != nil {
		*err = panicError(value)
	}
}

// Between runs f unless the host is closed or a pass is running, and reports whether it did.
// Unlike a pass, it reads nothing.
func (h *Host) Between(f func()) (ran bool) {
	if h.acquire() != nil {
		return false
	}
	defer h.release(new(error))
	f()
	return true
}

// Close stops the workers. Any goroutine may call it, any number of times. It returns at once,
// and a pass in progress finishes by itself.
func (h *Host) Close() {
	before := h.state.Or(closed)
	if before&closed != 0 {
		return
	}
	if before&busy == 0 {
		h.shutDown()
	}
	if h.config.OnClose != nil {
		h.config.OnClose()
	}
	close(h.done)
}

// Done returns a channel that is closed by Close. Any goroutine may call it.
func (h *Host) Done() <-chan struct{} { return h.done }
