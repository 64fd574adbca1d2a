package writes

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// pairing finds, for each row after a step, the same entity before it.
type pairing struct {
	// counterparts has, for each table, the index of the same table before the step, or -1.
	counterparts []int32
	hadNewState  bool // the tables may have changed in the step before
	// firstRows numbers the rows of all tables. subjectOf has an element for each such number.
	firstRows []int
	subjectOf []rowSubject
	// steps counts the steps, so that what belongs to an earlier one need not be cleared.
	steps uint32

	departed map[ecs.Handle]int32 // the subjects that have left their row
	arrived  []Row
	isPaired []bool // by table, before the step
	spans    []tape.Span
}

// rowSubject is the subject of a row in one step.
type rowSubject struct {
	step    uint32
	subject int32
}

// pairEntities makes a subject of each entity that was created or removed, or has moved. It reports false if there
// are too many.
func (r *Reader) pairEntities() bool {
	s := &r.step
	hasNewState := r.pair.Delta.Of(tape.StateTrack) != nil
	if r.counterparts == nil || hasNewState || r.hadNewState {
		r.pairTables()
	}
	r.hadNewState = hasNewState
	if max(s.After.Entities-s.Before.Entities, s.Before.Entities-s.After.Entities) > maxCreated {
		return false
	}
	if r.departed == nil || len(r.departed) > freshRows {
		r.departed = map[ecs.Handle]int32{}
	}
	clear(r.departed)
	r.arrived = r.arrived[:0]
	r.findMovedRows()
	for _, at := range r.arrived {
		handle := s.After.Storage.Entity(int(at.Table), int(at.Row))
		subject, wasElsewhere := r.departed[handle]
		if wasElsewhere {
			s.Subjects[subject].After = at
		} else {
			subject = r.addSubject(Subject{Handle: handle, Before: NoRow, After: at})
		}
		r.subjectOf[r.firstRows[at.Table]+int(at.Row)] = rowSubject{r.steps, subject}
	}
	s.Moved = int32(len(s.Subjects))
	return len(s.Subjects)-len(r.departed) <= maxCreated
}

// pairTables pairs the tables that have the same slot, components and targets.
func (r *Reader) pairTables() {
	s := &r.step
	r.counterparts = append(r.counterparts[:0], make([]int32, len(s.After.Tables)+1)...)
	r.isPaired = append(r.isPaired[:0], make([]bool, len(s.Before.Tables))...)
	r.firstRows = r.firstRows[:0]
	rows := 0
	for i, table := range r.pair.After.State().Tables {
		r.firstRows = append(r.firstRows, rows)
		rows += table.Len
		r.counterparts[i] = -1
		earlier, found := r.pair.Before.State().TableIn(table.Slot)
		if found && s.Before.Tables[earlier].Mask == table.Mask && r.haveSameTargets(earlier, i) {
			r.counterparts[i] = int32(earlier)
			r.isPaired[earlier] = true
		}
	}
	if rows > len(r.subjectOf) {
		r.subjectOf = slices.Grow(r.subjectOf, rows-len(r.subjectOf))[:rows]
	}
}

func (r *Reader) haveSameTargets(earlier, table int) bool {
	return len(r.pair.After.State().Targets) == 0 || r.step.Before.TableKey(earlier) == r.step.After.TableKey(table)
}

// findMovedRows fills in departed and arrived.
func (r *Reader) findMovedRows() {
	s := &r.step
	for table, isPaired := range r.isPaired {
		for row := 0; !isPaired && row < s.Before.Tables[table].Len; row++ {
			r.depart(table, row)
		}
	}
	for table := range s.After.Tables {
		for row := 0; r.counterparts[table] < 0 && row < s.After.Tables[table].Len; row++ {
			r.arrived = append(r.arrived, Row{int32(table), int32(row)})
		}
	}
	for id, patch := range tape.Patches(r.pair.Delta.Of(tape.EntityTrack)) {
		table, found := r.pair.After.State().TableIn(id.Slot())
		if !found || r.counterparts[table] < 0 {
			continue
		}
		next := 0
		r.spans = tape.AppendSpans(r.spans[:0], id, patch)
		for _, span := range r.spans {
			for row := max(next, span.Start/tape.EntityBytes); row*tape.EntityBytes < span.End; row++ {
				r.replaceRow(table, row)
				next = row + 1
			}
		}
	}
}

// replaceRow notes that a row of a paired table has another entity than before, or none.
func (r *Reader) replaceRow(table, row int) {
	if earlier := int(r.counterparts[table]); row < r.step.Before.Tables[earlier].Len {
		r.depart(earlier, row)
	}
	if row < r.step.After.Tables[table].Len {
		r.arrived = append(r.arrived, Row{int32(table), int32(row)})
	}
}

func (r *Reader) depart(table, row int) {
	handle := r.step.Before.Storage.Entity(table, row)
	r.departed[handle] = r.addSubject(Subject{Handle: handle, Before: Row{int32(table), int32(row)}, After: NoRow})
}

func (r *Reader) addSubject(subject Subject) int32 {
	r.step.Subjects = push(r.step.Subjects, subject)
	return int32(len(r.step.Subjects) - 1)
}

// compareMoved compares all components of the subjects that pairEntities has made.
func (r *Reader) compareMoved() {
	for subject := int32(1); subject < r.step.Moved; subject++ {
		r.compareSubject(subject)
	}
}

func (r *Reader) compareSubject(subject int32) {
	s := &r.step
	e := s.Subjects[subject]
	var either ecs.Mask
	for word := range either {
		either[word] = maskAt(s.Before, e.Before)[word] | maskAt(s.After, e.After)[word]
	}
	r.moveToSubject(subject)
	for id := range either.All() {
		rt := r.components[id]
		if rt == nil {
			continue
		}
		was := rt.at(s.Before, e.Before)
		is := rt.at(s.After, e.After)
		r.compareRoot(rt, was, is)
		if rt.target != nil {
			r.compareValues(rt.target, rt.targetAt(s.Before, e.Before), rt.targetAt(s.After, e.After), was, is)
		}
	}
}

var noComponents ecs.Mask

func maskAt(s *snapshot.Snapshot, at Row) *ecs.Mask {
	if !at.Exists() {
		return &noComponents
	}
	return &s.Tables[at.Table].Mask
}

// at returns the component in a row. It is absent if the entity lacks it.
func (rt *root) at(s *snapshot.Snapshot, at Row) ecs.Column {
	if !at.Exists() {
		return ecs.Column{}
	}
	return kernel.From(s.Column(int(at.Table), rt.Component), int(at.Row))
}

func (rt *root) targetAt(s *snapshot.Snapshot, at Row) Value {
	if !maskAt(s, at).Has(rt.ID) {
		return 0
	}
	return Value(s.Storage.Target(int(at.Table), rt.ID))
}
