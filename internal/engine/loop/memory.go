package loop

import (
	"github.com/massdebug/massdebug/internal/engine/density"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/parallel"
)

// Buffers is the memory that a reader's passes grow, and keep so as not to allocate again. It is
// for use inside a pass alone, since Close may drop it at any other time.
type Buffers struct {
	Driver         *scan.Driver
	Shapes, Labels frame.Pipeline
	Finder         search.Finder
	Mapper         density.Mapper
	Compiled
	// Results is where the API keeps what it converts for its caller.
	Results any

	// mostEntities is the size of the largest world that they have been grown for.
	mostEntities int
}

// dropBuffers lets go of the buffers. A result that the caller holds stays valid.
func (r *Workspace) dropBuffers() {
	r.Buffers, r.snapshot = Buffers{}, snapshot.Snapshot{}
	r.Shapes.Reference, r.Labels.Reference = r.Loop.config.Reference, r.Loop.config.Reference
}

// fitBuffers readies the buffers for a pass. It starts afresh if the world has shrunk to a quarter
// of what they were grown for.
func (r *Workspace) fitBuffers(entities int, pool *parallel.Pool) {
	const small = 20_000 // entities, whose buffers are not worth growing again
	if r.mostEntities > small && entities < r.mostEntities/4 {
		r.dropBuffers()
	}
	if r.Driver == nil {
		r.Driver = scan.NewDriver(pool, r.Loop.config.Kernels)
	}
	r.Driver.Pool = pool
	r.mostEntities = max(r.mostEntities, entities)
}

// shutDown is called once the host is closed and no pass is running, on any goroutine.
func (l *Loop) shutDown() {
	if l.config.Pool != nil {
		l.config.Pool.Close()
	}
	l.recorder.Store(nil)
	l.own.dropBuffers()
	l.own.watched = nil
	l.tripwires.reader.Store(nil)
	l.viewers.reader.Store(nil)
}
