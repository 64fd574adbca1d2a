package kernel

import (
	"cmp"
	"go/token"
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
)

// A Comparer keeps the rows in which a op b is true. rows is the words of a [Bits] or a [LaneSet]. Both
// columns have the same format, and op is one of <, <=, == and !=.
type Comparer func(a ecs.Column, op token.Token, b ecs.Column, rows []uint64)

var comparers = map[Format]Comparer{
	{Float, 4}: compare[float32], {Float, 8}: compare[float64],
	{Signed, 4}: compare[int32], {Signed, 8}: compare[int64],
	{Unsigned, 4}: compare[uint32], {Unsigned, 8}: compare[uint64],
}

// Comparer returns the comparer for columns of this format, or nil if the format has under 4 bytes.
func (f Format) Comparer() Comparer { return comparers[f] }

func compare[T cmp.Ordered](a ecs.Column, op token.Token, b ecs.Column, rows []uint64) {
	for i, word := range rows {
		if word != 0 {
			rows[i] &= compareWord[T](From(a, 64*i), op, From(b, 64*i), bits.Len64(word))
		}
	}
}

func compareWord[T cmp.Ordered](a ecs.Column, op token.Token, b ecs.Column, n int) (word uint64) {
	switch op {
	case token.LSS:
		for i := range n {
			word = 2*word + OneIf(*At[T](a, i) < *At[T](b, i))
		}
	case token.LEQ:
		for i := range n {
			word = 2*word + OneIf(*At[T](a, i) <= *At[T](b, i))
		}
	default:
		for i := range n {
			word = 2*word + OneIf(*At[T](a, i) == *At[T](b, i))
		}
		if op == token.NEQ {
			word = ^word
		}
	}
	return bits.Reverse64(word) >> (64 - n)
}
