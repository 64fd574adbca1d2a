package search

import (
	"go/constant"
	"go/token"
	"math"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// lengthOf compiles len() of a field: the magnitude of a vector, or Go's len of text, a list or a map.
// It returns nil for any other type.
func lengthOf(f snapshot.Field) number {
	if vector, err := types.AsVector(f.Path); err == nil {
		return magnitude{squaredLength{f.Component, vector}}
	}
	f.Path = f.Followed()
	switch f.Type.Kind {
	case reflect.String, reflect.Slice, reflect.Array, reflect.Map:
		return &elementCount{f}
	}
	return nil
}

// magnitude is the length of a vector.
type magnitude struct{ square number }

func (magnitude) format() kernel.Format { return kernel.Float64 }

func (n magnitude) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	n.square.load(e, first, rows, out)
	for i, square := range out.Floats()[:rows.End()] {
		out.Floats()[i] = math.Sqrt(square)
	}
}

// compareLength compares a vector's length with a constant. It tests the squared length, which saves a
// square root for each row. The bound is not simply the constant squared, because several squares round
// to the same root. It returns nil for == and !=.
func (c *compiler) compareLength(length magnitude, op token.Token, value constant.Value) condition {
	equal := keysEqualTo(value, kernel.Float64)
	switch op {
	case token.LSS, token.GEQ:
		return c.compareNumbers(length.square, op, newConstantNumber(leastSquare(equal.first)))
	case token.LEQ:
		return c.compareNumbers(length.square, token.LSS, newConstantNumber(leastSquare(equal.last+1)))
	case token.GTR:
		return c.compareNumbers(length.square, token.GEQ, newConstantNumber(leastSquare(equal.last+1)))
	}
	return nil
}

// leastSquare returns the least float64 whose square root has at least the given key. It bisects the
// bit patterns, which for non-negative floats sort as the values do.
func leastSquare(key uint64) float64 {
	lo := uint64(0)
	hi := math.Float64bits(math.Inf(1))
	for lo < hi {
		middle := lo + (hi-lo)/2
		root := math.Sqrt(math.Float64frombits(middle))
		if kernel.Float64.FloatKey(root) >= key {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return math.Float64frombits(lo)
}

type squaredLength struct {
	component *snapshot.Component
	vector    *types.Vector
}

func (squaredLength) format() kernel.Format { return kernel.Float64 }

func (n squaredLength) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	column, present := e.stretchOf(n.component, first, rows)
	if !present {
		return
	}
	if offsets, size, ok := n.vector.Floats(); ok {
		e.Kernels.LoadSquares(out, column, offsets, size, rows.End())
		return
	}
	for i := range rows.All() {
		v, ok := n.vector.Exact(column, i)
		out.Floats()[i] = kernel.Square(v[0]) + kernel.Square(v[1]) + kernel.Square(v[2])
		if !ok {
			rows.Remove(i)
		}
	}
}

// elementCount is Go's len of a field.
type elementCount struct{ snapshot.Field }

func (*elementCount) format() kernel.Format { return kernel.Format{Class: kernel.Signed, Size: 8} }

func (n *elementCount) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	column := e.Column(n.Component)
	for i := range rows.All() {
		if value := n.At(column, first+i); value.Exists() {
			out[i] = uint64(value.Len())
		} else {
			rows.Remove(i)
		}
	}
}
