package debugcore_test

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// The components of a herd.
type (
	Earmark struct{ Number int32 }
	Pasture struct{ X, Y float32 }
	Vigour  struct {
		Current, Max float32
		Gait         uint8
	}
)

// A herd is n entities whose UIDs count down from 10n to 10.
type herd struct {
	world   *arche.World
	animals []arche.Entity
}

func newHerd(n int) herd {
	w := new(arche.NewWorld(n + 1))
	earmark, pasture, vigour := arche.ComponentID[Earmark](w), arche.ComponentID[Pasture](w), arche.ComponentID[Vigour](w)
	h := herd{world: w}
	query := arche.NewBuilder(w, earmark, pasture, vigour).NewBatchQ(n)
	for i := 0; query.Next(); i++ {
		*(*Earmark)(query.Get(earmark)) = Earmark{int32(10 * (n - i))}
		*(*Pasture)(query.Get(pasture)) = Pasture{float32(i % 1000), float32(i / 1000)}
		*(*Vigour)(query.Get(vigour)) = Vigour{float32(i % 100), 100, uint8(i % 3)}
		h.animals = append(h.animals, query.Entity())
	}
	return h
}

func (h herd) attach(t testing.TB, options ...debugcore.Option) *debugcore.Debugger {
	t.Helper()
	d, err := debugcore.Attach(h.world, debugcore.WithUID("Earmark.Number"), debugcore.WithPosition("Pasture"), debugcore.Options(options...))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, d.Close()) })
	return d
}

func partOf[T any](h herd, animal int) *T {
	return (*T)(h.world.Get(h.animals[animal], arche.ComponentID[T](h.world)))
}

func jsonText(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestOnePlantedNaNIsFoundAndDrawn(t *testing.T) {
	n := 1_000_000
	if testing.Short() {
		n = 100_000
	}
	h := newHerd(n)
	partOf[Vigour](h, 54_321).Max = float32(math.NaN())
	d := h.attach(t, debugcore.WithWorkers(3))
	found, err := d.Find("nan(Vigour)", 5)
	require.NoError(t, err)
	want := debugcore.Entity{Index: 54_322, UID: drawq.IntUID(int64(10 * (n - 54_321))), Position: drawq.Vec3{X: 321, Y: 54}, HasPosition: true}
	assert.Equal(t, debugcore.Matches{Matched: 1, Entities: []debugcore.Entity{want}}, found)

	settings := debugcore.DefaultDrawSettings()
	settings.Enable, settings.Where = true, "nan(Vigour)"
	frame, err := d.DrawWorld(settings)
	require.NoError(t, err)
	require.Len(t, frame.Items, 1)
	assert.Equal(t, want.UID, frame.Items[0].UID())
}

func TestFindInJSON(t *testing.T) {
	h := newHerd(3)
	partOf[Pasture](h, 1).X = float32(math.Inf(1))
	d := h.attach(t)
	found, err := d.Find("has(Pasture)", 2)
	require.NoError(t, err)
	text := jsonText(t, found)
	assert.JSONEq(t, `{"matched": 3, "entities": [
		{"index": 3, "generation": 0, "uid": "10", "position": [2, 0, 0]},
		{"index": 2, "generation": 0, "uid": "20", "position": null}]}`, text)
	var again debugcore.Matches
	require.NoError(t, json.Unmarshal([]byte(text), &again))
	assert.Equal(t, found.Entities[0], again.Entities[0])

	found, err = h.attach(t).Find("has(Pasture)", 0)
	require.NoError(t, err)
	assert.JSONEq(t, `{"matched": 3, "entities": []}`, jsonText(t, found))
}

func TestFindUsesDeclaredNames(t *testing.T) {
	d := newHerd(9).attach(t, debugcore.WithStates(debugcore.EnumStates("Vigour", "Vigour.Gait", "Walk", "Trot", "Gallop")...))
	for _, where := range []string{"Trot", "Vigour.Trot", "Vigour.Gait == Trot"} {
		found, err := d.Find(where, 0)
		require.NoError(t, err)
		assert.Equal(t, 3, found.Matched, where)
	}
}

func TestFindErrors(t *testing.T) {
	d := newHerd(1).attach(t)
	_, err := d.Find("Vigour.Mx > 0", 1)
	var fault *debugcore.SearchError
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, 8, fault.Column)
	assert.EqualError(t, err, `column 8: debugcore_test.Vigour has no field "Mx"; did you mean "Max"?`)
	_, err = d.Find("true", -1)
	assert.ErrorContains(t, err, "0 or more")
	_, err = d.Find(strings.Repeat("(", 1<<20), 1)
	assert.ErrorContains(t, err, "limit of 4096")
}

