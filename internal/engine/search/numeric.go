package search

import (
	"cmp"
	"go/token"
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// numberInRange compares a computed 8-byte number with a constant.
type numberInRange struct {
	source number
	test   kernel.Range
}

func (c numberInRange) narrow(e *evaluator, rows *kernel.Bits) {
	values := e.borrowLanes()
	passed := e.borrowBits()
	for first, lanes := range rows.Stretches() {
		c.source.load(e, first, lanes, values)
		e.Kernels.Match(values.Column(), 0, 8, lanes.End(), c.test, passed)
		for i := range lanes {
			lanes[i] &= passed[i]
		}
	}
	e.returnLanes(1)
	e.returnBits(1)
}

// fieldComparison compares two fields of the same format straight from their columns, without loading lanes.
type fieldComparison struct {
	left, right *storedNumber
	op          token.Token
	compare     kernel.Comparer
	// inLanes is the same comparison done on floats in lanes, which is faster if the kernels have vector
	// instructions. It is nil unless the fields are floats or int32s.
	inLanes *numberComparison
}

// newFieldComparison returns nil unless both numbers are such fields.
func newFieldComparison(left number, op token.Token, right number) *fieldComparison {
	a, _ := left.(*storedNumber)
	b, _ := right.(*storedNumber)
	if a == nil || b == nil || !a.inPlace() || !b.inPlace() {
		return nil
	}
	if a.Format != b.Format || a.Format.Comparer() == nil {
		return nil
	}
	c := &fieldComparison{left: a, right: b, op: op, compare: a.Format.Comparer()}
	if a.Format.Class == kernel.Float || a.Format == (kernel.Format{Class: kernel.Signed, Size: 4}) {
		c.inLanes = &numberComparison{left: asFloat(a), op: op, right: asFloat(b)}
	}
	return c
}

func (c *fieldComparison) narrow(e *evaluator, rows *kernel.Bits) {
	vectorized := e.Kernels != kernel.Set{}
	if c.inLanes != nil && vectorized {
		c.inLanes.narrow(e, rows)
		return
	}
	a := e.Column(c.left.Component)
	b := e.Column(c.right.Component)
	if !a.Present() || !b.Present() {
		rows.Fill(0)
		return
	}
	c.compare(kernel.Field(a, c.left.Offset()), c.op, kernel.Field(b, c.right.Offset()), rows[:])
}

// numberComparison compares two numbers exactly, by one of <, <=, == and !=.
type numberComparison struct {
	left    number
	op      token.Token
	right   number
	compare kernel.Comparer // used if both sides are integers of the same class
}

func (c *numberComparison) narrow(e *evaluator, rows *kernel.Bits) {
	scratchA, scratchB := e.borrowLanes(), e.borrowLanes()
	classA := c.left.format().Class
	classB := c.right.format().Class
	for first, lanes := range rows.Stretches() {
		a := lanesOf(c.left, e, first, lanes, scratchA)
		b := lanesOf(c.right, e, first, lanes, scratchB)
		switch {
		case classA != classB:
			compareMixed(a, classA, c.op, b, classB, lanes)
		case classA == kernel.Float:
			e.Kernels.CompareFloats(a, c.op, b, lanes)
		default:
			c.compare(a.Column(), c.op, b.Column(), lanes[:])
		}
	}
	e.returnLanes(2)
}

// compareMixed keeps the lanes in which "a op b" holds, for numbers of different classes.
func compareMixed(
	a *kernel.Lanes, classA kernel.Class, op token.Token, b *kernel.Lanes, classB kernel.Class, lanes *kernel.LaneSet,
) {
	lanes.Keep(func(i int) bool {
		if order, ordered := compareExactly(a[i], classA, b[i], classB); ordered {
			return satisfies(order, op)
		}
		return op == token.NEQ
	})
}

// compareExactly compares two numbers of different classes, where converting either to the other's class
// could lose information. If one is a NaN, ordered is false.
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
	// Now a is an integer and b a float. Rounding a to a float preserves order, so only a tie needs a second
	// look. In a tie the float is a whole number, and is compared as an integer.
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
	return -1, true // a was rounded up to a float that is beyond the range of its type
}

// satisfies reports whether "a op b" holds, given the result of a three-way comparison of a and b.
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
