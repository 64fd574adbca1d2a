package conformance

import (
	"fmt"
	"io"
	"maps"
	"math"
	"math/big"
	"net/netip"
	"slices"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestAKeyThatIsSpeltAnotherWayIsFoundOrRefused(t *testing.T) {
	type (
		berth struct {
			Pier1 string
			Deep  bool
		}
		Port struct {
			Silos  map[grain]int
			Plots  map[acre]int
			Berths map[berth]int
			Tides  map[float64]int
			Waits  map[time.Duration]int
			Flags  map[bool]int
			Yards  []map[grain]int
			At     acre
		}
	)
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Port{
			Silos: map[grain]int{2: 1}, Plots: map[acre]int{{-1, 20}: 1}, Berths: map[berth]int{{"a 1.0", true}: 1},
			Tides: map[float64]int{1.5: 1, 20: 1}, Waits: map[time.Duration]int{time.Minute: 1}, Flags: map[bool]int{true: 1},
			Yards: []map[grain]int{nil, {1: 1}},
		})
		liveAndRecorded(t, w, nil, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			for _, entry := range []string{
				"Silos[Wheat]", "Silos[wheat]", `Silos["wheat"]`, "Plots[(-1, 20)]", "Plots[(-1,20)]", "Plots[( -1.0, 20 )]",
				`Berths[{Pier1:"a 1.0" Deep:true}]`, `Berths[{Pier1: "a 1.0"  Deep: true}]`, "Tides[1.50]", "Tides[20.0]", "Tides[20]",
				`Waits["60s"]`, "Waits[time.Minute]", "Flags[true]",
			} {
				assert.Equal(t, 1, count(t, d, "Port."+entry+" == 1"), entry)
			}
			assert.Equal(t, 1, count(t, d, "any(Port.Yards, it[rye] == 1)"))
			for entry, want := range map[string]string{
				"Plots[(Port.At.X, Port.At.Y)]": "Port.At.X is not", "Plots[(1, 2, 3)]": "a constant such as {X:0 Y:0}",
				"Tides[Port.At.X + 0.5]": "a constant such as 0", `Waits["soon"]`: "is a duration",
			} {
				_, err := d.Find("Port."+entry+" == 1", 0)
				assert.ErrorContains(t, err, want, entry)
			}

			misspelt, err := d.Find("Port.Silos[Wheet] == 1", 0)
			if err != nil { // a recording knows all names
				assert.ErrorContains(t, err, `did you mean "Wheat"?`)
			} else {
				assert.True(t, misspelt.Unread)
				assert.Contains(t, misspelt.LeftOut, `did you mean "Wheat"?`)
			}
			absent, err := d.Find("Port.Silos[Barley] == 0", 0)
			require.NoError(t, err)
			assert.Equal(t, 1, absent.Matched)
			assert.Contains(t, absent.LeftOut, `has had the name "Barley"`)
		})
	})
}

func TestNoEntityIsAKeyAsItIsPrinted(t *testing.T) {
	type Debts struct{ To map[ark.Entity]int }
	w := ark.NewWorld()
	ark.NewMap1[Debts](w).NewEntity(&Debts{To: map[ark.Entity]int{{}: 3, w.NewEntity(): 5}})
	d, err := arkdebug.Attach(w)
	require.NoError(t, err)
	defer d.Close()
	assert.Equal(t, 1, count(t, d, "Debts.To[none] == 3"))
}

type damp uint8

func (d damp) String() string { return [...]string{"Dry", "Wet", "Salty", "Wet|Salty"}[d] }

