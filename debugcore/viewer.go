package debugcore

import (
	"context"
	"time"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// ErrTimeLimit is wrapped by the error of a call that was abandoned at a [Viewer]'s time limit.
var ErrTimeLimit = scan.ErrTooSlow

// Viewer stands for a client outside the program, such as a browser panel, and limits what it may cost the host.
// Do not change its fields after its first use. Any goroutine may call its methods.
type Viewer struct {
	// TimeLimit is how long one call of Do may read the world. It also applies to each check of a tripwire that
	// the viewer has added. 0 means no limit.
	TimeLimit time.Duration
	// MaxItems limits the items in a frame, as [WithMaxItems] does. 0 means the debugger's own limit.
	MaxItems int
	// Gone is closed when the viewer leaves. A host that was paused for viewers is resumed once all have left.
	Gone <-chan struct{}
}

// Watch tells a debugger that the viewer is there to resume the host, so that a trip may pause it. Do implies Watch.
func (v *Viewer) Watch(d *Debugger) {
	if !d.detached() {
		d.loop.AddViewer((*loop.Viewer)(v))
	}
}

// Do is like [Debugger.Do], under the viewer's limits. The function read must not change the world, other than
// through the debugger's controls.
//
// A recorded tick has no Tick to wait for, so for one of those Do calls read at once, on this goroutine.
func (v *Viewer) Do(ctx context.Context, d *Debugger, read func(viewer *Debugger)) error {
	if d.detached() || d.loop.Replay() == nil {
		return d.do(ctx, (*loop.Viewer)(v), read)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.loop.ServeNow((*loop.Viewer)(v), func() { read(d) })
}
