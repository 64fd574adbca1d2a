package kernel

import (
	"cmp"
	"go/token"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// LaneCount is the number of rows in one word of [Bits].
const LaneCount = 64

// Lanes holds a number for each of 64 rows, widened to an int64, a uint64 or a float64.
type Lanes [LaneCount]uint64

// Column returns the lanes as a column.
func (l *Lanes) Column() ecs.Column { return ColumnOf(l[:]) }

// Floats returns the same memory as floats.
func (l *Lanes) Floats() *[LaneCount]float64 { return At[[LaneCount]float64](l.Column(), 0) }

// ToFloats rounds integers to the nearest float64.
func (l *Lanes) ToFloats(from Class) {
	switch floats := l.Floats(); from {
	case Signed:
		for i := range l {
			floats[i] = float64(int64(l[i]))
		}
	case Unsigned:
		for i := range l {
			floats[i] = float64(l[i])
		}
	}
}

// Load fills the first n lanes from a column of numbers.
func (l *Lanes) Load(values ecs.Column, f Format, n int) {
	switch f {
	case Format{Float, 4}:
		convert[float32](values, l.Floats()[:n])
	case Format{Signed, 1}:
		convert[int8](values, l[:n])
	case Format{Signed, 2}:
		convert[int16](values, l[:n])
	case Format{Signed, 4}:
		convert[int32](values, l[:n])
	case Format{Unsigned, 1}:
		convert[uint8](values, l[:n])
	case Format{Unsigned, 2}:
		convert[uint16](values, l[:n])
	case Format{Unsigned, 4}:
		convert[uint32](values, l[:n])
	default:
		convert[uint64](values, l[:n])
	}
}

func convert[From, To constraints.Integer | constraints.Float](values ecs.Column, out []To) {
	for i := range out {
		out[i] = To(*At[From](values, i))
	}
}

// LoadSquares fills the first n lanes with the squared lengths of vectors, whose two or three
// coordinates are floats of one size at the given offsets.
func (l *Lanes) LoadSquares(rows ecs.Column, offsets []uintptr, size uintptr, n int) {
	if size == 4 {
		sumSquares[float32](rows, offsets, l.Floats()[:n])
	} else {
		sumSquares[float64](rows, offsets, l.Floats()[:n])
	}
}

func sumSquares[T constraints.Float](rows ecs.Column, offsets []uintptr, out []float64) {
	x, y, z := Field(rows, offsets[0]), Field(rows, offsets[1]), Field(rows, offsets[len(offsets)-1])
	for i := range out {
		sum := Square(float64(*At[T](x, i))) + Square(float64(*At[T](y, i)))
		if len(offsets) == 3 {
			sum += Square(float64(*At[T](z, i)))
		}
		out[i] = sum
	}
}

// Square rounds, so that no CPU fuses the product with a sum.
func Square(x float64) float64 { return float64(x * x) }

// A Comparer compares 1 to 64 rows of two columns of one format, by one of <, <=, == and !=, and
// returns a bit for each row.
type Comparer func(a ecs.Column, op token.Token, b ecs.Column, n int) uint64

var comparers = map[Format]Comparer{
	{Float, 4}: compare[float32], {Float, 8}: compare[float64],
	{Signed, 4}: compare[int32], {Signed, 8}: compare[int64],
	{Unsigned, 4}: compare[uint32], {Unsigned, 8}: compare[uint64],
}

// Comparer returns nil for a format of under 4 bytes.
func (f Format) Comparer() Comparer { return comparers[f] }

func compare[T cmp.Ordered](a ecs.Column, op token.Token, b ecs.Column, n int) (word uint64) {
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
