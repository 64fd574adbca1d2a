package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestTextStatesAreLikeEnums(t *testing.T) {
	type Mind struct{ State, Name string }
	onEach(t, func(t *testing.T, w world) {
		var last entity
		for i, state := range []string{"idle", "walk", "walk", "gone", "idle"} {
			last = w.spawn(Identity{int32(i + 1)}, Mind{state, fmt.Sprint([]string{"red fox ", "hen "}[i%2], i)})
		}
		options := []debugcore.Option{byIdentity,
			debugcore.WithCategories(debugcore.Category{Key: "Animal", With: []string{"Mind"}, Active: debugcore.Not(debugcore.Is("Mind.State", "gone"))}),
			debugcore.WithStates(debugcore.EnumStates("Animal", "Mind.State", "idle", "walk")...),
		}
		liveAndRecorded(t, w, options, []string{"added(walk)"}, func() { get[Mind](w, last).State = "walk" }, func(t *testing.T, d *debugcore.Debugger) {
			assert.Equal(t, []int{1, 3}, []int{row(t, d, "Animal.idle").Active, row(t, d, "Animal.walk").Active})
			for where, want := range map[string]string{
				"walk": "2 3 5", "has(walk)": "2 3 5", `Mind.State == "walk"`: "2 3 5", "added(walk)": "5", "pooled": "4", "active && !walk": "1",
				`contains(Mind.Name, "fox")`: "1 3 5", "#3": "3", "walk\n&& Identity.ID > 2": "3 5",
			} {
				assert.Equal(t, want, strings.Join(found(t, d, where), " "), where)
			}
			assert.Equal(t, []debugcore.ValueCount{{Name: "gone", Count: 1}, {Name: "idle", Count: 1}, {Name: "walk", Count: 3}}, summarized(t, d, "Mind.State").Values)
			table, err := d.Select(debugcore.Query{Offset: 2, Limit: 2})
			require.NoError(t, err)
			assert.Equal(t, []bool{false, true}, []bool{table.Rows[0].Pooled, table.Rows[1].Pooled})
		})
	})
}

// Party has links in a list, and deeper down.
type Party[E any] struct {
	Members []E
	Slots   map[string]*Boxed[[]Boxed[E]]
}

func partyOf[E any](targets []entity) any {
	var party Party[E]
	slot := new(Boxed[[]Boxed[E]])
	for _, target := range targets {
		link, _ := target.(E)
		party.Members, slot.V = append(party.Members, link), append(slot.V, Boxed[E]{link})
	}
	party.Slots = map[string]*Boxed[[]Boxed[E]]{"all": slot}
	return party
}

func TestListsOfLinks(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		live, doomed := w.spawn(Identity{1_053}), w.spawn(Identity{99})
		party := partyOf[arche.Entity]
		if _, isArk := w.(arkWorld); isArk {
			party = partyOf[ark.Entity]
		}
		for i, targets := range [][]entity{{}, {live, live}, {live, nil}, {nil, doomed}} {
			w.spawn(Identity{int32(i + 1)}, party(targets), w.follows(append(targets, nil, nil)[1]))
		}
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, nil, func() { w.despawn(doomed) }, func(t *testing.T, d *debugcore.Debugger) {
			for where, want := range map[string]string{
				"alive(Party.Members)": "2", "dangling(Party.Members)": "4", "dangling(Party.Slots)": "4", "dangling(Party)": "4",
				"any(Party.Members, alive(it))": "2 3", "any(Party.Members, it == none)": "3 4",
				"dangling(Follows.Target)": "4", "Follows.Target != none": "2 4", "#1,053": "1053",
			} {
				assert.Equal(t, want, strings.Join(found(t, d, where), " "), where)
			}
		})
	})
}

func TestAResourceIsSearchedOnceForTheWorld(t *testing.T) {
	type Stores struct{ Honey float64 }
	for _, entities := range []int{0, 3} {
		onEach(t, func(t *testing.T, w world) {
			stores := &Stores{1}
			w.addResource(stores)
			crowd(w, entities)
			searches := []string{"Stores.Honey < 0", "changed(Stores)", "added(Stores.Honey < 0)", "Stores.Honey < prev(Stores.Honey)", "count(changed(Health)) > Stores.Honey"}
			options := []debugcore.Option{debugcore.WithComponents(Health{})}
			watcher := attach(t, w, options...)
			for _, where := range searches {
				require.NoError(t, watcher.AddTripwire(debugcore.Tripwire{Where: where}))
			}
			watcher.Tick()
			liveAndRecorded(t, w, options, searches, func() { stores.Honey = -2 }, func(t *testing.T, d *debugcore.Debugger) {
				for _, where := range searches[:4] {
					assert.Equal(t, []string{"world"}, found(t, d, where), where)
				}
				summary := summarized(t, d, "Stores.Honey where Stores.Honey < 0")
				assert.Equal(t, []any{1, -2.0}, []any{summary.Count, summary.Mean})
				assert.Zero(t, summarized(t, d, "Stores.Honey where Stores.Honey > 0").Count)
			})
			watcher.Tick()
			for _, wire := range watcher.Tripwires() {
				require.NotNil(t, wire.Trip, "%s: %s", wire.Where, wire.Fault)
				assert.Equal(t, []any{int64(2), 1, 0}, []any{wire.Trip.Tick, wire.Trip.Matched, len(wire.Trip.Offenders)}, wire.Where)
				assert.Contains(t, wire.Trip.String(), "-2")
			}
		})
	}
}

