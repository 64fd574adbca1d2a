package search

import (
	"go/ast"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxColumns limits the derived columns of one expression, since each takes memory for every worker.
const maxColumns = 256

// A computedColumn is a derived column that is filled when it is first read in a frame. It gives a field to a value
// that no path leads to, such as an entry of a map. So all that works on a field also works on that value.
type computedColumn struct {
	fill columnFiller
	// perEntity is true if the value depends on an entity, and not only on resources and elements.
	perEntity bool
}

// A columnFiller computes a column for some rows of the current frame, in its scratch space. The other rows may
// hold anything but a stale address. The column is absent if no row can have a value.
type columnFiller func(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column

// columnScratch is one worker's memory for a computed column.
type columnScratch struct {
	frame     int // the one that the column was last filled for
	words     []uint64
	addresses types.Addresses
}

// cells returns a column of 8 bytes for each row.
func (s *columnScratch) cells() ecs.Column {
	if s.words == nil {
		s.words = make([]uint64, kernel.BlockRows)
	}
	return kernel.ColumnOf(s.words)
}

// noAddresses returns n addresses that lead nowhere.
func (s *columnScratch) noAddresses(n int) types.Addresses {
	if s.addresses == nil {
		s.addresses = make(types.Addresses, 0, kernel.BlockRows)
	}
	clear(s.addresses)
	s.addresses = s.addresses[:n]
	return s.addresses
}

// compute adds a computed column whose rows hold values of the type t.
func (c *compiler) compute(name string, t *types.Type, fill columnFiller) snapshot.Field {
	component := c.derive(name, t)
	c.computed[component.Derived-1] = computedColumn{fill: fill, perEntity: c.perEntity}
	c.scalar = true
	return component.Whole()
}

// computeAddresses adds a computed column whose rows hold the addresses of values of the type t.
func (c *compiler) computeAddresses(name string, t *types.Type, fill columnFiller) snapshot.Field {
	address, path := t.Addressed()
	f := c.compute(name, address, fill)
	f.Path = path
	return f
}

// readsEntity reports whether a column has values of its own for each entity.
func (c *compiler) readsEntity(column *snapshot.Component) bool {
	if column.Derived > 0 {
		return c.computed[column.Derived-1].perEntity
	}
	return !column.Resource
}

// computedColumnOf returns a computed column, and fills it if this frame has not done so yet.
func (e *evaluator) computedColumnOf(index int, fill columnFiller) ecs.Column {
	scratch := &e.scratch[index]
	if scratch.frame != e.frame.number {
		scratch.frame = e.frame.number
		e.derived[index].Column = fill(e, e.frame.rows, scratch)
	}
	return e.derived[index].Column
}

// mapRows fills a column of addresses with what find makes of a field's value in each row. If the field is the same
// in every row, it calls find only once.
func (e *evaluator) mapRows(
	f *snapshot.Field, rows *kernel.Bits, scratch *columnScratch, find func(v types.Value, row int) types.Value,
) ecs.Column {
	column := e.Column(f.Component)
	if !column.Present() {
		return ecs.Column{}
	}
	if column.Stride == 0 {
		addresses := scratch.noAddresses(1)
		if v := f.At(column, 0); v.Exists() {
			addresses.Set(0, find(v, 0))
		}
		return ecs.Column{Base: addresses.Column().Base}
	}
	return e.mapEachRow(f, rows, scratch, find)
}

// mapEachRow is like mapRows, for a find whose result also depends on the row.
func (e *evaluator) mapEachRow(
	f *snapshot.Field, rows *kernel.Bits, scratch *columnScratch, find func(v types.Value, row int) types.Value,
) ecs.Column {
	column := e.Column(f.Component)
	if !column.Present() {
		return ecs.Column{}
	}
	addresses := scratch.noAddresses(e.N)
	for row := range rows.All() {
		if v := f.At(column, row); v.Exists() {
			addresses.Set(row, find(v, row))
		}
	}
	return addresses.Column()
}

// conditionValue compiles a condition as a bool, which every entity has.
func (c *compiler) conditionValue(e ast.Expr) (operand, error) {
	test, err := c.condition(e)
	fill := func(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
		passed := e.borrowBits()
		*passed = *rows
		test.narrow(e, passed)
		bools := kernel.SliceOf[bool](scratch.cells(), e.N)
		for row := range bools {
			bools[row] = passed.Has(row)
		}
		e.returnBits(1)
		return kernel.ColumnOf(bools)
	}
	return operandOf(c.compute(c.textOf(e), types.Bool, fill)), err
}
