package suite

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// The size of the fleet.
const (
	fleetShips   = 500
	fleetTicks   = 1000
	fleetSystems = 40
)

// addSystems lists the case that tells what each system did in a whole file.
func (c *catalogue) addSystems() {
	c.add("Systems", fleetShips, "systems=40", "replay", func(w *Worlds) Job {
		path := filepath.Join(w.Dir, "fleet.mdrec")
		recordFleet(w, path)
		r := must(record.Open(path))
		w.open = append(w.open, r)
		return Job{Run: func() { Sink += uint64(len(must(r.Systems(context.Background())).List)) }}
	})
}

type (
	voyage struct {
		Next  *waypoint
		Trail []position
	}
	waypoint struct {
		At   position
		Next *waypoint
	}
	cargo struct {
		Goods  map[string]int
		Gauges [fleetSystems]int32
	}
)

// recordFleet records a small world with lists, maps and pointers. One system moves every ship, and each of the others
// changes one.
func recordFleet(w *Worlds, path string) {
	world := ark.NewWorld()
	random := rand.New(rand.NewPCG(1, 1))
	fleet := ark.NewMap3[position, voyage, cargo](world)
	launch := func() ark.Entity {
		route := &waypoint{Next: &waypoint{Next: &waypoint{}}}
		return fleet.NewEntity(&position{}, &voyage{Next: route}, &cargo{Goods: map[string]int{"tea": 1}})
	}
	ships := make([]ark.Entity, fleetShips)
	for i := range ships {
		ships[i] = launch()
	}
	work := func(system int) {
		i := random.IntN(len(ships))
		at, v, c := fleet.Get(ships[i])
		switch system {
		case 0:
			for _, ship := range ships {
				at, _, _ = fleet.Get(ship)
				at.X += random.Float64()
			}
		case 1:
			v.Trail = append(v.Trail, *at)
		case 2:
			c.Goods["tea"]++
		case 3:
			v.Next.Next.At = *at
		case 4:
			world.RemoveEntity(ships[i])
			ships[i] = launch()
		default:
			c.Gauges[system]++
		}
	}
	d := w.own(arkdebug.Attach(world, debugcore.WithoutUID()))
	recorder := must(record.Start(d, record.Options{EachSystem: true, Path: path, Replace: true, Log: io.Discard}))
	for range fleetTicks {
		for system := range fleetSystems {
			d.BeginSystem(fmt.Sprint("Job", system))
			work(system)
		}
		d.Tick()
	}
	check(recorder.Close())
}
