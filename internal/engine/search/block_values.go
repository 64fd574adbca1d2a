package search

import (
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file gives the values of a whole block to passes in other packages, such as a frame or an export.

// Type returns the type of the values that [Program.EachValue] gives.
func (p *Program) Type() *types.Type {
	switch v := &p.value; {
	case v.field != nil:
		return v.field.Type
	case v.time != nil:
		return types.Instant
	}
	return laneTypes[p.value.number.format().Class]
}

// EachValue calls visit for each of a block's rows that has the prepared value. A number or a time is valid only
// during its call. Any other value lasts until the program is used again.
func (p *Program) EachValue(b *scan.Block, visit func(row int, value types.Value)) {
	e := &p.evaluators[b.Worker]
	e.begin(b)
	defer e.end()
	rows := e.borrowBits()
	p.rowsWithValue(e, rows)
	cells := e.borrowLanes()
	switch v := &p.value; {
	case v.field != nil:
		column := e.Column(v.field.Component)
		for row := range rows.All() {
			if value := v.field.At(column, row); value.Exists() {
				visit(row, value)
			}
		}
	case v.time != nil:
		column := v.time.column(e)
		for row := range rows.All() {
			if t, exists := v.time.at(column, row); exists {
				types.PutInstant(kernel.Bytes(cells.Column(), 0, types.TimeBytes), t)
				visit(row, types.Instant.At(cells.Column(), 0))
			}
		}
	default:
		t := p.Type()
		for first, stretch := range rows.Stretches() {
			v.number.load(e, first, stretch, cells)
			for lane := range stretch.All() {
				visit(first+lane, t.At(cells.Column(), lane))
			}
		}
	}
}

// WorldBlock returns a block whose only row stands for the whole world, for values that are OfWorld.
func WorldBlock(s *snapshot.Snapshot, driver *scan.Driver) *scan.Block {
	return new(Program).blockOf(s, driver, Hit{Table: noTable})
}

// rowsWithValue sets rows to those of the evaluator's block that may have the value.
func (p *Program) rowsWithValue(e *evaluator, rows *kernel.Bits) {
	*rows = e.Rows
	if p.LacksPrevious() {
		rows.Fill(0)
		return
	}
	p.root.narrow(e, rows)
}

// Numbers computes the prepared number for a block's rows, as 64 bits of its [Program.NumberType]. It sets has to the
// rows that have the number. The values of all other rows may hold anything afterwards.
func (p *Program) Numbers(b *scan.Block, has *kernel.Bits, values *[kernel.BlockRows]uint64) {
	e := &p.evaluators[b.Worker]
	e.begin(b)
	defer e.end()
	p.rowsWithValue(e, has)
	for first, stretch := range has.Stretches() {
		p.value.number.load(e, first, stretch, (*kernel.Lanes)(values[first:]))
	}
}

// NumberType says how to read what [Program.Numbers] computes. Its Component is nil.
func (p *Program) NumberType() *snapshot.Number { return laneNumbers[p.value.number.format().Class] }

var laneNumbers = [...]*snapshot.Number{
	kernel.Unsigned: wholeNumber(types.Uint64),
	kernel.Signed:   wholeNumber(types.Int64),
	kernel.Float:    wholeNumber(types.Float64),
}

func wholeNumber(t *types.Type) *snapshot.Number {
	return &snapshot.Number{Number: types.Number{Path: types.Path{Type: t}, Format: t.Format()}}
}

// StoredNumber returns the field that a value is, if it is just a number in a component or a resource. Otherwise
// it returns nil.
func (p *Program) StoredNumber() *snapshot.Number {
	stored, isStored := p.value.number.(*storedNumber)
	guards, onlyGuards := p.root.(allOf)
	if !isStored || !onlyGuards || len(guards) > 0 || stored.Component.Derived > 0 || stored.mask != math.MaxUint64 {
		return nil
	}
	return stored.Number
}
