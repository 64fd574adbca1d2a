package bulk

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func strays(points []Point) (count int) {
	fence := (&Sample{Points: points}).Fence()
	for _, p := range points {
		if !fence.Contains(p) {
			count++
		}
	}
	return count
}

func TestOrdinaryWorldsHaveNoStrays(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, at := range map[string]func(i int) Point{
		"a square":   func(int) Point { return Point{rng.Float64(), rng.Float64()} },
		"a cloud":    func(int) Point { return Point{rng.NormFloat64(), rng.NormFloat64(), 1e6 + rng.NormFloat64()} },
		"two armies": func(i int) Point { return Point{1e5*float64(i%2) + rng.Float64()} },
		"an outpost": func(i int) Point { return Point{300*float64(i%5/4) + rng.Float64()} },
		"an emitter": func(i int) Point { return Point{float64(i%20/19) * rng.Float64()} },
	} {
		var points []Point
		for i := range 500 {
			points = append(points, at(i))
			if n := len(points); n < 4 || n%100 == 0 {
				require.Zero(t, strays(points), "%s of %d", name, n)
			}
		}
	}
}

func TestStraysAreFoundInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var points []Point
		near := 20 + rng.IntN(300)
		for range near {
			points = append(points, Point{rng.Float64(), rng.Float64(), 0})
		}
		for range rng.IntN(near / 10) {
			var p Point
			p[rng.IntN(3)] = math.Copysign(math.Pow(10, 1+30*rng.Float64()), rng.NormFloat64())
			points = append(points, p)
		}
		for range rng.IntN(1000) {
			points = append(points, Point{-50, -50, 0})
		}
		rng.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
		require.Equal(t, len(points)-near, strays(points))
	}
}

func TestNthAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		values, kinds := make([]float64, 1+rng.IntN(60)), 1+rng.IntN(80)
		for i := range values {
			values[i] = float64(rng.IntN(kinds))
		}
		sorted, n := slices.Sorted(slices.Values(values)), rng.IntN(len(values))
		require.Equal(t, sorted[n], Nth(values, n))
		require.Equal(t, sorted, slices.Sorted(slices.Values(values)))
	}
}
