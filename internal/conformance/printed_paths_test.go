package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

func TestAHistoryTakesEveryPathThatItPrints(t *testing.T) {
	type (
		Crate struct {
			Count int
			Next  *Crate
		}
		Spot  struct{ X, Y int }
		Store struct {
			Goods  map[string]int
			Crates map[int8]*Crate
			Spots  map[Spot][]int
			Mixed  map[any]int
			Owners map[*Crate]int
			Plan   any
			Long   *Crate
		}
		Prices map[string]float64
	)
	longKey := strings.Repeat("k", 1500)
	fill := func() (Store, func(tick int)) {
		crate, plan, key, last := new(Crate), &Crate{Next: new(Crate)}, &Crate{}, new(Crate)
		s := Store{
			Goods: map[string]int{}, Crates: map[int8]*Crate{-3: crate}, Spots: map[Spot][]int{{1, 2}: {0, 0}},
			Mixed: map[any]int{}, Owners: map[*Crate]int{key: 0}, Plan: map[string]any{"next": plan}, Long: last,
		}
		for range 100 {
			s.Long = &Crate{Next: s.Long}
		}
		return s, func(int) {
			for _, name := range []string{"wood", "a.b[\"]\n", longKey + "1", longKey + "2"} {
				s.Goods[name] += len(name)
			}
			crate.Count++
			s.Spots[Spot{1, 2}][1]++
			s.Mixed["7"]++
			s.Mixed[7] += 2
			s.Owners[key]++
			plan.Next.Count++
			last.Count++
		}
	}
	onEach(t, func(t *testing.T, w world) {
		store, work := fill()
		resource, workOnResource := fill()
		prices := Prices{}
		all := crowd(w, 3)
		w.set(all[0], store)
		w.set(all[0], prices)
		w.setParent(all[0], all[1])
		type Depot struct{ Store }
		w.addResource(&Depot{resource})
		r := perform(t, w, 2, []act{{"Work", work}, {"More", workOnResource}, {"Rest", func(int) {
			prices["salt"]++
			w.setParent(all[0], all[2])
		}}}, byIdentity)

		var paths []string
		for _, who := range []string{"1003", "Depot"} {
			whole := traced(t, r, who)
			for _, change := range whole.Changes {
				if change.Event != record.Changed {
					continue
				}
				paths = append(paths, change.Field)
				want := whole
				want.Changes = slices.DeleteFunc(slices.Clone(whole.Changes), func(c record.Change) bool { return c.Field != change.Field })
				require.Equal(t, changeLines(want), changeLines(traced(t, r, who, change.Field)))
			}
		}
		assert.Subset(t, paths, []string{`Store.Goods["wood"]`, `Store.Crates[-3].Count`, `Store.Plan["next"].Next.Count`,
			`Store.Mixed["7"]`, `Store.Mixed[7]`, `Prices["salt"]`, `ChildOf.(target)`, `Depot.Store.Goods["wood"]`})

		for _, path := range paths {
			fitsASearch := len(path) < 100 && !strings.Contains(path, ".(") && !strings.Contains(path, "Owners")
			if fitsASearch {
				onset, err := r.First(t.Context(), path+" > 0")
				require.NoError(t, err, path)
				assert.True(t, onset.Found, path)
			}
		}

		wood := traced(t, r.Between(2, 2), `Depot.Goods["wood"]`)
		assert.Equal(t, []string{`tick 2, More: Depot.Goods["wood"] 4 -> 8`}, changeLines(wood))
		assert.Equal(t, changeLines(wood), changeLines(traced(t, r.Between(2, 2), "Depot", `Goods["wood"]`)))
		assert.Equal(t, "0", traced(t, r, "1003", "Store.Crates[-3].Count").Changes[0].New, "the first value")
		assert.Contains(t, traced(t, r, "1003", `Store.Goods["wod"]`).LeftOut, `Store.Goods["wod"] has no value in these ticks`)

		for path, want := range map[string]string{
			`Store.Goods[wood]`:       `write ["wood"]`,
			`Store.Goods.wood`:        "write a key in brackets",
			`Store.Crates["a"]`:       "are numbers",
			`Store.Crates[1].Cuont`:   `did you mean "Count"`,
			`Store.Plan["next"].Nxet`: `"Next"`,
			`Store.Gods["wood"]`:      `did you mean "Goods"`,
			`Store.Goods["wood"`:      "in brackets",
			`Position.(target)`:       "has no field",
		} {
			_, err := r.History(t.Context(), "1003", path)
			assert.ErrorContains(t, err, want, path)
		}
	})
}

// harbour has names that are not identifiers.
type harbour uint8

func (h harbour) String() string {
	return [...]string{"North East", "St. John", "A-B", "1st", "x[1]", "a, b", "9", "type", "Position", "f(x)", "", "a:b"}[h]
}

func TestAPrintedKeyFindsItsEntryWhateverItsName(t *testing.T) {
	type (
		voyage struct{ From, To harbour }
		secret struct {
			Tag  [2]harbour
			Call chan int
		}
		Port struct {
			Fees    map[harbour]int
			Voyages map[voyage]int
			Secrets map[secret]int
			Waits   map[time.Duration]int
			Depths  map[float64]int
			Waves   map[complex64]int
			Open    map[bool]int
		}
	)
	portWith := func(n int) Port {
		port := Port{
			Fees: map[harbour]int{}, Voyages: map[voyage]int{}, Secrets: map[secret]int{},
			Waits:  map[time.Duration]int{0: n, -1500: n, 90 * time.Second: n},
			Depths: map[float64]int{math.Inf(-1): n, 1e21: n, 0.1: n},
			Waves:  map[complex64]int{1 - 2i: n}, Open: map[bool]int{true: n},
		}
		for h := range harbour(13) { // String panics on the last
			port.Fees[h] = n
			port.Voyages[voyage{h, h}] = n
			port.Secrets[secret{Tag: [2]harbour{h, h}}] = n
		}
		return port
	}
	w := newArk()
	e := w.spawn(Identity{1}, portWith(1))
	r := perform(t, w, 1, []act{{"Raise", func(int) { *get[Port](w, e) = portWith(2) }}}, byIdentity)
	lines := changeLines(traced(t, r, "1"))
	require.Len(t, lines, 3*13+8)
	for _, line := range lines {
		path := strings.TrimSuffix(strings.TrimPrefix(line, "tick 1, Raise: "), " 1 -> 2")
		history, err := r.History(t.Context(), "1", path)
		if assert.NoError(t, err, path) {
			assert.Equal(t, []string{line}, changeLines(history))
		}
		onset, err := r.First(t.Context(), path+" == 2")
		assert.True(t, onset.Found || err != nil, "a search must find %s or refuse it", path)
	}
}
