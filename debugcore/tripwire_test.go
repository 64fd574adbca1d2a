package debugcore_test

import (
	"fmt"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// brake is a host's controls.
type brake struct{ paused, broken bool }

func (b *brake) Paused() bool { return b.paused }
func (b *brake) Step()        {}
func (b *brake) SetPaused(paused bool) {
	if b.broken {
		panic("no brakes")
	}
	b.paused = paused
}

func TestTripwireReportsPausesAndRests(t *testing.T) {
	h, controls := newHerd(20), &brake{}
	d := h.attach(t, debugcore.WithControls(controls))
	var trips []debugcore.Trip
	wire := debugcore.Tripwire{Name: "spent", Where: "Vigour.Current < 0 || nan(Pasture)", OnTrip: func(trip debugcore.Trip) {
		_, err := d.Inspect(trip.Offenders[0].Entity)
		assert.NoError(t, err, "the callback may use the debugger")
		trips = append(trips, trip)
	}}
	require.NoError(t, d.AddTripwire(wire))
	for tick := 1; tick <= 9; tick++ {
		assert.Equal(t, tick > 6, controls.paused)
		partOf[Vigour](h, 5).Current--
		d.Tick()
	}
	require.Len(t, trips, 1)
	assert.Equal(t, `tripwire "spent" tripped at tick 6: 1 matched Vigour.Current < 0 || nan(Pasture)
  #150 (entity 6.0) at (5, 0, 0): Vigour.Current = -1, Pasture = (5, 0)`, trips[0].String())
	assert.Equal(t, []debugcore.TripwireStatus{{Name: "spent", Where: wire.Where, Trip: &trips[0], Verdict: debugcore.VerdictFailed}}, d.Tripwires())
	assert.Contains(t, jsonText(t, d.Tripwires()), `"tick":"6"`)

	require.NoError(t, d.AddTripwire(wire))
	assert.Nil(t, d.Tripwires()[0].Trip)
	d.Tick()
	assert.Len(t, trips, 2)

	require.NoError(t, d.AddTripwire(wire))
	d.RemoveTripwire("spent")
	d.Tick()
	assert.Len(t, trips, 2)
}

func TestATripOfTheWholeWorldCountsNoMatches(t *testing.T) {
	d := newHerd(20).attach(t)
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "crowd", Where: "count() > 5"}))
	d.Tick()
	assert.Equal(t, "tripwire \"crowd\" tripped at tick 1: count() > 5\n  count() = 20", d.Tripwires()[0].Trip.String())
}

func TestTripwireListsTenOffenders(t *testing.T) {
	for _, n := range []int{10, 11} {
		d := newHerd(n).attach(t)
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "has(Vigour)"}))
		d.Tick()
		trip := d.Tripwires()[0].Trip
		assert.Equal(t, []any{"has(Vigour)", n, 10}, []any{trip.Name, trip.Matched, len(trip.Offenders)})
		assert.Equal(t, n == 11, trip.String()[len(trip.String())-10:] == "and 1 more")
	}
}

func TestTripwireLimit(t *testing.T) {
	d := newHerd(1).attach(t)
	for i := range 64 {
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: fmt.Sprint(i), Where: "false"}))
	}
	assert.ErrorContains(t, d.AddTripwire(debugcore.Tripwire{Name: "64", Where: "false"}), "limit of 64")
	assert.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "0", Where: "true"}), "replacing one takes no room")
	var fault *debugcore.SearchError
	assert.ErrorAs(t, d.AddTripwire(debugcore.Tripwire{Name: "0", Where: "has("}), &fault)
	assert.Equal(t, "true", d.Tripwires()[0].Where, "a bad one replaces nothing")
}

func TestTripwireCallbacksMayMisbehave(t *testing.T) {
	d := newHerd(1).attach(t, debugcore.WithControls(&brake{broken: true}))
	called := false
	for _, wire := range []debugcore.Tripwire{
		{Name: "first"},
		{Name: "panics", OnTrip: func(debugcore.Trip) { panic("oops") }},
		{Name: "meddles", OnTrip: func(debugcore.Trip) { d.RemoveTripwire("meddles"); d.Tick(); _ = d.Close() }},
		{Name: "last", OnTrip: func(debugcore.Trip) { called = true }},
	} {
		wire.Where = "true"
		require.NoError(t, d.AddTripwire(wire))
	}
	d.Tick()
	var faults []string
	for _, status := range d.Tripwires() {
		faults = append(faults, status.Fault)
	}
	assert.Equal(t, []string{"pausing: panic: no brakes", "OnTrip: panic: oops", ""}, faults)
	assert.True(t, called)
}

func TestTripwireOnATypeStillToCome(t *testing.T) {
	type Stray struct{}
	h := newHerd(2)
	wire := debugcore.Tripwire{Where: "has(Stray)"}
	assert.ErrorContains(t, h.attach(t).AddTripwire(wire), "not registered yet")
	d := h.attach(t, debugcore.WithComponents(Stray{}))
	require.NoError(t, d.AddTripwire(wire))
	d.Tick()
	h.world.Add(h.animals[1], arche.ComponentID[Stray](h.world))
	d.Tick()
	assert.EqualValues(t, 2, d.Tripwires()[0].Trip.Tick)
}

func TestTickLeavesTheUsersMatchesAlone(t *testing.T) {
	d := newHerd(20).attach(t)
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "true"}))
	found, err := d.Find("Vigour.Current == 0", 1)
	require.NoError(t, err)
	d.Tick()
	assert.Equal(t, "200", found.Entities[0].UID.String())
}
