package kernel

import (
	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// LoadSquares fills the first n lanes with the squared lengths of vectors, whose two or three
// coordinates are floats of one size at the given offsets.
func (s Set) LoadSquares(out *Lanes, rows ecs.Column, offsets []uintptr, size uintptr, n int) {
	done := s.packedDistances(out, rows, ColumnOf(origins[:]), offsets, size, n)
	if rest := out.Floats()[done:n]; len(rest) > 0 && size == 4 {
		sumSquares[float32](rest, From(rows, done), offsets)
	} else if len(rest) > 0 {
		sumSquares[float64](rest, From(rows, done), offsets)
	}
}

// origins lets the assembly for distances give lengths too.
var origins [LaneCount][3]float32

// SquaredDistances fills the first n lanes with the squared distances between the vectors of two
// columns, which are both laid out as for LoadSquares.
func (s Set) SquaredDistances(out *Lanes, a, b ecs.Column, offsets []uintptr, size uintptr, n int) {
	done := s.packedDistances(out, a, b, offsets, size, n)
	if rest := out.Floats()[done:n]; len(rest) > 0 && size == 4 {
		squaredDistances[float32](rest, From(a, done), From(b, done), offsets)
	} else if len(rest) > 0 {
		squaredDistances[float64](rest, From(a, done), From(b, done), offsets)
	}
}

// packedDistances returns how many rows the assembly has done, which takes only columns of [3]float32.
func (s Set) packedDistances(out *Lanes, a, b ecs.Column, offsets []uintptr, size uintptr, n int) int {
	n = s.wholeGroups(n)
	if n == 0 || size != 4 || a.Stride != 12 || b.Stride != 12 || len(offsets) != 3 || [3]uintptr(offsets) != [3]uintptr{0, 4, 8} {
		return 0
	}
	squaredDistancesAVX2(out, At[float32](a, 0), At[float32](b, 0), n)
	return n
}

func sumSquares[T constraints.Float](out []float64, rows ecs.Column, offsets []uintptr) {
	x, y, z := Field(rows, offsets[0]), Field(rows, offsets[1]), Field(rows, offsets[len(offsets)-1])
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

// Square rounds, so that no CPU fuses the product with a sum.
func Square(x float64) float64 { return float64(x * x) }
