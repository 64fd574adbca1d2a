package loop

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/omit"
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

	key    programKey // fixes the types that the names in Where refer to
	viewer *Viewer    // the viewer that added the tripwire, or nil for the host
	onsets onsets
	// rearmedAfter is the trip at which a viewer armed it again, until the host has moved on; see restsAtTrip.
	rearmedAfter *Trip
	// lateChecks counts the checks in a row that overran the viewer's time limit. At maxLateChecks, the
	// tripwire is no longer checked.
	lateChecks int

	omitted omit.List // over all checks, apart from the lack of a previous tick and unseenNames
	// unseenNames is from the last check alone, since a name that occurs later was rightly missing before. The
	// same goes for too few ticks, which it also holds.
	unseenNames omit.List
	looksBack   bool
	// searched is set once a check has run to its end, and has had a previous tick if it needs one.
	searched bool
}

// Omissions lists what the tripwire's checks have passed over. A search that looks back needs a tick to
// start, so the lack of a previous tick counts only until a check has had one.
func (wire *Tripwire) Omissions() omit.List {
	var list omit.List
	if wire.looksBack && !wire.searched {
		list.Addf(omit.NoPrevious, "nothing has been searched, as no Tick has had a previous tick to compare with")
	}
	list.Add(wire.omitted...)
	list.Add(wire.unseenNames...)
	return list
}

// Verdict judges all of the tripwire's checks. It returns false if there is nothing to judge yet.
func (wire *Tripwire) Verdict() (omit.Verdict, bool) {
	verdict := wire.Omissions().Verdict(wire.Trip != nil)
	return verdict, wire.searched || verdict != omit.Pass
}

// noteSearch adds what a check has passed over, after it has run to its end.
func (wire *Tripwire) noteSearch(program *search.Program) {
	wire.searched = wire.searched || !program.LacksPrevious()
	wire.unseenNames = wire.unseenNames[:0]
	for _, omission := range program.Omissions() {
		switch omission.Kind {
		case omit.NoPrevious:
		case omit.UnseenName, omit.MisspeltName, omit.FewTicks:
			wire.unseenNames.Add(omission)
		default:
			wire.omitted.Add(omission)
		}
	}
}

// fail sets Fault for a check that could not be made. The first such fault stays among the omissions.
func (wire *Tripwire) fail(fault string) {
	wire.Fault = fault
	if !wire.omitted.Has(omit.Failed) {
		wire.omitted.Addf(omit.Failed, "a check failed: %s", fault)
	}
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
	// Fields lists all the fields that the search reads, which are those of Schema.
	Fields []snapshot.Field
	Schema *snapshot.Schema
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

// AddTripwire arms a tripwire, replacing any with the same name. If a viewer gives the name and the search of one
// of the host's, that is armed again. If the tripwire looks back, the world's current values are kept, so that the
// next Tick has a previous tick to compare with.
func (w *Workspace) AddTripwire(wire *Tripwire) error {
	err := w.addTripwire(wire)
	w.Loop.tripwires.refresh() // also after an error, which may have left a lookback behind
	return err
}

func (w *Workspace) addTripwire(wire *Tripwire) error {
	t := &w.Loop.tripwires
	existing := slices.IndexFunc(t.list, func(other *Tripwire) bool { return other.Name == wire.Name })
	err := w.ReadSchema(func(schema *snapshot.Schema) error {
		wire.key = programKey{text: wire.Where, known: schema.Known()}
		wire.viewer = w.Loop.viewer
		if wire.viewer != nil && existing >= 0 && t.list[existing].Where == wire.Where {
			wire.rearm(t.list[existing])
		}
		program, err := w.compile(wire.key)
		if err != nil {
			return err
		}
		wire.omitted.Add(program.Unread...)
		wire.looksBack = program.LooksBack()
		if existing < 0 && len(t.list) == maxTripwires {
			return fmt.Errorf("it is over the limit of %d; remove one first", maxTripwires)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if (wire.looksBack || wire.EachSystem) && w.Loop.config.Past == nil {
		if err := w.Loop.takeBaseline(wire); err != nil {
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

// rearm makes a viewer's new tripwire the same as the one that it replaces, if that is the host's.
func (wire *Tripwire) rearm(earlier *Tripwire) {
	wire.rearmedAfter = cmp.Or(earlier.Trip, earlier.rearmedAfter)
	if earlier.viewer == nil {
		wire.OnTrip = earlier.OnTrip
		wire.EachSystem = earlier.EachSystem
		wire.key = earlier.key
		wire.viewer = nil
	}
}

// takeBaseline reads the world as it is when a tripwire is added. It keeps the values that the tripwire
// looks back at, and notes the entities that match already, so that no later system is blamed for them.
func (l *Loop) takeBaseline(wire *Tripwire) error {
	w := l.tripwireWorkspace()
	return w.readWithoutBasics(Search, func(*snapshot.Snapshot) error {
		if !wire.looksBack {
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
