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

// lengthOf returns the length of a vector, or else that of text, a list or a map, or else nil.
func lengthOf(f snapshot.Field) number {
	if vector, err := types.AsVector(f.Path); err == nil {
		return magnitude{squaredLength{f.Component, vector}}
	}
	switch f.Path = f.Followed(); f.Type.Kind {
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

// compareLength compares the square, which spares the rows their square roots. Squaring the constant
// would not do: several squares round to the same root. It returns nil for == and !=.
func (c *compiler) compareLength(length magnitude, op token.Token, value constant.Value) condition {
	equal := keysEqualTo(value, kernel.Float64)
	switch op {
	case token.LSS, token.GEQ:
		return c.compareNumbers(length.square, op, newFixed(leastSquare(equal.first)))
	case token.LEQ:
		return c.compareNumbers(length.square, token.LSS, newFixed(leastSquare(equal.last+1)))
	case token.GTR:
		return c.compareNumbers(length.square, token.GEQ, newFixed(leastSquare(equal.last+1)))
	}
	return nil
}

// leastSquare returns the first number whose root has at least some key.
func leastSquare(key uint64) float64 {
	lo, hi := uint64(0), math.Float64bits(math.Inf(1))
	for lo < hi {
		if middle := lo + (hi-lo)/2; kernel.Float64.FloatKey(math.Sqrt(math.Float64frombits(middle))) >= key {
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
		if out.Floats()[i] = kernel.Square(v[0]) + kernel.Square(v[1]) + kernel.Square(v[2]); !ok {
			rows.Remove(i)
		}
	}
}

// elementCount is Go's len.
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
