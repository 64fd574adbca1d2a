package loop

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// maxOnsets is how many of a tripwire's matches, the first by UID, are tracked from system to system.
const maxOnsets = 1024

// onsets records, for each entity that matches a tripwire in the middle of a tick, the system after which
// it began to match. An entity that stops matching is forgotten, since a later system has repaired it.
type onsets struct {
	current, spare map[ecs.Handle]onset
	resets         int // of the world, at the last check
	checks         int // so far in this tick
	// truncated is set if the last check failed, or had too many matches to track. For an untracked
	// entity with a UID key of firstUntrackedKey or more, it is then unknown whether it matched.
	truncated         bool
	firstUntrackedKey uint64
}

// onset says when an entity began to match.
type onset struct {
	entity snapshot.Identity // the zero Identity for a search that reads only resources and counts
	system tape.System       // 0 if unknown
	check  int               // the number of earlier checks in the tick
}

// of returns the onset of an entity that matches now that the system ended has run. key is the sort key of
// the entity's UID.
func (o *onsets) of(entity snapshot.Identity, key uint64, ended tape.System) onset {
	if since, matched := o.current[entity.Handle]; matched && since.entity.ContinuesAs(entity) {
		since.entity = entity
		return since
	}
	if o.truncated && key >= o.firstUntrackedKey {
		return onset{entity: entity}
	}
	return onset{entity: entity, system: ended, check: o.checks}
}

func (o *onsets) ofHit(s *snapshot.Snapshot, hit search.Hit, ended tape.System) onset {
	return o.of(s.IdentityAt(hit.Table, hit.Row), hit.Key, ended)
}

func (o *onsets) ofWorld(ended tape.System) onset { return o.of(snapshot.Identity{}, 0, ended) }

// forgetIfReset drops the onsets if the world has been reset, since their handles are now other entities'.
func (o *onsets) forgetIfReset(s *snapshot.Snapshot) {
	if resets := s.Resets(); resets != o.resets {
		o.resets = resets
		o.truncated = false
		clear(o.current)
	}
}

// startTracing resets a tripwire's onsets for a new tick. If the tripwire looks back, an entity may match
// from the start of the tick just because its previous values have moved on. No system is to blame for
// such a match, so it is traced here with an unknown system.
func (w *Workspace) startTracing(wire *Tripwire) {
	clear(wire.onsets.current)
	wire.onsets.checks = 0
	wire.onsets.truncated = false
	hasPreviousTick := func(b *lookback) bool { return b.wire == wire && b.hasKept }
	if wire.EachSystem && slices.ContainsFunc(w.lookbacks, hasPreviousTick) {
		w.trace(wire, 0)
	}
}

// traceTripwires updates the onsets of all EachSystem tripwires after a system has ended.
func (l *Loop) traceTripwires(ended tape.System) {
	l.forEachArmed(func(w *Workspace, wire *Tripwire) {
		if wire.EachSystem {
			w.trace(wire, ended)
		}
	})
}

// trace runs a tripwire's search, and attributes any new matches to the system that has just ended. It
// does not report errors, since the check at the end of the tick will.
func (w *Workspace) trace(wire *Tripwire, ended tape.System) {
	o := &wire.onsets
	s := &w.snapshot
	var matched int
	var hits []search.Hit
	program, err := w.prepareTripwire(wire, false)
	if err == nil {
		matched, hits, err = w.Finder.Find(s, w.Driver, program, maxOnsets)
	}

	if o.spare == nil {
		o.spare = map[ecs.Handle]onset{}
	}
	clear(o.spare)
	o.forgetIfReset(s)
	for _, hit := range hits {
		since := o.ofHit(s, hit, ended)
		o.spare[since.entity.Handle] = since
	}
	if matched > 0 && program.OfWorld {
		o.spare[0] = o.ofWorld(ended)
		matched = 0 // this match has no hit, but it is tracked
	}

	o.current, o.spare = o.spare, o.current
	o.checks++
	o.truncated = err != nil || matched > len(hits)
	o.firstUntrackedKey = 0
	if len(hits) > 0 {
		o.firstUntrackedKey = hits[len(hits)-1].Key
	}
}

// blame fills in the systems of a trip. last is the last system of the tick.
func (w *Workspace) blame(trip *Trip, o *onsets, hits []search.Hit, last tape.System) {
	o.forgetIfReset(&w.snapshot)
	if len(hits) == 0 {
		trip.System = w.Loop.systemName(o.ofWorld(last).system)
	}
	earliest := math.MaxInt
	for i, hit := range hits {
		since := o.ofHit(&w.snapshot, hit, last)
		trip.Systems[i] = w.Loop.systemName(since.system)
		if since.system != 0 && since.check < earliest {
			trip.System = trip.Systems[i]
			earliest = since.check
		}
	}
}
