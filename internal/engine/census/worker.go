package census

import (
	"bytes"
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A location is a table and a row in one word, so that the next row is the next number.
type location uint64

func locationOf(table, row int) location { return location(table)<<32 | location(row) }

func (l location) table() int { return int(l >> 32) }
func (l location) row() int   { return int(uint32(l)) }

// A stretch is some rows of a block that were neighbours in the earlier snapshot too.
type stretch struct {
	start, length int
	was           location // of its first row
}

// A candidate is a field whose hash has changed, perhaps only because it leads to another owner's data.
type candidate struct {
	field   *field
	was, is location
	// counted says that its entity is known to have changed in some other way.
	counted bool
}

type planKey struct {
	component *snapshot.Component
	before    *types.Type
}

// A worker compares blocks of rows with where their entities were before.
type worker struct {
	Counts
	written    map[Field]bool
	candidates []candidate
	// undecided counts the entities that have candidates and are not yet counted as changed.
	undecided int

	hasher compare.FieldHasher
	heaps  *heapComparison
	plans  map[planKey]*plan

	// These are for the block in progress.
	block            *scan.Block
	stretches        []stretch
	changed, doubted kernel.Bits
	locations        [kernel.BlockRows]location
	found            []uint64 // for each plain field, not 0 if it differs
	hashes           [2][kernel.BlockRows]uint64
}

func (w *worker) planOf(c *snapshot.Component, before *types.Type) *plan {
	key := planKey{c, before}
	if w.plans[key] == nil {
		w.plans[key] = newPlan(c, before)
	}
	return w.plans[key]
}

// compareBlock compares the rows in b.Rows, which were at the given locations.
func (w *worker) compareBlock(b *scan.Block, before *snapshot.Snapshot, locations []location) {
	w.block = b
	w.changed = kernel.Bits{}
	w.doubted = kernel.Bits{}
	w.findStretches(locations)
	first := len(w.candidates)
	for _, s := range w.stretches {
		w.compareStretch(before, s)
	}
	for i := range w.candidates[first:] {
		c := &w.candidates[first+i]
		c.counted = w.changed.Has(c.is.row() - b.Start)
	}
	w.Changed += w.changed.Count()
	w.doubted.AndNot(&w.changed)
	w.undecided += w.doubted.Count()
}

func (w *worker) findStretches(locations []location) {
	w.stretches = w.stretches[:0]
	rows := &w.block.Rows
	for row := 0; row < len(locations); {
		start := row
		row++
		if !rows.Has(start) {
			continue
		}
		for row < len(locations) && locations[row] == locations[row-1]+1 && rows.Has(row) {
			row++
		}
		w.stretches = append(w.stretches, stretch{start, row - start, locations[start]})
	}
}

func (w *worker) compareStretch(before *snapshot.Snapshot, s stretch) {
	b := w.block
	after := b.Snapshot
	had := &before.Tables[s.was.table()].Mask
	if *had != *b.Mask() {
		for id := range had.All() {
			if !b.Mask().Has(id) {
				w.writeAll(after.Components[id], s)
			}
		}
	}
	for id := range b.Mask().All() {
		c := after.Components[id]
		if !had.Has(id) {
			w.writeAll(c, s)
			continue
		}
		if c.Relation && before.Storage.Target(s.was.table(), id) != after.Storage.Target(b.Table, id) {
			w.writeAll(c, s)
		}
		if len(c.Type.Parts) == 0 || len(before.Components[id].Type.Parts) == 0 {
			continue
		}
		earlier := kernel.From(before.Column(s.was.table(), before.Components[id]), s.was.row())
		w.compareColumns(w.planOf(c, before.Components[id].Type), earlier, kernel.From(b.Column(c), s.start), s)
	}
}

// writeAll notes that the entities of a stretch have gained or lost a component, or have another target in it.
func (w *worker) writeAll(c *snapshot.Component, s stretch) {
	w.written[Field{c.Name, c.Resource}] = true
	for i := range s.length {
		w.changed.Add(s.start + i)
	}
}

func (w *worker) compareColumns(p *plan, before, after ecs.Column, s stretch) {
	if len(p.plain) > 0 {
		w.comparePlain(p.plain, before, after, s)
	}
	for _, f := range p.hashed {
		if !w.heaps.areEqual(f) || f.anyUnequal(before, after, s.length) {
			w.compareHashes(f, before, after, s)
		}
	}
}

func (w *worker) comparePlain(fields []*field, before, after ecs.Column, s stretch) {
	size := fields[0].component.Type.Size
	found := w.found[:0]
	for start := 0; start < s.length; start += batch {
		n := min(batch, s.length-start)
		earlier := kernel.From(before, start)
		later := kernel.From(after, start)
		if bytes.Equal(kernel.Bytes(earlier, 0, uintptr(n)*size), kernel.Bytes(later, 0, uintptr(n)*size)) {
			continue
		}
		if len(found) == 0 {
			found = append(found, make([]uint64, len(fields))...)
		}
		var rows uint64
		for i, f := range fields {
			unequal := f.unequalRows(earlier, later, n)
			found[i] |= unequal
			rows |= unequal
		}
		for ; rows != 0; rows &= rows - 1 {
			w.changed.Add(s.start + start + bits.TrailingZeros64(rows))
		}
	}
	for i, rows := range found {
		if rows != 0 {
			w.written[fields[i].name] = true
		}
	}
	w.found = found
}

func (w *worker) compareHashes(f *field, before, after ecs.Column, s stretch) {
	b := w.block
	earlier := w.hashes[0][:s.length]
	later := w.hashes[1][:s.length]
	clear(earlier)
	clear(later)
	w.hasher.AddColumn(b, earlier, f.before, kernel.Field(before, f.offset))
	w.hasher.AddColumn(b, later, f.after, kernel.Field(after, f.offset))
	written := false
	for i := range later {
		switch {
		case earlier[i] == later[i]:
		case f.mayShare:
			is := locationOf(b.Table, b.Start+s.start+i)
			w.candidates = append(w.candidates, candidate{field: f, was: s.was + location(i), is: is})
			w.doubted.Add(s.start + i)
		default:
			written = true
			w.changed.Add(s.start + i)
		}
	}
	if written {
		w.written[f.name] = true
	}
}

// acceptCandidates counts every candidate as a write.
func (w *worker) acceptCandidates() {
	w.Changed += w.undecided
	var last *field
	for _, c := range w.candidates {
		if c.field != last {
			w.written[c.field.name] = true
		}
		last = c.field
	}
}

// compareResources compares each resource as if it were one row, which counts as no entity.
func (w *worker) compareResources(b *scan.Block, before *snapshot.Snapshot) {
	w.block = b
	for id, c := range b.Snapshot.Resources {
		if compare.IsScheduler(c) {
			continue
		}
		var earlier ecs.Column
		if id < len(before.Resources) {
			earlier = before.Resource(before.Resources[id])
		}
		later := b.Snapshot.Resource(c)
		if earlier.Present() != later.Present() {
			w.written[Field{c.Name, c.Resource}] = true
		} else if later.Present() {
			w.compareColumns(w.planOf(c, before.Resources[id].Type), earlier, later, stretch{length: 1})
		}
	}
}
