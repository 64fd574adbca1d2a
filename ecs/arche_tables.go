package ecs

import arche "github.com/mlange-42/arche/ecs"

// Arche iterates entities, not tables. But a Query is a plain value, so a copy of one is a cursor
// that can jump ahead, and a table ends where the mask or the relation target changes:
//
//	first                       hint-1 hint
//	  v                              v v
//	  [ A  A  A  A  A  A  A  A  A  A A | B  B  B ...
//
// The hint is the table's length in the last pass. If that is still right, two steps confirm it.
// Otherwise the search moves away from the hint in doubling steps, and then bisects.
//
// A query unlocks the world when it steps past the last entity. A copy would do so too, and release
// some other query's lock. Copies therefore never step past the last entity.

// archeTable is a table as found by the last pass.
type archeTable struct {
	first  arche.Query // on row 0
	target arche.Entity
	length int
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
	query.Next()
	var layout *archeLayout
	runs := 0 // of tables with the same mask
	for n := 0; remaining > 0; n++ {
		if native := query.Mask(); n == 0 || native != layout.native {
			layout = s.layoutOfRun(runs, native)
			runs++
		}
		if n == len(s.tables) {
			s.tables = append(s.tables, archeTable{})
		}
		t := &s.tables[n]
		t.first = query
		t.target = arche.Entity{}
		if layout.hasRelation {
			t.target = query.Relation(layout.relation)
		}
		// stepOver reads the row after the table, so it does not suit the last one.
		steppedOver := t.length < remaining && t.stepOver(&query, layout)
		if !steppedOver {
			t.length = t.measure(layout, remaining)
			query = t.first
			query.Step(t.length) // past the last table, this unlocks the world
		}
		dst = append(dst, Table{Mask: layout.mask, Len: t.length})
		remaining -= t.length
	}
	return dst
}

// layoutOfRun returns the layout of a mask, which is usually what the same run of tables had in the last pass.
func (s *archeStorage) layoutOfRun(run int, native arche.Mask) *archeLayout {
	if run == len(s.layouts) {
		s.layouts = append(s.layouts, archeLayout{})
	}
	if s.layouts[run].native != native {
		s.layouts[run] = s.layoutOf(native)
	}
	return &s.layouts[run]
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

// stepOver moves a cursor from the table's first row by the hint, and reports whether that is the table's length.
func (t *archeTable) stepOver(cursor *arche.Query, layout *archeLayout) bool {
	if t.length > 1 {
		cursor.Step(t.length - 1)
	}
	if t.length == 0 || !t.holds(cursor, layout) {
		return false
	}
	cursor.Next()
	return !t.holds(cursor, layout)
}

// measure returns the table's length. remaining is the number of entities in this and all later tables.
func (t *archeTable) measure(layout *archeLayout, remaining int) int {
	holdsRow := func(row int) bool {
		cursor := t.at(row)
		return t.holds(&cursor, layout)
	}
	// Invariant: the row inside is in the table, and the row outside is not. The length is the smallest
	// row that is outside.
	inside, outside := 0, remaining
	probe := min(max(t.length-1, 1), remaining-1)
	for step := 1; inside < probe && probe < outside; step *= 2 {
		if holdsRow(probe) {
			inside = probe
			probe += step
		} else {
			outside = probe
			probe -= step
		}
	}
	for outside-inside > 1 {
		middle := inside + (outside-inside)/2
		if holdsRow(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return outside
}

// holds reports whether a cursor is in the table.
func (t *archeTable) holds(cursor *arche.Query, layout *archeLayout) bool {
	return cursor.Mask() == layout.native && (!layout.hasRelation || cursor.Relation(layout.relation) == t.target)
}

func (t *archeTable) at(row int) arche.Query {
	cursor := t.first
	if row > 0 {
		cursor.Step(row)
	}
	return cursor
}
