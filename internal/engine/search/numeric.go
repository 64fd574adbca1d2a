package search

import (
	"cmp"
	"go/token"
	"math"
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// numberInRange compares a computed number, which has 8 bytes, with a constant.
type numberInRange struct {
	source number
	test   kernel.Range
}

func (c numberInRange) narrow(e *evaluator, rows *kernel.Bits) {
	values, passed := e.borrowLanes(), e.borrowBits()
	for i, word := range rows {
		if word != 0 {
			word = c.source.load(e, i*kernel.LaneCount, word, values)
			e.Kernels.Match(values.Column(), 0, 8, kernel.LaneCount, c.test, passed)
			rows[i] = word & passed[0]
		}
	}
	e.returnLanes(1)
	e.returnBits(1)
}

// fieldComparison compares two fields of one format where they lie, without loading lanes.
type fieldComparison struct {
	left, right *stored
	op          token.Token
	compare     kernel.Comparer
	// inLanes, unless it is nil, is the same as floats, which is quicker with vector instructions.
	inLanes *numberComparison
}

// newFieldComparison returns nil for any other two numbers.
func newFieldComparison(left number, op token.Token, right number) *fieldComparison {
	a, _ := left.(*stored)
	b, _ := right.(*stored)
	if a == nil || b == nil || !a.inPlace() || !b.inPlace() || a.Format != b.Format || a.Format.Comparer() == nil {
		return nil
	}
	c := &fieldComparison{left: a, right: b, op: op, compare: a.Format.Comparer()}
	if a.Format.Class == kernel.Float || a.Format == (kernel.Format{Class: kernel.Signed, Size: 4}) {
		c.inLanes = &numberComparison{left: asFloat(a), op: op, right: asFloat(b)}
	}
	return c
}

func (c *fieldComparison) narrow(e *evaluator, rows *kernel.Bits) {
	if c.inLanes != nil && e.Kernels != (kernel.Set{}) {
		c.inLanes.narrow(e, rows)
		return
	}
	a, b := e.Column(c.left.Component), e.Column(c.right.Component)
	if !a.Present() || !b.Present() {
		rows.Fill(0)
		return
	}
	a, b = kernel.Field(a, c.left.Offset()), kernel.Field(b, c.right.Offset())
	for i, word := range rows {
		if first := i * kernel.LaneCount; word != 0 {
			rows[i] &= c.compare(kernel.From(a, first), c.op, kernel.From(b, first), bits.Len64(word))
		}
	}
}

// numberComparison compares two numbers exactly, by one of <, <=, == and !=.
type numberComparison struct {
	left    number
	op      token.Token
	right   number
	compare kernel.Comparer // of the lanes, if they are of one class
}

func (c *numberComparison) narrow(e *evaluator, rows *kernel.Bits) {
	roomA, roomB := e.borrowLanes(), e.borrowLanes()
	classA, classB := c.left.format().Class, c.right.format().Class
	for i, word := range rows {
		if word == 0 {
			continue
		}
		a, word := lanesOf(c.left, e, i*kernel.LaneCount, word, roomA)
		b, word := lanesOf(c.right, e, i*kernel.LaneCount, word, roomB)
		switch {
		case word == 0:
		case classA != classB:
			word &= compareMixed(a, classA, c.op, b, classB)
		case classA == kernel.Float:
			word &= e.Kernels.CompareFloats(a, c.op, b)
		default:
			word &= c.compare(a.Column(), c.op, b.Column(), kernel.LaneCount)
		}
		rows[i] = word
	}
	e.returnLanes(2)
}

func compareMixed(a *kernel.Lanes, classA kernel.Class, op token.Token, b *kernel.Lanes, classB kernel.Class) (word uint64) {
	for i := range kernel.LaneCount {
		order, ordered := compareExactly(a[i], classA, b[i], classB)
		word |= kernel.OneIf(ordered && satisfies(order, op) || !ordered && op == token.NEQ) << i
	}
	return word
}

// compareExactly orders numbers of two classes, neither of which holds all of the other. It is
// false for a NaN.
func compareExactly(a uint64, classA kernel.Class, b uint64, classB kernel.Class) (order int, ordered bool) {
	if classA > classB {
		order, ordered = compareExactly(b, classB, a, classA)
		return -order, ordered
	}
	if classB == kernel.Signed { // and a is unsigned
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
	case classA == kernel.Signed && float64(int64(a)) != f:
		return cmp.Compare(float64(int64(a)), f), true
	case classA == kernel.Signed && f < 1<<63:
		return cmp.Compare(int64(a), int64(f)), true
	case classA == kernel.Unsigned && float64(a) != f:
		return cmp.Compare(float64(a), f), true
	case classA == kernel.Unsigned && f < 1<<64:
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
