package debugcore

import (
	"errors"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Errors that any method that reads the world may return.
var (
	ErrClosed = loop.ErrClosed
	ErrNested = loop.ErrNested
)

var errDetached = errors.New("the debugger is not attached to a world: make it with Attach")

// Debugger reads one world. Make one with [Attach].
type Debugger struct {
	*attachment
	workspace *loop.Workspace

	sinks    [2]sinkState    // indexed by frameKind
	overlays []frame.Overlay // reused buffer for OverlaySettings.Overlays in the engine's type
	found    []Entity        // reused buffer for the result of Find
}

// attachment is the state that the host's Debugger shares with the Debugger that serves viewers.
type attachment struct {
	name string
	loop *loop.Loop
	// viewer is the Debugger that Do passes on. It is nil until the first request.
	viewer *Debugger

	recording atomic.Pointer[Recording]
	forPast   Option // gives the debugger of a past tick the settings of this live one

	maxItems   int
	headHeight func(*frame.Pen) float32
	pools      PoolSource
}

// debuggerFor returns a new Debugger that wraps one of the loop's workspaces.
func (a *attachment) debuggerFor(w *loop.Workspace) *Debugger {
	return &Debugger{attachment: a, workspace: w}
}

// read runs a pass over the world as it is now. It returns the zero T if the debugger is nil or
// there is an error.
func read[T any](d *Debugger, phase loop.Phase, pass func(*snapshot.Snapshot) (T, error)) (T, error) {
	var result, empty T
	if d.detached() {
		return empty, d.detachedError()
	}
	err := d.workspace.Read(phase, func(s *snapshot.Snapshot) (err error) {
		result, err = pass(s)
		return err
	})
	if err != nil {
		return empty, err
	}
	return result, nil
}

// readSchema is like read, for a question that needs only types and declarations and cannot fail.
func readSchema[T any](d *Debugger, answer func(*snapshot.Schema) T) T {
	var result T
	if d.detached() {
		return result
	}
	_ = d.workspace.ReadSchema(func(schema *snapshot.Schema) error {
		result = answer(schema)
		return nil
	})
	return result
}

// detachedError returns the error for using a debugger that has no world. A nil debugger gets no
// error, since its methods are meant to do nothing.
func (d *Debugger) detachedError() error {
	if d == nil {
		return nil
	}
	return errDetached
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

// Close stops the workers, frees memory and removes the debugger from its registry. Any goroutine
// may call it, any number of times. It returns at once, without waiting for a call in progress, which
// finishes by itself. The error is always nil.
func (d *Debugger) Close() error {
	if !d.detached() {
		d.loop.Close()
	}
	return nil
}

// Done returns a channel that is closed by Close. Any goroutine may call it.
func (d *Debugger) Done() <-chan struct{} {
	if d.detached() {
		done := make(chan struct{})
		close(done)
		return done
	}
	return d.loop.Done()
}

// convert maps a list of the engine's results to their public type. It never returns nil, so that an
// empty list is [] in JSON.
func convert[From, To any](list []From, to func(From) To) []To {
	converted := make([]To, len(list))
	for i, each := range list {
		converted[i] = to(each)
	}
	return converted
}
