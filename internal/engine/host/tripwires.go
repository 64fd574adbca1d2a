package host

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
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
	// Trip is nil while the tripwire is armed.
	Trip *Trip
	// Fault says why the last check failed, or how OnTrip or the host's controls panicked.
	Fault string
	// LeftOut is that of its search.
	LeftOut string

	known spec.Known // the types that Where refers to
	// A viewer's tripwire is checked within the viewer's time limit, and is given up if it cannot be.
	viewer     *Viewer
	lateChecks int
}

func (w *Tripwire) armed() bool { return w.Trip == nil && w.lateChecks < maxLateChecks }

// Trip is the first match of a tripwire.
type Trip struct {
	Tick      int64
	Matched   int
	Offenders []inspect.Offender
	// Public is the same as package debugcore returns it, once that has been asked for.
	Public any
}

type tripwires struct {
	list   []*Tripwire
	armed  int
	reader atomic.Pointer[Reader] // nil while none is armed; Close may drop it
}

func (t *tripwires) recount() {
	t.armed = 0
	for _, wire := range t.list {
		if wire.armed() {
			t.armed++
		}
	}
	if t.armed == 0 {
		t.reader.Store(nil)
	}
}

// AddTripwire arms a tripwire, in place of any with the same name.
func (r *Reader) AddTripwire(wire *Tripwire) error {
	return r.ReadSchema(func(schema *snapshot.Schema) error {
		program, err := r.Program(wire.Where)
		if err != nil {
			return err
		}
		wire.LeftOut, wire.known, wire.viewer = program.LeftOut, schema.Known(), r.Host.viewer
		t := &r.Host.tripwires
		switch i := slices.IndexFunc(t.list, func(other *Tripwire) bool { return other.Name == wire.Name }); {
		case i >= 0:
			t.list[i] = wire
		case len(t.list) == maxTripwires:
			return fmt.Errorf("it is over the limit of %d; remove one first", maxTripwires)
		default:
			t.list = append(t.list, wire)
		}
		t.recount()
		return nil
	})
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
func (h *Host) checkTripwires() {
	t := &h.tripwires
	reader := t.reader.Load()
	if reader == nil {
		reader = h.newReader()
		t.reader.Store(reader)
	}
	var tripped []*Tripwire
	h.share(true)
	err := reader.readUnguessed(Search, func(s *snapshot.Snapshot) error {
		defer h.serveFor(nil)
		// The host's own go first, with no limit. Those of viewers have one limit between them.
		for _, ofViewer := range [...]bool{false, true} {
			for _, wire := range t.list {
				if !wire.armed() || (wire.viewer != nil) != ofViewer {
					continue
				}
				if h.viewer == nil {
					h.serveFor(wire.viewer)
					reader.Driver.Deadline = h.deadline
				}
				if reader.check(s, wire) {
					tripped = append(tripped, wire)
				}
			}
		}
		return nil
	})
	for _, wire := range t.list {
		if err != nil && wire.armed() {
			wire.Fault = err.Error()
		}
	}
	if t.recount(); len(tripped) > 0 {
		if recorder := h.recorder.Load(); recorder != nil {
			(*recorder).Tripped(h.TickNumber(), tripped)
		}
		h.share(false)
		h.announce(tripped)
	}
}

// check reports whether a tripwire has tripped.
func (r *Reader) check(s *snapshot.Snapshot, wire *Tripwire) bool {
	// One that others have left little time is not to blame for being late.
	hadTime := wire.viewer != nil && time.Until(r.Host.deadline) > wire.viewer.TimeLimit/2
	trip, err := r.findTrip(s, wire)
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
func (r *Reader) findTrip(s *snapshot.Snapshot, wire *Tripwire) (*Trip, error) {
	program, err := r.programAsOf(wire.Where, wire.known)
	if err != nil {
		return nil, err
	}
	if matched, _, err := r.Finder.Find(s, r.Driver, program, 0); matched == 0 {
		return nil, err
	}
	r.guesser = r.Host.own.guesser
	if err := r.complete(s); err != nil {
		return nil, err
	}
	matched, hits, err := r.Finder.Find(s, r.Driver, program, maxOffenders)
	if err != nil {
		return nil, err
	}
	return &Trip{Matched: matched, Offenders: inspect.Offenders(s, program, hits)}, nil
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
