package past

// A search may begin to match because a write was left out, as when an age stays behind the clock. Blame then names the
// system that moved the clock. This file finds the one that should have written the age.

import (
	"errors"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// habitTicks is how many earlier ticks show what is usual.
	habitTicks = 8
	// habitPeers is how many other entities show it, for an entity that has too little past of its own.
	habitPeers = 8
)

// MissedWrite is a field that kept its value through a tick, although a system usually changes it.
type MissedWrite struct {
	System string
	Field  snapshot.Field
	// Entity is an index in the entities that were asked about, or -1 if the field is in a resource.
	Entity int
}

// A slot is a field of one entity, or of a resource.
type slot struct {
	field    snapshot.Field
	path     string // of the field
	identity snapshot.Identity
}

// A reading is the hash of a slot's value at a moment. The zero value is for a slot that has none.
type reading struct {
	hash   uint64
	exists bool
}

// A tickSpan is the moments of one tick, after the one that it began from.
type tickSpan []Moment

// spanUpTo returns the moments of a tick up to one of them. It reports false if the tick's start is not there.
func (t Timeline) spanUpTo(end Moment) (tickSpan, bool) {
	steps := t.Steps(end)[:end.Step]
	start, ok := t.MadeFrom(steps[0])
	return slices.Concat([]Moment{start}, steps), ok && end.Stage != Starting
}

