package search

// This file reads raw memory. It relies on a column holding the scan's n rows, and on offsets
// having been taken from the column's own type.

import (
	"go/constant"
	"math"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/schema"
)

// lengthOf returns the length of a vector, or else that of text, a list or a map, or else nil.
func lengthOf(f schema.Field) number {
	if vector, err := field.AsVector(f.Path); err == nil {
		square := &squaredLength{fragment: f.Fragment, Vector: vector}
		square.offsets, square.direct = vector.Offsets()
		return magnitude{square}
	}
	switch f.Path = f.Followed(); f.Type.Kind() {
	case reflect.String, reflect.Slice, reflect.Array, reflect.Map:
		return &elementCount{f}
	}
	return nil
}

// magnitude is the length of a vector.
type magnitude struct{ square *squaredLength }

func (magnitude) domain() domain { return float64Domain }

func (n magnitude) load(s *scan, first int, rows uint64, out *lanes) uint64 {
	rows = n.square.load(s, first, rows, out)
	for i, square := range out.floats() {
		out.floats()[i] = math.Sqrt(square)
	}
	return rows
}

// aroundSquare is around for a length, in keys of its square, which spares the rows their square
// roots. Squaring the constant would not do: several squares round to the same root.
func aroundSquare(c constant.Value) (below, above constant.Value) {
	below, above = float64Domain.around(c)
	// leastPast returns the first square whose root's key is above a limit.
	leastPast := func(limit int64) int64 {
		lo, hi := int64(0), int64(math.Float64bits(math.Inf(1)))+1
		for lo < hi {
			if middle := lo + (hi-lo)/2; int64(math.Float64bits(math.Sqrt(math.Float64frombits(uint64(middle))))) > limit {
				hi = middle
			} else {
				lo = middle + 1
			}
		}
		return lo
	}
	return constant.MakeInt64(leastPast(int64(lowBits(below))) - 1), constant.MakeInt64(leastPast(int64(lowBits(above)) - 1))
}

type squaredLength struct {
	fragment *schema.Fragment
	field.Vector
	offsets [3]uintptr
	direct  bool
}

func (*squaredLength) domain() domain { return float64Domain }

func (n *squaredLength) load(s *scan, first int, rows uint64, out *lanes) uint64 {
	column := s.column(n.fragment)
	if !column.Present() {
		return 0
	}
	column.Base = column.At(first)
	switch squares := out.floats()[:bits.Len64(rows)]; {
	case n.direct && n.Kind == reflect.Float32:
		addSquares[float32](column, n.offsets[:n.Dims], squares)
	case n.direct && n.Kind == reflect.Float64:
		addSquares[float64](column, n.offsets[:n.Dims], squares)
	default:
		for i := range squares {
			v, ok := n.Read(column.At(i))
			if squares[i] = square(v[0]) + square(v[1]) + square(v[2]); !ok {
				rows &^= 1 << i
			}
		}
	}
	return rows
}

func addSquares[T float32 | float64](column ecs.Column, offsets []uintptr, out []float64) {
	x, y, z := unsafe.Add(column.Base, offsets[0]), unsafe.Add(column.Base, offsets[1]), unsafe.Add(column.Base, offsets[len(offsets)-1])
	at := uintptr(0)
	for i := range out {
		sum := square(float64(*(*T)(unsafe.Add(x, at)))) + square(float64(*(*T)(unsafe.Add(y, at))))
		if len(offsets) == 3 {
			sum += square(float64(*(*T)(unsafe.Add(z, at))))
		}
		out[i], at = sum, at+column.Stride
	}
}

// square rounds, so that no CPU fuses the product with a sum.
func square(x float64) float64 { return float64(x * x) }

// elementCount is Go's len.
type elementCount struct{ schema.Field }

func (*elementCount) domain() domain { return domain{signedClass, 8} }

func (n *elementCount) load(s *scan, first int, rows uint64, out *lanes) uint64 {
	column := s.column(n.Fragment)
	if !column.Present() {
		return 0
	}
	for rest := rows; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		if value := n.At(column.At(first + i)); value != nil {
			out[i] = uint64(field.ValueAt(n.Type, value).Len())
		} else {
			rows &^= 1 << i
		}
	}
	return rows
}
