package search

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

func rounds(full int) int {
	if testing.Short() {
		return max(1, full/5)
	}
	return full
}

func checkSearches(t *testing.T, r *rand.Rand, world *testWorld, searches int) {
	views := []*view{look(t, world.arche, 1, kernel.Set{}), look(t, world.arche, 7, kernel.Best())}
	slices.SortFunc(world.records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.uid, b.uid), cmp.Compare(a.entity.ID(), b.entity.ID()))
	})
	for range searches {
		condition, limit := randomCondition(r, max(0, r.IntN(6)-2)), pick(r, []int{0, 1, 10, 200, math.MaxInt})
		var want []uint32
		count := 0
		for i := range world.records {
			if e := &world.records[i]; condition.holds(e) {
				if count++; count <= limit {
					want = append(want, e.entity.ID())
				}
			}
		}
		if program, err := views[0].compile(condition.text); err == nil && program.OfWorld {
			require.Contains(t, condition.text, "Clock")
			count, want = min(count, 1), nil
		}
		for _, w := range views {
			matched, got := find(t, w, condition.text, limit)
			require.Equal(t, count, matched, condition.text)
			require.Equal(t, want, got, condition.text)
		}
	}
}

func TestSearchMatchesThePlainEvaluator(t *testing.T) {
	for seed := range rounds(10) {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		checkSearches(t, r, randomWorld(r, 150), 150)
	}
}

func TestSearchAcrossBlocksAndWorkers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	checkSearches(t, r, randomWorld(r, 40_000), rounds(10))
}

func TestSummaryMatchesThePlainEvaluator(t *testing.T) {
	for seed := range rounds(5) {
		r := rand.New(rand.NewPCG(uint64(seed), 3))
		world := randomWorld(r, 300)
		w := look(t, world.arche, 2, kernel.Best())
		for range 40 {
			value, group := randomNumber(r, 1), pick(r, []string{"", "Living", "Living.Furious"})
			got, err := w.summarize(group, value.text)
			require.NoError(t, err)
			var values []float64
			for i := range world.records {
				e := &world.records[i]
				if x, ok := value.of(e); ok && (group == "" || group == "Living" && e.at("Health").IsValid() || e.furious()) {
					values = append(values, rounded(x))
				}
			}
			if strings.Contains(value.text, "Clock") && got.Count == 1 {
				values = values[:min(len(values), 1)] // a resource has one value
			}
			checkSummary(t, values, got, value.text)
		}
	}
}

func checkSummary(t *testing.T, values []float64, got Summary, text string) {
	finite := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
	if len(finite) == 0 {
		require.Equal(t, Summary{Count: len(values), NonFinite: len(values)}, got, text)
		return
	}
	require.Equal(t, []int{len(values), len(values) - len(finite)}, []int{got.Count, got.NonFinite}, text)
	require.True(t, got.Min == slices.Min(finite) && got.Max == slices.Max(finite), text)
	sum := new(big.Float).SetPrec(4096)
	for _, x := range finite {
		sum.Add(sum, big.NewFloat(x))
	}
	mean := rounded(sum.Quo(sum, big.NewFloat(float64(len(finite)))))
	require.InDelta(t, mean, got.Mean, 1e-12*max(-got.Min, got.Max), text)

	require.LessOrEqual(t, len(got.Bins), maxBins, text)
	binned := 0
	for i, bin := range got.Bins {
		count := 0
		for _, x := range finite {
			if bin.Lo <= x && (x < bin.Hi || x == bin.Hi && i == len(got.Bins)-1) {
				count++
			}
		}
		require.Equal(t, count, bin.Count, text)
		binned += count
	}
	require.Equal(t, len(finite), binned, text)
}

func TestSummaryIsTheSameForAnyWorkerCount(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	world := spawn(150_000, func(_ int, h *Health) { h.Current = float32(r.NormFloat64() * math.Exp(20*r.Float64())) })
	want, err := look(t, world, 1, kernel.Set{}).summarize("", "Health.Current / 3")
	require.NoError(t, err)
	for _, workers := range []int{2, 7, 64} {
		got, err := look(t, world, workers, kernel.Best()).summarize("", "Health.Current / 3")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
