// Package census counts the entities that were created, removed and changed between one snapshot
// and the next. To detect changes, it keeps a hash of each entity.
package census

import (
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Counts says what has happened since the previous snapshot. An entity has changed if its set of
// components, their values or its relation targets differ.
type Counts struct{ Created, Removed, Changed int }

// ChangeCounter compares each snapshot of a world with the one before. The zero value is ready for use.
type ChangeCounter struct {
	memory    previous.Memory
	entities  int // in the last snapshot
	workers   []worker
	omissions compare.Omissions
}

type worker struct {
	Counts
	hasher  compare.FieldHasher
	scratch [kernel.BlockRows]uint64
}

// hashes tells the memory to keep one 8-byte hash for each entity.
var hashes = []previous.CellSpec{{Bytes: 8}}

// Count compares a snapshot with the one from the previous call. It returns false if there is nothing to
// compare it with.
func (c *ChangeCounter) Count(s *snapshot.Snapshot, driver *scan.Driver) (Counts, bool, error) {
	if len(c.workers) != driver.Workers() {
		c.workers = make([]worker, driver.Workers())
	}
	workers := driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)
	if err := c.memory.Begin(s, hashes, previous.NextTick); err != nil {
		return Counts{}, false, err
	}
	if err := driver.Run(s, nil, (*hashPass)(c), workers); err != nil {
		return Counts{}, false, err
	}
	c.memory.Commit()
	c.noteOmissions(s)
	entitiesBefore := c.entities
	c.entities = s.Entities
	if !c.memory.HasPrevious() {
		return Counts{}, false, nil
	}

	c.memory.Match()
	err := driver.Run(s, nil, (*countPass)(c), workers)
	var counts Counts
	for i := range c.workers {
		w := &c.workers[i]
		counts.Created += w.Created
		counts.Changed += w.Changed
		w.Counts = Counts{}
	}
	survivors := s.Entities - counts.Created
	counts.Removed = entitiesBefore - survivors
	return counts, err == nil, err
}

func (c *ChangeCounter) noteOmissions(s *snapshot.Snapshot) {
	for _, component := range s.Components {
		if s.Holders(component) > 0 {
			c.omissions.AddType(component.Type)
		}
	}
	for i := range c.workers {
		c.workers[i].hasher.VisitHeld(c.omissions.AddType)
	}
}

// Omissions lists the data whose changes were not counted, over all calls of Count.
func (c *ChangeCounter) Omissions() omit.List { return c.omissions.List() }

// hashPass stores each entity's tag and hash in the memory.
type hashPass ChangeCounter

func (c *hashPass) Visit(b *scan.Block) {
	c.memory.Tag(b)
	sums := kernel.SliceOf[uint64](c.memory.Cells(0, b), b.N)
	tableKey := b.Snapshot.TableKey(b.Table)
	for i := range sums {
		sums[i] = tableKey
	}
	for id := range b.Mask().All() {
		if component := b.Snapshot.Components[id]; len(component.Type.Parts) > 0 {
			c.workers[b.Worker].hasher.AddColumn(b, sums, component.Type, b.Column(component))
		}
	}
}

// countPass counts the entities that have no previous hash, and those whose hash differs.
type countPass ChangeCounter

func (c *countPass) Visit(b *scan.Block) {
	w := &c.workers[b.Worker]
	before := c.memory.Recall(b.Kernels, 0, b.Table, b.Start, b.N, kernel.ColumnOf(w.scratch[:]), &b.Rows)
	w.Created += b.N - b.Rows.Count()
	kernel.NarrowToDifferent(c.memory.Cells(0, b), before, 8, &b.Rows)
	w.Changed += b.Rows.Count()
}
