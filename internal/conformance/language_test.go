package conformance

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type grain uint8

func (g grain) String() string { return [...]string{"Oats", "Rye", "Wheat"}[g] }

type (
	acre     struct{ X, Y int }
	strolled struct{ Steps int32 }
	hauled   struct {
		Steps int64
		Cargo grain
	}
	Warehouse struct {
		Goods  map[string]int
		Silos  map[grain]float64
		Owners map[acre]string
		Notes  map[string]any
		Task   any
		At     acre
	}
	Meadow struct{ Cells [][]float32 }
)

// warehouses spawns three, each of which follows the one before. The first is the parent of the others.
func warehouses(w world) []entity {
	var all []entity
	var last entity
	for i, task := range []any{nil, strolled{3}, &hauled{7, 1}} {
		n := i + 1
		last = w.spawn(Identity{int32(10 * n)}, w.follows(last), Warehouse{
			Goods:  map[string]int{"wood": n, "a]b.c": -n},
			Silos:  map[grain]float64{grain(i): 0.5},
			Owners: map[acre]string{{i, 2}: "Ann"},
			Notes:  map[string]any{"mood": []any{"calm", "angry", "calm"}[i], "size": []any{1, 2.5, uint8(3)}[i]},
			Task:   task,
			At:     acre{1, 2},
		})
		all = append(all, last)
	}
	w.setParent(all[1], all[0])
	w.setParent(all[2], all[0])
	w.addResource(&Meadow{Cells: [][]float32{{1, 2, 3}, {4, 5, -6}}})
	return all
}

func TestPathsLeadThroughKeysIndicesInterfacesAndLinks(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		all := warehouses(w)
		lookBack := []string{`changed(Warehouse.Goods["wood"])`, `sum(Warehouse.Goods["wood"]) != prev(sum(Warehouse.Goods["wood"]))`,
			`prev(Follows.Target).Warehouse.Goods["wood"] == 2`, `prev(Follows.Target.Warehouse.Goods["wood"]) == 3`}
		change := func() {
			get[Warehouse](w, all[1]).Goods["wood"] = 4
			get[Warehouse](w, all[2]).Goods["wood"] = 1
		}
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, lookBack, change, func(t *testing.T, d *debugcore.Debugger) {
			for where, want := range map[string]string{
				`Warehouse.Goods["wood"] > 1`: "20", `Warehouse.Goods["a]b.c"] == -3`: "30", `Warehouse.Goods["ore"] == 0`: "10 20 30",
				`has(Warehouse.Goods["ore"])`: "", `Warehouse.Silos[Rye] > 0`: "20", `Warehouse.Silos[2] > 0`: "30",
				`Warehouse.Owners[(2, 2)] == "Ann"`: "30", `Warehouse.Owners[Warehouse.At] == "Ann"`: "20",
				`Warehouse.Notes["mood"] == "calm"`: "10 30", `Warehouse.Notes["size"] > 2`: "20 30", `Warehouse.Notes["mood"] != nil`: "10 20 30",
				`Warehouse.Task.Steps > 2`: "20 30", `Warehouse.Task.Cargo == Rye`: "30", `has(Warehouse.Task.(strolled))`: "20", `Warehouse.Task == nil`: "10",
				`Meadow.Cells[Warehouse.At.X][Identity.ID / 10 % 3 > 0]`: "error", `Meadow.Cells[Warehouse.At.X][int(Identity.ID / 10) % 3] < 0`: "20",
				`Follows.Target.Warehouse.Goods["wood"] == 4`: "30", `Follows.Target.Follows.Target == #10`: "30", `Follows.Target.Identity.ID == 10`: "20",
				`ChildOf.Identity.ID == 10`: "20 30", `ChildOf == #10`: "20 30", `Follows.Target.ChildOf == ChildOf`: "30", `ChildOf == Follows.Target`: "20",
				`ChildOf.(target) == #10`: "20 30", `Follows.Target.ChildOf.(target).Identity.ID == 10`: "30",
				`links(#10)`: "20 30", `links(#20)`: "30", `links(Follows, #10)`: "20", `#20 || #30`: "20 30", `dangling()`: "",
				`Warehouse.Goods["wood"] == #10.Warehouse.Goods["wood"] && self != #10`: "30",
				`sum(Warehouse.Goods) == 2`: "20", `Warehouse.Goods["wood"] > mean(Warehouse.Goods["wood"])`: "20",
				lookBack[0]: "20 30", lookBack[1]: "", lookBack[2]: "", lookBack[3]: "",
			} {
				if want == "error" {
					_, err := d.Find(where, 0)
					assert.ErrorContains(t, err, "an index must be a whole number", where)
					continue
				}
				assert.Equal(t, want, strings.Join(found(t, d, where), " "), where)
			}
			assert.Equal(t, "20 4 true 3, 30 1 false 7", listed(t, d, debugcore.Query{
				Where: "has(ChildOf)", Columns: []string{`Warehouse.Goods["wood"]`, `Warehouse.Goods["wood"] > 1`, "Warehouse.Task.Steps"},
			}))
			assert.Equal(t, "30 4, 20 1, 10 ", listed(t, d, debugcore.Query{SortBy: `Follows.Target.Warehouse.Goods["wood"]`, Descending: true}))
		})
	})
}

