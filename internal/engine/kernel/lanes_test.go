package kernel

import (
	"go/token"
	"math"
	"math/rand/v2"
	"slices"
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
	if same := math.Float64bits(want) == math.Float64bits(got) || math.IsNaN(want) && math.IsNaN(got); !same {
		t.Helper()
		t.Fatalf("%v, not %v", got, want)
	}
}

func TestLoadingEqualsItsDefinition(t *testing.T) {
	for _, format := range []Format{
		{Float, 4}, {Float, 8}, {Signed, 1}, {Signed, 2}, {Signed, 4}, {Signed, 8}, {Unsigned, 1}, {Unsigned, 2}, {Unsigned, 4}, {Unsigned, 8},
	} {
		size := format.Size
		eachShape(t, size, size, func(s Set, values ecs.Column, n int, _ *rand.Rand) {
			var floats, exact Lanes
			first := max(n-LaneCount, 0)
			s.LoadFloats(&floats, From(values, first), format, n-first)
			s.Load(&exact, From(values, first), format, n-first)
			for i := range n - first {
				bits := Load(values, first+i, size)
				if requireSameFloat(t, format.Float(bits), floats.Floats()[i]); format.Class != Float && exact[i] != format.Widen(bits) {
					t.Fatalf("%s: %v, row %d: %#x from %#x", s.Name(), format, first+i, exact[i], bits)
				}
			}
		})
	}
}

func randomLaneSet(rng *rand.Rand) *LaneSet {
	var rows Bits
	rows.Fill(rng.IntN(LaneCount + 1))
	for range rng.IntN(3) * 40 {
		rows.Remove(rng.IntN(LaneCount))
	}
	return rows.Stretch(0)
}

func TestArithmeticOnLanesEqualsItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for round := range 200 {
		s, a, b := []Set{{}, Best()}[round%2], randomLanes(rng, round%3 > 0), randomLanes(rng, true)
		rows := randomLaneSet(rng)
		var results [4]Lanes
		var kept [4]LaneSet
		for i, comparison := range []token.Token{token.LSS, token.LEQ, token.EQL, token.NEQ} {
			s.Compute(&results[i], a, token.ADD+token.Token(i), b, rows.End())
			kept[i] = *rows
			s.CompareFloats(a, comparison, b, &kept[i])
		}
		var masked Lanes
		s.Compute(&masked, a, token.AND, b, LaneCount)
		for lane, x := range a.Floats() {
			y := b.Floats()[lane]
			for i, holds := range [4]bool{x < y, x <= y, x == y, x != y} {
				if require.Equal(t, holds && rows.Has(lane), kept[i].Has(lane)); lane < rows.End() {
					requireSameFloat(t, [4]float64{x + y, x - y, x * y, x / y}[i], results[i].Floats()[lane])
				}
			}
			require.Equal(t, a[lane]&b[lane], masked[lane])
		}
	}
}

func TestCompactKeepsTheGivenLanesInOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	for range 200 {
		l, rows, want := randomLanes(rng, true), randomLaneSet(rng), []uint64{}
		for lane, x := range l {
			if rows.Has(lane) {
				want = append(want, x)
			}
		}
		require.Equal(t, want, l[:l.Compact(rows)])
	}
}

func TestExtremesEqualTheirDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 7))
	for round := range 600 {
		l, n := randomLanes(rng, round%3 > 0), LaneGroup*(1+rng.IntN(LaneCount/LaneGroup))
		least, greatest := slices.Min(l.Floats()[:n]), slices.Max(l.Floats()[:n])
		lo, hi, finite := []Set{{}, Best()}[round%2].Extremes(l, n)
		require.Equal(t, greatest-least <= math.MaxFloat64, finite)
		require.True(t, !finite || lo == least && hi == greatest)
	}
}

func TestSpreadIsRightUnlessItIsUnsure(t *testing.T) {
	rng, bins := rand.New(rand.NewPCG(7, 8)), Bins{Lo: -4, PerUnit: 0.5, Count: 20}
	for range 200 {
		l, n := randomLanes(rng, true), LaneGroup*(1+rng.IntN(LaneCount/LaneGroup))
		l.Floats()[0], l.Floats()[1], l.Floats()[2], l.Floats()[3] = -4, 36, 8-BinMargin, 8+BinMargin
		var plain, best [LaneCount]int32
		var unsure, bestUnsure LaneSet
		sum, bestSum := Set{}.Spread(l, n, &bins, &plain, &unsure), Best().Spread(l, n, &bins, &best, &bestUnsure)
		require.Equal(t, []any{sum, unsure, plain}, []any{bestSum, bestUnsure, best})
		for lane, x := range l.Floats()[:n] {
			sum -= x
			at := (x + 4) / 2
			edge := math.Round(at)
			require.Equal(t, edge > 0 && edge < 20 && math.Abs(at-edge) < BinMargin, unsure.Has(lane), x)
			require.True(t, unsure.Has(lane) || plain[lane] == int32(min(at, 19)), x)
		}
		require.InDelta(t, 0, sum, 1e-9)
	}
}
