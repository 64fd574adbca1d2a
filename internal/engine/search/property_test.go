package search

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/previous"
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
	world.copyValues()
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
		if isOfWorld(condition.text) {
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

func TestLookingBackMatchesThePlainEvaluator(t *testing.T) {
	for seed := range rounds(5) {
		r := rand.New(rand.NewPCG(uint64(seed), 7))
		rows, searches := 150, 120
		if seed == 1 {
			rows, searches = 2*kernel.BlockRows+5, 10
		}
		world := randomWorld(r, rows)
		w := look(t, world.arche, 1+seed%3, []kernel.Set{kernel.Best(), {}}[seed%2])
		conditions, programs, memories := make([]plainCondition, searches), make([]*Program, searches), make([]previous.Memory, searches)
		for i := range conditions {
			a, b := randomLookBack(r), pick(r, []plainCondition{randomLookBack(r), randomCondition(r, 1)})
			conditions[i] = pick(r, []plainCondition{a, a,
				{"!(" + a.text + ")", func(e *record) bool { return !a.holds(e) }},
				{b.text + " && " + a.text, func(e *record) bool { return b.holds(e) && a.holds(e) }},
			})
			var err error
			programs[i], err = Compile(w.Schema, conditions[i].text, w.driver.Workers())
			require.NoError(t, err, conditions[i].text)
		}
		for tick := range 3 {
			w.Snapshot = must(w.source.Take())
			for i, condition := range conditions {
				require.NoError(t, programs[i].Prepare(&w.Snapshot, w.driver, &memories[i], previous.NextTick))
				matched, hits, err := w.find(programs[i], math.MaxInt)
				require.NoError(t, err)
				var want []uint32
				for j := 0; tick > 0 && j < len(world.records); j++ {
					if condition.holds(&world.records[j]) {
						want = append(want, world.records[j].entity.ID())
					}
				}
				if isOfWorld(strings.ReplaceAll(condition.text, "count(added(Life))", "")) {
					require.Equal(t, min(len(want), 1), matched, condition.text)
				} else {
					require.Equal(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(w.indices(hits))), condition.text)
				}
			}
			world.step(r)
		}
	}
}

func TestHeldMatchesAPlainCountOfTicks(t *testing.T) {
	for seed := range rounds(5) {
		r := rand.New(rand.NewPCG(uint64(seed), 11))
		world := randomWorld(r, 150)
		w := look(t, world.arche, 1+seed%3, kernel.Best())
		type search struct {
			plainCondition
			looksBack bool
			ticks     int
			program   *Program
			memory    previous.Memory
			streaks   []int // by record
		}
		searches := make([]search, 40)
		for i := range searches {
			s := &searches[i]
			s.looksBack, s.ticks, s.streaks = i%2 == 0, 1+r.IntN(4), make([]int, len(world.records))
			inner := randomCondition(r, 0)
			if s.looksBack {
				inner = randomLookBack(r)
			}
			s.plainCondition = plainCondition{"!(" + inner.text + ") && (has(Dying) || has(Team))", func(e *record) bool {
				return !inner.holds(e) && (e.at("Dying").IsValid() || e.at("Team").IsValid())
			}}
			s.program = must(Compile(w.Schema, fmt.Sprintf("held(%s, %d)", s.text, s.ticks), w.driver.Workers()))
		}
		total := 0
		for tick := range 6 {
			w.Snapshot = must(w.source.Take())
			for i := range searches {
				s := &searches[i]
				var want []uint32
				for j := range world.records {
					e := &world.records[j]
					isNew := tick == 0 || e.isNew
					if isNew {
						s.streaks[j] = 0
					}
					if s.streaks[j]++; isNew && s.looksBack || !s.holds(e) {
						s.streaks[j] = 0
					}
					if tick > 0 && s.streaks[j] >= s.ticks {
						want = append(want, e.entity.ID())
					}
				}
				require.NoError(t, s.program.Prepare(&w.Snapshot, w.driver, &s.memory, previous.NextTick))
				_, hits, err := w.find(s.program, math.MaxInt)
				require.NoError(t, err)
				require.Equal(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(w.indices(hits))), "%s for %d ticks", s.text, s.ticks)
				total += len(want)
			}
			world.step(r)
		}
		require.Greater(t, total, 1000)
	}
}

func TestASumOfFloatsIsExactInAnyOrderAndWithAnyWorkers(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 12))
	values := make([]float32, 60_001)
	exactSum := wide()
	for i := range values {
		values[i] = float32(r.NormFloat64() * math.Exp(20*r.Float64()))
		exactSum.Add(exactSum, big.NewFloat(float64(values[i])/3))
	}
	for _, workers := range []int{1, 2, 7} {
		r.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		world := spawn(len(values), func(i int, h *Health) { h.Current = values[i] })
		for _, kernels := range []kernel.Set{{}, kernel.Best()} {
			got, err := look(t, world, workers, kernels).summarize("", "sum(Health.Current / 3)")
			require.NoError(t, err)
			assert.Equal(t, rounded(exactSum), got.Max)
		}
	}
}

func TestNoTotalDropsANaNOrAnInfinity(t *testing.T) {
	for _, row := range []int{0, 7, 300, 4095, 4099} {
		for _, odd := range []float64{math.NaN(), math.Inf(1)} {
			w := look(t, spawn(4100, func(i int, h *Health) { h.Current = []float32{1, float32(odd)}[kernel.OneIf(i == row)] }), 2, kernel.Best())
			for _, total := range []string{"sum", "mean", "max", "min"} {
				matched, _ := find(t, w, "nan("+total+"(Health.Current))", 0)
				assert.Equal(t, total != "min" || math.IsNaN(odd), matched == 1, "%s with %v in row %d", total, odd, row)
			}
		}
	}
}

