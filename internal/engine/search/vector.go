package search

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// vector is a computed vector, such as the difference of two positions.
type vector struct {
	axes []number
	// square is an optional faster way to compute the squared length.
	square number
}

// axes returns the coordinates of a computed or stored vector, or nil for any other operand.
func (o operand) axes() []number {
	if o.vector != nil {
		return o.vector.axes
	}
	v := o.storedVector()
	if v == nil {
		return nil
	}
	var axes []number
	for _, axis := range v.Axes() {
		axes = append(axes, newStoredNumber(&snapshot.Number{Component: o.field.Component, Number: axis}))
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

// combineVectors compiles the sum or the difference of two vectors, or a vector scaled by a number.
func (c *compiler) combineVectors(e *ast.BinaryExpr, left, right operand) (operand, error) {
	if e.Op == token.MUL && left.kind() == numberKind {
		left, right = right, left
	}
	a, b := left.axes(), right.axes()
	scales := (e.Op == token.MUL || e.Op == token.QUO) && a != nil && right.kind() == numberKind
	adds := (e.Op == token.ADD || e.Op == token.SUB) && a != nil && b != nil
	switch {
	case scales:
		if right.constant == nil {
			c.scalings++
		}
		if c.scalings > maxScalings {
			return operand{}, c.operatorErrorf(e,
				"vectors are scaled by fields deeper than the limit of %d", maxScalings)
		}
		b = slices.Repeat([]number{right.float()}, len(a))
	case !adds:
		return operand{}, c.operatorErrorf(e,
			"%s needs two numbers, not %s and %s; vectors take + and - with each other, and * and / with a number",
			e.Op, left.describe(), right.describe())
	case len(a) != len(b):
		return operand{}, c.operatorErrorf(e, "%s has %d coordinates, and %s has %d",
			c.textOf(e.X), len(a), c.textOf(e.Y), len(b))
	}
	v := &vector{}
	for i := range a {
		v.axes = append(v.axes, computed{op: e.Op, left: asFloat(a[i]), right: asFloat(b[i])})
	}
	if e.Op == token.SUB {
		v.square = newSquaredDistance(left, right)
	}
	return operand{vector: v}, nil
}

// maxScalings limits how deeply vectors scaled by non-constant numbers may be nested. The factor is
// computed again for each coordinate, so each level multiplies the work.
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

// squaredDistance is the squared distance between two vector fields that have the same layout.
type squaredDistance struct {
	a, b             *snapshot.Component
	offsetA, offsetB uintptr   // where each vector starts in its component
	axes             []uintptr // the offset of each coordinate from that start
	size             uintptr   // the size of a coordinate
}

// newSquaredDistance returns nil unless both operands are stored vectors of floats with the same layout.
func newSquaredDistance(left, right operand) number {
	a := left.storedVector()
	b := right.storedVector()
	if a == nil || b == nil {
		return nil
	}
	offsetsA, sizeA, okA := a.Floats()
	offsetsB, sizeB, okB := b.Floats()
	if !okA || !okB || sizeA != sizeB {
		return nil
	}
	n := &squaredDistance{
		a:       left.field.Component,
		b:       right.field.Component,
		offsetA: slices.Min(offsetsA),
		offsetB: slices.Min(offsetsB),
		size:    sizeA,
	}
	for i := range offsetsA {
		axis := offsetsA[i] - n.offsetA
		if axis != offsetsB[i]-n.offsetB {
			return nil
		}
		n.axes = append(n.axes, axis)
	}
	return n
}

func (*squaredDistance) format() kernel.Format { return kernel.Float64 }

func (n *squaredDistance) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	a, hasA := e.stretchOf(n.a, first, rows)
	b, hasB := e.stretchOf(n.b, first, rows)
	if hasA && hasB {
		vectorsA := kernel.Field(a, n.offsetA)
		vectorsB := kernel.Field(b, n.offsetB)
		e.Kernels.SquaredDistances(out, vectorsA, vectorsB, n.axes, n.size, rows.End())
	}
}

// compareVectors compiles == or != for two vectors with the same number of coordinates. Otherwise it
// returns nil.
func (c *compiler) compareVectors(left operand, op token.Token, right operand) condition {
	a, b := left.axes(), right.axes()
	if len(a) != len(b) || !isEquality(op) {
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