func TestWhatAnAnswerPrintsForAnEntityTheNextSearchTakes(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		all := warehouses(w)
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, nil, func() { w.despawn(all[1]) }, func(t *testing.T, d *debugcore.Debugger) {
			table, err := d.Select(debugcore.Query{Where: "dangling()", Columns: []string{"Follows.Target", "ChildOf"}, Limit: 5})
			require.NoError(t, err)
			require.Len(t, table.Rows, 1)
			match := table.Rows[0]
			for _, where := range []string{"Follows.Target == " + match.Values[0].Text, "links(" + match.Values[0].Text + ")",
				"ChildOf == " + match.Values[1].Text, match.Entity.String(), "self == " + match.Entity.String()} {
				assert.Equal(t, []string{"30"}, found(t, d, where), where)
			}
			assert.Equal(t, "30 "+match.Values[0].Text+" at Follows.Target", listed(t, d, debugcore.Query{Where: "dangling()"}))

			gone, err := d.Find("Follows.Target == #20", 1)
			require.NoError(t, err)
			assert.Zero(t, gone.Matched)
			assert.Contains(t, gone.LeftOut, "no entity has that UID")
		})
	})
}

func TestALinkInAResourceIsNotPassedOverInSilence(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		target := w.spawn(Identity{1})
		w.addResource(&Boxed[any]{V: w.follows(target)})
		liveAndRecorded(t, w, nil, nil, func() { w.despawn(target) }, func(t *testing.T, d *debugcore.Debugger) {
			anywhere, err := d.Find("dangling()", 1)
			require.NoError(t, err)
			assert.True(t, anywhere.Unread)
			_, search, _ := strings.Cut(anywhere.LeftOut, "; search ")
			assert.Equal(t, 1, count(t, d, search), anywhere.LeftOut)
		})
	})
}

func TestAMatchShowsTheCellThatMadeAnyTrue(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		warehouses(w)
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			table, err := d.Select(debugcore.Query{Where: "any(Meadow.Cells, any(it, it < 0)) && min(Meadow.Cells) < 0"})
			require.NoError(t, err)
			assert.Contains(t, table.String(), "it = -6 at Meadow.Cells[1][2]\n  min(Meadow.Cells) = -6")
			assert.Equal(t, 1, count(t, d, "Meadow.Cells[1][2] == -6"))
			assert.Contains(t, listed(t, d, debugcore.Query{Where: "any(Warehouse.Goods, it < -2)"}), `-3 at Warehouse.Goods["a]b.c"]`)
		})
	})
}

