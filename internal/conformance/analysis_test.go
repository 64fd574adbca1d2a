package conformance

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func fingerprint(t *testing.T, d *debugcore.Debugger, exclude ...string) uint64 {
	t.Helper()
	sum, err := d.Fingerprint(exclude...)
	require.NoError(t, err)
	return sum
}

func TestSearch(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 100)
		for _, e := range all[:30] {
			w.set(e, Enemy{})
		}
		w.unset(all[99], Health{})
		d := attach(t, w, byIdentity)

		for where, want := range map[string]int{
			"Health.Current < 40 && !has(Enemy)":    10,
			"Health.Current >= 0":                   99,
			"!(Health.Current >= 0)":                1,
			"Position.Y > Health.Max || has(Enemy)": 48 + 30,
			"len(Position) < 5":                     3,
		} {
			assert.Equal(t, want, count(t, d, where), where)
		}
		found, err := d.Find("has(Enemy)", 2)
		require.NoError(t, err)
		require.Len(t, found.Entities, 2)
		assert.Equal(t, []uint32{all[29].ID(), all[28].ID()}, []uint32{found.Entities[0].Index, found.Entities[1].Index})

		settings := shapeSettings()
		settings.Where, settings.MaxCountPerCategory = "has(Enemy)", 2
		settings.Rank, settings.RankField = debugcore.Lowest, "Health.Current"
		frame, err := d.DrawWorld(settings)
		require.NoError(t, err)
		assert.Equal(t, []string{"1099", "1100"}, uids(&frame))
	})
}

func TestOneEntityAtNaN(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		broken := crowd(w, 10)[4]
		w.set(broken, Position{math.NaN(), math.Inf(1)})
		d := attach(t, w, byIdentity)

		frame := draw(t, d)
		assert.Len(t, frame.Items, 9)
		assert.Equal(t, []drawq.Warning{{Kind: drawq.NonFinite, Category: "All", Count: 1}}, frame.Warnings)
		_, hi, _ := frame.Bounds()
		assert.InDelta(t, 18, hi.Y, 2)

		found, err := d.Find("nan(Position)", 5)
		require.NoError(t, err)
		require.Len(t, found.Entities, 1)
		assert.Equal(t, broken.ID(), found.Entities[0].Index)
		summary, err := d.Summarize("All", "Position.X")
		require.NoError(t, err)
		assert.Equal(t, []float64{1, 0, 9}, []float64{float64(summary.NonFinite), summary.Min, summary.Max})
		assert.InDelta(t, 41.0/9, summary.Mean, 1e-9)
		_, err = json.Marshal([]any{found, summary, inspect(t, d, broken)})
		assert.NoError(t, err)
	})
}

func TestInspectingLinksAndTheDeparted(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 3)
		w.set(all[0], w.follows(all[1]))
		w.setParent(all[0], all[2])
		d := attach(t, w, byIdentity)
		assert.Equal(t, map[string]string{"Target": "1002", "ChildOf": "1001"}, links(inspect(t, d, all[0]).Components))

		selected := inspect(t, d, all[1]).Entity
		w.despawn(all[1])
		_, err := d.Inspect(debugcore.Entity{Index: selected.Index, Generation: selected.Generation + 1})
		assert.ErrorIs(t, err, debugcore.ErrGone, "the free slot's next generation")
		_, err = d.Inspect(debugcore.Entity{Index: math.MaxUint32})
		assert.ErrorIs(t, err, debugcore.ErrGone)

		require.Equal(t, selected.Index, w.spawn(Position{}).ID())
		_, err = d.Inspect(selected)
		assert.ErrorIs(t, err, debugcore.ErrGone, "never the newcomer")
		assert.Equal(t, map[string]string{"ChildOf": "1001"}, links(inspect(t, d, all[0]).Components))
	})
}

