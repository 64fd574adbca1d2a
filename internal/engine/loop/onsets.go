package loop

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// maxOnsets is how many matches, the first by UID, are followed from one system to the next.
const maxOnsets = 1024

// onsets says, for the entities that match a tripwire in the middle of a tick, since when they do.
// An entity that stops matching is forgotten: a later system has put it right.
type onsets struct {
	current, spare map[identity]onset
	checks         int // so far in the tick
	// Of an entity whose UID has a key from unknown on, it is not known whether it matched.
	cut     bool
	unknown uint64
}

type identity struct {
	handle ecs.Handle
	key    uint64
}

type onset struct {
	system tape.System // 0 if it is not known
	check  int         // how many came before it
}

// startTracing is for the start of a tick. An entity may match from then on by its previous values
// alone, for which no system is to blame.
func (r *Workspace) startTracing(wire *Tripwire) {
	clear(wire.onsets.current)
	hasKept := func(w *watched) bool { return w.wire == wire && w.hasKept }
	if wire.onsets.checks, wire.onsets.cut = 0, false; wire.EachSystem && slices.ContainsFunc(r.watched, hasKept) {
		r.trace(wire, 0)
	}
}

// of returns the onset of an entity that matches after a system.
func (o *onsets) of(who identity, ended tape.System) onset {
	if since, matched := o.current[who]; matched {
		return since
	}
	if o.cut && who.key >= o.unknown {
		return onset{}
	}
	return onset{ended, o.checks}
}

// world is the identity of what a search of resources and counts is about.
var world identity

func identityOf(s *snapshot.Snapshot, hit search.Hit) identity {
	return identity{s.Storage.Entity(hit.Table, hit.Row), hit.Key}
}

// traceTripwires notes who matches after a system.
func (l *Loop) traceTripwires(ended tape.System) {
	l.forEachArmed(func(r *Workspace, wire *Tripwire) {
		if wire.EachSystem {
			r.trace(wire, ended)
		}
	})
}

func (r *Workspace) trace(wire *Tripwire, ended tape.System) {
	o, s := &wire.onsets, &r.snapshot
	var matched int
	var hits []search.Hit
	program, err := r.prepareWire(wire, false)
	if err == nil {
		matched, hits, err = r.Finder.Find(s, r.Driver, program, maxOnsets)
	}
	if clear(o.spare); o.spare == nil {
		o.spare = map[identity]onset{}
	}
	for _, hit := range hits {
		o.spare[identityOf(s, hit)] = o.of(identityOf(s, hit), ended)
	}
	if matched > 0 && program.OfWorld {
		o.spare[world], matched = o.of(world, ended), 0
	}
	// The check at the end of the tick will report an error.
	o.current, o.spare, o.checks, o.cut, o.unknown = o.spare, o.current, o.checks+1, err != nil || matched > len(hits), 0
	if len(hits) > 0 {
		o.unknown = hits[len(hits)-1].Key
	}
}

func (r *Workspace) blame(trip *Trip, o *onsets, hits []search.Hit, last tape.System) {
	if len(hits) == 0 {
		trip.System = r.Loop.systemName(o.of(world, last).system)
	}
	earliest := math.MaxInt
	for i, hit := range hits {
		since := o.of(identityOf(&r.snapshot, hit), last)
		if trip.Systems[i] = r.Loop.systemName(since.system); since.system != 0 && since.check < earliest {
			trip.System, earliest = trip.Systems[i], since.check
		}
	}
}
