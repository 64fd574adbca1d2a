package search

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// kept is a value that goes from one tick to the next in a cell. A cell holds no reference: what
// has any is kept as its hash.
type kept struct {
	previous.Value
	typ *types.Type // of the cell
	// optional says that a byte after the value tells whether the entity has one.
	optional bool
	// hashed, unless it is nil, says that it is the hash of the text of such a value.
	hashed *types.Type
	// duration says that it is one, though it was computed as a float.
	duration bool
	// fill writes the cells of the block's rows.
	fill func(e *evaluator, cells ecs.Column)

	index  int // among the program's
	column *snapshot.Component
	// shown says that it is listed with a match, and compared that changed reads it.
	shown, compared bool
}

func newKept(of *snapshot.Component, t *types.Type, optional bool) *kept {
	k := &kept{Value: previous.Value{Component: of, Bytes: t.Size}, typ: t, optional: optional}
	if of != nil && of.Derived > 0 {
		k.Component = nil
	}
	if optional {
		k.Bytes = (t.Size + 8) &^ 7
	}
	return k
}

func (k *kept) filled(cells ecs.Column, row int) *bool {
	return kernel.At[bool](kernel.Field(cells, k.typ.Size), row)
}

func (k *kept) narrowToFilled(cells ecs.Column, rows *kernel.Bits) {
	if k.optional {
		rows.Keep(func(row int) bool { return *k.filled(cells, row) })
	}
}

// keepField returns a kept value that put makes from a field, wherever that exists.
func keepField(f snapshot.Field, t *types.Type, put func(e *evaluator, v types.Value, cell ecs.Column)) *kept {
	k := newKept(f.Component, t, !f.Direct() || f.Component.Resource)
	k.fill = func(e *evaluator, cells ecs.Column) {
		column := e.Column(f.Component)
		for row := range e.N {
			v := f.At(column, row)
			if v.Exists() {
				put(e, v, kernel.From(cells, row))
			}
			if k.optional {
				*k.filled(cells, row) = v.Exists()
			}
		}
	}
	return k
}

func keepBytes(f snapshot.Field) *kept {
	k := keepField(f, f.Type, func(_ *evaluator, v types.Value, cell ecs.Column) {
		copy(kernel.Bytes(cell, 0, f.Type.Size), v.Bytes())
	})
	if !k.optional {
		k.fill = func(e *evaluator, cells ecs.Column) {
			kernel.Gather(cells, kernel.Field(e.Column(f.Component), f.Offset()), f.Type.Size, e.N)
		}
	}
	return k
}

// keepValue keeps a field so that it can be read again, or returns nil.
func keepValue(f snapshot.Field) *kept {
	switch f = f.Inner(); {
	case f.Type.IsBig():
		return keepNumber(&bigNumber{f})
	case f.Type.Role == types.Time:
		return keepTime(instant{field: f})
	case isPlain(f.Type) && f.Type.Size > 0:
		return keepBytes(f)
	case f.Type.Kind == reflect.String || f.Type.Standard != types.NotStandard:
		k := keepField(f, types.Uint64, func(e *evaluator, v types.Value, cell ecs.Column) {
			if text := textOf(v, &e.written[0]); e.hasTimeFor(len(text)) {
				*kernel.At[uint64](cell, 0) = compare.HashText(text)
			}
		})
		k.hashed = f.Type
		return k
	}
	return nil
}

func keepTime(t instant) *kept {
	k := newKept(t.field.Component, types.Instant, true)
	k.fill = func(e *evaluator, cells ecs.Column) {
		column := t.column(e)
		for row := range e.N {
			at, exists := t.at(column, row)
			types.PutInstant(kernel.Bytes(cells, row, k.typ.Size), at)
			*k.filled(cells, row) = exists
		}
	}
	return k
}

// keepIdentity keeps enough of a field to tell whether it has changed.
func keepIdentity(f snapshot.Field) *kept {
	const small = 32 // bytes, which are compared sooner than hashed
	relation := f.Component.Relation && f.Text == ""
	switch inner := f.Inner(); {
	case relation || !inner.Direct() && inner.Type != f.Type: // for a pointer to become nil is a change too
	case inner.Type.Role == types.Time:
		return keepTime(instant{field: inner})
	case (inner.Type.Solid || inner.Type.Role == types.Entity) && inner.Type.Size > 0 && inner.Type.Size <= small:
		return keepBytes(inner)
	}
	return keepField(f, types.Uint64, func(e *evaluator, v types.Value, cell ecs.Column) {
		hash := e.hasher.Hash(e.Block, v)
		if relation {
			hash += compare.HashTarget(e.Snapshot.Storage.Target(e.Table, f.Component.ID))
		}
		*kernel.At[uint64](cell, 0) = hash
	})
}

func keepNumber(n number) *kept {
	k := newKept(nil, laneTypes[n.format().Class], true)
	k.fill = func(e *evaluator, cells ecs.Column) {
		lanes, all := e.borrowLanes(), e.borrowBits()
		all.Fill(e.N)
		for first, rows := range all.Stretches() {
			n.load(e, first, rows, lanes)
			for i := range min(e.N-first, kernel.LaneCount) {
				*kernel.At[uint64](cells, first+i), *k.filled(cells, first+i) = lanes[i], rows.Has(i)
			}
		}
		e.returnBits(1)
		e.returnLanes(1)
	}
	return k
}

func keepCondition(test condition) *kept {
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

// keepPresence keeps no bytes: to have a cell is to have the component.
func keepPresence(c *snapshot.Component) *kept {
	return &kept{Value: previous.Value{Component: c}, typ: types.Bool}
}

// isPlain reports whether a type's bytes are all there is to it.
func isPlain(t *types.Type) bool {
	switch {
	case t.IsScalar() || t.Role == types.Entity:
		return true
	case t.Role != types.Ordinary:
		return false
	case t.Kind == reflect.Array:
		return isPlain(t.Elem)
	}
	return t.Kind == reflect.Struct && !slices.ContainsFunc(t.Members, func(m types.Field) bool { return !isPlain(m.Type) })
}
