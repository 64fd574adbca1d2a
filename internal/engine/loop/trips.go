package loop

import (
	"errors"
	"slices"
	"time"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// This file is the tripwires' part of Tick: it checks them, and announces those that trip.

// checkTripwires searches for all before it calls anyone back, so that every tripwire sees the
// same world, and the callbacks find the debugger free.
func (l *Loop) checkTripwires(last tape.System) {
	var tripped []*Tripwire
	l.share(true)
	l.forEachArmed(func(r *Workspace, wire *Tripwire) {
		if r.check(wire, last) {
			tripped = append(tripped, wire)
		}
	})
	t := &l.tripwires
	if t.recount(); len(tripped) > 0 {
		if recorder := l.recorder.Load(); recorder != nil {
			(*recorder).Tripped(l.TickNumber(), tripped)
		}
		l.share(false)
		l.announce(tripped)
	}
}

// forEachArmed is one pass. The host's own go first, with no limit. Those of viewers have one limit
// between them.
func (l *Loop) forEachArmed(visit func(*Workspace, *Tripwire)) {
	reader := l.tripwireWorkspace()
	err := reader.readUnguessed(Search, func(*snapshot.Snapshot) error {
		defer l.serveFor(nil)
		for _, ofViewer := range [...]bool{false, true} {
			for _, wire := range l.tripwires.list {
				if !wire.armed() || (wire.viewer != nil) != ofViewer {
					continue
				}
				if l.viewer == nil {
					l.serveFor(wire.viewer)
					reader.Driver.Deadline = l.deadline
				}
				visit(reader, wire)
			}
		}
		return nil
	})
	for _, wire := range l.tripwires.list {
		if err != nil && wire.armed() {
			wire.Fault = err.Error()
		}
	}
}

// check reports whether a tripwire has tripped.
func (r *Workspace) check(wire *Tripwire, last tape.System) bool {
	// One that others have left little time is not to blame for being late.
	hadTime := wire.viewer != nil && time.Until(r.Loop.deadline) > wire.viewer.TimeLimit/2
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
func (r *Workspace) findTrip(wire *Tripwire, last tape.System) (*Trip, error) {
	s := &r.snapshot
	program, err := r.prepareWire(wire, true)
	if err != nil {
		return nil, err
	}
	if matched, _, err := r.Finder.Find(s, r.Driver, program, 0); matched == 0 {
		return nil, err
	}
	if !wire.EachSystem { // or else it has guessed already, and its onsets go by that
		r.guesser = r.Loop.own.guesser
		if err := r.complete(s); err != nil {
			return nil, err
		}
	}
	matched, hits, err := r.Finder.Find(s, r.Driver, program, MaxOffenders)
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

func (l *Loop) announce(tripped []*Tripwire) {
	tick := l.TickNumber()
	handler, decides := l.config.Controls.(TripHandler)
	watched := l.viewers.anyOpen()
	// Whoever gave both controls and a tripwire of their own has seen to resuming.
	resumes := !decides && slices.ContainsFunc(tripped, func(wire *Tripwire) bool { return wire.viewer == nil })
	for _, wire := range tripped {
		if wire.Trip.Tick = tick; decides {
			wire.guard("reporting", func() { resumes = handler.HandleTrip(wire, watched) })
		}
	}
	if l.config.Controls != nil && (watched || resumes) {
		tripped[0].guard("pausing", func() { l.pauseHost(!resumes) })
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
