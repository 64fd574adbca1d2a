package search

// This file reads raw memory. It relies on a column holding the scan's n rows, and on offsets
// having been taken from the column's own type.

import (
	"cmp"
	"go/token"
	"math"
	"unsafe"

	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/view"
)

// fieldInRange compares a field with a constant.
type fieldInRange struct {
	source *stored
	test   kernel.Range
}

func (c *fieldInRange) narrow(s *scan, rows *view.Bits) {
	column := s.column(c.source.fragment)
	switch {
	case !column.Present():
		rows.Fill(0)
	case column.Stride == 0: // a resource
		always(c.holds(column.Base)).narrow(s, rows)
	case c.source.direct && s.dense(rows):
		passed := s.borrowBits()
		matchField(s.world.Kernels, column, c.source.offset, c.source.Size, s.n, c.test, passed)
		rows.And(passed)
		s.returnBits(1)
	default:
		for row := range rows.All() {
			if !c.holds(column.At(row)) {
				rows.Remove(row)
			}
		}
	}
}

func (c *fieldInRange) holds(component unsafe.Pointer) bool {
	value := c.source.At(component)
	return value != nil && passes(c.test, kernel.Load(value, c.source.Size), c.source.Size)
}

// numberInRange compares a computed number, which has 8 bytes, with a constant.
type numberInRange struct {
	source number
	test   kernel.Range
}

func (c numberInRange) narrow(s *scan, rows *view.Bits) {
	values, passed := s.borrowLanes(), s.borrowBits()
	for i, word := range rows {
		if word != 0 {
			word = c.source.load(s, i*laneCount, word, values)
			s.world.Kernels.Match(unsafe.Pointer(values), 8, 8, laneCount, c.test, passed)
			rows[i] = word & passed[0]
		}
	}
	s.returnLanes(1)
	s.returnBits(1)
}

// numberComparison compares two numbers exactly, by one of <, <=, == and !=.
type numberComparison struct {
	left    number
	op      token.Token
	right   number
	compare comparer // of the lanes, if they are of one class
}

func (c *numberComparison) narrow(s *scan, rows *view.Bits) {
	a, b := s.borrowLanes(), s.borrowLanes()
	classA, classB := c.left.domain().class, c.right.domain().class
	for i, word := range rows {
		if word == 0 {
			continue
		}
		word = c.right.load(s, i*laneCount, c.left.load(s, i*laneCount, word, a), b)
		switch {
		case word == 0:
		case classA != classB:
			word &= compareMixed(a, classA, c.op, b, classB)
		default:
			word &= c.compare(a.column(), c.op, b.column(), laneCount)
		}
		rows[i] = word
	}
	s.returnLanes(2)
}

func compareMixed(a *lanes, classA class, op token.Token, b *lanes, classB class) (word uint64) {
	for i := range laneCount {
		order, ordered := compareExactly(a[i], classA, b[i], classB)
		word |= kernel.OneIf(ordered && satisfies(order, op) || !ordered && op == token.NEQ) << i
	}
	return word
}

// compareExactly orders numbers of two classes, neither of which holds all of the other. It is
// false for a NaN.
func compareExactly(a uint64, classA class, b uint64, classB class) (order int, ordered bool) {
	if classA > classB {
		order, ordered = compareExactly(b, classB, a, classA)
		return -order, ordered
	}
	if classB == signedClass { // and a is unsigned
		if int64(b) < 0 {
			return 1, true
		}
		return cmp.Compare(a, b), true
	}
	// Rounding keeps order, so only a tie needs a second look; and then the float is whole.
	f := math.Float64frombits(b)
	switch {
	case math.IsNaN(f):
		return 0, false
	case classA == signedClass && float64(int64(a)) != f:
		return cmp.Compare(float64(int64(a)), f), true
	case classA == signedClass && f < 1<<63:
		return cmp.Compare(int64(a), int64(f)), true
	case classA == unsignedClass && float64(a) != f:
		return cmp.Compare(float64(a), f), true
	case classA == unsignedClass && f < 1<<64:
		return cmp.Compare(a, uint64(f)), true
	}
	return -1, true // the integer was rounded up past its type
}

// satisfies reports whether the result of a three-way comparison meets an operator.
func satisfies(order int, op token.Token) bool {
	switch op {
	case token.LSS:
		return order < 0
	case token.LEQ:
		return order <= 0
	case token.GTR:
		return order > 0
	case token.GEQ:
		return order >= 0
	}
	return (order == 0) == (op == token.EQL)
}
