package search

import (
	"fmt"

	"github.com/massdebug/massdebug/ecs"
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
		value = operand{number: lengthOf(*value.field)}
	case value.field != nil:
		return nil, fmt.Errorf("cannot summarise %s: it is %s, not a number, a bool, a vector or text", value.field, value.describe())
	case value.textHash != nil:
		return nil, fmt.Errorf("cannot summarise %.80q: it is text", text)
	default:
		return nil, fmt.Errorf("cannot summarise %.80q: it reads no field", text)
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

// appendText appends an entity's value that IsText.
func (p *Program) appendText(dst []byte, column ecs.Column, row int) ([]byte, bool) {
	if p.text.field.Type.Standard != types.NotStandard {
		return p.text.appendWritten(dst, column, row)
	}
	value, ok := p.text.at(column, row)
	return append(dst, value[:min(len(value), maxTextBytes)]...), ok
}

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
	has := p.value.number.load(e, 0, 1, lanes)
	lanes.ToFloats(p.value.number.format().Class)
	return lanes.Floats()[0], has != 0
}

// Holds is ValueAt for a condition.
func (p *Program) Holds(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) bool {
	b := p.blockOf(s, driver, hit)
	p.Narrow(b)
	return !b.Rows.Empty()
}

func (p *Program) blockOf(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) *scan.Block {
	b := driver.Block(0, s)
	b.Table, b.Start, b.N, b.Rows = hit.Table, hit.Row, 1, kernel.Bits{1}
	return b
}