func TestAKeyWithPartsIsFoundOrRefused(t *testing.T) {
	type (
		lot struct {
			Crop grain
			Size float32
		}
		visit struct {
			At    time.Time
			ID    [16]byte
			Stay  time.Duration
			Soil  damp
			Crops [2]grain
		}
		born struct{ time.Time }
		Farm struct {
			Times  map[time.Time]int
			Births map[born]int
			IDs    map[[16]byte]int
			Hosts  map[netip.Addr]int
			Lots   map[lot]int
			Visits map[visit]int
			Owned  map[*lot]int
			Debts  map[*big.Rat]int
			Levels map[float32]int
			Things map[any]int
			Boxes  map[struct{ In any }]int
			Soils  map[damp]int
			Crop   grain
			Mine   *lot
		}
	)
	zone := time.FixedZone("", 3600)
	noon := time.Date(2026, 1, 31, 13, 0, 0, 0, zone)
	midnight := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	id := [16]byte{0: 0xab, 15: 1}
	const idText = "AB000000000000000000000000000001"
	farm := Farm{
		Times:  map[time.Time]int{noon: 1, midnight: 2, midnight.In(zone): 3, midnight.AddDate(0, 0, 7): 4},
		Births: map[born]int{{noon}: 1},
		IDs:    map[[16]byte]int{id: 1},
		Hosts:  map[netip.Addr]int{netip.MustParseAddr("fe80::1"): 1},
		Lots:   map[lot]int{{2, 0.1}: 1, {1, 0.1}: 2},
		Visits: map[visit]int{{noon, id, time.Minute, 3, [2]grain{1, 2}}: 1},
		Owned:  map[*lot]int{{2, 3}: 1, nil: 2, {1, 1}: 3, {1, 1}: 4},
		Soils:  map[damp]int{3: 1},
		Debts:  map[*big.Rat]int{big.NewRat(1, 2): 1},
		Levels: map[float32]int{float32(math.Copysign(0, -1)): 1, 1e20: 2},
		Things: map[any]int{1.5: 1, "7": 2, 7: 3, noon: 4, lot{2, 3}: 5, damp(2): 6, nil: 7},
		Boxes:  map[struct{ In any }]int{{lot{1, 3}}: 1},
	}
	found := map[string]int{
		`Times["2026-01-31T12:00:00Z"]`: 1, `Times["2026-01-31 12:00"]`: 1, `Times[2026-01-31T13:00:00+01:00]`: 1,
		`Times["2026-02-01T00:00:00Z"]`: 2, `Times["2026-02-01T01:00:00+01:00"]`: 3, `Times[2026-02-08]`: 4,
		`Times["2026-01-31"]`: 0, `Births["2026-01-31T12:00"]`: 1, `IDs["` + idText + `"]`: 1,
		`IDs[ab000000-0000-0000-0000-000000000001]`: 1, `Hosts["FE80:0::1"]`: 1,
		`Lots[{Crop:Wheat Size:0.1}]`: 1, `Lots[{size: 0.10, crop: wheat,}]`: 1, `Lots[lot{Crop: "Rye", Size: 1e-1}]`: 2,
		`Lots[{2, .1}]`: 1, `Lots[{Rye 0.1}]`: 2, `Lots[{Rye 0.2}]`: 0,
		`Visits[{At:2026-01-31 12:00 ID:` + idText + ` Stay:60s Soil:salty | wet Crops:{rye, 2}}]`: 1,
		`Owned[&lot{wheat, 3.0}]`: 1, `Owned[nil]`: 2, `Owned[<nil>]`: 2, `Debts[0.5]`: 1,
		`Soils[Salty|Wet]`: 1, `Things[#1]`: 0, `Levels[0]`: 1, `Levels[100000000000000000000]`: 2,
		`Things[1.50]`: 1, "Things[`7`]": 2, `Things[7]`: 3, `Things["2026-01-31 12:00"]`: 4, `Things[{wheat, 3}]`: 5,
		`Things[salty]`: 6, `Things[nil]`: 7, `Things[8]`: 0, `Boxes[{In: {crop: rye, size: 3}}]`: 1,
	}
	refused := map[string]string{
		`Times["31 January"]`: "a time is written as", `Times[Farm.Tims]`: `did you mean "Times"`,
		`IDs["ab"]`: "a constant such as 00000000-", `Hosts["10.0.0"]`: "no key of Farm.Hosts",
		`Lots[{Crop:Rye}]`: "lacks the field Size", `Lots[{Crop:Rye Sise:1}]`: `did you mean "Size"?`,
		`Lots[{Crop:Rye Crop:Rye}]`: "twice", `Lots[{Farm.Crop, 1}]`: "Farm.Crop is not one",
		`Lots[{1e30, 1}]`: "1e30 is not", `Lots[{Crop:Rye Size:…}]`: "cut short", `Owned[3]`: "a constant such as {Crop:",
		`Debts[1e99999999]`: "no key of Farm.Debts", `Owned[Farm.Mine]`: "are pointers",
		`Lots[{farm.Rye, 0.1}]`: "its name alone", `Lots[{grain(1), 0.1}]`: "its name alone",
		`Visits[{At:2026-01-31 ID:` + idText + ` Stay:60s Soil:wet Crops:{rye}}]`: "{rye} is not",
	}
	inDoubt := map[string]string{
		`Owned[{Rye, 1}]`: "several keys", `Times["2026-02-01"]`: "several keys",
		`Lots[{Wheet, 0.1}]`: `did you mean "Wheat"?`, `Boxes[{In:{Crop:Rye}}]`: "lacks the field Size",
	}
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, farm)
		liveAndRecorded(t, w, nil, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			for _, entry := range slices.Sorted(maps.Keys(found)) {
				for cut := range len(entry) { // no slip of a finger may panic
					_, err := d.Find("Farm."+entry[:cut]+entry[cut+1:]+" == 1", 0)
					assert.NotContains(t, fmt.Sprint(err), "panic", "%s without byte %d", entry, cut)
				}
			}
			for entry, want := range found {
				got, err := d.Find(fmt.Sprintf("Farm.%s == %d", entry, want), 0)
				assert.NoError(t, err, entry)
				assert.Equal(t, 1, got.Matched, entry)
				assert.False(t, got.Unread, "%s: %s", entry, got.LeftOut)
			}
			for entry, want := range refused {
				_, err := d.Find("Farm."+entry+" == 1", 0)
				assert.ErrorContains(t, err, want, entry)
			}
			for entry, want := range inDoubt {
				got, err := d.Find("Farm."+entry+" == 1", 0)
				assert.True(t, err != nil || got.Unread, entry) // a recording knows all names
				assert.Contains(t, fmt.Sprint(err, got.LeftOut), want, entry)
			}
		})
	})
}

