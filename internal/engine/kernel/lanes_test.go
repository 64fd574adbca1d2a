package kernel

import (
	"go/token"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
)

func randomLanes(rng *rand.Rand, finite bool) *Lanes {
	l := new(Lanes)
	for i := range l {
		l.Floats()[i] = []float64{float64(rng.IntN(33)), rng.Float64()*40 - 4, math.Copysign(0, -1)}[rng.IntN(3)]
	}
	if !finite {
		l.Floats()[rng.IntN(LaneCount)] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(3)]
	}
	return l
}

func requireSameFloat(t *testing.T, want, got float64) {
	t.Helper()
	require.True(t, math.Float64bits(want) == math.Float64bits(got) || math.IsNaN(want) && math.IsNaN(got), "%v, not %v", got, want)
}

func TestLoadingFloatsEqualsItsDefinition(t *testing.T) {
	for _, format := range []Format{{Float, 4}, {Float, 8}, {Signed, 2}, {Signed, 4}, {Signed, 8}, {Unsigned, 4}} {
		size := format.Size
		eachShape(t, size, size, func(s Set, values ecs.Column, n int, _ *rand.Rand) {
			var got Lanes
			first := max(n-LaneCount, 0)
			s.LoadFloats(&got, From(values, first), format, n-first)
			for i := range n - first {
				requireSameFloat(t, format.Float(Load(values, first+i, size)), got.Floats()[i])
			}
		})
	}
}

func TestArithmeticOnLanesEqualsItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for round := range 300 {
		s, a, b := []Set{{}, Best()}[round%2], randomLanes(rng, round%3 > 0), randomLanes(rng, true)
		var results [4]Lanes
		for i := range results {
			s.Compute(&results[i], a, token.ADD+token.Token(i), b)
		}
		var masked Lanes
		s.Compute(&masked, a, token.AND, b)
		masks := [4]uint64{s.CompareFloats(a, token.LSS, b), s.CompareFloats(a, token.LEQ, b), s.CompareFloats(a, token.EQL, b), s.CompareFloats(a, token.NEQ, b)}
		least, greatest := math.Inf(1), math.Inf(-1)
		for lane, x := range a.Floats() {
			y := b.Floats()[lane]
			for i, holds := range [4]bool{x < y, x <= y, x == y, x != y} {
				requireSameFloat(t, [4]float64{x + y, x - y, x * y, x / y}[i], results[i].Floats()[lane])
				require.Equal(t, holds, masks[i]>>lane&1 != 0)
			}
			require.Equal(t, a[lane]&b[lane], masked[lane])
			least, greatest = min(least, x), max(greatest, x)
		}
		lo, hi, finite := s.Extremes(a)
		require.Equal(t, round%3 > 0, finite)
		require.True(t, !finite || lo == least && hi == greatest)
	}
}

func TestSpreadIsRightUnlessItIsUnsure(t *testing.T) {
	rng, bins := rand.New(rand.NewPCG(7, 8)), Bins{Lo: 0, PerUnit: 1, Most: 31.5, Margin: 1e-6}
	for range 200 {
		l := randomLanes(rng, true)
		var plain, best [LaneCount]int32
		sum, unsure := Set{}.Spread(l, &bins, &plain)
		bestSum, bestUnsure := Best().Spread(l, &bins, &best)
		require.Equal(t, []any{sum, unsure, plain}, []any{bestSum, bestUnsure, best})
		for lane, x := range l.Floats() {
			sum -= x
			if onEdge := x == math.Floor(x) && x > 0 && x < 32; unsure>>lane&1 == 0 {
				require.False(t, onEdge)
				require.Equal(t, int32(min(max(x, 0), 31)), plain[lane])
			}
		}
		require.InDelta(t, 0, sum, 1e-9)
	}
}
