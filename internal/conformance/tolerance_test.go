package conformance

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/record"
)

func TestAToleranceAppliesToEveryFloat(t *testing.T) {
	type Gauge struct {
		Plain   float64
		Pointer *float64
		List    []float64
		Map     map[int]float64
		Any     any
		Complex complex128
	}
	gauge := func(x float64) Gauge { return Gauge{x, &x, []float64{0, x}, map[int]float64{1: x}, x, complex(1, x)} }
	nan, inf := math.NaN(), math.Inf(1)
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for _, c := range []struct {
			a, b  float64
			equal bool
		}{
			{0, 9e-7, true}, {0, 2e-6, false}, {1e9, 1e9 + 900, true}, {1e9, 1e9 + 1100, false},
			{0, math.Copysign(0, -1), true}, {nan, -nan, true}, {nan, 0, false}, {1, nan, false},
			{inf, inf, true}, {inf, math.MaxFloat64, false}, {inf, -inf, false}, {math.MaxFloat64, -math.MaxFloat64, false},
		} {
			a, b := newWorld(), newWorld()
			a.spawn(gauge(c.a))
			b.spawn(gauge(c.b))
			a.addResource(new(gauge(c.a)))
			b.addResource(new(gauge(c.b)))
			differences := liveDiff(t, a, b, debugcore.WithComparison(debugcore.Comparison{Tolerance: 1e-6}))
			assert.Len(t, differences.List, map[bool]int{true: 0, false: 12}[c.equal], c)
		}
	})
}

func TestRunsPartWhereTheyDriftBeyondTheTolerance(t *testing.T) {
	// drifting returns a world, and a step that moves all entities by a little, and one of them by more.
	drifting := func(newWorld func() world, by float64) (world, func(int)) {
		w := newWorld()
		all := crowd(w, 50)
		return w, func(int) {
			for _, e := range all {
				get[Position](w, e).X += by / 100
			}
			get[Position](w, all[0]).Y += by
		}
	}
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		var recordings [2]*record.Recording
		var runs [2]debugtest.Run
		for side, by := range []float64{0, 0.125} {
			w, step := drifting(newWorld, by)
			recordings[side] = perform(t, w, 5, []act{{"Move", step}}, byIdentity)
			w, step = drifting(newWorld, by)
			runs[side].Debugger = attach(t, w, byIdentity, debugcore.WithComparison(debugcore.Comparison{Tolerance: 0.3}))
			runs[side].Step = func() { step(0) }
		}
		const want = "#1050 Position.Y: 0 != 0.375"
		divergence, err := debugtest.FirstDivergence(runs[0], runs[1], 5)
		require.NoError(t, err)
		assert.Equal(t, "the runs diverge at tick 3:\n"+want, divergence.String())

		parting := compared(t, recordings[0], recordings[1], record.DiffOptions{Tolerance: 0.3}).Parting
		assert.Equal(t, []string{want}, differenceLines(parting.Differences))
		assert.Equal(t, "tick 3: 1 entity (Position 1)", parting.Spread[0].String())
		assert.Equal(t, "ticks 3 to 5 (the last compared), after Move: "+want, parting.Stretches[0].String())
		assert.Nil(t, compared(t, recordings[0], recordings[1], record.DiffOptions{Tolerance: 0.7}).Parting)

		for _, wrong := range []float64{-1, 1, math.NaN()} {
			_, err = record.Diff(t.Context(), recordings[0], recordings[1], record.DiffOptions{Tolerance: wrong})
			assert.ErrorContains(t, err, "such as 1e-6")
		}
		other := attach(t, newWorld(), debugcore.WithComparison(debugcore.Comparison{Tolerance: 0.1}))
		_, err = debugcore.Diff(runs[0].Debugger, other, 1)
		assert.ErrorContains(t, err, "give both the same")
	})
}

func TestEntriesWithinTheToleranceDoNotHideOneBeyondIt(t *testing.T) {
	type Market struct{ Prices map[int]float64 }
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		var both [2]*debugcore.Debugger
		for side := range both {
			prices := map[int]float64{}
			for i := range 50 {
				prices[i] = 1 + float64(side)*1e-9
			}
			prices[9] = float64(side) // the last key, as text
			w := newWorld()
			w.addResource(&Market{prices})
			both[side] = attach(t, w, debugcore.WithComparison(debugcore.Comparison{Tolerance: 1e-6}))
		}
		differences, err := debugcore.Diff(both[0], both[1], 3)
		require.NoError(t, err)
		assert.Equal(t, "resource Market.Prices[9]: 0 != 1", differences.String())
	})
}

func TestEntriesThatAreLeftToAnotherOwnerDoNotHideAMapsOwn(t *testing.T) {
	type (
		Ware    struct{ Weight int }
		Shelf   struct{ Ware *Ware }
		Catalog struct{ Wares map[int]*Ware }
	)
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for _, tolerance := range []float64{0, 1e-6} {
			var both [2]*debugcore.Debugger
			for side := range both {
				w := newWorld()
				wares := map[int]*Ware{}
				for i := range 50 {
					wares[i] = &Ware{side}
					if i != 9 { // the last key, as text, is the catalog's alone
						w.spawn(Identity{int32(100 + i)}, Shelf{wares[i]})
					}
				}
				w.spawn(Identity{1}, Catalog{wares})
				both[side] = attach(t, w, byIdentity, debugcore.WithComparison(debugcore.Comparison{Tolerance: tolerance}))
			}
			differences, err := debugcore.Diff(both[0], both[1], 2)
			require.NoError(t, err)
			assert.Equal(t, "#1 Catalog.Wares[9].Weight: 0 != 1\n#100 Shelf.Ware.Weight: 0 != 1\nand more", differences.String())
		}
	})
}