// String is called only on values that the world holds, so each search must find the names in the keys for itself.
func TestANameInsideAKeyIsFoundByTheFirstSearch(t *testing.T) {
	type (
		lot  struct{ Crop, Next grain }
		Farm struct {
			Lots   map[lot]int
			Things map[any]int
		}
	)
	for _, entry := range []string{"Lots[{rye, wheat}]", "Things[{rye, wheat}]"} {
		onEach(t, func(t *testing.T, w world) {
			w.spawn(Identity{1}, Farm{Lots: map[lot]int{{1, 2}: 1}, Things: map[any]int{lot{1, 2}: 1, "other": 2}})
			got := search(t, attach(t, w, byIdentity), "Farm."+entry+" == 1")
			assert.Equal(t, 1, got.Matched, entry)
			assert.Empty(t, got.LeftOut, entry)
		})
	}
}

func TestAKeyOfAnInterfaceIsNoMisspeltNameIfItFitsAnotherType(t *testing.T) {
	type Farm struct{ Things map[any]int }
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Farm{map[any]int{grain(2): 2, "Wheet": 1, true: 1, acre{1, 2}: 1}})
		liveAndRecorded(t, w, nil, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			for _, key := range []string{`"Wheet"`, "true", "{1, 2}"} {
				got := search(t, d, "Farm.Things["+key+"] == 1")
				assert.Equal(t, 1, got.Matched, key)
				assert.Empty(t, got.LeftOut, key)
			}
		})
	})
}

