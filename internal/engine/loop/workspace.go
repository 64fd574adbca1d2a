package loop

import (
	"context"
	"runtime/debug"
	"runtime/pprof"

	"github.com/massdebug/massdebug/internal/engine/guess"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Workspace runs the passes of one client of a loop, such as the host or the recorder. It holds the state
// that those passes keep between calls.
//
// There are up to four: the host's, the recorder's, the tripwires' while any is armed, and the viewers' for a while after
// their last request.
type Workspace struct {
	Loop *Loop

	Buffers

	guesser    guess.Guesser
	snapshot   snapshot.Snapshot
	enumValues search.Vocabulary
	// lookbacks has the most recently used entry last. Like Buffers, it may only be used inside a pass.
	lookbacks    []*lookback
	hasLookbacks bool  // Tick must update them
	passes       int64 // how many have begun
	// If followsHost is set, the workspace copies the host's guesses whenever they differ from
	// hostGuesses, which is the last copy. The host never copies another workspace's guesses.
	followsHost bool
	hostGuesses spec.Guesses
}

// Phase is the label that the workers carry in a profile during a pass.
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
	w := &Workspace{Loop: l}
	w.dropBuffers() // which also configures the empty buffers
	return w
}

// newFollowingWorkspace returns a workspace that follows the host's guesses.
func (l *Loop) newFollowingWorkspace() *Workspace {
	w := l.newWorkspace()
	w.followsHost = true
	return w
}

// Read runs a pass on the world as it is now. A panic in the pass is returned as an error.
func (w *Workspace) Read(phase Phase, pass func(*snapshot.Snapshot) error) error {
	return w.readWithoutBasics(phase, func(s *snapshot.Snapshot) error {
		if err := w.addBasics(s); err != nil {
			return err
		}
		return pass(s)
	})
}

// addBasics fills in a snapshot's Basics, guessing whatever was not declared. The snapshot of a past tick
// already has the Basics that were recorded with it.
func (w *Workspace) addBasics(s *snapshot.Snapshot) error {
	if past := w.Loop.config.Past; past != nil {
		w.guesser.Reasons = past.Reasons()
		return nil
	}
	host := &w.Loop.own.guesser
	if w.followsHost && w.hostGuesses != host.Guesses {
		w.guesser = *host
		w.hostGuesses = host.Guesses
	}
	return w.guesser.Complete(s)
}

// readWithoutBasics is like Read, but does not call addBasics, and so makes no guesses.
func (w *Workspace) readWithoutBasics(phase Phase, pass func(*snapshot.Snapshot) error) (err error) {
	if err := w.Loop.acquire(); err != nil {
		return err
	}
	defer w.Loop.release(&err)
	// A component may point to memory that C or munmap has freed. By default, reading that ends the process.
	panickedOnFault := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(panickedOnFault)
	taken, pool, err := w.Loop.takeSnapshot()
	if err != nil {
		return err
	}
	w.fitBuffers(taken.Entities, pool)
	w.snapshot = taken
	w.passes++
	w.useSchema(taken.Schema)
	w.Driver.Deadline = w.Loop.deadline
	defer w.Driver.EndPass()
	w.Driver.Pool.SetLabels(phase.labels)
	return pass(&w.snapshot)
}

// ReadSchema is like Read, but for a pass that needs no entities, so it does not list the tables.
func (w *Workspace) ReadSchema(pass func(*snapshot.Schema) error) (err error) {
	if err := w.Loop.acquire(); err != nil {
		return err
	}
	defer w.Loop.release(&err)
	schema, err := w.Loop.schema()
	if err != nil {
		return err
	}
	w.useSchema(schema)
	return pass(schema)
}

// useSchema drops everything that was compiled for another schema. No other code checks for a new schema.
func (w *Workspace) useSchema(schema *snapshot.Schema) {
	if w.schema != schema {
		w.Compiled = Compiled{schema: schema, config: &w.Loop.config, vocabulary: &w.enumValues}
	}
}

// ForgetGuesses makes the next pass guess as if it were the first.
func (w *Workspace) ForgetGuesses() {
	w.guesser = guess.Guesser{TypeOf: w.guesser.TypeOf}
	w.hostGuesses = spec.Guesses{}
}

// Guesses returns the guesses of the current pass. For a past tick, only the Reasons are set.
func (w *Workspace) Guesses() *spec.Guesses { return &w.guesser.Guesses }

// GuessWithin makes the workspace guess by itself, and only among what a recorder keeps of each component. Call it
// before the first pass.
func (w *Workspace) GuessWithin(typeOf func(*snapshot.Schema, *snapshot.Component) *types.Type) {
	w.followsHost = false
	w.guesser = guess.Guesser{TypeOf: typeOf}
}
