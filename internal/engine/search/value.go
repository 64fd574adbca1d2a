package search

import (
	"math"
	"reflect"

	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

func (r recipe) compileValue() (*Program, error) {
	text := r.expression
	c, value, err := compileOperand(r)
	if isUnseen(err) {
		value, err = operand{number: noNumber{}}, nil
	}
	if err != nil {
		return nil, err
	}
	if c.undecidedSum != "" {
		value = operand{number: noNumber{}}
		c.unseenNames.Add(undecidedOmission(c.undecidedSum))
	}
	if value.field != nil && r.use == AsColumn && c.isRelation(*value.field) {
		value = operandOf(c.shownFor(*value.field))
	}
	value = value.measured()
	switch {
	case value.number != nil: // usable as it is
	case value.field != nil && (value.kind() == textKind || value.comparesAsPrinted()): // text has no number
	case value.field != nil && r.use == AsColumn:
	case value.field != nil:
		return nil, usage.Errorf("%s is %s, not a number, a bool, a vector or text", value.field, value.describe())
	case value.textHash != nil:
		return nil, usage.Errorf("%.80q can only be compared, since just a hash of it is kept", text)
	default:
		return nil, usage.Errorf("%.80q reads no field", text)
	}
	p := c.program(c.guards)
	p.value = value
	if p.IsText() {
		p.text = newText(value)
	} else {
		p.floats = asFloat(value.number)
	}
	return p, nil
}

// compileOperand compiles an expression as the path of a field, or failing that as Go. The path is
// tried first because not every path is valid Go.
func compileOperand(r recipe) (*compiler, operand, error) {
	if f, isField := PlainField(r.schema, r.expression); isField && f.Followed().Type.Kind != reflect.Interface {
		c := &compiler{recipe: r}
		c.noteField(f)
		return c, operandOf(f), nil
	}
	c, err := newCompiler(r)
	if err != nil {
		return nil, operand{}, err
	}
	compile := c.operand
	if r.use == AsColumn {
		compile = c.wholeOperand
	}
	value, err := compile(c.tree)
	return c, value, err
}

// Unit says what the numbers of a value stand for.
type Unit string

// The units of durations and of times. Other numbers have the unit "".
const (
	Nanoseconds Unit = "duration"
	UnixSeconds Unit = "time"
)

// Unit returns the unit of a value.
func (p *Program) Unit() Unit {
	if p.value.isDuration() {
		return Nanoseconds
	}
	return p.value.unit
}

// IsText reports whether a value is text, and so has no number.
func (p *Program) IsText() bool { return p.value.number == nil }

// ValueAt returns a prepared value for one entity, or false if the entity has no such number. If the value
// is OfWorld, the hit is ignored.
func (p *Program) ValueAt(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) (float64, bool) {
	b := p.blockOf(s, driver, hit)
	e := &p.evaluators[0]
	e.begin(b)
	defer e.end()
	p.root.narrow(e, &b.Rows)
	if b.Rows.Empty() || p.LacksPrevious() || p.IsText() {
		return 0, false
	}
	bits, has := loadRow(e, p.floats, 0)
	return math.Float64frombits(bits), has
}

// loadFirst loads the value of a one-row block into lane 0, and reports whether the row has a value.
func (p *Program) loadFirst(e *evaluator, out *kernel.Lanes) bool {
	p.value.number.load(e, 0, e.Rows.Stretch(0), out)
	return e.Rows.Has(0)
}

// Show calls visit with the index and the prepared value of each hit that has a value. Unlike ValueAt, it
// keeps the value's type and all its digits, for printing.
func (p *Program) Show(s *snapshot.Snapshot, driver *scan.Driver, hits []Hit, visit func(int, types.Value)) error {
	for i := 0; i < len(hits) && !driver.Late(); i++ {
		p.show(s, driver, hits[i], func(v types.Value) { visit(i, v) })
	}
	return driver.CheckDeadline()
}

func (p *Program) show(s *snapshot.Snapshot, driver *scan.Driver, hit Hit, visit func(types.Value)) {
	b := p.blockOf(s, driver, hit)
	e := &p.evaluators[0]
	e.begin(b)
	defer e.end()
	p.root.narrow(e, &b.Rows)
	if b.Rows.Empty() || p.LacksPrevious() {
		return
	}
	v := &p.value
	cell := e.borrowLanes()
	switch {
	case v.field != nil && !v.duration:
		if value := v.field.At(e.Column(v.field.Component), 0); value.Exists() {
			visit(value)
		}
	case v.time != nil:
		if t, exists := v.time.at(v.time.column(e), 0); exists {
			types.PutInstant(kernel.Bytes(cell.Column(), 0, types.TimeBytes), t)
			visit(types.Instant.At(cell.Column(), 0))
		}
	default:
		if !p.loadFirst(e, cell) {
			return
		}
		t := laneTypes[v.number.format().Class]
		// A duration that was computed as a float is rounded to nanoseconds, if it fits.
		if x := cell.Floats()[0]; v.duration && t == types.Float64 && math.Abs(x) < math.MaxInt64 {
			t = types.Int64
			cell[0] = uint64(int64(math.Round(x)))
		}
		if v.duration && t == types.Int64 {
			t = types.Elapsed
		}
		visit(t.At(cell.Column(), 0))
	}
}

// laneTypes gives the type of a lane for each class of number.
var laneTypes = [...]*types.Type{
	kernel.Unsigned: types.Uint64,
	kernel.Signed:   types.Int64,
	kernel.Float:    types.Float64,
}

// Holds reports whether one entity passes a prepared condition. If the condition is OfWorld, the hit is ignored.
func (p *Program) Holds(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) bool {
	b := p.blockOf(s, driver, hit)
	p.Narrow(b)
	return !b.Rows.Empty()
}

// noTable is the Table of a block that stands for the whole world, which may have no entities.
const noTable = -1

// blockOf returns a block whose only row is the hit, or the world if the program is OfWorld.
func (p *Program) blockOf(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) *scan.Block {
	if p.OfWorld {
		hit = Hit{Table: noTable}
	}
	b := driver.Block(0, s)
	b.Table = hit.Table
	b.Start = hit.Row
	b.N = 1
	b.Rows = kernel.Bits{1}
	return b
}
