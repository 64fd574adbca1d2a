// Package census says what has happened between two moments of a recording: how many entities were created, removed
// and changed, and which fields were written.
//
// It looks only at the entities that have moved, the rows that the delta touches, and the fields that lead to a part of
// the heap that the delta touches. Plain data is compared as bytes, and the rest by its hash. A hash also changes with
// the data of other owners that a field leads to, so in a world that shares data, those changes are looked at one by
// one afterwards.
//
// It pairs rows as package writes does, but does not read its steps. Those round large integers, pass over random
// sources, and give shared data to whoever is first to reach it. A census must be exact.
package census

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// Counts says what has happened to the entities. One has changed if its set of components, its relation targets or
// the data that it owns differ.
type Counts struct{ Created, Removed, Changed int }

// Field names a field of a component or a resource.
type Field struct {
	Path     string
	Resource bool
}

// Changes is what has happened between two moments.
type Changes struct {
	Counts
	// Written has the fields that were changed in any entity or resource, in no order. A component's own
	// name stands for adding it to an entity, for removing it, and for changing its target.
	Written []Field
}

// A ChangeCounter compares the two worlds of a pair, as that moves through a recording.
type ChangeCounter struct {
	pair          *replay.Pair
	before, after *snapshot.Snapshot
	// next is the moment that the earlier world is at, if the pair moves on by one step.
	next int64

	// The plans are indexed by ID, and belong to the schemas of the two worlds.
	schemas               [2]*snapshot.Schema
	components, resources []plan

	pairing writes.Pairing
	moved   []writes.Subject
	reach   reach
	// steps counts the calls of Count. verdicts has an element for each row, by its number in the pairing.
	steps    uint32
	verdicts []verdict

	changes    Changes
	written    map[Field]bool
	candidates []candidate

	block     scan.Block // holds the hasher's cache
	hasher    compare.FieldHasher
	ownWrites compare.OwnWrites
	omissions compare.Omissions
}

// A verdict has the last steps in which the entity in a row was counted: as changed, and as a new one that has taken
// the handle of another.
type verdict struct{ changed, reborn uint32 }

// A candidate is a field whose hash has changed, perhaps only because it leads to another owner's data.
type candidate struct {
	field   *field
	was, is writes.Row
}

// NewChangeCounter returns a counter for a pair.
func NewChangeCounter(pair *replay.Pair) *ChangeCounter {
	return &ChangeCounter{pair: pair, next: tape.NoMoment, written: map[Field]bool{}}
}

// Count compares the two worlds. The result is valid until the next call. Like any reading of a pair, it panics if the
// recording is damaged.
func (c *ChangeCounter) Count() Changes {
	c.begin()
	isRetyped := c.usePlans()
	startsOver := isRetyped || !c.pair.IsConnected() || c.pair.Before.Moment() != c.next
	c.next = tape.NoMoment // in case of a panic
	c.moved = c.pairing.AppendMoved(c.moved[:0], c.pair)
	stale := c.reach.begin(c.pair, startsOver)

	c.findReborn(stale)
	c.compareMoved()
	c.comparePatched(stale)
	c.compareStale(stale)
	c.compareResources(stale)
	c.reach.end()
	c.judgeCandidates()
	if startsOver || c.pair.Delta.Of(tape.StateTrack) != nil {
		c.noteOmissions()
	}
	for name := range c.written {
		c.changes.Written = append(c.changes.Written, name)
	}
	c.next = c.pair.After.Moment()
	return c.changes
}

func (c *ChangeCounter) begin() {
	c.before = c.pair.Before.Snapshot()
	c.after = c.pair.After.Snapshot()
	c.steps++
	if missing := c.after.Entities - len(c.verdicts); missing > 0 {
		c.verdicts = append(c.verdicts, make([]verdict, missing)...)
	}
	c.changes = Changes{Written: c.changes.Written[:0]}
	c.candidates = c.candidates[:0]
	clear(c.written)
	c.block.Walker.Reset()
}

func (c *ChangeCounter) verdictOf(at writes.Row) *verdict { return &c.verdicts[c.pairing.NumberOf(at)] }

// isCounted reports whether the entity in a row is known to have changed. A resource counts as no entity.
func (c *ChangeCounter) isCounted(at writes.Row) bool {
	return !at.Exists() || c.verdictOf(at).changed == c.steps
}

func (c *ChangeCounter) countChanged(at writes.Row) {
	if !c.isCounted(at) {
		c.verdictOf(at).changed = c.steps
		c.changes.Changed++
	}
}

// noteWrite notes that a field was written in a row after the step, or in a resource.
func (c *ChangeCounter) noteWrite(name Field, at writes.Row) {
	c.written[name] = true
	c.countChanged(at)
}

// judgeCandidates counts the candidates that have changed in data of their own.
func (c *ChangeCounter) judgeCandidates() {
	var hasBegun, anyShared bool
	for _, next := range c.candidates {
		f := next.field
		if c.isCounted(next.is) && c.written[f.name] {
			continue
		}
		if c.reach.isPrivate(f) {
			c.noteWrite(f.name, next.is)
			continue
		}
		if !hasBegun {
			hasBegun = true
			anyShared = c.ownWrites.Begin(c.before, c.after)
		}
		if !anyShared || c.isOwnWrite(next) {
			c.noteWrite(f.name, next.is)
		}
	}
}

func (c *ChangeCounter) isOwnWrite(next candidate) bool {
	f := next.field
	var entity ecs.Handle
	if next.is.Exists() {
		entity = c.pair.After.Entities(int(next.is.Table))[next.is.Row]
	}
	earlier := f.before.At(f.in(valueAt(c.before, f.plan.before, next.was)), 0)
	later := f.after.At(f.in(valueAt(c.after, f.plan.after, next.is)), 0)
	return c.ownWrites.Written(entity, f.plan.after, earlier, later)
}

func (c *ChangeCounter) noteOmissions() {
	s := c.after
	for _, component := range s.Components {
		if s.Holders(component) > 0 {
			c.omissions.AddType(component.Type)
		}
	}
	for _, resource := range s.Resources {
		if !compare.IsScheduler(resource) && c.pair.After.State().Resources.Has(resource.ID) {
			c.omissions.AddType(resource.Type)
		}
	}
}

// Omissions lists the data whose changes were not counted, over all calls of Count.
func (c *ChangeCounter) Omissions() omit.List {
	c.omissions.AddMet(&c.hasher)
	return c.omissions.List()
}