func TestAStrayDoesNotDecideAHistogram(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		for i := range 999 {
			w.spawn(Health{Current: float32(i % 100)})
		}
		liveAndRecorded(t, w, nil, nil, func() { w.spawn(Health{Current: 1e9}, Enemy{}) }, func(t *testing.T, d *debugcore.Debugger) {
			summary := summarized(t, d, "Health.Current")
			assert.Equal(t, []any{1, 1e9}, []any{summary.Strays, summary.Max})
			assert.LessOrEqual(t, slices.MaxFunc(summary.Bins, func(a, b debugcore.Bin) int { return a.Count - b.Count }).Count, 40)
			assert.Equal(t, 99.0, summarized(t, d, "Health.Current where !has(Enemy)").Max)
			assert.Equal(t, 10, count(t, d, "1/(-Health.Current) < -1e300"), "-0, as in Go")
			_, err := d.Summarize("", "Health.Current where")
			assert.ErrorContains(t, err, "a condition after it")
		})
	})
}

func TestPagesOfSelectMakeUpAPlainSort(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		type unit struct{ uid, health int }
		r := rand.New(rand.NewPCG(1, 1))
		var units []unit
		for _, uid := range r.Perm(700) {
			u := unit{uid, r.IntN(40)}
			if e := w.spawn(Identity{int32(uid)}, Health{Current: float32(u.health)}); uid%3 == 0 {
				w.set(e, Enemy{})
			}
			if u.health > 4 {
				units = append(units, u)
			}
		}
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			for q, order := range map[*debugcore.Query]func(a, b unit) int{
				{}:                         func(a, b unit) int { return a.uid - b.uid },
				{Descending: true}:         func(a, b unit) int { return b.uid - a.uid },
				{SortBy: "Health.Current"}: func(a, b unit) int { return cmp.Or(a.health-b.health, a.uid-b.uid) },
				{SortBy: " health.current", Descending: true}: func(a, b unit) int { return cmp.Or(b.health-a.health, a.uid-b.uid) },
			} {
				slices.SortFunc(units, order)
				q.Where, q.Limit = "Health.Current > 4", 97
				for page := range slices.Chunk(units, q.Limit) {
					var want []string
					for _, u := range page {
						want = append(want, fmt.Sprint(u.uid, u.health))
					}
					require.Equal(t, strings.Join(want, ", "), listed(t, d, *q))
					q.Offset += q.Limit
				}
				assert.Empty(t, listed(t, d, *q))
			}
			for message, q := range map[string]debugcore.Query{
				"limit of 32": {Columns: make([]string, 33)}, "0 to 10,000": {Limit: 10_001}, "0 to 1,000,000": {Offset: -1},
				"column 3:": {Where: "  Nope"}, "cannot sort": {SortBy: "Health"}, `column "Health.Nope"`: {Columns: []string{"Health.Nope"}},
			} {
				_, err := d.Select(q)
				assert.ErrorContains(t, err, message)
			}
		})
	})
}

func TestAFaultInSkipIsASearchError(t *testing.T) {
	skipping := func(skip string) (errs []error) {
		w := newArche()
		crowd(w, 2)
		d := attach(t, w, debugcore.WithComparison(debugcore.Comparison{Skip: skip}))
		rec, err := record.Start(d, record.Options{})
		require.NoError(t, err)
		defer rec.Close()
		d.Tick()
		_, inFingerprint := d.Fingerprint()
		_, inDiff := debugcore.Diff(d, d, 1)
		_, inRecordings := record.Diff(t.Context(), rec.Recording, rec.Recording, record.DiffOptions{Skip: skip})
		return []error{inFingerprint, inDiff, inRecordings}
	}
	for _, err := range skipping("Health.Nope > 0") {
		var fault *debugcore.SearchError
		require.ErrorAs(t, err, &fault)
		assert.Equal(t, 8, fault.Column)
		assert.ErrorContains(t, err, "cannot skip")
	}
	assert.NoError(t, skipping("has(Spark)\n|| Health.Max < 0")[0], "another world may have the type")
	assert.Error(t, skipping(`state("not registered yet")`)[0])
}
