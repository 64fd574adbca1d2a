package kernel

import (
	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// SquaredDistances is [Lanes.LoadSquares] for the differences of two vectors that are laid out alike.
func (s Set) SquaredDistances(out *Lanes, a, b ecs.Column, offsets []uintptr, size uintptr, n int) {
	switch {
	case size == 8:
		squaredDistances[float64](out.Floats()[:n], a, b, offsets)
	case s.avx2 && n == LaneCount && a.Stride == 12 && b.Stride == 12 && len(offsets) == 3 && [3]uintptr(offsets) == [3]uintptr{0, 4, 8}:
		squaredDistancesAVX2(out, At[float32](a, 0), At[float32](b, 0))
	default:
		squaredDistances[float32](out.Floats()[:n], a, b, offsets)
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
