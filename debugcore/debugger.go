package debugcore

import (
	"errors"

	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Errors that any pass may return.
var (
	ErrClosed = loop.ErrClosed
	ErrNested = loop.ErrNested
)

var errDetached = errors.New("the debugger is not attached to a world: make it with Attach")

// Debugger reads one world. Make one with [Attach].
type Debugger struct {
	*attachment
	handle
	reader *loop.Workspace

	sinks    [2]sinkState    // by frameKind
	overlays []frame.Overlay // the last rows, in the engine's type
}

type handle = loop.Handle

// attachment is what a debugger shares with the one that serves its viewers.
type attachment struct {
	name string
	host *loop.Loop

	maxItems   int
	headHeight func(*frame.Pen) float32
	pools      PoolSource
}

// debuggerFor returns the debugger that stands for one of the host's readers.
func (a *attachment) debuggerFor(r *loop.Workspace) *Debugger {
	if r.Debugger == nil {
		r.Debugger = &Debugger{attachment: a, handle: loop.NewHandle(r), reader: r}
	}
	return r.Debugger.(*Debugger)
}

// read runs a pass over the world as it is now. On a nil debugger, or with an error, the result
// is empty.
func read[T any](d *Debugger, phase loop.Phase, pass func(*snapshot.Snapshot) (T, error)) (T, error) {
	var result, empty T
	if d.detached() {
		return empty, d.detachedError()
	}
	err := d.reader.Read(phase, func(s *snapshot.Snapshot) (err error) {
		result, err = pass(s)
		return err
	})
	if err != nil {
		return empty, err
	}
	return result, nil
}

// readSchema is read for a question about types and declarations alone, which cannot fail.
func readSchema[T any](d *Debugger, answer func(*snapshot.Schema) T) (result T) {
	if !d.detached() {
		_ = d.reader.ReadSchema(func(schema *snapshot.Schema) error {
			result = answer(schema)
			return nil
		})
	}
	return result
}

// detachedError is nil for a nil debugger, whose methods do nothing.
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

// Close stops the workers, gives memory back and leaves the registry. Any goroutine may call it,
// any number of times. It returns at once, and a pass in progress finishes by itself. The error is
// always nil.
func (d *Debugger) Close() error {
	if !d.detached() {
		d.host.Close()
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
	return d.host.Done()
}

// convert gives each of the engine's results its public type. The list is never nil, so that JSON
// has [] for none.
func convert[From, To any](list []From, to func(From) To) []To {
	converted := make([]To, len(list))
	for i, each := range list {
		converted[i] = to(each)
	}
	return converted
}
