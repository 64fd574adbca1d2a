package loop

import (
	"context"
	"runtime/pprof"

	"github.com/massdebug/massdebug/internal/engine/guess"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Workspace runs passes for one party, and holds what they keep between calls.
type Workspace struct {
	Loop *Loop
	// Debugger is the *debugcore.Debugger that stands for this reader, once there is one.
	Debugger any

	Buffers

	guesser  guess.Guesser
	snapshot snapshot.Snapshot
	watched  []*watched // the last to be asked for comes last; like Buffers, for use inside a pass
	watching bool
	// A reader that follows the host takes over its guesses when they change, never the reverse.
	followsHost bool
	hostGuesses spec.Guesses
}

// Phase is what the workers are labelled with in a profile.
type Phase struct{ labels context.Context }

// The phases. They are built once, since pprof.Do allocates.
var (
	Stats    = newPhase("stats")
	Shapes   = newPhase("shapes")
	Overlays = newPhase("overlays")
	Search   = newPhase("search")
	Record   = newPhase("record")
)

func newPhase(name string) Phase {
	return Phase{pprof.WithLabels(context.Background(), pprof.Labels("phase", name))}
}

func (l *Loop) newWorkspace() *Workspace {
	r := &Workspace{Loop: l}
	r.dropBuffers()
	return r
}

// Read runs a pass on the world as it is now. A panic in it is returned as an error.
func (r *Workspace) Read(phase Phase, pass func(*snapshot.Snapshot) error) error {
	return r.readUnguessed(phase, func(s *snapshot.Snapshot) error {
		if err := r.complete(s); err != nil {
			return err
		}
		return pass(s)
	})
}

// complete gives a snapshot its Basics. A past tick has those of its time.
func (r *Workspace) complete(s *snapshot.Snapshot) error {
	if past := r.Loop.config.Past; past != nil {
		r.guesser.Reasons = past.Reasons()
		return nil
	}
	if own := &r.Loop.own.guesser; r.followsHost && r.hostGuesses != own.Guesses {
		r.guesser, r.hostGuesses = *own, own.Guesses
	}
	return r.guesser.Complete(s)
}

func (r *Workspace) readUnguessed(phase Phase, pass func(*snapshot.Snapshot) error) (err error) {
	if err := r.Loop.acquire(); err != nil {
		return err
	}
	defer r.Loop.release(&err)
	taken, pool, err := r.Loop.takeSnapshot()
	if err != nil {
		return err
	}
	r.fitBuffers(taken.Entities, pool)
	r.snapshot = taken
	r.useSchema(taken.Schema)
	r.Driver.Deadline = r.Loop.deadline
	defer r.Driver.EndPass()
	r.Driver.Pool.SetLabels(phase.labels)
	return pass(&r.snapshot)
}

// ReadSchema is Read for a question that needs no entities, and so lists no tables.
func (r *Workspace) ReadSchema(pass func(*snapshot.Schema) error) (err error) {
	if err := r.Loop.acquire(); err != nil {
		return err
	}
	defer r.Loop.release(&err)
	schema, err := r.Loop.schema()
	if err != nil {
		return err
	}
	r.useSchema(schema)
	return pass(schema)
}

// useSchema is the one place where what was compiled for an older schema is dropped.
func (r *Workspace) useSchema(schema *snapshot.Schema) {
	if r.schema != schema {
		r.Compiled = Compiled{schema: schema, config: &r.Loop.config}
	}
}

// Guesses returns those of the current pass. Of a past tick's, it has only the reasons.
func (r *Workspace) Guesses() *spec.Guesses { return &r.guesser.Guesses }
