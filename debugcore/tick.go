package debugcore

import (
	"context"

	"github.com/massdebug/massdebug/internal/engine/loop"
)

// ErrBusy is what [Debugger.Do] returns when 64 calls are already waiting for a Tick.
var ErrBusy = loop.ErrBusy

// Tick checks the tripwires and serves the viewers, such as a browser panel. Call it after each step
// of the simulation, and keep calling it while paused. If it has nothing to do, it does not read the
// world.
//
// Tick never overwrites a frame that you hold, and viewers' requests have no effect on your results.
func (d *Debugger) Tick() {
	if !d.detached() {
		d.loop.Tick()
	}
}

// ServeViewers takes the place of [Debugger.Tick] once the simulation has ended. It serves the calls of Do that are
// waiting, but counts, records and checks no tick.
func (d *Debugger) ServeViewers() {
	if !d.detached() {
		d.loop.ServeViewers()
	}
}

// Do lets another goroutine read the world. It waits for the next [Debugger.Tick], which calls read on
// the owning goroutine. The debugger passed to read has its own buffers, which all calls of Do share,
// so copy any result that you keep. Leave slow work until after Do has returned.
//
// If ctx ends or the debugger is closed first, read has not run and never will. A panic in read
// is returned as an error. The owning goroutine must not call Do, as it would wait for itself.
func (d *Debugger) Do(ctx context.Context, read func(viewer *Debugger)) error {
	return d.do(ctx, nil, read)
}

func (d *Debugger) do(ctx context.Context, limits *loop.Viewer, read func(*Debugger)) error {
	if d.detached() {
		return nil
	}
	return d.loop.Do(ctx, limits, func(w *loop.Workspace) {
		if d.viewer == nil {
			d.viewer = d.debuggerFor(w)
		}
		read(d.viewer)
	})
}
