package search

// This file reads raw memory. It relies on a column holding the scan's n rows, and on offsets
// having been taken from the column's own type.

import (
	"cmp"
	"go/token"
	"math"
	"math/bits"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/view"
)

// A comparer compares up to 64 rows of two columns of one type, by one of <, <=, == and !=.
type comparer func(a ecs.Column, op token.Token, b ecs.Column, n int) uint64

var comparers = map[domain]comparer{
	{floatClass, 4}: compareColumns[float32], {floatClass, 8}: compareColumns[float64],
	{signedClass, 4}: compareColumns[int32], {signedClass, 8}: compareColumns[int64],
	{unsignedClass, 4}: compareColumns[uint32], {unsignedClass, 8}: compareColumns[uint64],
}

func compareColumns[T cmp.Ordered](a ecs.Column, op token.Token, b ecs.Column, n int) (word uint64) {
	atA, atB := uintptr(0), uintptr(0)
	switch op {
	case token.LSS:
		for range n {
			word = 2*word + kernel.OneIf(*(*T)(unsafe.Add(a.Base, atA)) < *(*T)(unsafe.Add(b.Base, atB)))
			atA, atB = atA+a.Stride, atB+b.Stride
		}
	case token.LEQ:
		for range n {
			word = 2*word + kernel.OneIf(*(*T)(unsafe.Add(a.Base, atA)) <= *(*T)(unsafe.Add(b.Base, atB)))
			atA, atB = atA+a.Stride, atB+b.Stride
		}
	default:
		for range n {
			word = 2*word + kernel.OneIf(*(*T)(unsafe.Add(a.Base, atA)) == *(*T)(unsafe.Add(b.Base, atB)))
			atA, atB = atA+a.Stride, atB+b.Stride
		}
		if op == token.NEQ {
			word = ^word
		}
	}
	return bits.Reverse64(word) >> (64 - n)
}

// fieldComparison compares two fields of one type where they lie, without loading lanes.
type fieldComparison struct {
	left, right *stored
	op          token.Token
	compare     comparer
}

// newFieldComparison returns nil for any other two numbers.
func newFieldComparison(left number, op token.Token, right number) *fieldComparison {
	plain := func(n number) *stored {
		if s, ok := n.(*stored); ok && s.direct && s.mask == math.MaxUint64 {
			return s
		}
		return nil
	}
	c := &fieldComparison{plain(left), plain(right), op, comparers[left.domain()]}
	if c.left == nil || c.right == nil || c.compare == nil || left.domain() != right.domain() {
		return nil
	}
	return c
}

func (c *fieldComparison) narrow(s *scan, rows *view.Bits) {
	a, b := s.column(c.left.fragment), s.column(c.right.fragment)
	always(a.Present() && b.Present()).narrow(s, rows)
	for i, word := range rows {
		if word != 0 {
			rows[i] &= c.compare(c.left.from(a, i*laneCount), c.op, c.right.from(b, i*laneCount), bits.Len64(word))
		}
	}
}

// from returns the column of a direct field, from a row of its component's on.
func (n *stored) from(component ecs.Column, row int) ecs.Column {
	return ecs.Column{Base: unsafe.Add(component.At(row), n.offset), Stride: component.Stride}
}