func TestAFieldThatNoInterfaceHoldsIsNamed(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		warehouses(w)
		liveAndRecorded(t, w, nil, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			misspelt, err := d.Find("Warehouse.Task.Stesp > 0", 1)
			assert.True(t, err != nil || misspelt.Unread)
			assert.Contains(t, fmt.Sprint(err, misspelt.LeftOut), `did you mean "Steps"`)
			_, err = d.Find("any(Warehouse.Notes, it > 0)", 1)
			assert.ErrorContains(t, err, "choose a type")
			assert.Equal(t, 1, count(t, d, "any(Warehouse.Notes, it.(float64) > 0)"))
		})
	})
}

func TestATripwireWaitsForAnInterfaceToHoldItsField(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		e := w.spawn(Identity{1}, Warehouse{At: acre{X: 5}})
		d := attach(t, w)
		rec, err := record.Start(d, record.Options{})
		require.NoError(t, err)
		defer rec.Close()
		const where = "Warehouse.Task.Steps > prev(Warehouse.At.X)"
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "late", Where: where}))
		d.Tick()
		d.Tick()
		get[Warehouse](w, e).Task = strolled{6}
		d.Tick()
		require.NotNil(t, d.Tripwires()[0].Trip)
		assert.EqualValues(t, 3, d.Tripwires()[0].Trip.Tick)
		onset, err := rec.First(t.Context(), where)
		require.NoError(t, err)
		assert.EqualValues(t, 3, onset.Tick)
		assert.Empty(t, onset.LeftOut)
	})
}

func TestIntegersAreExact(t *testing.T) {
	type Span struct {
		Start, End int64
		Hash       uint64
		Wait       time.Duration
	}
	onEach(t, func(t *testing.T, w world) {
		const now = 1_790_000_000_000_000_000
		w.spawn(Identity{1}, Span{now + 1, now, math.MaxUint64, time.Second})
		w.spawn(Identity{2}, Span{now, now + 1, 3, 2 * time.Second})
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			for where, want := range map[string]string{
				"Span.End - Span.Start < 0": "1", "Span.Hash % 10 == 5": "1", "Span.Hash + 1 > Span.Hash": "1 2", "Span.End * 9 - Span.Start * 9 == 9": "2",
				"Span.End == max(Span.End)": "2", `Span.Wait > mean(Span.Wait) && sum(Span.Wait) == "3s"`: "2", "Span.End<-100": "",
			} {
				assert.Equal(t, want, strings.Join(found(t, d, where), " "), where)
			}
			table, err := d.Select(debugcore.Query{Columns: []string{"Span.End + 1", "Span.End * 9"}, Limit: 1})
			require.NoError(t, err)
			assert.Equal(t, "1790000000000000001", table.Rows[0].Values[0].Text)
			assert.Contains(t, table.LeftOut, "do not fit 64 bits")
		})
	})
}

func TestLongTextsThatDifferAreSortedAndCountedApart(t *testing.T) {
	type Letter struct{ Text string }
	onEach(t, func(t *testing.T, w world) {
		for i, end := range []string{"c", "a", "b", "a"} {
			w.spawn(Identity{int32(i + 1)}, Letter{strings.Repeat("x", 300) + end})
		}
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			assert.Equal(t, "2 2, 4 4, 3 3, 1 1", listed(t, d, debugcore.Query{SortBy: "Letter.Text", Columns: []string{"Identity.ID"}}))
			assert.Len(t, summarized(t, d, "Letter.Text").Values, 3)
		})
	})
}

func TestANameThatIsNearlyRightNeverMatches(t *testing.T) {
	type (
		Action struct{}
		Light  struct{}
	)
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Action{}, Light{})
		d := attach(t, w)
		for name, meant := range map[string]string{"Faction": "Action", "FACTION": "Action", "flight": "Light"} {
			_, err := d.Find("has("+name+")", 0)
			assert.ErrorContains(t, err, `did you mean "`+meant+`"`)
		}
		assert.Equal(t, 1, count(t, d, "has(FAction) && has(FLight)"))
	})
}

