package loop

import (
	"github.com/massdebug/massdebug/internal/engine/density"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/parallel"
)

// Buffers is the memory that a workspace's passes grow, and then keep so that later passes need not
// allocate. It may only be used inside a pass, since Close may drop it at any other time.
type Buffers struct {
	Driver         *scan.Driver
	Shapes, Labels frame.Pipeline
	Finder         search.Finder
	Mapper         density.Mapper
	Compiled
	// OnDrop frees the buffers that the workspace's owner has grown beside these. It may be nil.
	OnDrop func()

	// mostEntities is the size of the largest world that the buffers have been grown for.
	mostEntities int
}

// dropBuffers frees the buffers. Results that the caller still holds stay valid.
func (w *Workspace) dropBuffers() {
	if w.OnDrop != nil {
		w.OnDrop()
	}
	w.Buffers = Buffers{}
	w.snapshot = snapshot.Snapshot{}
	w.Shapes.Reference = w.Loop.config.Reference
	w.Labels.Reference = w.Loop.config.Reference
}

// fitBuffers prepares the buffers for a pass. It drops them first if the world has shrunk to less than a
// quarter of the size that they were grown for.
func (w *Workspace) fitBuffers(entities int, pool *parallel.Pool) {
	const small = 20_000 // buffers for this many entities are not worth dropping and growing again
	if w.mostEntities > small && entities < w.mostEntities/4 {
		w.dropBuffers()
	}
	if w.Driver == nil {
		w.Driver = scan.NewDriver(pool, w.Loop.config.Kernels)
	}
	w.Driver.Pool = pool
	w.mostEntities = max(w.mostEntities, entities)
}

// shutDown stops the workers and frees the workspaces' memory. It is called, on any goroutine, once the
// loop is closed and no pass is running.
func (l *Loop) shutDown() {
	if l.config.Pool != nil {
		l.config.Pool.Close()
	}
	recorder := l.recorder.Swap(nil)
	if recorder != nil {
		(*recorder).Closed()
	}
	l.own.dropBuffers()
	l.own.lookbacks = nil
	l.tripwires.workspace.Store(nil)
	l.viewers.release()
}