func TestALinkInsideAKeyIsFoundOrRefused(t *testing.T) {
	type (
		claim struct {
			By  ark.Entity
			Lot int
		}
		Claims struct {
			Paid  map[claim]int
			Notes map[any]int
		}
	)
	w := ark.NewWorld()
	owner := w.NewEntity()
	ark.NewMap1[Claims](w).NewEntity(&Claims{Paid: map[claim]int{{owner, 1}: 5, {Lot: 1}: 3}, Notes: map[any]int{owner: 4}})
	d, err := arkdebug.Attach(w)
	require.NoError(t, err)
	defer d.Close()
	for _, format := range []string{"{By:%d.0 Lot:1}", "{by: entity %d.0, lot: 1}", "{%d.0, 1}"} {
		assert.Equal(t, 1, count(t, d, "Claims.Paid["+fmt.Sprintf(format, owner.ID())+"] == 5"), format)
	}
	assert.Equal(t, 1, count(t, d, "Claims.Paid[{nil, 1}] == 3"))
	assert.Equal(t, 1, count(t, d, fmt.Sprintf("Claims.Notes[entity %d.0] == 4", owner.ID())))
	_, err = d.Find("Claims.Paid[{By:#2 Lot:1}] == 5", 0)
	assert.ErrorContains(t, err, "an index and a generation")
}

// A large map gets an index once it has been searched twice.
func TestKeysOfALargeSharedMapAreFoundOrInDoubt(t *testing.T) {
	type (
		cell   struct{ X, Y int }
		Shared struct{ Heights map[*cell]int }
	)
	heights := map[*cell]int{{0, 7}: -1}
	for i := range 40 {
		heights[&cell{0, i}] = i
	}
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Shared{heights})
		w.spawn(Identity{2}, Shared{heights})
		w.spawn(Identity{3}, Shared{heights})
		liveAndRecorded(t, w, nil, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			assert.Equal(t, 3, count(t, d, "Shared.Heights[{y: 8, x: 0}] == 8"))
			assert.Equal(t, 3, count(t, d, "Shared.Heights[(1, 8)] == 0"))
			got := search(t, d, "Shared.Heights[(0, 7)] < 99")
			assert.Zero(t, got.Matched)
			assert.True(t, got.Unread)
		})
	})
}

