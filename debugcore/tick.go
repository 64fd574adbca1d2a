package debugcore

import (
	"context"

	"github.com/massdebug/massdebug/internal/engine/loop"
)

// ErrBusy is what [Debugger.Do] returns when 64 calls are already waiting for a Tick.
var ErrBusy = loop.ErrBusy

// Tick checks the tripwires and serves the viewers, such as a browser panel. Call it after each
// step of the simulation, and while paused. With nothing to do it reads nothing.
//
// It never touches a frame that you hold, and what viewers ask has no effect on your own results.
func (d *Debugger) Tick() {
	if !d.detached() {
		d.host.Tick()
	}
}

// Do is how another goroutine reads the world. It waits for the next [Debugger.Tick], which calls
// read on the owning goroutine. The debugger that read is given has buffers of its own, shared
// with other calls of Do: copy what you keep, and do slow work after Do has returned.
//
// If ctx ends or the debugger is closed first, read has not run and never will. A panic in read
// is returned as an error. The owning goroutine must not call Do, as it would wait for itself.
func (d *Debugger) Do(ctx context.Context, read func(viewer *Debugger)) error {
	if d.detached() {
		return nil
	}
	return d.host.Do(ctx, func(r *loop.Workspace) { read(d.debuggerFor(r)) })
}
