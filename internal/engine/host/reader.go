package host

import (
	"context"
	"runtime/pprof"

	"github.com/massdebug/massdebug/internal/engine/guess"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Reader runs passes for one party, and holds what they keep between calls.
type Reader struct {
	Host *Host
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

func (h *Host) newReader() *Reader {
	r := &Reader{Host: h}
	r.dropBuffers()
	return r
}

// Read runs a pass on the world as it is now. A panic in it is returned as an error.
func (r *Reader) Read(phase Phase, pass func(*snapshot.Snapshot) error) error {
	return r.readUnguessed(phase, func(s *snapshot.Snapshot) error {
		if err := r.complete(s); err != nil {
			return err
		}
		return pass(s)
	})
}

// complete gives a snapshot its Basics. A past tick has those of its time.
func (r *Reader) complete(s *snapshot.Snapshot) error {
	if past := r.Host.config.Past; past != nil {
		r.guesser.Reasons = past.Reasons()
		return nil
	}
	if own := &r.Host.own.guesser; r.followsHost && r.hostGuesses != own.Guesses {
		r.guesser, r.hostGuesses = *own, own.Guesses
	}
	return r.guesser.Complete(s)
}

func (r *Reader) readUnguessed(phase Phase, pass func(*snapshot.Snapshot) error) (err error) {
	if err := r.Host.acquire(); err != nil {
		return err
	}
	defer r.Host.release(&err)
	taken, pool, err := r.Host.takeSnapshot()
	if err != nil {
		return err
	}
	r.fitBuffers(taken.Entities, pool)
	r.snapshot = taken
	r.useSchema(taken.Schema)
	r.Driver.Deadline = r.Host.deadline
	defer r.Driver.EndPass()
	r.Driver.Pool.SetLabels(phase.labels)
	return pass(&r.snapshot)
}

// ReadSchema is Read for a question that needs no entities, and so lists no tables.
func (r *Reader) ReadSchema(pass func(*snapshot.Schema) error) (err error) {
	if err := r.Host.acquire(); err != nil {
		return err
	}
	defer r.Host.release(&err)
	schema, err := r.Host.schema()
	if err != nil {
		return err
	}
	r.useSchema(schema)
	return pass(schema)
}

// useSchema is the one place where what was compiled for an older schema is dropped.
func (r *Reader) useSchema(schema *snapshot.Schema) {
	if r.schema != schema {
		r.Compiled = Compiled{schema: schema, config: &r.Host.config}
	}
}

// Guesses returns those of the current pass. Of a past tick's, it has only the reasons.
func (r *Reader) Guesses() *spec.Guesses { return &r.guesser.Guesses }
