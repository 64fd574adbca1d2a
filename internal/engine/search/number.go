package search

import (
	"go/token"
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A number is a numeric expression. Some rows may have no value for it.
type number interface {
	format() kernel.Format
	// load computes the value of the given rows, in the stretch that starts at the block's row first.
	// It removes the rows that have no value. The lanes of all other rows may hold anything afterwards.
	load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes)
}

// storedNumber is a number or a bool in a field. An integer is ANDed with the mask.
type storedNumber struct {
	*snapshot.Number
	mask uint64
}

func newStoredNumber(n *snapshot.Number) *storedNumber { return &storedNumber{n, math.MaxUint64} }

func (n *storedNumber) format() kernel.Format { return n.Format }

// inPlace reports whether a kernel can read the values straight from the column.
func (n *storedNumber) inPlace() bool { return n.Direct() && n.mask == math.MaxUint64 }

// suitsKernel reports whether loading all rows with a kernel is faster than picking out the given ones.
func (n *storedNumber) suitsKernel(rows *kernel.LaneSet) bool {
	const oneIn = 8
	return n.inPlace() && rows.Count() > rows.End()/oneIn
}

func (n *storedNumber) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	column, present := e.stretchOf(n.Component, first, rows)
	if !present {
		return
	}
	if n.suitsKernel(rows) {
		e.Kernels.Load(out, kernel.Field(column, n.Offset()), n.Format, rows.End())
		return
	}
	for i := range rows.All() {
		switch value, ok := n.Bits(column, i); {
		case !ok:
			rows.Remove(i)
		case n.Format.Class == kernel.Float:
			out.Floats()[i] = n.Format.Float(value)
		default:
			out[i] = n.Format.Widen(value) & n.mask
		}
	}
}

// constantNumber is a float64 constant, repeated in every lane.
type constantNumber kernel.Lanes

func newConstantNumber(value float64) *constantNumber {
	n := new(constantNumber)
	for i := range n {
		n[i] = math.Float64bits(value)
	}
	return n
}

func (*constantNumber) format() kernel.Format { return kernel.Float64 }

func (n *constantNumber) load(_ *evaluator, _ int, rows *kernel.LaneSet, out *kernel.Lanes) {
	copy(out[:rows.End()], n[:])
}

// lanesOf loads a number into scratch and returns scratch. For a constant it returns the constant's own
// lanes, which saves a copy.
func lanesOf(n number, e *evaluator, first int, rows *kernel.LaneSet, scratch *kernel.Lanes) *kernel.Lanes {
	if constant, ok := n.(*constantNumber); ok {
		return (*kernel.Lanes)(constant)
	}
	n.load(e, first, rows, scratch)
	return scratch
}

// converted is an integer as the nearest float64.
type converted struct{ inner number }

func asFloat(n number) number {
	if n.format().Class == kernel.Float {
		return n
	}
	switch n := n.(type) {
	case *wholeConstant:
		return operand{constant: n.value}.float()
	case *wholeArithmetic:
		if n.asFloats != nil {
			return n.asFloats
		}
		return roundedWhole{n}
	}
	return converted{n}
}

func (converted) format() kernel.Format { return kernel.Float64 }

func (n converted) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	if field, ok := n.inner.(*storedNumber); ok && field.suitsKernel(rows) {
		if column, present := e.stretchOf(field.Component, first, rows); present {
			e.Kernels.LoadFloats(out, kernel.Field(column, field.Offset()), field.Format, rows.End())
		}
		return
	}
	n.inner.load(e, first, rows, out)
	out.ToFloats(n.inner.format().Class, rows.End())
}

// absolute returns the absolute value of a float, by masking off its sign bit.
func absolute(n number) number {
	allButSign := newConstantNumber(math.Float64frombits(math.MaxInt64))
	return computed{op: token.AND, left: n, right: allButSign}
}

// computed is "left op right" for two floats; see [kernel.Set.Compute].
type computed struct {
	op          token.Token
	left, right number
}

func (computed) format() kernel.Format { return kernel.Float64 }

func (n computed) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	a := lanesOf(n.left, e, first, rows, out)
	b := lanesOf(n.right, e, first, rows, e.borrowLanes())
	e.Kernels.Compute(out, a, n.op, b, rows.End())
	e.returnLanes(1)
}
