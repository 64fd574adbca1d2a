package loop

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const (
	maxTripwires = 64
	// MaxOffenders is how many matches a trip lists, whether it is found live or in a recording.
	MaxOffenders = 10
	// maxLateChecks is how many checks in a row may overrun a viewer's time limit. A single overrun can
	// be a hiccup of the machine.
	maxLateChecks = 3
)

// Tripwire is a search that Tick runs until it first matches.
type Tripwire struct {
	Name, Where string
	OnTrip      func(*Tripwire) // may be nil
	// EachSystem also runs the search after each system, to find out which system made an entity match.
	EachSystem bool
	// Trip is nil until the tripwire trips.
	Trip *Trip
	// Fault says why the last check failed, or how OnTrip or the host's controls panicked.
	Fault string
	// LeftOut is the LeftOut of the compiled search: what it skips because it may not be read.
	LeftOut string

	key    programKey // fixes the types that the names in Where refer to
	viewer *Viewer    // the viewer that added the tripwire, or nil for the host
	onsets onsets
	// lateChecks counts the checks in a row that overran the viewer's time limit. At maxLateChecks, the
	// tripwire is no longer checked.
	lateChecks int
}

func (wire *Tripwire) armed() bool { return wire.Trip == nil && wire.lateChecks < maxLateChecks }

// Trip is the first match of a tripwire.
type Trip struct {
	Tick      int64
	Matched   int
	Offenders []inspect.Offender
	// Values holds the resources and counts that an OfWorld search reads. Such a search has no offenders.
	Values []inspect.Node
	// Systems names the system that made each offender match, and System is the earliest of them. A name
	// is "" if the system is unknown.
	Systems []string
	System  string
}

type tripwires struct {
	list       []*Tripwire
	armed      int
	eachSystem bool                      // some armed tripwire has EachSystem set
	workspace  atomic.Pointer[Workspace] // nil while no tripwire is armed; Close may drop it
}

// refresh recomputes armed and eachSystem, and frees the memory of tripwires that are disarmed or removed.
func (t *tripwires) refresh() {
	t.armed = 0
	t.eachSystem = false
	for _, wire := range t.list {
		if wire.armed() {
			t.armed++
			t.eachSystem = t.eachSystem || wire.EachSystem
		} else {
			wire.onsets = onsets{}
		}
	}
	if t.armed == 0 {
		t.workspace.Store(nil)
	} else if w := t.workspace.Load(); w != nil {
		w.dropLookbacks(func(b *lookback) bool { return !b.wire.armed() || !slices.Contains(t.list, b.wire) })
	}
}

// AddTripwire arms a tripwire, replacing any with the same name. If the tripwire looks back, the world's
// current values are kept, so that the next Tick has a previous tick to compare with.
func (w *Workspace) AddTripwire(wire *Tripwire) error {
	err := w.addTripwire(wire)
	w.Loop.tripwires.refresh() // also after an error, which may have left a lookback behind
	return err
}

func (w *Workspace) addTripwire(wire *Tripwire) error {
	t := &w.Loop.tripwires
	existing := slices.IndexFunc(t.list, func(other *Tripwire) bool { return other.Name == wire.Name })
	looksBack := false
	err := w.ReadSchema(func(schema *snapshot.Schema) error {
		wire.key = programKey{text: wire.Where, known: schema.Known()}
		wire.viewer = w.Loop.viewer
		program, err := w.compile(wire.key)
		if err != nil {
			return err
		}
		wire.LeftOut = program.LeftOut
		looksBack = program.LooksBack()
		if existing < 0 && len(t.list) == maxTripwires {
			return fmt.Errorf("it is over the limit of %d; remove one first", maxTripwires)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if (looksBack || wire.EachSystem) && w.Loop.config.Past == nil {
		if err := w.Loop.takeBaseline(wire, looksBack); err != nil {
			return err
		}
	}
	if existing < 0 {
		t.list = append(t.list, wire)
	} else {
		t.list[existing] = wire
	}
	return nil
}

// takeBaseline reads the world as it is when a tripwire is added. It keeps the values that the tripwire
// looks back at, and notes the entities that match already, so that no later system is blamed for them.
func (l *Loop) takeBaseline(wire *Tripwire, looksBack bool) error {
	w := l.tripwireWorkspace()
	return w.readWithoutBasics(Search, func(*snapshot.Snapshot) error {
		if !looksBack {
			w.trace(wire, 0)
			return nil
		}
		_, err := w.prepareTripwire(wire, true)
		w.startTracing(wire)
		return err
	})
}

// tripwireWorkspace returns the tripwires' workspace, and creates it if necessary.
func (l *Loop) tripwireWorkspace() *Workspace {
	w := l.tripwires.workspace.Load()
	if w == nil {
		w = l.newFollowingWorkspace()
		l.tripwires.workspace.Store(w)
	}
	return w
}

// prepareTripwire returns a tripwire's program, prepared for the end of a tick or the end of a system.
func (w *Workspace) prepareTripwire(wire *Tripwire, endOfTick bool) (*search.Program, error) {
	program, err := w.compile(wire.key)
	if err != nil {
		return nil, err
	}
	if program.NeedsUID || wire.EachSystem { // the UID is one of the basics
		if err := w.addBasics(&w.snapshot); err != nil {
			return nil, err
		}
	}
	if !program.LooksBack() {
		return program, program.Prepare(&w.snapshot, w.Driver, nil, 0)
	}
	b := w.lookbackOf(wire)
	if endOfTick {
		return program, w.prepareAndKeep(program, b)
	}
	return program, w.prepareWith(program, b, previous.InNextTick)
}

// RemoveTripwire forgets a tripwire and its trip.
func (l *Loop) RemoveTripwire(name string) {
	l.tripwires.list = slices.DeleteFunc(l.tripwires.list, func(wire *Tripwire) bool { return wire.Name == name })
	l.tripwires.refresh()
}

// Tripwires lists the tripwires in the order that they were first added.
func (l *Loop) Tripwires() []*Tripwire { return l.tripwires.list }
