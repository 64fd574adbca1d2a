package debugcore

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"sync/atomic"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/census"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/view"
)

// Errors that any pass may return.
var (
	ErrClosed = errors.New("the debugger is closed")
	ErrNested = errors.New("the debugger is in the middle of a pass: call it from one goroutine, and not from a layer or sink")
)

// Debugger reads one world. Make one with [Attach].
type Debugger struct {
	*attachment

	shapes   framePass
	overlays overlayPass
	census   census.Census
	analysis analysisState
	density  densityState
}

// attachment is what a debugger shares with the twin that serves its viewers.
type attachment struct {
	name      string
	config    config
	world     *view.World
	vocab     vocabulary
	guesses   guesses
	tripwires *tripwires
	requests  requests

	state atomic.Int32
	done  chan struct{}
}

// The bits of attachment.state. Whoever makes it closed and not busy stops the workers, so Close
// never waits for a pass.
const (
	busy = 1 << iota
	closed
)

// phase is what the workers are labelled with in a profile. The contexts are built once, since
// pprof.Do allocates.
type phase struct{ labels context.Context }

func newPhase(name string) phase {
	return phase{pprof.WithLabels(context.Background(), pprof.Labels("phase", name))}
}

var (
	phaseStats    = newPhase("stats")
	phaseShapes   = newPhase("shapes")
	phaseOverlays = newPhase("overlays")
	phaseSearch   = newPhase("search")
)

func newDebugger(a *attachment) *Debugger {
	d := &Debugger{attachment: a}
	d.shapes.pipeline.Reference = a.config.reference
	d.overlays.pipeline.Reference = a.config.reference
	d.census.Reference = a.config.reference
	return d
}

// begin starts a pass over the world as it is now. Unless it fails, defer end.
func (d *Debugger) begin(p phase) (err error) {
	if d.attachment == nil {
		return errors.New("the debugger is not attached to a world: make it with Attach")
	}
	if !d.state.CompareAndSwap(0, busy) {
		if d.state.Load()&closed != 0 {
			return ErrClosed
		}
		return ErrNested
	}
	ready := false
	defer func() {
		if !ready {
			value := recover()
			if err, _ = value.(error); !errors.Is(err, ecs.ErrReplaced) {
				err = fmt.Errorf("cannot read the world: %w", panicError(value))
			}
			d.release()
		}
	}()
	d.world.Pool.SetLabels(p.labels)
	d.world.Refresh()
	d.vocab.follow(d.world)
	d.guesses.update(d.world, &d.config)
	ready = true
	return nil
}

// end finishes a pass, and turns a panic in it into an error.
func (d *Debugger) end(err *error) {
	if value := recover(); value != nil {
		*err = panicError(value)
	}
	d.release()
}

func (a *attachment) release() {
	if a.state.And(^int32(busy))&closed != 0 {
		a.world.Pool.Close()
	}
}

func panicError(value any) error {
	if err, ok := value.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %s", field.Clean(fmt.Sprint(value)))
}

// detached reports whether there is no world to read, which makes a method a no-op.
func (d *Debugger) detached() bool { return d == nil || d.attachment == nil }

// Name returns the name that the world is listed under. Any goroutine may call it.
func (d *Debugger) Name() string {
	if d.detached() {
		return ""
	}
	return d.name
}

// Close stops the workers and leaves the registry. Any goroutine may call it, any number of
// times. It returns at once, and a pass in progress finishes by itself. The error is always nil.
func (d *Debugger) Close() error {
	if d.detached() {
		return nil
	}
	before := d.state.Or(closed)
	if before&closed != 0 {
		return nil
	}
	if before&busy == 0 {
		d.world.Pool.Close()
	}
	d.config.registry.remove(d.name)
	close(d.done)
	return nil
}

// Done returns a channel that is closed by Close. Any goroutine may call it.
func (d *Debugger) Done() <-chan struct{} {
	if d.detached() {
		done := make(chan struct{})
		close(done)
		return done
	}
	return d.done
}
