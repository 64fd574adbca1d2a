package search

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// keptValue is a value that is stored from one tick to the next, in a cell for each entity. A cell never
// holds a reference, so a value that contains any is kept as its hash.
type keptValue struct {
	previous.CellSpec
	typ *types.Type // the type of what is in the cell
	// optional is true if the cell has a byte after the value that says whether the entity has a value.
	optional bool
	// hashedType is set if the cell holds a hash of a value's text. It is the type of that value.
	hashedType *types.Type
	// duration marks a computed duration, which may be stored as a float.
	duration bool
	// fill writes the cells of the current block's rows.
	fill func(e *evaluator, cells ecs.Column)

	// isStreak marks the value of held(), whose fill reads the previous tick.
	isStreak bool

	index         int                 // in the program's kept values
	column        *snapshot.Component // the derived column of the previous values
	shown         bool                // the previous value is listed with a match
	usedByChanged bool                // changed() compares it with the current value
}

// newKept returns a kept value of type t, with no fill function yet. If the component is one of the
// world's own, only the entities that have it get a cell.
func newKept(component *snapshot.Component, t *types.Type, optional bool) *keptValue {
	k := &keptValue{CellSpec: previous.CellSpec{Component: component, Bytes: t.Size}, typ: t, optional: optional}
	if component != nil && component.Derived > 0 {
		k.Component = nil
	}
	if optional {
		k.Bytes = (t.Size + 8) &^ 7 // one more byte, rounded up to a multiple of 8
	}
	return k
}

// hasValue returns the flag that follows the value in an optional cell.
func (k *keptValue) hasValue(cells ecs.Column, row int) *bool {
	return kernel.At[bool](kernel.Field(cells, k.typ.Size), row)
}

func (k *keptValue) narrowToRowsWithValue(cells ecs.Column, rows *kernel.Bits) {
	if k.optional {
		rows.Keep(func(row int) bool { return *k.hasValue(cells, row) })
	}
}

// keepField keeps a value of type t, which put makes from a field in each row where the field exists.
func keepField(f snapshot.Field, t *types.Type, put func(e *evaluator, v types.Value, cell ecs.Column)) *keptValue {
	k := newKept(f.Component, t, !f.Direct() || f.Component.Resource || f.Component.Derived > 0)
	k.fill = func(e *evaluator, cells ecs.Column) {
		column := e.Column(f.Component)
		for row := range e.N {
			v := f.At(column, row)
			if v.Exists() {
				put(e, v, kernel.From(cells, row))
			}
			if k.optional {
				*k.hasValue(cells, row) = v.Exists()
			}
		}
	}
	return k
}

// keepBytes keeps a copy of a field's memory.
func keepBytes(f snapshot.Field) *keptValue {
	k := keepField(f, f.Type, func(_ *evaluator, v types.Value, cell ecs.Column) {
		copy(kernel.Bytes(cell, 0, f.Type.Size), v.Bytes())
	})
	if !k.optional {
		k.fill = func(e *evaluator, cells ecs.Column) {
			values := kernel.Field(e.Column(f.Component), f.Offset())
			kernel.Gather(cells, values, f.Type.Size, e.N)
		}
	}
	return k
}

// keepValue keeps a field for prev() to read. It returns nil if the field's type cannot be kept.
func keepValue(f snapshot.Field) *keptValue {
	f = f.Inner()
	switch {
	case f.Type.IsBig():
		return keepNumber(&bigNumber{f})
	case f.Type.Role == types.Time:
		return keepTime(instant{field: f})
	case isPlainData(f.Type) && f.Type.Size > 0:
		return keepBytes(f)
	case f.Type.Kind == reflect.String || f.Type.Standard != types.NotStandard:
		k := keepField(f, types.Uint64, func(e *evaluator, v types.Value, cell ecs.Column) {
			text := textOf(v, &e.printBuffers[0])
			if e.hasTimeFor(len(text)) {
				*kernel.At[uint64](cell, 0) = compare.HashText(text)
			}
		})
		k.hashedType = f.Type
		return k
	}
	return nil
}

func keepTime(t instant) *keptValue {
	k := newKept(t.field.Component, types.Instant, true)
	k.fill = func(e *evaluator, cells ecs.Column) {
		column := t.column(e)
		for row := range e.N {
			at, exists := t.at(column, row)
			types.PutInstant(kernel.Bytes(cells, row, k.typ.Size), at)
			*k.hasValue(cells, row) = exists
		}
	}
	return k
}

// keepForChanged keeps enough of a field to tell whether it has changed: a time, the bytes of a small
// value, or else a hash.
func (c *compiler) keepForChanged(f snapshot.Field) *keptValue {
	const maxCopiedBytes = 32 // up to this size, comparing is faster than hashing
	inner := f.Inner()
	t := inner.Type
	isRelation := f.Component.Relation && f.Text == ""
	// A value behind a pointer is hashed with the pointer, because becoming nil is a change too.
	behindPointer := !inner.Direct() && t != f.Type
	if !isRelation && !behindPointer {
		if t.Role == types.Time {
			return keepTime(instant{field: inner})
		}
		if (t.Solid || t.Role == types.Entity) && t.Size > 0 && t.Size <= maxCopiedBytes {
			return keepBytes(inner)
		}
	}
	w := c.addWalk(changedWalk, f)
	k := keepField(f, types.Uint64, func(e *evaluator, v types.Value, cell ecs.Column) {
		hash := e.walks[w.index].hasher.Hash(e.Block, v)
		if isRelation {
			hash += compare.HashTarget(e.Snapshot.Storage.Target(e.Table, f.Component.ID))
		}
		*kernel.At[uint64](cell, 0) = hash
	})
	k.Hashed = true
	return k
}

func keepNumber(n number) *keptValue {
	k := newKept(nil, laneTypes[n.format().Class], true)
	k.fill = func(e *evaluator, cells ecs.Column) {
		lanes := e.borrowLanes()
		all := e.borrowBits()
		all.Fill(e.N)
		for first, rows := range all.Stretches() {
			n.load(e, first, rows, lanes)
			for i := range min(e.N-first, kernel.LaneCount) {
				*kernel.At[uint64](cells, first+i) = lanes[i]
				*k.hasValue(cells, first+i) = rows.Has(i)
			}
		}
		e.returnBits(1)
		e.returnLanes(1)
	}
	return k
}

func keepCondition(test condition) *keptValue {
	k := newKept(nil, types.Bool, false)
	k.fill = func(e *evaluator, cells ecs.Column) {
		passed := e.borrowBits()
		passed.Fill(e.N)
		test.narrow(e, passed)
		for row := range e.N {
			*kernel.At[bool](cells, row) = passed.Has(row)
		}
		e.returnBits(1)
	}
	return k
}

// keepPresence keeps whether an entity has a component. That takes no bytes, since only the entities
// with the component get a cell.
func keepPresence(c *snapshot.Component) *keptValue {
	return &keptValue{CellSpec: previous.CellSpec{Component: c}, typ: types.Bool}
}

// isPlainData reports whether a copy of a value's bytes is a complete copy of the value.
func isPlainData(t *types.Type) bool {
	switch {
	case t.IsScalar() || t.Role == types.Entity:
		return true
	case t.Role != types.Ordinary:
		return false
	case t.Kind == reflect.Array:
		return isPlainData(t.Elem)
	case t.Kind != reflect.Struct:
		return false
	}
	for _, m := range t.Members {
		if !isPlainData(m.Type) {
			return false
		}
	}
	return true
}
