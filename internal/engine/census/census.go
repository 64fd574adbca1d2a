// Package census says what has happened between two moments of a recording: how many entities were created, removed
// and changed, and which fields were written.
//
// It remembers where each entity was, and compares the rows that have stayed together a stretch at a time. Plain data
// is compared as bytes, and the rest by its hash. A hash also changes with the data of other owners that a field leads
// to, so in a world that shares data, those changes are looked at one by one afterwards.
package census

import (
	"cmp"
	"maps"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Counts says what has happened to the entities. One has changed if its set of components, its relation targets or
// the data that it owns differ.
type Counts struct{ Created, Removed, Changed int }

// Field names a field of a component or a resource.
type Field struct {
	Path     string
	Resource bool
}

// Changes is what has happened between two snapshots.
type Changes struct {
	Counts
	// Written has the fields that were changed in any entity or resource, in no order. A component's own
	// name stands for adding it to an entity, for removing it, and for changing its target.
	Written []Field
}

// ChangeCounter compares each snapshot of a world with the one before. The zero value is ready for use.
type ChangeCounter struct {
	memory    previous.Memory
	before    *snapshot.Snapshot // during Count
	workers   []worker
	ownWrites compare.OwnWrites
	omissions compare.Omissions
}

// locations tells the memory to keep a location for each entity.
var locations = []previous.CellSpec{{Bytes: 8}}

// Remember notes where the entities of a snapshot are, so that Count can compare the next one with it.
func (c *ChangeCounter) Remember(s *snapshot.Snapshot, driver *scan.Driver) error {
	if err := c.memory.Begin(s, locations, previous.NextTick); err != nil {
		return err
	}
	if err := driver.Run(s, nil, (*locatePass)(c), driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)); err != nil {
		return err
	}
	c.memory.Commit()
	return nil
}

// Count compares two snapshots. The last call of Remember or Count must have been for the moment of the first, and
// the driver is that of the second.
func (c *ChangeCounter) Count(before, after *snapshot.Snapshot, driver *scan.Driver) (Changes, error) {
	err := c.Remember(after, driver)
	if err != nil || !c.memory.HasPrevious() {
		return Changes{}, err
	}
	c.memory.Match()
	c.resetWorkers(driver.Workers())
	c.before = before
	defer func() { c.before = nil }()
	c.workers[0].compareResources(driver.Block(0, after), before)
	workers := driver.PlanAll(after).Workers(scan.ScalarRowsPerWorker)
	if err := driver.Run(after, nil, (*countPass)(c), workers); err != nil {
		return Changes{}, err
	}
	c.judgeCandidates(before, after)
	c.noteOmissions(after)

	var changes Changes
	written := c.workers[0].written
	for i := range c.workers {
		w := &c.workers[i]
		changes.Created += w.Created
		changes.Changed += w.Changed
		if i > 0 {
			maps.Copy(written, w.written)
		}
	}
	survivors := after.Entities - changes.Created
	changes.Removed = before.Entities - survivors
	changes.Written = slices.Collect(maps.Keys(written))
	return changes, nil
}

func (c *ChangeCounter) resetWorkers(count int) {
	heaps := new(heapComparison)
	if len(c.workers) != count {
		c.workers = make([]worker, count)
		heaps = nil // the first time, hash everything, to meet the types that interfaces hold
	}
	for i := range c.workers {
		w := &c.workers[i]
		if w.written == nil {
			w.written = map[Field]bool{}
			w.plans = map[planKey]*plan{}
		}
		clear(w.written)
		w.heaps = heaps
		w.Counts = Counts{}
		w.candidates = w.candidates[:0]
		w.undecided = 0
	}
}

// judgeCandidates counts the candidates that have changed in data of their own.
func (c *ChangeCounter) judgeCandidates(before, after *snapshot.Snapshot) {
	count := 0
	for i := range c.workers {
		count += len(c.workers[i].candidates)
	}
	if count == 0 {
		return
	}
	anyShared := c.ownWrites.Begin(before, after)
	if !anyShared {
		for i := range c.workers {
			c.workers[i].acceptCandidates()
		}
		return
	}

	// A fixed order keeps the result the same for any number of workers.
	all := make([]candidate, 0, count)
	for i := range c.workers {
		all = append(all, c.workers[i].candidates...)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.is, b.is) })
	w := &c.workers[0]
	var lastCounted ecs.Handle
	for _, next := range all {
		f := next.field
		var entity ecs.Handle
		if !f.component.Resource {
			entity = after.Storage.Entity(next.is.table(), next.is.row())
		}
		needsCount := entity != 0 && !next.counted && entity != lastCounted
		if !needsCount && w.written[f.name] {
			continue
		}
		earlier, later := f.valuesAt(before, after, next.was, next.is)
		if !c.ownWrites.Written(entity, f.component, earlier, later) {
			continue
		}
		w.written[f.name] = true
		if needsCount {
			w.Changed++
			lastCounted = entity
		}
	}
}

func (c *ChangeCounter) noteOmissions(s *snapshot.Snapshot) {
	for _, component := range s.Components {
		if s.Holders(component) > 0 {
			c.omissions.AddType(component.Type)
		}
	}
	for _, resource := range s.Resources {
		if !compare.IsScheduler(resource) && s.Resource(resource).Present() {
			c.omissions.AddType(resource.Type)
		}
	}
	for i := range c.workers {
		c.omissions.AddMet(&c.workers[i].hasher)
	}
}

// Omissions lists the data whose changes were not counted, over all calls of Count.
func (c *ChangeCounter) Omissions() omit.List { return c.omissions.List() }

// locatePass stores each entity's tag and location in the memory.
type locatePass ChangeCounter

func (c *locatePass) Visit(b *scan.Block) {
	c.memory.Tag(b)
	first := locationOf(b.Table, b.Start)
	cells := kernel.SliceOf[location](c.memory.Cells(0, b), b.N)
	for i := range cells {
		cells[i] = first + location(i)
	}
}

// countPass counts the entities that are new, and compares the others.
type countPass ChangeCounter

func (c *countPass) Visit(b *scan.Block) {
	w := &c.workers[b.Worker]
	was := c.memory.Recall(b.Kernels, 0, b.Table, b.Start, b.N, kernel.ColumnOf(w.locations[:]), &b.Rows)
	w.Created += b.N - b.Rows.Count()
	w.compareBlock(b, c.before, kernel.SliceOf[location](was, b.N))
}