func TestAHistoryTakesAPathAsASearchDoes(t *testing.T) {
	type (
		lot struct {
			Crop grain
			Size float32
		}
		Source any
		Row    []int
		Prices map[float64]int
		Haul   struct{ Steps int }
		Rest   struct{ Steps int }
		Farm   struct {
			Times  map[time.Time]int
			Lots   map[lot]int
			Plots  map[acre]int
			Tides  map[float32]int
			Waits  map[time.Duration]int
			Silos  map[grain]int
			Bins   map[int8]int
			Things map[any]int
			Owned  map[*lot]int
			Dice   struct{ Source }
			List   struct{ Row }
			Market struct{ Prices }
			Task   any
		}
	)
	noon := time.Date(2026, 1, 31, 13, 0, 0, 0, time.FixedZone("", 3600))
	farmWith := func(n int) Farm {
		farm := Farm{
			Times: map[time.Time]int{noon: n, {}: -n}, Lots: map[lot]int{{2, 0.1}: n, {1, 0.1}: -n},
			Plots: map[acre]int{{10, 20}: n, {8, 20}: -n}, Tides: map[float32]int{1.5: n, 2: -n},
			Waits: map[time.Duration]int{time.Minute: n, 1: -n}, Silos: map[grain]int{2: n, 1: -n},
			Bins: map[int8]int{-16: n, 16: -n}, Things: map[any]int{lot{2, 3}: n, 2.5: n, "2.5": -n},
			Owned: map[*lot]int{{2, 3}: n, {1, 1}: n, {1, 1}: -n}, Task: &Haul{n},
		}
		farm.Dice.Source = Haul{n}
		farm.List.Row = Row{-n, n}
		farm.Market.Prices = Prices{0.5: n}
		return farm
	}
	onEach(t, func(t *testing.T, w world) {
		e := w.spawn(Identity{1}, farmWith(1))
		w.spawn(Identity{2}, Farm{Task: Rest{}})
		r := perform(t, w, 1, []act{{"Grow", func(int) { *get[Farm](w, e) = farmWith(2) }}}, byIdentity)
		for _, entry := range []string{
			`Times["2026-01-31 12:00"]`, `Times[2026-01-31T13:00:00+01:00]`, `Lots[{size: 0.10, crop: wheat}]`,
			`Plots[(10,20)]`, `Plots[{010, 20.0}]`, `Tides[1.50]`, `Waits["60s"]`, `Waits[time.Minute]`, `Waits[1m0s]`,
			`Silos[wheat]`, `Silos[2]`, `Bins[-0x10]`, `Bins[-16.0]`, `Things[{wheat, 3}]`, `Things[2.50]`, `Owned[{wheat, 3}]`,
			`Dice.Steps`, `Dice.Source.Steps`, `Dice.(Haul).Steps`, `List[1]`, `Market[.5]`,
			`Task.(Haul).Steps`, `Task.(*conformance.Haul).Steps`,
		} {
			path := "Farm." + entry
			onset, err := r.First(t.Context(), path+" == 2")
			if assert.NoError(t, err, path) {
				assert.True(t, onset.Found, path)
			}
			history, err := r.History(t.Context(), "1", path)
			assert.NoError(t, err, path)
			assert.Equal(t, []string{"tick 1, Grow: " + path + " 1 -> 2"}, changeLines(history))
		}
		assert.Empty(t, changeLines(traced(t, r, "1", "Farm.Task.(Rest).Steps")))
		assert.Contains(t, traced(t, r, "1", "Farm.Owned[{rye, 1}]").LeftOut, "fits several keys")
		for entry, want := range map[string]string{
			`Times["31 January"]`: "a time is written as", `Lots[{Crop:Rye}]`: "lacks the field Size",
			`Silos[Wheet]`: `did you mean "Wheat"?`, `Bins[200]`: "does not fit", `Dice.Stpes`: `"Steps"`,
		} {
			_, err := r.History(t.Context(), "1", "Farm."+entry)
			assert.ErrorContains(t, err, want, entry)
		}
	})
}

func TestAHistoryTakesAnyNameOfAnEntityAsAKey(t *testing.T) {
	type Debts struct{ To map[ark.Entity]int }
	w := ark.NewWorld()
	lender := ark.NewMap1[Identity](w).NewEntity(&Identity{1500})
	debts := map[ark.Entity]int{lender: 1, {}: 5}
	ark.NewMap2[Identity, Debts](w).NewEntity(&Identity{1}, &Debts{debts})
	d, err := arkdebug.Attach(w, byIdentity)
	require.NoError(t, err)
	defer d.Close()
	rec, err := record.Start(d, record.Options{Log: io.Discard})
	require.NoError(t, err)
	defer rec.Close()
	d.Tick()
	debts[lender]++
	debts[ark.Entity{}]++
	d.Tick()

	handle := fmt.Sprintf("%d.0", lender.ID())
	for key, want := range map[string]string{"#1500": "2", "#1,500": "2", handle: "2", "#1500 (entity " + handle + ")": "2", "nil": "6"} {
		changes := traced(t, rec.Recording, "1", "Debts.To["+key+"]").Changes
		assert.Equal(t, want, changes[len(changes)-1].New, key)
	}
}