func TestSortingMatchesAPlainSort(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	world := randomWorld(r, kernel.BlockRows+100)
	views := []*view{look(t, world.arche, 1, kernel.Set{}), look(t, world.arche, 3, kernel.Best())}
	type order struct {
		text    string
		has     func(*record) bool
		compare func(a, b *record) int
	}
	byLife := func(text string, compare func(a, b *Life) int) order {
		has := func(e *record) bool { return e.life() != nil && (text != "Life.Coins" || e.life().Coins != nil) }
		return order{text, has, func(a, b *record) int { return compare(a.life(), b.life()) }}
	}
	orders := []order{
		byLife("Life.Born", func(a, b *Life) int { return a.Born.Compare(b.Born) }),
		byLife("Life.Coins", func(a, b *Life) int { return a.Coins.Cmp(b.Coins) }),
		byLife("Life.Host", func(a, b *Life) int { return a.Host.Compare(b.Host) }),
		byLife("Life.Key", func(a, b *Life) int { return slices.Compare(a.Key[:], b.Key[:]) }),
		{"Bag.Name", func(e *record) bool { return e.at("Bag").IsValid() }, func(a, b *record) int {
			return cmp.Compare(a.at("Bag.Name").String(), b.at("Bag.Name").String())
		}},
	}
	for range rounds(15) {
		n, values := randomNumber(r, 1), map[*record]exact{}
		for i := range world.records {
			if x, has := stored(n).of(&world.records[i]); has {
				values[&world.records[i]] = x
			}
		}
		orders = append(orders, order{n.text, func(e *record) bool { return values[e] != nil }, func(a, b *record) int { return values[a].Cmp(values[b]) }})
	}
	for _, by := range orders {
		where, sign, limit := pick(r, []plainCondition{randomValueTest(r), {"true", func(*record) bool { return true }}}), pick(r, []int{1, -1}), pick(r, []int{0, 1, 40, 900, 1 << 20})
		var matches []*record
		for i := range world.records {
			if where.holds(&world.records[i]) {
				matches = append(matches, &world.records[i])
			}
		}
		slices.SortFunc(matches, func(a, b *record) (order int) {
			if hasA, hasB := by.has(a), by.has(b); hasA && hasB {
				order = sign * by.compare(a, b)
			} else {
				order = int(kernel.OneIf(hasB)) - int(kernel.OneIf(hasA))
			}
			return cmp.Or(order, cmp.Compare(a.uid, b.uid), cmp.Compare(a.entity.ID(), b.entity.ID()))
		})
		var want []uint32
		for _, e := range matches[:min(limit, len(matches))] {
			want = append(want, e.entity.ID())
		}
		for _, w := range views {
			value := must(AsValue.Compile(w.Schema, by.text, w.driver.Workers()))
			require.NoError(t, w.prepare(value))
			matched, hits, err := Sorted(&w.Snapshot, w.driver, must(w.compile(where.text)), value, sign < 0, limit)
			require.NoError(t, err)
			require.Equal(t, len(matches), matched)
			require.Equal(t, want, w.indices(hits), "%s by %s", where.text, by.text)
		}
	}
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
			if isOfWorld(value.text) {
				x, has := value.of(&world.records[0])
				values = []float64{rounded(x)}[:kernel.OneIf(has)]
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

// A value keeps its summarizer, and each summary must be what a new one would give.
func TestASummaryOwesNothingToTheLast(t *testing.T) {
	const most = kernel.BlockRows + 1
	r := rand.New(rand.NewPCG(5, 5))
	fills := []func(row int) float32{
		func(int) float32 { return float32(r.NormFloat64()) },
		func(row int) float32 {
			return float32(r.NormFloat64() * math.Pow(1e9, float64(kernel.OneIf(row%100 == 7))))
		}, // strays
		func(int) float32 { return float32(pick(r, edgeFloats)) },
		func(int) float32 { return float32(r.IntN(maxBins + 1)) }, // on the edges of bins
		func(int) float32 { return 3 },
	}
	world := spawn(1, func(int, *Health) {})
	health := arche.ComponentID[Health](world)
	views := []*view{look(t, world, 1, kernel.Set{}), look(t, world, 3, kernel.Best())}
	const ofAll, ofChosen = "Health.Current", "Health.Current where Health.Max > 0"
	reused := map[string][]*Program{}
	for _, w := range views {
		for _, text := range []string{ofAll, ofChosen} {
			reused[text] = append(reused[text], must(AsValue.Compile(w.Schema, text, w.driver.Workers())))
		}
	}
	for _, rows := range []int{most, 1, most - 2, 7, 8, 257, 63, 256, 64, 255, 65} {
		for _, fill := range fills {
			world.Batch().RemoveEntities(arche.All(health))
			var all, chosen []float64
			for row := range rows {
				h := (*Health)(world.Get(world.NewEntity(health), health))
				*h = Health{fill(row), float32(r.IntN(3))}
				if all = append(all, float64(h.Current)); h.Max > 0 {
					chosen = append(chosen, float64(h.Current))
				}
			}
			for text, values := range map[string][]float64{ofAll: all, ofChosen: chosen} {
				var got []Summary
				for i, w := range views {
					w.Snapshot = must(w.source.Take())
					fresh := must(AsValue.Compile(w.Schema, text, w.driver.Workers()))
					got = append(got, must(Summarize(&w.Snapshot, w.driver, "", reused[text][i])), must(Summarize(&w.Snapshot, w.driver, "", fresh)))
				}
				checkSummary(t, values, got[0], text)
				require.Equal(t, slices.Repeat(got[:1], len(got)), got, "%d rows of %s", rows, text)
			}
		}
	}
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
