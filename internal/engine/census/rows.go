package census

// This file finds the values that may have changed, and compares them.

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// valueAt returns a component in a row, or a resource, for which the row does not exist.
func valueAt(s *snapshot.Snapshot, c *snapshot.Component, at writes.Row) ecs.Column {
	if c.Resource {
		return s.Resource(c)
	}
	return kernel.From(s.Column(int(at.Table), c), int(at.Row))
}

// findReborn finds the entities that have stayed in their row with another declared UID, as a pool leaves them.
func (c *ChangeCounter) findReborn(stale fieldSet) {
	uid := c.after.DeclaredUID()
	if uid == nil {
		return
	}
	p := &c.components[uid.Component.ID]
	if uid.Direct() || stale&p.hashedSet == 0 {
		c.visitPatchedRows(p, func(table int, rows []int32) {
			for _, row := range rows {
				c.checkIdentity(c.rowsInPlace(table, int(row)))
			}
		})
		return
	}
	// A UID behind a reference may change while its row does not.
	for table := range c.after.Tables {
		if !c.after.Tables[table].Mask.Has(p.after.ID) {
			continue
		}
		_, rows := c.pairing.Counterpart(table)
		for row := range rows {
			if !c.pairing.HasMoved(table, row) {
				c.checkIdentity(c.rowsInPlace(table, row))
			}
		}
	}
}

// rowsInPlace returns where an entity that has not moved is, before and after the step.
func (c *ChangeCounter) rowsInPlace(table, row int) (was, is writes.Row) {
	earlier, _ := c.pairing.Counterpart(table)
	return writes.Row{Table: int32(earlier), Row: int32(row)}, writes.Row{Table: int32(table), Row: int32(row)}
}

// checkIdentity reports whether two rows with the same handle hold the same entity. If not, it counts both entities.
func (c *ChangeCounter) checkIdentity(was, is writes.Row) bool {
	earlier := c.before.IdentityAt(int(was.Table), int(was.Row))
	if earlier.ContinuesAs(c.after.IdentityAt(int(is.Table), int(is.Row))) {
		return true
	}
	c.verdictOf(is).reborn = c.steps
	c.changes.Created++
	c.changes.Removed++
	return false
}

func (c *ChangeCounter) isReborn(at writes.Row) bool {
	return at.Exists() && c.verdictOf(at).reborn == c.steps
}

func (c *ChangeCounter) visitPatchedRows(p *plan, visit func(table int, rows []int32)) {
	patches := c.pair.Delta.Of(tape.ComponentTrack(p.after.ID))
	c.pairing.VisitPatchedRows(p.after.ID, int(p.after.Type.StoredSize()), patches, visit)
}

// compareMoved counts the entities that were created or removed, and compares those that have changed their row.
func (c *ChangeCounter) compareMoved() {
	for _, e := range c.moved {
		switch {
		case !e.After.Exists():
			c.changes.Removed++
		case !e.Before.Exists():
			c.changes.Created++
			c.compareEntity(writes.NoRow, e.After)
		case c.checkIdentity(e.Before, e.After):
			c.compareEntity(e.Before, e.After)
		default:
			c.compareEntity(writes.NoRow, e.After)
		}
	}
}

// compareEntity compares all components of an entity. A new one has no row before.
func (c *ChangeCounter) compareEntity(was, is writes.Row) {
	var had ecs.Mask
	if was.Exists() {
		had = c.before.Tables[was.Table].Mask
	}
	has := &c.after.Tables[is.Table].Mask
	for id := range had.All() {
		if !has.Has(id) {
			c.noteWrite(Field{Path: c.nameOfComponent(id)}, is)
		}
	}
	for id := range has.All() {
		p := &c.components[id]
		if !had.Has(id) {
			if was.Exists() {
				c.noteWrite(p.name, is)
			}
			c.meet(p, is)
			continue
		}
		if p.after.Relation && c.before.Storage.Target(int(was.Table), id) != c.after.Storage.Target(int(is.Table), id) {
			c.noteWrite(p.name, is)
		}
		c.compareValue(p, was, is, p.hashedSet)
	}
}

func (c *ChangeCounter) nameOfComponent(id ecs.ID) string {
	if int(id) < len(c.components) {
		return c.components[id].name.Path
	}
	return c.before.Components[id].Name
}

// meet notes where a new value leads, and what in it cannot be compared.
func (c *ChangeCounter) meet(p *plan, at writes.Row) {
	for _, f := range p.hashed {
		value := f.after.At(f.in(valueAt(c.after, p.after, at)), 0)
		c.reach.mark(f, value)
		c.hasher.Hash(&c.block, value)
	}
}

// compareValue compares one component of an entity, or a resource. Of the hashed fields, it compares those that differ
// in their own bytes, and the stale ones.
func (c *ChangeCounter) compareValue(p *plan, was, is writes.Row, stale fieldSet) {
	if len(p.plain)+len(p.hashed) == 0 {
		return
	}
	earlier := valueAt(c.before, p.before, was)
	later := valueAt(c.after, p.after, is)
	for _, f := range p.plain {
		if !f.hasSameBytes(earlier, later) {
			c.noteWrite(f.name, is)
		}
	}
	for _, f := range p.hashed {
		if stale&f.set != 0 || !f.hasSameBytes(earlier, later) {
			c.compareHashed(candidate{f, was, is}, earlier, later)
		}
	}
}