func TestATripwireReportsItsFirstMatchOnce(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		victim := crowd(w, 10)[5]
		d := attach(t, w, byIdentity)
		var trips []debugcore.Trip
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{
			Name: "dead", Where: "Health.Current < 0", OnTrip: func(trip debugcore.Trip) { trips = append(trips, trip) },
		}))
		for range 10 {
			get[Health](w, victim).Current--
			d.Tick()
		}
		require.Len(t, trips, 1)
		assert.EqualValues(t, 6, trips[0].Tick)
		require.Len(t, trips[0].Offenders, 1)
		assert.Equal(t, victim.ID(), trips[0].Offenders[0].Entity.Index)
		assert.Contains(t, trips[0].String(), "-1")
	})
}

// family builds the same world forwards or backwards, so that nothing but its meaning is shared:
// not rows, indices, component IDs or addresses.
func family(w world, backwards bool) []entity {
	order := []int{0, 1, 2, 3, 4, 5}
	if backwards {
		slices.Reverse(order)
		w.despawn(w.spawn(Body{}, Health{}, Identity{}))
	}
	all := make([]entity, len(order))
	for _, i := range order {
		all[i] = w.spawn(Position{X: float64(i)}, Identity{int32(i)}, Health{1, 2}, Body{&vec{Y: float32(i)}})
	}
	w.set(all[1], w.follows(all[2]))
	w.setParent(all[3], all[0])
	return all
}

func TestFingerprintAndDiff(t *testing.T) {
	for name, c := range map[string]struct {
		change    func(w world, all []entity)
		uid       int64
		component string
	}{
		"one bit":          {func(w world, all []entity) { get[Health](w, all[4]).Max = math.Nextafter32(2, 3) }, 4, "Health"},
		"behind a pointer": {func(w world, all []entity) { get[Body](w, all[2]).state.X++ }, 2, "Body"},
		"an entity field":  {func(w world, all []entity) { w.set(all[1], w.follows(all[5])) }, 1, "Follows"},
		"a relation":       {func(w world, all []entity) { w.setParent(all[3], all[5]) }, 3, "ChildOf"},
		"a tag":            {func(w world, all []entity) { w.set(all[5], Enemy{}) }, 5, "Enemy"},
	} {
		t.Run(name, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, newWorld func() world) {
				first, second := newWorld(), newWorld()
				family(first, false)
				all := family(second, true)
				options := []debugcore.Option{byIdentity, debugcore.WithComponents(Enemy{})}
				a, b := attach(t, first, options...), attach(t, second, options...)
				require.Equal(t, fingerprint(t, a), fingerprint(t, b))
				same, err := debugcore.Diff(a, b, 10)
				require.NoError(t, err)
				require.Empty(t, same.List)

				c.change(second, all)
				assert.NotEqual(t, fingerprint(t, a), fingerprint(t, b))
				assert.Equal(t, fingerprint(t, a, c.component), fingerprint(t, b, c.component))
				differences, err := debugcore.Diff(a, b, 10)
				require.NoError(t, err)
				require.Len(t, differences.List, 1)
				assert.Equal(t, drawq.IntUID(c.uid), differences.List[0].UID)
				assert.Equal(t, c.component, differences.List[0].Component)
			})
		})
	}
}

// Someone who ports a simulation wants to know that nothing changed.
func TestArcheAndArkAgree(t *testing.T) {
	var debuggers []*debugcore.Debugger
	for _, backend := range backends {
		w := backend.new()
		family(w, false)
		debuggers = append(debuggers, attach(t, w, byIdentity, layer(debugcore.Link("ChildOf", drawq.Red))))
	}
	a, b := debuggers[0], debuggers[1]
	assert.Equal(t, a.CollectStats(nil), b.CollectStats(nil))
	assert.Equal(t, lineEnds(draw(t, a)), lineEnds(draw(t, b)))
	assert.Equal(t, fingerprint(t, a), fingerprint(t, b))
	differences, err := debugcore.Diff(a, b, 10)
	require.NoError(t, err)
	assert.Empty(t, differences.List)
}