func TestManySearchesStayRight(t *testing.T) {
	d := newHerd(100).attach(t)
	for i := range 200 {
		found, err := d.Find(fmt.Sprint("Vigour.Current < ", i%100), 0)
		require.NoError(t, err)
		require.Equal(t, i%100, found.Matched)
	}
}

func TestCompiledSearchesDoNotAllocate(t *testing.T) {
	d := newHerd(300_000).attach(t, debugcore.WithWorkers(4))
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "Vigour.Current > Vigour.Max"}))
	run := func() {
		for _, where := range []string{"Vigour.Current < 50", "nan(Pasture) || !(len(Pasture) > 9) && Vigour.Gait == 1"} {
			if found, err := d.Find(where, 100); err != nil || len(found.Entities) == 0 {
				t.Fatal(found, err)
			}
		}
		d.Tick()
	}
	// AllocsPerRun would use one thread. The runtime allocates now and then as it starts others,
	// so one clean round is the proof.
	fewest := uint64(math.MaxUint64)
	for round := 0; round < 10 && fewest > 0; round++ {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		run()
		run()
		runtime.ReadMemStats(&after)
		fewest = min(fewest, after.Mallocs-before.Mallocs)
	}
	assert.Zero(t, fewest)
}

func TestSummarize(t *testing.T) {
	h := newHerd(4)
	partOf[Vigour](h, 3).Current = float32(math.NaN())
	d := h.attach(t, debugcore.WithEnum("Vigour.Gait", "Walk", "Trot"), debugcore.WithCategories(debugcore.Category{Key: "Cow", With: []string{"Vigour"}}))
	for _, category := range []string{"", "All", " cow "} {
		summary, err := d.Summarize(category, "Vigour.Current")
		require.NoError(t, err)
		assert.Len(t, summary.Bins, 32)
		summary.Bins, summary.Values = nil, nil
		assert.Equal(t, debugcore.Summary{Count: 4, NonFinite: 1, Max: 2, Mean: 1}, summary)
	}
	gaits, err := d.Summarize("Cow", "Vigour.Gait")
	require.NoError(t, err)
	assert.JSONEq(t, `{"count": 4, "non_finite": 0, "min": 0, "max": 2, "mean": 0.75, "bins": [],
		"values": [{"name": "Walk", "count": 2}, {"name": "Trot", "count": 1}, {"name": "2", "count": 1}]}`, jsonText(t, gaits))
	distances, err := d.Summarize("Cow", "Pasture")
	require.NoError(t, err)
	assert.InDelta(t, 3, distances.Max, 0)
	_, err = d.Summarize("Cows", "Pasture")
	assert.ErrorContains(t, err, `did you mean "Cow"?`)
}

func TestAnalysisOfANilOrClosedDebugger(t *testing.T) {
	closed := newHerd(1).attach(t)
	require.NoError(t, closed.Close())
	second := func(_ any, err error) error { return err }
	for d, want := range map[*debugcore.Debugger]error{nil: nil, closed: debugcore.ErrClosed} {
		for i, err := range []error{
			second(d.Find("true", 1)), second(d.Summarize("", "Pasture")), second(d.Fingerprint()), second(debugcore.Diff(d, d, 1)),
			second(d.EntityByIndex(1)), second(d.EntityByUID(drawq.IntUID(10))), second(d.Inspect(debugcore.Entity{Index: 1})),
			second(d.Resources()), second(d.Archetypes()), d.AddTripwire(debugcore.Tripwire{Where: "true"}),
		} {
			assert.ErrorIs(t, err, want, i)
		}
		d.RemoveTripwire("true")
		assert.Empty(t, d.Tripwires())
	}
}

func TestAFieldWithoutItsComponentGetsAHint(t *testing.T) {
	const hint = `did you mean "Vigour.Current"?`
	h := newHerd(3)
	d := h.attach(t, debugcore.WithStates(debugcore.EnumStates("All", "Vigour.Gait", "Currant")...))
	for _, where := range []string{"Current < 5", "5 > current", "nan(Current)", "Current"} {
		_, err := d.Find(where, 0)
		assert.ErrorContains(t, err, hint, where)
	}
	_, err := debugcore.Attach(h.world, debugcore.WithUID("Current"))
	assert.ErrorContains(t, err, hint)

	overlays := debugcore.DefaultOverlaySettings()
	overlays.Enable, overlays.Overlays = true, []debugcore.Overlay{{Category: "All", Fragment: "Current"}}
	warnings := label(t, d, overlays).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Detail, hint)
}

func TestATablePrintsWhatItLeavesOut(t *testing.T) {
	table := debugcore.Table{OfWorld: true, LeftOut: "there is no previous tick"}
	assert.Equal(t, "false\nleft out: there is no previous tick", table.String())
	table.OfWorld = false
	assert.Equal(t, "UID  entity\nleft out: there is no previous tick", table.String())
}
