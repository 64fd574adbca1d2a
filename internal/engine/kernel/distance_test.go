package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/massdebug/massdebug/ecs"
)

func TestSquaresAndDistancesEqualTheirDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		size    uintptr
		offsets []uintptr
	}{{4, []uintptr{0, 4, 8}}, {4, []uintptr{8, 0, 4}}, {4, []uintptr{0, 8}}, {8, []uintptr{0, 8, 16}}} {
		format, others := Format{Float, c.size}, ecs.Column{Base: ColumnOf(make([]uint64, 3*LaneCount)).Base, Stride: 3 * c.size}
		for i := range 3 * LaneCount {
			if x := rng.NormFloat64() * 1e4; c.size == 4 {
				SliceOf[float32](others, 3*LaneCount)[i] = float32(x)
			} else {
				SliceOf[float64](others, 3*LaneCount)[i] = x
			}
		}
		eachShape(t, 3*c.size, c.size, func(s Set, rows ecs.Column, n int, _ *rand.Rand) {
			rows, n = From(rows, max(n-LaneCount, 0)), min(n, LaneCount)
			var squares, distances Lanes
			s.LoadSquares(&squares, rows, c.offsets, c.size, n)
			s.SquaredDistances(&distances, others, rows, c.offsets, c.size, n)
			for row := range n {
				var square, distance float64
				for _, offset := range c.offsets {
					x, other := format.Float(Load(Field(rows, offset), row, c.size)), format.Float(Load(Field(others, offset), row, c.size))
					square, distance = square+Square(x), distance+Square(other-x)
				}
				requireSameFloat(t, square, squares.Floats()[row])
				requireSameFloat(t, distance, distances.Floats()[row])
			}
		})
	}
}
