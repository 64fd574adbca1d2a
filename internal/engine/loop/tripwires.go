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
	// MaxOffenders is how many matches a trip lists, live or after the fact.
	MaxOffenders = 10
	// maxLateChecks is how many checks in a row may overrun a viewer's time limit. One can be a
	// hiccup of the machine.
	maxLateChecks = 3
)

// Tripwire is a search that Tick runs until it first matches.
type Tripwire struct {
	Name, Where string
	OnTrip      func(*Tripwire) // may be nil
	// EachSystem has it searched for after each system too, to tell which made an entity match.
	EachSystem bool
	// Trip is nil while the tripwire is armed.
	Trip *Trip
	// Fault says why the last check failed, or how OnTrip or the host's controls panicked.
	Fault string
	// LeftOut is that of its search.
	LeftOut string

	key    programKey // has the types that Where refers to
	viewer *Viewer    // who added it, if not the host
	onsets onsets
	// A viewer's tripwire is checked within the viewer's time limit, and is given up if it cannot be.
	lateChecks int
}

func (w *Tripwire) armed() bool { return w.Trip == nil && w.lateChecks < maxLateChecks }

// Trip is the first match of a tripwire.
type Trip struct {
	Tick      int64
	Matched   int
	Offenders []inspect.Offender
	// Values is what a search that is OfWorld reads. It has no offenders.
	Values []inspect.Value
	// Systems goes with Offenders, and System is the earliest of them. Each is "" if it is not known.
	Systems []string
	System  string
	// Public is the same as package debugcore returns it, once that has been asked for.
	Public any
}

type tripwires struct {
	list       []*Tripwire
	armed      int
	eachSystem bool                      // of some that is armed
	reader     atomic.Pointer[Workspace] // nil while none is armed; Close may drop it
}

func (t *tripwires) recount() {
	t.armed, t.eachSystem = 0, false
	for _, wire := range t.list {
		if wire.armed() {
			t.armed, t.eachSystem = t.armed+1, t.eachSystem || wire.EachSystem
		} else {
			wire.onsets = onsets{}
		}
	}
	if t.armed == 0 {
		t.reader.Store(nil)
	} else if r := t.reader.Load(); r != nil {
		r.forget(func(w *watched) bool { return !w.wire.armed() || !slices.Contains(t.list, w.wire) })
	}
}

// AddTripwire arms a tripwire, in place of any with the same name. One that looks back keeps the world
// as it is now, so that the next Tick has a previous one.
func (r *Workspace) AddTripwire(wire *Tripwire) error {
	t, looksBack := &r.Loop.tripwires, false
	place := slices.IndexFunc(t.list, func(other *Tripwire) bool { return other.Name == wire.Name })
	err := r.ReadSchema(func(schema *snapshot.Schema) error {
		wire.key, wire.viewer = programKey{text: wire.Where, known: schema.Known()}, r.Loop.viewer
		program, err := r.compile(wire.key)
		if err != nil {
			return err
		}
		if wire.LeftOut, looksBack = program.LeftOut, program.LooksBack(); place < 0 && len(t.list) == maxTripwires {
			return fmt.Errorf("it is over the limit of %d; remove one first", maxTripwires)
		}
		return nil
	})
	if err == nil && (looksBack || wire.EachSystem) && r.Loop.config.Past == nil {
		reader := r.Loop.tripwireWorkspace()
		err = reader.readUnguessed(Search, func(*snapshot.Snapshot) error {
			if !looksBack {
				reader.trace(wire, 0) // no system from now on is to blame for what matches already
				return nil
			}
			_, err := reader.prepareWire(wire, true)
			reader.startTracing(wire)
			return err
		})
	}
	if err == nil && place < 0 {
		t.list = append(t.list, wire)
	} else if err == nil {
		t.list[place] = wire
	}
	t.recount()
	return err
}

func (l *Loop) tripwireWorkspace() *Workspace {
	reader := l.tripwires.reader.Load()
	if reader == nil {
		reader = l.newWorkspace()
		reader.followsHost = true
		l.tripwires.reader.Store(reader)
	}
	return reader
}

// prepareWire returns a tripwire's program, for the end of a tick or of a system.
func (r *Workspace) prepareWire(wire *Tripwire, endOfTick bool) (*search.Program, error) {
	program, err := r.compile(wire.key)
	if err == nil && (program.NeedsUID || wire.EachSystem) {
		err = r.complete(&r.snapshot) // for the UID
	}
	switch {
	case err != nil:
		return nil, err
	case !program.LooksBack():
		return program, program.Prepare(&r.snapshot, r.Driver, nil, 0)
	case endOfTick:
		return program, r.keep(program, r.watchedBy(wire))
	}
	return program, r.prepare(program, r.watchedBy(wire), previous.InNextTick)
}

// RemoveTripwire forgets a tripwire and its trip.
func (l *Loop) RemoveTripwire(name string) {
	l.tripwires.list = slices.DeleteFunc(l.tripwires.list, func(wire *Tripwire) bool { return wire.Name == name })
	l.tripwires.recount()
}

// Tripwires lists the tripwires in the order that they were first added.
func (l *Loop) Tripwires() []*Tripwire { return l.tripwires.list }
