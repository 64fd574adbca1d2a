package writes

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// A Pairing finds, for each row after a step, the same entity before it. The zero value is ready for use.
type Pairing struct {
	worlds *replay.Pair
	// counterparts has, for each table, the index of the same table before the step, or -1.
	counterparts []int32
	isPaired     []bool // by table, before the step
	// pairedAt is the last moment that the counterparts are known to hold for, plus 1.
	pairedAt int64
	// firstRows numbers the rows of all tables. subjectOf has an element for each such number.
	firstRows []int
	subjectOf []rowSubject
	// steps counts the steps, so that what belongs to an earlier one need not be cleared.
	steps uint32

	moved    []Subject
	departed map[ecs.Handle]int32 // the subjects that have left their row
	arrived  []Row
	spans    []tape.Span
	rows     []int32
}

// rowSubject is the subject of a row in one step.
type rowSubject struct {
	step    uint32
	subject int32
}

// AppendMoved pairs the rows of two worlds. It appends a subject for each entity that was created or removed, or has
// moved. If no delta connects the worlds, all entities count as moved.
func (p *Pairing) AppendMoved(subjects []Subject, worlds *replay.Pair) []Subject {
	const maxCleared = 1 << 13 // clearing a map takes as long as it has ever been large
	p.worlds = worlds
	p.steps++
	isStable := worlds.IsConnected() && worlds.Delta.Of(tape.StateTrack) == nil
	if !isStable || p.pairedAt != worlds.After.Moment() {
		p.pairTables()
	}
	p.pairedAt = 0
	if isStable {
		p.pairedAt = worlds.After.Moment() + 1
	}
	if p.departed == nil || len(p.departed) > maxCleared {
		p.departed = map[ecs.Handle]int32{}
	}
	clear(p.departed)
	p.moved = subjects
	p.arrived = p.arrived[:0]
	p.findMovedRows()
	for _, at := range p.arrived {
		handle := worlds.After.Entities(int(at.Table))[at.Row]
		subject, wasElsewhere := p.departed[handle]
		if !wasElsewhere {
			subject = int32(len(p.moved))
			p.moved = push(p.moved, Subject{Handle: handle, Before: NoRow})
		}
		p.moved[subject].After = at
		p.subjectOf[p.NumberOf(at)] = rowSubject{p.steps, subject}
	}
	return p.moved
}

// Counterpart returns the index that a table had before the step, and how many rows both have. A new table has none.
func (p *Pairing) Counterpart(table int) (earlier, rows int) {
	earlier = int(p.counterparts[table])
	if earlier < 0 {
		return earlier, 0
	}
	return earlier, min(p.worlds.Before.Snapshot().Tables[earlier].Len, p.worlds.After.Snapshot().Tables[table].Len)
}

// NumberOf numbers the rows of all tables after the step, from 0.
func (p *Pairing) NumberOf(at Row) int { return p.firstRows[at.Table] + int(at.Row) }

// HasMoved reports whether the entity in a row after the step was not there before it.
func (p *Pairing) HasMoved(table, row int) bool {
	known := p.subjectOf[p.firstRows[table]+row]
	return known.step == p.steps && int(known.subject) < len(p.moved)
}

// VisitPatchedRows calls visit with the rows of a component that the delta may have changed, without those whose
// entity has moved. It gives each row once, and those of a table in ascending order.
func (p *Pairing) VisitPatchedRows(id ecs.ID, rowBytes int, patches []byte, visit func(table int, rows []int32)) {
	lastTable := -1
	var next int // the first row of that table that has not been visited
	for chunk, patch := range tape.Patches(patches) {
		table, found := p.worlds.After.State().TableIn(chunk.Slot())
		if !found || rowBytes == 0 || !p.worlds.After.Snapshot().Tables[table].Mask.Has(id) {
			continue
		}
		if table != lastTable {
			lastTable = table
			next = 0
		}
		_, end := p.Counterpart(table)
		rows := p.rowsOfPatch(chunk, patch, rowBytes, next, end)
		if len(rows) == 0 {
			continue
		}
		next = int(rows[len(rows)-1]) + 1
		if len(p.arrived) > 0 {
			rows = slices.DeleteFunc(rows, func(row int32) bool { return p.HasMoved(table, int(row)) })
		}
		visit(table, rows)
	}
}

