package conformance

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

const jumped = "len(Position - prev(Position)) > 10"

type pauseButton struct{ paused bool }

func (b *pauseButton) Paused() bool          { return b.paused }
func (b *pauseButton) SetPaused(paused bool) { b.paused = paused }
func (*pauseButton) Step()                   {}

func TestThePreviousTickOfALiveWorld(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		entities, tick, button := crowd(w, 200), int64(1), new(pauseButton)
		d := attach(t, w, byIdentity, debugcore.WithClock(func() int64 { return tick }), debugcore.WithControls(button))
		jump := func(i int) {
			get[Position](w, entities[i]).X += 50
			tick++
			d.Tick()
		}
		lacksPrevious := func() bool {
			matches, err := d.Find(jumped, 1)
			require.NoError(t, err)
			return strings.Contains(matches.LeftOut, "no previous tick") && matches.Matched == 0
		}
		d.Tick()
		require.True(t, lacksPrevious(), "the first call only starts keeping")
		_, err := d.Summarize("", "Health.Max where changed(Health)")
		assert.ErrorContains(t, err, "no previous tick")
		sorted, err := d.Select(debugcore.Query{Columns: []string{"Health.Max"}, SortBy: "prev(Health.Max)", Limit: 1})
		require.NoError(t, err)
		assert.Contains(t, sorted.LeftOut, "nothing to sort by, as there is no previous tick")
		grid := debugcore.DensitySettings{Left: -1000, Bottom: -1000, Width: 2000, Height: 2000, Columns: 1, Rows: 1, Where: jumped}
		density, err := d.Density(grid)
		require.NoError(t, err)
		assert.Contains(t, density.LeftOut, "no previous tick")

		jump(0)
		for range 3 {
			assert.Equal(t, []string{"1200"}, found(t, d, jumped), "a paused host goes on calling Tick")
			button.paused = true
			d.Tick()
		}
		button.paused = false

		type Late struct{ N int }
		w.set(entities[1], Late{})
		jump(1)
		assert.Equal(t, []string{"1199"}, found(t, d, jumped), "after a type was registered")

		settings := shapeSettings()
		settings.Where = jumped + " && count(Late) == 1"
		frame, err := d.DrawWorld(settings)
		require.NoError(t, err)
		assert.Empty(t, frame.Items)
		assert.Contains(t, fmt.Sprint(frame.Warnings), "no previous tick")
		jump(150)
		frame, err = d.DrawWorld(settings)
		require.NoError(t, err)
		assert.Equal(t, []string{"1050"}, uids(&frame))
		assert.Empty(t, frame.Warnings)
		density, err = d.Density(grid)
		require.NoError(t, err)
		assert.Equal(t, debugcore.DensityMap{Counts: []uint32{1}}, density)

		w.reset()
		entities, tick = crowd(w, 200), 0
		assert.True(t, lacksPrevious(), "the last run is no previous tick")
		d.Tick()
		assert.True(t, lacksPrevious())
		jump(2)
		assert.Equal(t, []string{"1198"}, found(t, d, jumped))

		for range 1001 {
			jump(3)
		}
		assert.True(t, lacksPrevious(), "nobody asked for 1,000 ticks")
	})
}

func TestATripwireLooksBackAtATypeThatComesLate(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		e := w.spawn(Identity{1})
		d := attach(t, w, byIdentity, debugcore.WithComponents(Health{}))
		for _, where := range []string{"added(Health)", "changed(Health)", "removed(Health)"} {
			require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: where}))
		}
		for _, step := range []func(){func() {}, func() { w.set(e, Health{}) }, func() { w.set(e, Health{1, 1}) }, func() { w.unset(e, Health{}) }} {
			step()
			d.Tick()
		}
		for i, wire := range d.Tripwires() {
			require.NotNil(t, wire.Trip, wire.Where)
			assert.Equal(t, int64(i+2), wire.Trip.Tick, wire.Where)
		}
	})
}

func TestWatchingAllocatesNothing(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		position := get[Position](w, crowd(w, 5000)[0])
		d := attach(t, w, byIdentity, debugcore.WithWorkers(2))
		for i, where := range []string{jumped, "count(Health.Current > 5) > prev(count())", "changed(Health) || added(Identity)"} {
			require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: where, EachSystem: i == 0}))
		}
		tick := func() {
			d.BeginSystem("Move")
			position.X++
			d.BeginSystem("Rest")
			d.Tick()
			if matches, _ := d.Find("changed(Position) && count(Health) > 0", 5); matches.Matched != 1 && d.TickNumber() > 1 {
				t.Error(matches)
			}
		}
		for range 4 {
			tick()
		}
		assert.Zero(t, testing.AllocsPerRun(20, tick))
		for _, wire := range d.Tripwires() {
			assert.Equal(t, debugcore.TripwireStatus{Name: wire.Name, Where: wire.Where, Verdict: debugcore.VerdictPassed}, wire)
		}
	})
}

func TestWhatIsKeptIsGivenBack(t *testing.T) {
	type Wide struct{ Cells [30]float64 }
	const entities, kept = 20_000, 2 * 20_000 * 240
	held := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	w := newArche()
	for range entities {
		w.spawn(Wide{})
	}
	for name, end := range map[string]func(*debugcore.Debugger){
		"Close":          func(d *debugcore.Debugger) { d.Close() },
		"RemoveTripwire": func(d *debugcore.Debugger) { d.RemoveTripwire("wide") },
	} {
		d := attach(t, w)
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "count() < 0"}))
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "wide", Where: "any(prev(Wide.Cells), it > 0)"}))
		d.Tick()
		before := held()
		end(d)
		assert.Greater(t, before-held(), int64(kept*9/10), name)
	}
}

func TestLimitsOfLookingBackAndCounting(t *testing.T) {
	type Wide struct{ A, B [20]float64 }
	w := newArche()
	w.spawn(Wide{}, Health{}, Position{})
	d := attach(t, w)
	counts := "true"
	for i := range 17 {
		counts += " && count(Health.Max > " + strings.Repeat("1", i+1) + ") > 0"
	}
	for where, want := range map[string]string{
		counts: "limit of 16 counts",
		"any(prev(Wide.A), it > 0) && any(prev(Wide.B), it > 0)":     "limit of 256 bytes",
		strings.Repeat("len(Position * ", 5) + "Health.Max))))) > 0": "limit of 4",
	} {
		_, err := d.Find(where, 0)
		assert.ErrorContains(t, err, want)
	}
}