// compareHashed compares a field in two values of its component.
func (c *ChangeCounter) compareHashed(at candidate, earlier, later ecs.Column) {
	f := at.field
	was := f.before.At(f.in(earlier), 0)
	is := f.after.At(f.in(later), 0)
	mayDiffer := c.reach.mark(f, is) || !f.hasSameBytes(earlier, later)
	switch {
	case !mayDiffer:
	case c.isReborn(at.is):
		c.hasher.Hash(&c.block, is) // as in meet
	case c.hasher.Hash(&c.block, was) == c.hasher.Hash(&c.block, is):
	case f.mayShare:
		c.candidates = append(c.candidates, at)
	default:
		c.noteWrite(f.name, at.is)
	}
}

// comparePatched compares the rows that the delta touches. It leaves the stale fields to compareStale.
func (c *ChangeCounter) comparePatched(stale fieldSet) {
	for _, track := range c.pair.Delta.Tracks {
		if !track.Track.IsComponent() || int(track.Track.ID()) >= len(c.components) {
			continue
		}
		p := &c.components[track.Track.ID()]
		if len(p.plain)+len(p.hashed) == 0 {
			continue
		}
		c.visitPatchedRows(p, func(table int, rows []int32) {
			for block := range slices.Chunk(rows, writes.BlockRows) {
				c.compareBlock(p, table, block, stale)
			}
		})
	}
}

func (c *ChangeCounter) compareBlock(p *plan, table int, rows []int32, stale fieldSet) {
	counterpart, _ := c.pairing.Counterpart(table)
	earlier := c.before.Column(counterpart, p.before)
	later := c.after.Column(table, p.after)
	var reborn, changed uint64
	if c.changes.Removed > 0 { // a reborn entity also counts as removed
		for i, row := range rows {
			reborn |= kernel.OneIf(c.isReborn(writes.Row{Table: int32(table), Row: row})) << i
		}
	}
	for _, f := range p.plain {
		if unequal := writes.UnequalBytes(f.in(earlier), f.in(later), rows, f.after.Size) &^ reborn; unequal != 0 {
			c.written[f.name] = true
			changed |= unequal
		}
	}
	for ; changed != 0; changed &= changed - 1 {
		c.countChanged(writes.Row{Table: int32(table), Row: rows[bits.TrailingZeros64(changed)]})
	}
	for _, f := range p.hashed {
		if stale&f.set != 0 {
			continue
		}
		unequal := writes.UnequalBytes(f.in(earlier), f.in(later), rows, f.after.Size)
		for ; unequal != 0; unequal &= unequal - 1 {
			c.compareInPlace(f, table, int(rows[bits.TrailingZeros64(unequal)]), earlier, later)
		}
	}
}

// compareInPlace compares a hashed field in a row that has not moved, given the columns of its component.
func (c *ChangeCounter) compareInPlace(f *field, table, row int, earlier, later ecs.Column) {
	was, is := c.rowsInPlace(table, row)
	c.compareHashed(candidate{f, was, is}, kernel.From(earlier, row), kernel.From(later, row))
}

// compareStale compares the stale fields of components, in all rows that have not moved.
func (c *ChangeCounter) compareStale(stale fieldSet) {
	if stale == 0 {
		return
	}
	for i := range c.components {
		p := &c.components[i]
		if stale&p.hashedSet == 0 {
			continue
		}
		for table := range c.after.Tables {
			if c.after.Tables[table].Mask.Has(p.after.ID) {
				c.compareStaleColumn(p, table, stale)
			}
		}
	}
}

func (c *ChangeCounter) compareStaleColumn(p *plan, table int, stale fieldSet) {
	counterpart, rows := c.pairing.Counterpart(table)
	if rows == 0 {
		return
	}
	earlier := c.before.Column(counterpart, p.before)
	later := c.after.Column(table, p.after)
	for _, f := range p.hashed {
		if stale&f.set == 0 {
			continue
		}
		for row := range rows {
			if !c.pairing.HasMoved(table, row) {
				c.compareInPlace(f, table, row, earlier, later)
			}
		}
	}
}

func (c *ChangeCounter) compareResources(stale fieldSet) {
	had := &c.pair.Before.State().Resources
	has := &c.pair.After.State().Resources
	for i := range c.resources {
		p := &c.resources[i]
		id := p.after.ID
		isTouched := !c.pair.IsConnected() || stale&p.hashedSet != 0 || c.pair.Delta.Of(tape.ResourceTrack(id)) != nil
		switch {
		case had.Has(id) == has.Has(id) && !isTouched || compare.IsScheduler(p.after):
		case had.Has(id) && has.Has(id):
			c.compareValue(p, writes.NoRow, writes.NoRow, stale)
		case has.Has(id):
			c.noteWrite(p.name, writes.NoRow)
			c.meet(p, writes.NoRow)
		case had.Has(id):
			c.noteWrite(p.name, writes.NoRow)
		}
	}
}
