package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
)

func TestSumsEqualTheirDefinition(t *testing.T) {
	for _, format := range []Format{{Float, 4}, {Float, 8}, {Signed, 4}} {
		shortCuts := 0
		eachShape(t, format.Size, format.Size, func(s Set, values ecs.Column, n int, _ *rand.Rand) {
			if n < LaneGroup {
				return
			}
			values, n = From(values, n%LaneGroup), n-n%LaneGroup
			var want [LaneGroup]Sum
			for row := range n {
				want[row%LaneGroup].Add(format.Float(Load(values, row, format.Size)))
			}
			var got LaneSums
			if !s.TrySum(&got, values, format, n) {
				require.Zero(t, got)
				return
			}
			shortCuts++
			for lane := range want {
				requireSameFloat(t, want[lane].Value(), Sum{got.rounded[lane], got.lost[lane]}.Value())
			}
		})
		if Best().avx2 || format == Float64 { // only AVX2 has short cuts for four bytes
			require.Greater(t, shortCuts, 100, format)
		}
	}
}

func TestSumHalvesEqualsItsDefinition(t *testing.T) {
	eachShape(t, 8, 8, func(s Set, values ecs.Column, n int, rng *rand.Rand) {
		flip := rng.Uint64()
		var want [2]uint64
		for row := range n {
			x := Load(values, row, 8) ^ flip
			want[0], want[1] = want[0]+x&math.MaxUint32, want[1]+x>>32
		}
		if lows, highs := s.SumHalves(values, flip, n); want != [2]uint64{lows, highs} {
			t.Fatalf("%s: %d rows of stride %d", s.Name(), n, values.Stride)
		}
	})
}

func TestASumKeepsWhatRoundingLoses(t *testing.T) {
	var sum Sum
	for _, x := range []float64{1, 1e100, 1, -1e100} {
		sum.Add(x)
	}
	require.Equal(t, 2.0, sum.Value())
	sum.Add(math.Inf(1))
	require.Equal(t, math.Inf(1), sum.Value())
}
