package search

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// CompileValue compiles a field or an expression that is a number, a bool, a time or text. A vector
// stands for its length. As a filter, the result passes at least the entities that have the value.
func CompileValue(schema *snapshot.Schema, text string, workers int) (*Program, error) {
	c := &compiler{schema: schema}
	var value operand
	if f, err := schema.Field(text); err == nil { // not every path is Go syntax
		c.noteField(f)
		value = operandOf(f)
	} else if c, err = newCompiler(schema, text); err != nil {
		return nil, err
	} else if value, err = c.operand(c.tree); err != nil {
		return nil, err
	}
	switch {
	case value.number != nil:
	case value.time != nil:
		value.number = &unixSeconds{*value.time}
	case value.field != nil && (value.kind() == textKind || value.isWritten()):
	case value.vector != nil:
		value = operand{number: value.vector.length()}
	case value.storedVector() != nil:
		value.number = lengthOf(*value.field)
	case value.field != nil:
		return nil, fmt.Errorf("%s is %s, not a number, a bool, a vector or text", value.field, value.describe())
	case value.textHash != nil:
		return nil, fmt.Errorf("%.80q can only be compared, since just a hash of it is kept", text)
	default:
		return nil, fmt.Errorf("%.80q reads no field", text)
	}
	p := c.program(c.needs, workers)
	if p.value = value; p.IsText() {
		p.text = newText(value)
	}
	return p, nil
}

// Unit says what the numbers of a value stand for.
type Unit string

// The units. Any other number has none.
const (
	Nanoseconds Unit = "duration" // of a duration
	UnixSeconds Unit = "time"
)

// Unit returns that of a value.
func (p *Program) Unit() Unit {
	switch {
	case p.value.time != nil:
		return UnixSeconds
	case p.value.isDuration():
		return Nanoseconds
	}
	return ""
}

// IsText reports whether a value has no number.
func (p *Program) IsText() bool { return p.value.number == nil }

// maxTextBytes is how much of a string counts in a summary or an order.
const maxTextBytes = 256

// ValueAt returns a prepared value for one entity. For one that is OfWorld, any hit will do.
func (p *Program) ValueAt(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) (float64, bool) {
	b, e := p.blockOf(s, driver, hit), &p.evaluators[0]
	e.begin(b)
	defer e.end()
	if p.root.narrow(e, &b.Rows); b.Rows.Empty() || p.LacksPrevious() || p.IsText() {
		return 0, false
	}
	lanes := e.borrowLanes()
	has := p.loadFirst(e, lanes)
	lanes.ToFloats(p.value.number.format().Class, 1)
	return lanes.Floats()[0], has
}

// loadFirst loads the value of a block that has one row, and reports whether there is one.
func (p *Program) loadFirst(e *evaluator, out *kernel.Lanes) bool {
	p.value.number.load(e, 0, e.Rows.Stretch(0), out)
	return e.Rows.Has(0)
}

// Show visits each of the hits that has a prepared value. Unlike ValueAt, it keeps the value's type and
// all its digits, for printing.
func (p *Program) Show(s *snapshot.Snapshot, driver *scan.Driver, hits []Hit, visit func(int, types.Value)) error {
	for i := 0; i < len(hits) && !driver.Late(); i++ {
		p.show(s, driver, hits[i], func(v types.Value) { visit(i, v) })
	}
	return checkDeadline(driver)
}

func (p *Program) show(s *snapshot.Snapshot, driver *scan.Driver, hit Hit, visit func(types.Value)) {
	b, e := p.blockOf(s, driver, hit), &p.evaluators[0]
	e.begin(b)
	defer e.end()
	if p.root.narrow(e, &b.Rows); b.Rows.Empty() || p.LacksPrevious() {
		return
	}
	switch v, cell := &p.value, e.borrowLanes(); {
	case v.field != nil && !v.duration:
		if value := v.field.At(e.Column(v.field.Component), 0); value.Exists() {
			visit(value)
		}
	case v.time != nil:
		if t, exists := v.time.at(v.time.column(e), 0); exists {
			types.PutInstant(kernel.Bytes(cell.Column(), 0, types.TimeBytes), t)
			visit(types.Instant.At(cell.Column(), 0))
		}
	case p.loadFirst(e, cell):
		t := laneTypes[v.number.format().Class]
		if x := cell.Floats()[0]; v.duration && t == types.Float64 && math.Abs(x) < math.MaxInt64 {
			t, cell[0] = types.Int64, uint64(int64(math.Round(x)))
		}
		if v.duration && t == types.Int64 {
			t = types.Elapsed
		}
		visit(t.At(cell.Column(), 0))
	}
}

var laneTypes = [...]*types.Type{kernel.Unsigned: types.Uint64, kernel.Signed: types.Int64, kernel.Float: types.Float64}

// Holds reports whether one entity passes a prepared condition. For one that is OfWorld, any hit will do.
func (p *Program) Holds(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) bool {
	b := p.blockOf(s, driver, hit)
	p.Narrow(b)
	return !b.Rows.Empty()
}

// noTable is the table of the block that stands for the world, which may have no entities.
const noTable = -1

func (p *Program) blockOf(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) *scan.Block {
	if p.OfWorld {
		hit = Hit{Table: noTable}
	}
	b := driver.Block(0, s)
	b.Table, b.Start, b.N, b.Rows = hit.Table, hit.Row, 1, kernel.Bits{1}
	return b
}

// checkDeadline ends work that was done outside the driver's passes. It fails if that was given up.
func checkDeadline(driver *scan.Driver) error { return driver.RunJob(nil, 0, 1) }
