package ecs

import arche "github.com/mlange-42/arche/ecs"

// Arche iterates entities, not tables. But a Query is a plain value, so a copy of one is a cursor
// that can jump ahead, and a table ends where the mask or the relation target changes:
//
//	first                       hint-1 hint
//	  v                              v v
//	  [ A  A  A  A  A  A  A  A  A  A A | B  B  B ...
//
// The hint is the table's length in the last pass. If that is still right, two probes confirm it.
// Otherwise the search moves away from the hint in doubling steps, and then bisects.
//
// A query unlocks the world when it steps past the last entity. A copy would do so too, and release
// some other query's lock. Copies therefore never step past the last entity.

// archeTable is a table as found by the last pass.
type archeTable struct {
	first  arche.Query // on row 0
	target arche.Entity
	length int
	archeLayout
}

// archeLayout is the part of a table's description that depends only on its mask.
type archeLayout struct {
	native      arche.Mask
	mask        Mask
	relation    arche.ID
	hasRelation bool
}

func (s *archeStorage) Tables(dst []Table) []Table {
	s.Components()
	query := s.world.Query(&s.everything)
	remaining := query.Count()
	more := query.Next()
	for n := 0; more; n++ {
		if n == len(s.tables) {
			s.tables = append(s.tables, archeTable{})
		}
		t := &s.tables[n]
		if native := query.Mask(); native != t.native {
			t.archeLayout = s.layoutOf(native)
		}
		t.first = query
		t.target = arche.Entity{}
		if t.hasRelation {
			t.target = query.Relation(t.relation)
		}
		t.length = t.measure(remaining)
		dst = append(dst, Table{Mask: t.mask, Len: t.length})
		remaining -= t.length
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
				layout.relation = id
				layout.hasRelation = true
			}
		}
	}
	return layout
}

// measure returns the table's length. remaining is the number of entities in this and all later tables.
func (t *archeTable) measure(remaining int) int {
	// Invariant: the row inside is in the table, and the row outside is not. The length is the smallest
	// row that is outside.
	inside, outside := 0, remaining
	probe := min(max(t.length-1, 1), remaining-1)
	for step := 1; inside < probe && probe < outside; step *= 2 {
		if t.holds(probe) {
			inside = probe
			probe += step
		} else {
			outside = probe
			probe -= step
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

// holds reports whether a row, counted from the table's first entity, is still in the table.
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
