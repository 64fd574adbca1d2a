package search

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// vector is a computed one.
type vector struct {
	axes []number
	// square, unless it is nil, is a quicker way to its squared length.
	square number
}

// axes returns the coordinates of a vector, or nil.
func (o operand) axes() (axes []number) {
	if o.vector != nil {
		return o.vector.axes
	}
	if v := o.storedVector(); v != nil {
		for _, axis := range v.Axes() {
			axes = append(axes, newStored(&snapshot.Number{Component: o.field.Component, Number: axis}))
		}
	}
	return axes
}

func (o operand) storedVector() *types.Vector {
	if o.field == nil {
		return nil
	}
	v, _ := types.AsVector(o.field.Path)
	return v
}

// combineVectors compiles a sum or a difference of two vectors, or one scaled by a number.
func (c *compiler) combineVectors(e *ast.BinaryExpr, left, right operand) (operand, error) {
	if e.Op == token.MUL && left.kind() == numberKind {
		left, right = right, left
	}
	a, b := left.axes(), right.axes()
	switch adds := e.Op == token.ADD || e.Op == token.SUB; {
	case (e.Op == token.MUL || e.Op == token.QUO) && a != nil && right.kind() == numberKind:
		// Each coordinate computes the number anew, so nesting multiplies the work.
		if c.scalings += int(kernel.OneIf(right.constant == nil)); c.scalings > maxScalings {
			return operand{}, c.operatorErrorf(e, "vectors are scaled by fields deeper than the limit of %d", maxScalings)
		}
		b = slices.Repeat([]number{right.float()}, len(a))
	case adds && a != nil && b != nil && len(a) != len(b):
		return operand{}, c.operatorErrorf(e, "%s has %d coordinates, and %s has %d", c.textOf(e.X), len(a), c.textOf(e.Y), len(b))
	case !adds || a == nil || b == nil:
		return operand{}, c.operatorErrorf(e, "%s needs two numbers, not %s and %s; vectors take + and - with each other, and * and / with a number",
			e.Op, left.describe(), right.describe())
	}
	v := &vector{}
	for i := range a {
		v.axes = append(v.axes, computed{e.Op, asFloat(a[i]), asFloat(b[i])})
	}
	if e.Op == token.SUB {
		v.square = newSquaredDistance(left, right)
	}
	return operand{vector: v}, nil
}

const maxScalings = 4

func (v *vector) length() number {
	if v.square != nil {
		return magnitude{v.square}
	}
	return magnitude{sumOfSquares(v.axes)}
}

type sumOfSquares []number

func (sumOfSquares) format() kernel.Format { return kernel.Float64 }

func (n sumOfSquares) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	axis := e.borrowLanes()
	clear(out[:rows.End()])
	for _, source := range n {
		source.load(e, first, rows, axis)
		e.Kernels.Compute(axis, axis, token.MUL, axis, rows.End())
		e.Kernels.Compute(out, out, token.ADD, axis, rows.End())
	}
	e.returnLanes(1)
}

// squaredDistance is that of two vectors which are laid out alike.
type squaredDistance struct {
	a, b             *snapshot.Component
	offsetA, offsetB uintptr
	axes             []uintptr // from those
	size             uintptr
}

// newSquaredDistance returns nil for any other two.
func newSquaredDistance(left, right operand) number {
	a, b := left.storedVector(), right.storedVector()
	if a == nil || b == nil {
		return nil
	}
	offsetsA, sizeA, okA := a.Floats()
	offsetsB, sizeB, okB := b.Floats()
	n := &squaredDistance{a: left.field.Component, b: right.field.Component, offsetA: slices.Min(offsetsA), offsetB: slices.Min(offsetsB), size: sizeA}
	for i := range offsetsA {
		if n.axes = append(n.axes, offsetsA[i]-n.offsetA); !okA || !okB || sizeA != sizeB || n.axes[i] != offsetsB[i]-n.offsetB {
			return nil
		}
	}
	return n
}

func (*squaredDistance) format() kernel.Format { return kernel.Float64 }

func (n *squaredDistance) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	a, hasA := e.stretchOf(n.a, first, rows)
	b, hasB := e.stretchOf(n.b, first, rows)
	if hasA && hasB {
		e.Kernels.SquaredDistances(out, kernel.Field(a, n.offsetA), kernel.Field(b, n.offsetB), n.axes, n.size, rows.End())
	}
}

// compareVectors returns nil unless they have as many coordinates, and the operator is == or !=.
func (c *compiler) compareVectors(left operand, op token.Token, right operand) condition {
	a, b := left.axes(), right.axes()
	if len(a) != len(b) || op != token.EQL && op != token.NEQ {
		return nil
	}
	var terms []condition
	for i := range a {
		terms = append(terms, c.compareNumbers(a[i], op, b[i]))
	}
	if op == token.EQL {
		return allOf(terms)
	}
	return anyOf(terms)
}
