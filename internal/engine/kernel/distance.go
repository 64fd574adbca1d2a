package kernel

import (
	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// LoadSquares fills the first n lanes with the squared lengths of vectors. A vector has two or three
// coordinates, which are floats of the given size at the given offsets.
func (s Set) LoadSquares(out *Lanes, rows ecs.Column, offsets []uintptr, size uintptr, n int) {
	done := s.packedDistances(out, rows, ColumnOf(origins[:]), offsets, size, n)
	rest := out.Floats()[done:n]
	if len(rest) == 0 {
		return
	}
	if size == 4 {
		sumSquares[float32](rest, From(rows, done), offsets)
	} else {
		sumSquares[float64](rest, From(rows, done), offsets)
	}
}

// origins is all zeros. A length is a distance from the origin, so one assembly routine computes both.
var origins [LaneCount][3]float32

// SquaredDistances fills the first n lanes with the squared distances between the vectors of two
// columns, which are both laid out as for LoadSquares.
func (s Set) SquaredDistances(out *Lanes, a, b ecs.Column, offsets []uintptr, size uintptr, n int) {
	done := s.packedDistances(out, a, b, offsets, size, n)
	rest := out.Floats()[done:n]
	if len(rest) == 0 {
		return
	}
	if size == 4 {
		squaredDistances[float32](rest, From(a, done), From(b, done), offsets)
	} else {
		squaredDistances[float64](rest, From(a, done), From(b, done), offsets)
	}
}

// packedDistances runs the assembly, and returns how many rows it computed. The assembly handles only
// columns of [3]float32.
func (s Set) packedDistances(out *Lanes, a, b ecs.Column, offsets []uintptr, size uintptr, n int) int {
	n = s.wholeGroups(n)
	if n == 0 || size != 4 || a.Stride != 12 || b.Stride != 12 {
		return 0
	}
	if len(offsets) != 3 || [3]uintptr(offsets) != [3]uintptr{0, 4, 8} {
		return 0
	}
	squaredDistancesAVX2(out, At[float32](a, 0), At[float32](b, 0), n)
	return n
}

func sumSquares[T constraints.Float](out []float64, rows ecs.Column, offsets []uintptr) {
	x := Field(rows, offsets[0])
	y := Field(rows, offsets[1])
	z := Field(rows, offsets[len(offsets)-1])
	for i := range out {
		sum := Square(float64(*At[T](x, i))) + Square(float64(*At[T](y, i)))
		if len(offsets) == 3 {
			sum += Square(float64(*At[T](z, i)))
		}
		out[i] = sum
	}
}

func squaredDistances[T constraints.Float](out []float64, a, b ecs.Column, offsets []uintptr) {
	clear(out)
	for _, offset := range offsets {
		from, to := Field(a, offset), Field(b, offset)
		for i := range out {
			out[i] += Square(float64(*At[T](from, i)) - float64(*At[T](to, i)))
		}
	}
}

// Square returns x*x. The conversion rounds the product, so that no CPU fuses it with a later addition.
func Square(x float64) float64 { return float64(x * x) }
