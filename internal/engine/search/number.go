package search

import (
	"go/token"
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A number has a value for each row, or for some.
type number interface {
	format() kernel.Format
	// load fills the lanes for the given rows, of the stretch that starts at the block's row first,
	// and removes those that have no value. The other lanes may hold anything.
	load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes)
}

// stored is a number or a bool in a field, under a mask.
type stored struct {
	*snapshot.Number
	mask uint64
}

func newStored(n *snapshot.Number) *stored { return &stored{n, math.MaxUint64} }

func (n *stored) format() kernel.Format { return n.Format }

// inPlace reports whether a kernel can read the values as they lie.
func (n *stored) inPlace() bool { return n.Direct() && n.mask == math.MaxUint64 }

// suitsKernel reports whether loading all rows beats picking out the given ones.
func (n *stored) suitsKernel(rows *kernel.LaneSet) bool {
	const oneIn = 8
	return n.inPlace() && rows.Count() > rows.End()/oneIn
}

func (n *stored) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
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

// fixed is a constant among computed numbers, in every lane.
type fixed kernel.Lanes

func newFixed(value float64) *fixed {
	n := new(fixed)
	for i := range n {
		n[i] = math.Float64bits(value)
	}
	return n
}

func (*fixed) format() kernel.Format { return kernel.Float64 }

func (n *fixed) load(_ *evaluator, _ int, rows *kernel.LaneSet, out *kernel.Lanes) {
	copy(out[:rows.End()], n[:])
}

// lanesOf loads a number into room and returns that. A constant has lanes of its own, and needs no copy.
func lanesOf(n number, e *evaluator, first int, rows *kernel.LaneSet, room *kernel.Lanes) *kernel.Lanes {
	if constant, ok := n.(*fixed); ok {
		return (*kernel.Lanes)(constant)
	}
	n.load(e, first, rows, room)
	return room
}

// converted is an integer as the nearest float64.
type converted struct{ inner number }

func asFloat(n number) number {
	if n.format().Class == kernel.Float {
		return n
	}
	return converted{n}
}

func (converted) format() kernel.Format { return kernel.Float64 }

func (n converted) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	if field, ok := n.inner.(*stored); ok && field.suitsKernel(rows) {
		if column, present := e.stretchOf(field.Component, first, rows); present {
			e.Kernels.LoadFloats(out, kernel.Field(column, field.Offset()), field.Format, rows.End())
		}
		return
	}
	n.inner.load(e, first, rows, out)
	out.ToFloats(n.inner.format().Class, rows.End())
}

// absolute clears the sign of a float.
func absolute(n number) number {
	return computed{token.AND, n, newFixed(math.Float64frombits(math.MaxInt64))}
}

// computed is what [kernel.Set.Compute] makes of two floats.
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
