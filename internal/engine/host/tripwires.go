package host

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

const (
	maxTripwires = 64
	maxOffenders = 10
)

// Tripwire is a search that Tick runs until it first matches.
type Tripwire struct {
	Name, Where string
	OnTrip      func(*Tripwire) // may be nil
	// Trip is nil while the tripwire is armed.
	Trip *Trip
	// Fault says why the last check failed, or how OnTrip or the host's controls panicked.
	Fault string

	known spec.Known // the types that Where refers to
}

// Trip is the first match of a tripwire.
type Trip struct {
	Tick      int64
	Matched   int
	Offenders []inspect.Offender
}

type tripwires struct {
	list   []*Tripwire
	armed  int
	reader *Reader // nil while none is armed
}

func (t *tripwires) recount() {
	t.armed = 0
	for _, wire := range t.list {
		if wire.Trip == nil {
			t.armed++
		}
	}
	if t.armed == 0 {
		t.reader = nil
	}
}

// AddTripwire arms a tripwire, in place of any with the same name.
func (r *Reader) AddTripwire(wire *Tripwire) error {
	return r.ReadSchema(func(schema *snapshot.Schema) error {
		if _, err := r.Program(wire.Where); err != nil {
			return err
		}
		wire.known = schema.Known()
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
	if t.reader == nil {
		t.reader = h.newReader()
	}
	var tripped []*Tripwire
	h.share(true)
	err := t.reader.readUnguessed(Search, func(s *snapshot.Snapshot) error {
		for _, wire := range t.list {
			if wire.Trip == nil && t.reader.check(s, wire) {
				tripped = append(tripped, wire)
			}
		}
		return nil
	})
	for _, wire := range t.list {
		if err != nil && wire.Trip == nil {
			wire.Fault = err.Error()
		}
	}
	if len(tripped) > 0 {
		t.recount()
		h.share(false)
		h.announce(tripped)
	}
}

// check reports whether a tripwire has tripped.
func (r *Reader) check(s *snapshot.Snapshot, wire *Tripwire) bool {
	var err error
	if wire.Trip, err = r.findTrip(s, wire); err != nil {
		wire.Fault = err.Error()
	} else {
		wire.Fault = ""
	}
	return wire.Trip != nil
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
	if err := r.guesser.Complete(s); err != nil {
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
	for _, wire := range tripped {
		wire.Trip.Tick = tick
	}
	if controls := h.Controls(); controls != nil {
		tripped[0].guard("pausing", func() { controls.SetPaused(true) })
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