// rowsOfPatch returns the rows from next up to end that a patch touches. If those are many, it returns all rows of the
// chunk, which are quicker to compare than to pick from.
func (p *Pairing) rowsOfPatch(chunk tape.ChunkID, patch []byte, rowBytes, next, end int) []int32 {
	next = max(next, chunk.Offset()/rowBytes)
	end = min(end, (chunk.Offset()+tape.ChunkBytes-1)/rowBytes+1)
	if next >= end {
		return nil
	}
	p.rows = slices.Grow(p.rows[:0], end-next)
	rows := p.rows
	if words := tape.WordsIn(patch); 3*words >= end-next && rowBytes <= 64 {
		rows = rows[:end-next]
		for i := range rows {
			rows[i] = int32(next + i)
		}
		return rows
	}
	p.spans = tape.AppendSpans(p.spans[:0], chunk, patch)
	for _, span := range p.spans {
		if span.Start >= (next+1)*rowBytes {
			next = span.Start / rowBytes
		}
		for ; next < end && next*rowBytes < span.End; next++ {
			rows = append(rows, int32(next))
		}
	}
	return rows
}

// pairTables pairs the tables that have the same slot, components and targets.
func (p *Pairing) pairTables() {
	was := p.worlds.Before.Snapshot()
	is := p.worlds.After.Snapshot()
	hasTargets := len(p.worlds.After.State().Targets) > 0
	p.counterparts = p.counterparts[:0]
	p.isPaired = append(p.isPaired[:0], make([]bool, len(was.Tables))...)
	p.firstRows = p.firstRows[:0]
	rows := 0
	for i, table := range p.worlds.After.State().Tables {
		p.firstRows = append(p.firstRows, rows)
		rows += table.Len
		p.counterparts = append(p.counterparts, -1)
		earlier, found := p.worlds.Before.State().TableIn(table.Slot)
		isAlike := found && p.worlds.IsConnected() && was.Tables[earlier].Mask == table.Mask
		if isAlike && (!hasTargets || was.TableKey(earlier) == is.TableKey(i)) {
			p.counterparts[i] = int32(earlier)
			p.isPaired[earlier] = true
		}
	}
	if rows > len(p.subjectOf) {
		p.subjectOf = slices.Grow(p.subjectOf, rows-len(p.subjectOf))[:rows]
	}
}

// findMovedRows fills in departed and arrived.
func (p *Pairing) findMovedRows() {
	for table, isPaired := range p.isPaired {
		if isPaired {
			continue
		}
		for row := range p.worlds.Before.Snapshot().Tables[table].Len {
			p.depart(table, row)
		}
	}
	for table, earlier := range p.counterparts {
		if earlier >= 0 {
			continue
		}
		for row := range p.worlds.After.Snapshot().Tables[table].Len {
			p.arrived = append(p.arrived, Row{int32(table), int32(row)})
		}
	}
	for id, patch := range tape.Patches(p.worlds.Delta.Of(tape.EntityTrack)) {
		table, found := p.worlds.After.State().TableIn(id.Slot())
		if !found || p.counterparts[table] < 0 {
			continue
		}
		next := 0
		p.spans = tape.AppendSpans(p.spans[:0], id, patch)
		for _, span := range p.spans {
			for row := max(next, span.Start/tape.EntityBytes); row*tape.EntityBytes < span.End; row++ {
				p.replaceRow(table, row)
				next = row + 1
			}
		}
	}
}

// replaceRow notes that a row of a paired table has another entity than before, or none.
func (p *Pairing) replaceRow(table, row int) {
	if earlier := int(p.counterparts[table]); row < p.worlds.Before.Snapshot().Tables[earlier].Len {
		p.depart(earlier, row)
	}
	if row < p.worlds.After.Snapshot().Tables[table].Len {
		p.arrived = append(p.arrived, Row{int32(table), int32(row)})
	}
}

func (p *Pairing) depart(table, row int) {
	handle := p.worlds.Before.Entities(table)[row]
	p.departed[handle] = int32(len(p.moved))
	p.moved = push(p.moved, Subject{Handle: handle, Before: Row{int32(table), int32(row)}, After: NoRow})
}
