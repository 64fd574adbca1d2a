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

// checkTripwires runs every tripwire's search before it calls any callback. So all tripwires see the same
// world, and the callbacks can use the debugger, since no pass is running.
func (l *Loop) checkTripwires(last SystemEnd) {
	var tripped []*Tripwire
	l.setReadOnly(true)
	l.forEachArmed(func(w *Workspace, wire *Tripwire) {
		if !l.restsAtTrip(wire, last) && w.check(wire, last.System) {
			tripped = append(tripped, wire)
		}
	})
	l.tripwires.refresh()
	if len(tripped) == 0 {
		return
	}
	if recorder := l.recorder.Load(); recorder != nil {
		(*recorder).Tripped(l.TickNumber(), tripped)
	}
	l.setReadOnly(false)
	l.announce(tripped)
}

// forEachArmed visits the armed tripwires in a single pass. The host's own tripwires come first, and have
// no time limit. The viewers' tripwires follow, and share one time limit.
func (l *Loop) forEachArmed(visit func(*Workspace, *Tripwire)) {
	w := l.tripwireWorkspace()
	err := w.readWithoutBasics(Search, func(*snapshot.Snapshot) error {
		defer l.setViewer(nil)
		for _, fromViewer := range [...]bool{false, true} {
			for _, wire := range l.tripwires.list {
				if !wire.armed() || (wire.viewer != nil) != fromViewer {
					continue
				}
				if l.viewer == nil { // so only the first of the viewers' tripwires starts the time limit
					l.setViewer(wire.viewer)
					w.Driver.Deadline = l.deadline
				}
				visit(w, wire)
			}
		}
		return nil
	})
	if err == nil {
		return
	}
	for _, wire := range l.tripwires.list {
		if wire.armed() {
			wire.fail(err.Error())
		}
	}
}

// check runs a tripwire at the end of a tick, updates its Trip and Fault, and reports whether it tripped.
func (w *Workspace) check(wire *Tripwire, last tape.System) bool {
	// A timeout does not count against a tripwire if others had already used half of the time.
	hadTime := wire.viewer != nil && time.Until(w.Loop.deadline) > wire.viewer.TimeLimit/2
	trip, err := w.findTrip(wire, last)
	if trip == nil {
		w.startTracing(wire)
	}
	wire.Trip = trip
	wire.Fault = ""
	switch {
	case err == nil:
		wire.lateChecks = 0
	case !errors.Is(err, scan.ErrTooSlow):
		wire.lateChecks = 0
		wire.fail(err.Error())
	case !hadTime:
		wire.fail("not checked in this tick, since other tripwires took the time")
	default:
		wire.lateChecks++
		wire.fail(err.Error())
		if !wire.armed() {
			wire.Fault = "no longer checked: " + wire.Fault
		}
	}
	return trip != nil
}

// findTrip returns a tripwire's trip, or nil if nothing matches. It first only counts the matches, which
// needs no guesses. It then describes them just as the host's own next call would. It uses a copy of the
// host's guesser for that, since a viewer may have added the tripwire, and must not affect the host.
func (w *Workspace) findTrip(wire *Tripwire, last tape.System) (*Trip, error) {
	s := &w.snapshot
	// Between systems, prev stood for the tick that had ended. If the clock repeats, that was the wrong one.
	tracedWrongTick := wire.looksBack && w.lookbackOf(wire).holds(w.Loop.TickNumber())
	program, err := w.prepareTripwire(wire, true)
	if err != nil {
		return nil, err
	}
	matched, _, err := w.Finder.Find(s, w.Driver, program, 0)
	if err != nil {
		return nil, err
	}
	wire.noteSearch(program)
	if matched == 0 {
		return nil, nil
	}
	// An EachSystem tripwire has made its guesses already, and its onsets depend on them.
	if !wire.EachSystem {
		w.guesser = w.Loop.own.guesser
		if err := w.addBasics(s); err != nil {
			return nil, err
		}
	}
	matched, hits, err := w.Finder.Find(s, w.Driver, program, MaxOffenders)
	if err != nil {
		return nil, err
	}
	trip := &Trip{
		Matched:   matched,
		Offenders: inspect.Offenders(s, program, hits),
		Systems:   make([]string, len(hits)),
		Fields:    program.AllFields,
		Schema:    s.Schema,
	}
	if program.OfWorld {
		trip.Values = inspect.OfWorld(s, program)
	}
	if wire.EachSystem && !tracedWrongTick {
		w.blame(trip, &wire.onsets, hits, last)
	}
	return trip, nil
}

// announce reports the trips to the handler, pauses the host if anyone will resume it, and then calls
// each OnTrip.
func (l *Loop) announce(tripped []*Tripwire) {
	tick := l.TickNumber()
	hasHandler := l.config.TripHandler != nil
	watched := l.viewers.anyOpen()
	// A host that supplies both controls and its own tripwire is assumed to take care of resuming.
	addedByHost := func(wire *Tripwire) bool { return wire.viewer == nil }
	resumes := !hasHandler && slices.ContainsFunc(tripped, addedByHost)
	for _, wire := range tripped {
		wire.Trip.Tick = tick
		if hasHandler {
			wire.guard("reporting", func() {
				if l.config.TripHandler(wire.Name, watched) {
					resumes = true
				}
			})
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

// guard calls the user's code, and stores a panic in it as the tripwire's Fault.
func (wire *Tripwire) guard(what string, call func()) {
	if err := Guard(call); err != nil {
		wire.Fault = what + ": " + err.Error()
	}
}
