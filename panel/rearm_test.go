package panel

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestRearmKeepsATripwireOfTheHosts(t *testing.T) {
	t.Parallel()
	world := ecs.NewWorld()
	healths := generic.NewMap1[health](&world)
	healths.NewBatch(50_000)
	victim := healths.Get(healths.New())
	d, err := debugcore.Attach(&world)
	require.NoError(t, err)
	defer d.Close()
	const where = "health.Current < 0"
	var blamed []string
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{
		Name: "hurt", Where: where, EachSystem: true,
		OnTrip: func(trip debugcore.Trip) { blamed = append(blamed, trip.System) },
	}))
	tick := func(system string) {
		d.BeginSystem(system)
		victim.Current = -1
		d.BeginSystem("Idle")
		d.Tick()
		victim.Current = 0
	}
	// No check could be made within this limit.
	server := serve(t, d, WithTimeLimit(time.Nanosecond))
	rearm := func() {
		status := make(chan int, 1)
		go func() {
			status <- call(server.URL(), "POST /api/tripwires?name=hurt&where="+url.QueryEscape(where), "").status
		}()
		for len(status) == 0 {
			d.ServeViewers()
			time.Sleep(time.Millisecond)
		}
		require.Equal(t, http.StatusOK, <-status)
	}

	tick("Bite")
	tick("Unwatched")
	rearm()
	tick("Burn")
	rearm()
	tick("Freeze")
	require.Equal(t, []string{"Bite", "Burn", "Freeze"}, blamed)
}

func TestATripwireThatIsRearmedAtItsTripWaitsForTheNextTick(t *testing.T) {
	t.Parallel()
	h := newHost(t, 2)
	server := serve(t, h.d)
	type answer struct {
		Tripwires []debugcore.TripwireStatus
	}
	const arm = "POST /api/tripwires?each_system=1&where=health.Current>0"
	awaitTrip := func() (trip *debugcore.Trip) {
		eventually(t, func() bool {
			trip = fetch[answer](t, server, "GET /api/tripwires").Tripwires[0].Trip
			return trip != nil
		})
		return trip
	}
	fetch[answer](t, server, arm)
	first := awaitTrip()

	fetch[answer](t, server, arm)
	for range 3 {
		require.Nil(t, fetch[answer](t, server, "GET /api/tripwires").Tripwires[0].Trip)
	}
	fetch[struct{}](t, server, "POST /api/resume")
	require.Equal(t, first.Tick+1, awaitTrip().Tick)
}
