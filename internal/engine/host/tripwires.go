package host

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	maxTripwires = 64
	maxOffenders = 10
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
	eachSystem bool                   // of some that is armed
	reader     atomic.Pointer[Reader] // nil while none is armed; Close may drop it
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
func (r *Reader) AddTripwire(wire *Tripwire) error {
	t, looksBack := &r.Host.tripwires, false
	place := slices.IndexFunc(t.list, func(other *Tripwire) bool { return other.Name == wire.Name })
	err := r.ReadSchema(func(schema *snapshot.Schema) error {
		wire.key, wire.viewer = programKey{text: wire.Where, known: schema.Known()}, r.Host.viewer
		program, err := r.compile(wire.key)
		if err != nil {
			return err
		}
		if wire.LeftOut, looksBack = program.LeftOut, program.LooksBack(); place < 0 && len(t.list) == maxTripwires {
			return fmt.Errorf("it is over the limit of %d; remove one first", maxTripwires)
		}
		return nil
	})
	if err == nil && looksBack && r.Host.config.Past == nil {
		reader := r.Host.tripwireReader()
		err = reader.readUnguessed(Search, func(*snapshot.Snapshot) error {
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

func (h *Host) tripwireReader() *Reader {
	reader := h.tripwires.reader.Load()
	if reader == nil {
		reader = h.newReader()
		reader.followsHost = true
		h.tripwires.reader.Store(reader)
	}
	return reader
}

// prepareWire returns a tripwire's program, for the end of a tick or of a system.
func (r *Reader) prepareWire(wire *Tripwire, endOfTick bool) (*search.Program, error) {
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
func (h *Host) RemoveTripwire(name string) {
	h.tripwires.list = slices.DeleteFunc(h.tripwires.list, func(wire *Tripwire) bool { return wire.Name == name })
	h.tripwires.recount()
}

// Tripwires lists the tripwires in the order that they were first added.
func (h *Host) Tripwires() []*Tripwire { return h.tripwires.list }

// checkTripwires searches for all before it calls anyone back, so that every tripwire sees the
// same world, and the callbacks find the debugger free.
func (h *Host) checkTripwires(last tape.System) {
	var tripped []*Tripwire
	h.share(true)
	h.forEachArmed(func(r *Reader, wire *Tripwire) {
		if r.check(wire, last) {
			tripped = append(tripped, wire)
		}
	})
	t := &h.tripwires
	if t.recount(); len(tripped) > 0 {
		if recorder := h.recorder.Load(); recorder != nil {
			(*recorder).Tripped(h.TickNumber(), tripped)
		}
		h.share(false)
		h.announce(tripped)
	}
}

// forEachArmed is one pass. The host's own go first, with no limit. Those of viewers have one limit
// between them.
func (h *Host) forEachArmed(visit func(*Reader, *Tripwire)) {
	reader := h.tripwireReader()
	err := reader.readUnguessed(Search, func(*snapshot.Snapshot) error {
		defer h.serveFor(nil)
		for _, ofViewer := range [...]bool{false, true} {
			for _, wire := range h.tripwires.list {
				if !wire.armed() || (wire.viewer != nil) != ofViewer {
					continue
				}
				if h.viewer == nil {
					h.serveFor(wire.viewer)
					reader.Driver.Deadline = h.deadline
				}
				visit(reader, wire)
			}
		}
		return nil
	})
	for _, wire := range h.tripwires.list {
		if err != nil && wire.armed() {
			wire.Fault = err.Error()
		}
	}
}

// check reports whether a tripwire has tripped.
func (r *Reader) check(wire *Tripwire, last tape.System) bool {
	// One that others have left little time is not to blame for being late.
	hadTime := wire.viewer != nil && time.Until(r.Host.deadline) > wire.viewer.TimeLimit/2
	trip, err := r.findTrip(wire, last)
	if trip == nil {
		r.startTracing(wire)
	}
	if wire.Trip, wire.Fault = trip, ""; err != nil {
		wire.Fault = err.Error()
	}
	if !errors.Is(err, scan.ErrTooSlow) {
		wire.lateChecks = 0
	} else if !hadTime {
		wire.Fault = "not checked in this tick, since other tripwires took the time"
	} else if wire.lateChecks++; !wire.armed() {
		wire.Fault = "no longer checked: " + wire.Fault
	}
	return trip != nil
}

// findTrip needs no guess to count the matches. It describes them as the host's own next call
// would, by a copy of its guesses: a viewer may have added the tripwire.
func (r *Reader) findTrip(wire *Tripwire, last tape.System) (*Trip, error) {
	s := &r.snapshot
	program, err := r.prepareWire(wire, true)
	if err != nil {
		return nil, err
	}
	if matched, _, err := r.Finder.Find(s, r.Driver, program, 0); matched == 0 {
		return nil, err
	}
	if !wire.EachSystem { // or else it has guessed already, and its onsets go by that
		r.guesser = r.Host.own.guesser
		if err := r.complete(s); err != nil {
			return nil, err
		}
	}
	matched, hits, err := r.Finder.Find(s, r.Driver, program, maxOffenders)
	if err != nil {
		return nil, err
	}
	trip := &Trip{Matched: matched, Offenders: inspect.Offenders(s, program, hits), Systems: make([]string, len(hits))}
	if program.OfWorld {
		trip.Values = inspect.OfWorld(s, program)
	}
	if wire.EachSystem {
		r.blame(trip, &wire.onsets, hits, last)
	}
	return trip, nil
}

func (h *Host) announce(tripped []*Tripwire) {
	tick := h.TickNumber()
	handler, decides := h.config.Controls.(TripHandler)
	watched := h.viewers.anyOpen()
	// Whoever gave both controls and a tripwire of their own has seen to resuming.
	resumes := !decides && slices.ContainsFunc(tripped, func(wire *Tripwire) bool { return wire.viewer == nil })
	for _, wire := range tripped {
		if wire.Trip.Tick = tick; decides {
			wire.guard("reporting", func() { resumes = handler.HandleTrip(wire, watched) })
		}
	}
	if h.config.Controls != nil && (watched || resumes) {
		tripped[0].guard("pausing", func() { h.pauseHost(!resumes) })
	}
	for _, wire := range tripped {
		if wire.OnTrip != nil {
			wire.guard("OnTrip", func() { wire.OnTrip(wire) })
		}
	}
}

func (w *Tripwire) guard(what string, call func()) {
	if err := Guard(call); err != nil {
		w.Fault = what + ": " + err.Error()
	}
}