func TestHeldFindsWhoIsStuck(t *testing.T) {
	type Walker struct{ Steps int }
	onEach(t, func(t *testing.T, w world) {
		d := attach(t, w, byIdentity, debugcore.WithComponents(Identity{}, Walker{}))
		rec, err := record.Start(d, record.Options{EachSystem: true})
		require.NoError(t, err)
		defer rec.Close()
		const stuck = "held(has(Walker) && !changed(Walker.Steps), 5)"
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "stuck", Where: stuck}))
		var walkers []entity
		for tick := 1; tick <= 20; tick++ {
			d.BeginSystem("Walk")
			for i, e := range walkers {
				rests := i == 1 && tick >= 4 && tick < 8 || i == 2 && tick >= 10
				if !rests {
					get[Walker](w, e).Steps++
				}
			}
			d.BeginSystem("Spawn")
			walkers = append(walkers, w.spawn(Identity{int32(tick)}, Walker{}))
			d.Tick()
			if tick == 3 {
				assert.Equal(t, debugcore.Verdict("unknown"), d.Tripwires()[0].Verdict, "too few ticks to tell")
			}
			if tick == 8 {
				assert.Equal(t, debugcore.Verdict("passed"), d.Tripwires()[0].Verdict)
			}
		}
		assert.EqualValues(t, 14, d.Tripwires()[0].Trip.Tick)

		onset, err := rec.First(t.Context(), stuck)
		require.NoError(t, err)
		assert.EqualValues(t, 14, onset.Tick)
		assert.Equal(t, "3", onset.Offenders[0].Entity.UID.String())
		for tick, want := range map[int64][]string{7: nil, 13: nil, 14: {"3"}, 20: {"3"}} {
			past, err := rec.At(tick)
			require.NoError(t, err)
			assert.Equal(t, want, found(t, past, stuck), tick)
		}
	})
}

func TestATotalThatIsNotConservedIsTracedToItsSystem(t *testing.T) {
	type Purse struct{ Coins int }
	onEach(t, func(t *testing.T, w world) {
		a, b := w.spawn(Purse{50}), w.spawn(Purse{50})
		d := attach(t, w)
		rec, err := record.Start(d, record.Options{EachSystem: true})
		require.NoError(t, err)
		defer rec.Close()
		const where = "changed(sum(Purse.Coins))"
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "coins", Where: where, EachSystem: true}))
		for tick := 1; tick <= 9; tick++ {
			d.BeginSystem("Trade")
			get[Purse](w, a).Coins -= tick
			get[Purse](w, b).Coins += tick
			d.BeginSystem("Refund")
			if tick == 6 {
				get[Purse](w, a).Coins++
			}
			d.BeginSystem("Rest")
			d.Tick()
		}
		onset, err := rec.First(t.Context(), where)
		require.NoError(t, err)
		trip := d.Tripwires()[0].Trip
		assert.Equal(t, []any{int64(6), "Refund", int64(6), "Refund"}, []any{onset.Tick, onset.System, trip.Tick, trip.System})
		assert.Contains(t, onset.String(), "sum(Purse.Coins) = 101")
	})
}

func TestTotalsLinksAndComputedIndicesAllocateNothing(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		warehouses(w)
		d := attach(t, w, byIdentity)
		for _, where := range []string{
			"sum(Identity.ID) > mean(Identity.ID where has(ChildOf))", "Follows.Target.Identity.ID > 10", "ChildOf == #10", "links(Follows, #20)",
			"Meadow.Cells[Warehouse.At.X][Identity.ID % 3] > max(Meadow.Cells)", "Warehouse.Task.Steps * Warehouse.At.X > 3", "held(Identity.ID > 10, 3)",
		} {
			assert.Zero(t, testing.AllocsPerRun(20, func() {
				_, err := d.Find(where, 3)
				if err != nil {
					t.Fatal(err)
				}
				d.Tick()
			}), where)
		}
	})
}
