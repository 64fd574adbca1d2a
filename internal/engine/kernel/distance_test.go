package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSquaredDistancesAgreeWithTheirDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	points := func() (list [LaneCount][3]float32) {
		for i := range 3 * LaneCount {
			list[i/3][i%3] = []float32{rng.Float32() * 1e4, math.Float32frombits(rng.Uint32()), 0}[rng.IntN(3)]
		}
		return list
	}
	for range 200 {
		a, b, n, axes := points(), points(), min(1+rng.IntN(2*LaneCount), LaneCount), 2+rng.IntN(2)
		for _, set := range []Set{{}, Best()} {
			var out Lanes
			set.SquaredDistances(&out, ColumnOf(a[:]), ColumnOf(b[:]), []uintptr{0, 4, 8}[:axes], 4, n)
			for row, got := range out.Floats()[:n] {
				want := 0.0
				for axis := range axes {
					want += Square(float64(a[row][axis]) - float64(b[row][axis]))
				}
				require.True(t, got == want || math.IsNaN(got) && math.IsNaN(want), "row %d: %v, not %v", row, got, want)
			}
		}
	}
}
