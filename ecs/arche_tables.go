package ecs

import arche "github.com/mlange-42/arche/ecs"

// Arche iterates entities, not tables. But a Query is a plain value, so a copy of one is a cursor
// that can jump ahead, and a table ends where the mask or the relation target changes:
//
//	first                       hint-1 hint
//	  v                              v v
//	  [ A  A  A  A  A  A  A  A  A  A A | B  B  B ...
//
// Two probes confirm last pass's length; otherwise a search gallops out from it and bisects.
//
// A query that runs off the world's end unlocks the world, and so would a copy, releasing some
// other query's lock. Copies therefore never step past the last entity.

// archeTable is a table as found by the last pass.
type archeTable struct {
	first  arche.Query // on row 0
	target arche.Entity
	length int
	archeLayout
}

// archeLayout is what follows from a table's mask.
type archeLayout struct {
	native      arche.Mask
	mask        Mask
	relation    arche.ID
	hasRelation bool
}

func (s *archeStorage) Tables(dst []Table) []Table {
	s.Components()
	query := s.world.Query(&s.everything)
	left := query.Count()
	n := 0
	for more := query.Next(); more; n++ {
		if n == len(s.tables) {
			s.tables = append(s.tables, archeTable{})
		}
		t := &s.tables[n]
		if native := query.Mask(); native != t.native {
			t.archeLayout = s.layoutOf(native)
		}
		t.first, t.target = query, arche.Entity{}
		if t.hasRelation {
			t.target = query.Relation(t.relation)
		}
		t.length = t.measure(left)
		dst = append(dst, Table{Mask: t.mask, Len: t.length})
		left -= t.length
		more = query.Step(t.length)
	}
	return dst
}

func (s *archeStorage) layoutOf(native arche.Mask) archeLayout {
	layout := archeLayout{native: native}
	for i, id := range s.ids[:len(s.components)] {
		if native.Get(id) {
			layout.mask.Set(ID(i))
			if s.components[i].Relation {
				layout.relation, layout.hasRelation = id, true
			}
		}
	}
	return layout
}

// measure returns the table's length, given how many entities it and the later tables have.
func (t *archeTable) measure(left int) int {
	// Row inside is in the table and row outside is not; the length is the least such outside.
	inside, outside := 0, left
	probe := min(max(t.length-1, 1), left-1)
	for step := 1; inside < probe && probe < outside; step *= 2 {
		if t.holds(probe) {
			inside, probe = probe, probe+step
		} else {
			outside, probe = probe, probe-step
		}
	}
	for outside-inside > 1 {
		if middle := inside + (outside-inside)/2; t.holds(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return outside
}

// holds reports whether the entity so many rows after the table's first is still in the table.
func (t *archeTable) holds(row int) bool {
	cursor := t.at(row)
	return cursor.Mask() == t.native && (!t.hasRelation || cursor.Relation(t.relation) == t.target)
}

func (t *archeTable) at(row int) arche.Query {
	cursor := t.first
	if row > 0 {
		cursor.Step(row)
	}
	return cursor
}
