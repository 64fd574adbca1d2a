package search

// This file reads raw memory. It relies on a column holding the scan's n rows, and on offsets
// having been taken from the column's own type.

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/schema"
)

const laneCount = 64

// lanes holds a number for each of 64 rows, widened to an int64, a uint64 or a float64.
type lanes [laneCount]uint64

func (l *lanes) floats() *[laneCount]float64 { return (*[laneCount]float64)(unsafe.Pointer(l)) }

func (l *lanes) column() ecs.Column { return ecs.Column{Base: unsafe.Pointer(l), Stride: 8} }

// toFloats rounds integers to the nearest float64.
func (l *lanes) toFloats(from class) {
	switch floats := l.floats(); from {
	case signedClass:
		for i := range l {
			floats[i] = float64(int64(l[i]))
		}
	case unsignedClass:
		for i := range l {
			floats[i] = float64(l[i])
		}
	}
}

// A number has a value for each row, or for some.
type number interface {
	domain() domain
	// load fills the lanes for the given rows, among the 64 from the block's row first on, and
	// returns those of them that have a value. The other lanes may hold anything.
	load(s *scan, first int, rows uint64, out *lanes) uint64
}

// stored is a number or a bool in a field, under a mask.
type stored struct {
	fragment *schema.Fragment
	field.Number
	mask   uint64
	offset uintptr
	direct bool
}

func newStored(fragment *schema.Fragment, n field.Number) *stored {
	offset, direct := n.Offset()
	return &stored{fragment: fragment, Number: n, mask: math.MaxUint64, offset: offset, direct: direct}
}

func (n *stored) domain() domain {
	switch {
	case n.IsFloat():
		return domain{floatClass, n.Size}
	case n.Signed():
		return domain{signedClass, n.Size}
	}
	return domain{unsignedClass, n.Size}
}

func (n *stored) load(s *scan, first int, rows uint64, out *lanes) uint64 {
	const fewRows = 8
	column := s.column(n.fragment)
	if !column.Present() {
		return 0
	}
	if n.direct && n.mask == math.MaxUint64 && bits.OnesCount64(rows) > fewRows {
		n.widen(unsafe.Add(column.At(first), n.offset), column.Stride, bits.Len64(rows), out)
		return rows
	}
	for rest := rows; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		switch value := n.At(column.At(first + i)); {
		case value == nil:
			rows &^= 1 << i
		case n.IsFloat():
			out.floats()[i] = field.LoadFloat(value, n.Size)
		default:
			out[i] = field.LoadBits(value, n.Size, n.Signed()) & n.mask
		}
	}
	return rows
}

func (n *stored) widen(values unsafe.Pointer, stride uintptr, count int, out *lanes) {
	switch n.domain() {
	case domain{floatClass, 4}:
		widen[float32](values, stride, out.floats()[:count])
	case domain{signedClass, 1}:
		widen[int8](values, stride, out[:count])
	case domain{signedClass, 2}:
		widen[int16](values, stride, out[:count])
	case domain{signedClass, 4}:
		widen[int32](values, stride, out[:count])
	case domain{unsignedClass, 1}:
		widen[uint8](values, stride, out[:count])
	case domain{unsignedClass, 2}:
		widen[uint16](values, stride, out[:count])
	case domain{unsignedClass, 4}:
		widen[uint32](values, stride, out[:count])
	default:
		widen[uint64](values, stride, out[:count])
	}
}

func widen[From, To constraints.Integer | constraints.Float](values unsafe.Pointer, stride uintptr, out []To) {
	for i := range out {
		out[i] = To(*(*From)(unsafe.Add(values, uintptr(i)*stride)))
	}
}
