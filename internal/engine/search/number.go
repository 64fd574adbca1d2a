package search

import (
	"go/token"
	"math"
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A number has a value for each row, or for some.
type number interface {
	format() kernel.Format
	// load fills the lanes for the given rows, among the 64 from the block's row first on, and
	// returns those of them that have a value. The other lanes may hold anything.
	load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64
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
func (n *stored) suitsKernel(rows uint64) bool {
	const fewRows = 8
	return n.inPlace() && bits.OnesCount64(rows) > fewRows
}

func (n *stored) load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64 {
	column := kernel.From(e.Column(n.Component), first)
	if !column.Present() {
		return 0
	}
	if n.suitsKernel(rows) {
		e.Kernels.Load(out, kernel.Field(column, n.Offset()), n.Format, bits.Len64(rows))
		return rows
	}
	for rest := rows; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		switch value, ok := n.Bits(column, i); {
		case !ok:
			rows &^= 1 << i
		case n.Format.Class == kernel.Float:
			out.Floats()[i] = n.Format.Float(value)
		default:
			out[i] = n.Format.Widen(value) & n.mask
		}
	}
	return rows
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

func (n *fixed) load(_ *evaluator, _ int, rows uint64, out *kernel.Lanes) uint64 {
	*out = kernel.Lanes(*n)
	return rows
}

// lanesOf is load, but returns a constant's own lanes in place of a copy.
func lanesOf(n number, e *evaluator, first int, rows uint64, room *kernel.Lanes) (*kernel.Lanes, uint64) {
	if constant, ok := n.(*fixed); ok {
		return (*kernel.Lanes)(constant), rows
	}
	return room, n.load(e, first, rows, room)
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

func (n converted) load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64 {
	if field, ok := n.inner.(*stored); ok && field.suitsKernel(rows) {
		column := kernel.From(e.Column(field.Component), first)
		if !column.Present() {
			return 0
		}
		e.Kernels.LoadFloats(out, kernel.Field(column, field.Offset()), field.Format, bits.Len64(rows))
		return rows
	}
	rows = n.inner.load(e, first, rows, out)
	out.ToFloats(n.inner.format().Class)
	return rows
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

func (n computed) load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64 {
	a, rows := lanesOf(n.left, e, first, rows, out)
	b, rows := lanesOf(n.right, e, first, rows, e.borrowLanes())
	e.Kernels.Compute(out, a, n.op, b)
	e.returnLanes(1)
	return rows
}