// MissedWrites finds the fields of a search that kept their values in some entities, or in resources, through the tick
// that ends at a moment, although one system changed them in most of the ticks before. For an entity that has under
// two such ticks, it goes by what the system did to others of its table in that tick.
func (c *Cursor) MissedWrites(t Timeline, where string, end Moment, entities []snapshot.Identity) ([]MissedWrite, error) {
	last, hasStart := t.spanUpTo(end)
	if !hasStart {
		return nil, nil
	}
	var fields []snapshot.Field
	err := c.Read(end, func(*snapshot.Snapshot) error {
		program, err := c.Program(where)
		if err == nil {
			fields = ownFields(program)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var slots []slot
	for _, f := range fields {
		path := f.String()
		if f.Component.Resource {
			slots = append(slots, slot{field: f, path: path})
			continue
		}
		for _, id := range entities {
			if id.Handle != 0 {
				slots = append(slots, slot{f, path, id})
			}
		}
	}

	c.Head.Sparse = true
	defer func() { c.Head.Sparse = false }()
	slots, err = c.unchangedIn(last, slots)
	if err != nil || len(slots) == 0 {
		return nil, err
	}
	habits, err := c.ownHabits(t, last[0], slots)
	if err != nil {
		return nil, err
	}
	var missed []MissedWrite
	for i, s := range slots {
		if habits[i].chances < 2 && s.identity.Handle != 0 {
			habits[i], err = c.peersHabit(last, s)
		}
		if err != nil {
			return nil, err
		}
		entity := -1
		if !s.field.Component.Resource {
			entity = slices.Index(entities, s.identity)
		}
		for _, system := range habits[i].usualWriters() {
			missed = append(missed, MissedWrite{System: system, Field: s.field, Entity: entity})
		}
	}
	return missed, nil
}

// ownFields returns the fields that a search reads of an entity or a resource. A list, a map or an interface stands for
// the part of it that is read.
func ownFields(program *search.Program) []snapshot.Field {
	fields := slices.Clone(program.Fields)
	for _, f := range program.AllFields {
		kind := f.Followed().Type.Kind
		isContainer := kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map || kind == reflect.Interface
		isListed := slices.ContainsFunc(fields, func(other snapshot.Field) bool { return other.String() == f.String() })
		if isContainer && !isListed {
			fields = append(fields, f)
		}
	}
	return fields
}

// unchangedIn keeps the slots that have one value throughout a tick.
func (c *Cursor) unchangedIn(span tickSpan, slots []slot) ([]slot, error) {
	habits, err := c.habitsIn(span, slots)
	var kept []slot
	for i, h := range habits {
		if h.chances > 0 && !h.changed {
			kept = append(kept, slots[i])
		}
	}
	return kept, err
}

// A habit counts how often each system has changed a field.
type habit struct {
	chances int
	changed bool     // by a system, or by one that is not known
	writers []string // a system is listed once for each chance at which it wrote
}

func (h *habit) add(other habit) {
	h.chances += other.chances
	h.writers = append(h.writers, other.writers...)
}

// usualWriters returns the systems that wrote at more than half of at least two chances.
func (h *habit) usualWriters() []string {
	var usual []string
	counts := map[string]int{}
	for _, system := range h.writers {
		counts[system]++
		if h.chances >= 2 && counts[system] == h.chances/2+1 {
			usual = append(usual, system)
		}
	}
	return usual
}

// ownHabits goes through the ticks up to a moment, from the latest back.
func (c *Cursor) ownHabits(t Timeline, end Moment, slots []slot) ([]habit, error) {
	habits := make([]habit, len(slots))
	for range habitTicks {
		span, hasStart := t.spanUpTo(end)
		if !hasStart {
			break
		}
		inTick, err := c.habitsIn(span, slots)
		if errors.Is(err, tape.ErrForgotten) {
			break
		}
		if err != nil {
			return nil, err
		}
		for i := range habits {
			habits[i].add(inTick[i])
		}
		end = span[0]
	}
	return habits, nil
}

// peersHabit looks at some other entities of a slot's table, in one tick.
func (c *Cursor) peersHabit(span tickSpan, own slot) (habit, error) {
	var peers []slot
	c.Head.Sparse = false // to find the row takes a scan
	err := c.Read(span[len(span)-1], func(s *snapshot.Snapshot) error {
		who := Follower{Handle: own.identity.Handle}
		_, alive, err := who.Locate(c.Workspace, s)
		if !alive {
			return err
		}
		rows := s.Tables[who.Hit.Table].Len
		for row := 0; row < rows; row += 1 + rows/habitPeers {
			if row != who.Hit.Row {
				peers = append(peers, slot{own.field, own.path, s.IdentityAt(who.Hit.Table, row)})
			}
		}
		return nil
	})
	c.Head.Sparse = true
	if err != nil {
		return habit{}, err
	}
	habits, err := c.habitsIn(span, peers)
	var all habit
	for _, h := range habits {
		all.add(h)
	}
	return all, err
}

// habitsIn returns what happened to each slot in one tick. A slot that was not there throughout has had no chance.
func (c *Cursor) habitsIn(span tickSpan, slots []slot) ([]habit, error) {
	habits := make([]habit, len(slots))
	for i := range habits {
		habits[i].chances = 1
	}
	var later []reading
	for step, m := range slices.Backward(span) {
		readings, err := c.readSlots(m, slots)
		if err != nil {
			return nil, err
		}
		for i, r := range readings {
			h := &habits[i]
			if !r.exists {
				*h = habit{}
			}
			if h.chances == 0 || later == nil || r == later[i] {
				continue
			}
			h.changed = true
			if system := span[step+1].System; system != "" && !slices.Contains(h.writers, system) {
				h.writers = append(h.writers, system)
			}
		}
		later = readings
	}
	return habits, nil
}

func (c *Cursor) readSlots(at Moment, slots []slot) ([]reading, error) {
	readings := make([]reading, len(slots))
	err := c.Read(at, func(s *snapshot.Snapshot) error {
		var hasher compare.FieldHasher
		for i, next := range slots {
			entity := next.identity.Handle
			if entity != 0 && (!s.Storage.Alive(entity) || !s.IdentityOf(entity).ContinuesAs(next.identity)) {
				continue
			}
			value := c.valueOf(s, entity, next)
			if value.Exists() {
				readings[i] = reading{hash: hasher.Hash(c.Driver.Block(0, s), value), exists: true}
			}
		}
		return nil
	})
	return readings, err
}

// fieldKey is a path in a schema.
type fieldKey struct {
	schema *snapshot.Schema
	path   string
}

// valueOf resolves a slot's path once for each schema, since each snapshot of a recording may have its own types.
func (c *Cursor) valueOf(s *snapshot.Snapshot, entity ecs.Handle, of slot) types.Value {
	key := fieldKey{s.Schema, of.path}
	f, known := c.fields[key]
	if !known {
		resolved, err := s.Field(of.path)
		if err == nil && resolved.Readable() == nil {
			f = resolved
		}
		if c.fields == nil {
			c.fields = map[fieldKey]snapshot.Field{}
		}
		c.fields[key] = f
	}
	if f.Component == nil {
		return types.Value{}
	}
	return f.At(s.Get(entity, f.Component), 0)
}
