// Package census counts the entities that were created, removed and changed between one snapshot
// and the next. It keeps a hash of each.
package census

import (
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Counts is what has happened since the snapshot before. An entity has changed if it has other
// components, values or targets.
type Counts struct{ Created, Removed, Changed int }

// ChangeCounter is given one snapshot of a world after another. The zero value is ready.
type ChangeCounter struct {
	memory   previous.Memory
	entities int
	workers  []worker
}

type worker struct {
	Counts
	hasher  compare.FieldHasher
	scratch [kernel.BlockRows]uint64
}

var hashes = []previous.Value{{Bytes: 8}}

// Count returns false if there is nothing to compare the snapshot with.
func (t *ChangeCounter) Count(s *snapshot.Snapshot, driver *scan.Driver) (counts Counts, ok bool, err error) {
	if len(t.workers) != driver.Workers() {
		t.workers = make([]worker, driver.Workers())
	}
	workers := driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)
	if err := t.memory.Begin(s, hashes, previous.NextTick); err != nil {
		return counts, false, err
	}
	if err := driver.Run(s, nil, (*hashPass)(t), workers); err != nil {
		return counts, false, err
	}
	t.memory.Kept()
	before := t.entities
	if t.entities = s.Entities; !t.memory.HasPrevious() {
		return counts, false, nil
	}
	t.memory.Match()
	err = driver.Run(s, nil, (*countPass)(t), workers)
	for i := range t.workers {
		w := &t.workers[i]
		counts.Created, counts.Changed, w.Counts = counts.Created+w.Created, counts.Changed+w.Changed, Counts{}
	}
	counts.Removed = before - (s.Entities - counts.Created)
	return counts, err == nil, err
}

type hashPass ChangeCounter

func (t *hashPass) Visit(b *scan.Block) {
	t.memory.Tag(b)
	sums, table := kernel.SliceOf[uint64](t.memory.Cells(0, b), b.N), b.Snapshot.TableKey(b.Table)
	for i := range sums {
		sums[i] = table
	}
	for id := range b.Mask().All() {
		if c := b.Snapshot.Components[id]; len(c.Type.Parts) > 0 {
			t.workers[b.Worker].hasher.AddColumn(b, sums, c.Type, b.Column(c))
		}
	}
}

type countPass ChangeCounter

func (t *countPass) Visit(b *scan.Block) {
	w := &t.workers[b.Worker]
	before := t.memory.Recall(b.Kernels, 0, b.Table, b.Start, b.N, kernel.ColumnOf(w.scratch[:]), &b.Rows)
	w.Created += b.N - b.Rows.Count()
	kernel.NarrowToDifferent(t.memory.Cells(0, b), before, 8, &b.Rows)
	w.Changed += b.Rows.Count()
}
