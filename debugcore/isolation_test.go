package debugcore_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type (
	Location plane
	Identity struct{ ID int }
)

func serve(t *testing.T, d *debugcore.Debugger, read func(viewer *debugcore.Debugger)) {
	result := ask(t.Context(), d, read)
	d.Tick()
	require.NoError(t, <-result)
}

func TestIDsThatAreAssignedLateAreFoundWhoeverLookedBefore(t *testing.T) {
	for name, look := range map[string]func(*testing.T, *debugcore.Debugger){
		"nobody": func(*testing.T, *debugcore.Debugger) {},
		"a viewer": func(t *testing.T, d *debugcore.Debugger) {
			serve(t, d, func(v *debugcore.Debugger) { v.CollectStats(nil) })
		},
		"the host": func(_ *testing.T, d *debugcore.Debugger) { d.CollectStats(nil) },
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSquad()
			entities := equip(s, spawn(s, 100, func(i int) Location { return Location{X: float64(i)} }), zero[Identity])
			d := attach(t, &s.World)
			look(t, d)
			equip(s, entities, func(i int) Identity { return Identity{900 - i} })
			require.Equal(t, []string{"801", "802"}, uidsOf(draw(t, d, budget(2))), name)
			serve(t, d, func(v *debugcore.Debugger) { require.Equal(t, "Identity.ID", v.Describe().UID, name) })
		})
	}
}

// hostResults runs a world whose guesses keep going stale, and returns all that its host is told.
func hostResults(t *testing.T, seed uint64, watched bool) (results []string) {
	type Tile struct{ X, Y int }
	rng, s := rand.New(rand.NewPCG(seed, 0)), newSquad()
	d := attach(t, &s.World, debugcore.WithComponents(Location{}, Identity{}))
	var entities []arche.Entity
	for tick := range 150 {
		switch scale := pick(rng, 0, 1, 5, 30, 1000.0); rng.IntN(12) {
		case 0:
			entities = append(entities, equip(s, spawn(s, rng.IntN(100), zero[Location]), zero[Identity])...)
		case 1:
			spawn(s, rng.IntN(100), func(i int) Tile { return Tile{i, -i} })
		case 2:
			distinct := pick(rng, 1, 7, 1<<30)
			equip(s, entities, func(i int) Identity { return Identity{(5000 - i) % distinct} })
		case 3, 4:
			equip(s, entities, func(i int) Location { return Location{scale * float64(i), scale} })
		}
		if tick%40 == 0 {
			onTrip := func(trip debugcore.Trip) { results = append(results, trip.String()) }
			require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "Location.X > 400", OnTrip: onTrip}))
		}
		if watched {
			serve(t, d, func(v *debugcore.Debugger) {
				draw(t, v, budget(3))
				require.NoError(t, v.AddTripwire(debugcore.Tripwire{Where: "has(Identity)"}))
			})
		} else {
			d.Tick()
		}
		if rng.IntN(10) == 0 {
			frame := draw(t, d, budget(5))
			sum, err := d.Fingerprint()
			results = append(results, fmt.Sprint(d.Describe(), frame.Hash(), sum, err, d.CollectStats(nil)))
		}
	}
	return results
}

func TestNothingThatTheHostGetsDependsOnViewers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(8) {
			require.Equal(t, hostResults(t, seed, false), hostResults(t, seed, true), "seed %d", seed)
		}
	})
}

func TestARequestMayChangeTheWorldBetweenItsCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSquad()
		d := attach(t, &s.World, squadVocabulary())
		s.soldiers(1)
		grow := func(debugcore.Trip) { s.soldiers(upTo(300)...) }
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "has(soldier)", OnTrip: grow}))
		var totals []int
		serve(t, d, func(v *debugcore.Debugger) {
			totals = append(totals, v.CollectStats(nil)[0].Total)
			s.Reset()
			totals = append(totals, v.CollectStats(nil)[0].Total)
		})
		require.Equal(t, []int{301, 0}, totals)
	})
}

func TestAnArmedTripwireKeepsNoViewerAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := crowd(1000)
		d := attach(t, &s.World, squadVocabulary())
		var items weak.Pointer[drawq.Item]
		serve(t, d, func(v *debugcore.Debugger) {
			items = weak.Make(&draw(t, v, budget(0)).Items[0])
			require.NoError(t, v.AddTripwire(debugcore.Tripwire{Where: "vitals.Health < 0"}))
		})
		heldAfter := func(seconds int) bool {
			for range seconds * 100 {
				time.Sleep(10 * time.Millisecond)
				d.Tick()
			}
			runtime.GC()
			return items.Value() != nil
		}
		require.True(t, heldAfter(9))
		require.False(t, heldAfter(2))
		require.Nil(t, d.Tripwires()[0].Trip)
	})
}
