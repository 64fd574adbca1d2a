// Ark-tools debugs an ark-tools app, in which one of two systems drains a battery below zero.
//
//	go run ./examples/ark-tools
//	go run ./examples/ark-tools -serve 127.0.0.1:8080
//
// A tripwire names the system, and stops the run. With a panel it pauses instead, and the timeline
// shows the ticks that led to the trip.
package main

import (
	"flag"
	"os"

	"github.com/mlange-42/ark-tools/app"
	"github.com/mlange-42/ark-tools/resource"
	"github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/appdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	// Position is a cell of the grid.
	Position struct{ X, Y int }
	// Battery is a rover's remaining charge.
	Battery struct{ Charge int }
)

// Drive moves the rovers that have some charge.
type Drive struct {
	rovers *ecs.Filter2[Position, Battery]
}

// Initialize lands the rovers.
func (s *Drive) Initialize(world *ecs.World) {
	s.rovers = ecs.NewFilter2[Position, Battery](world)
	builder := ecs.NewMap2[Position, Battery](world)
	for i := range 1000 {
		builder.NewEntity(&Position{i % 40 * 5, i / 40 * 5}, &Battery{100 + i})
	}
}

// Update takes one step.
func (s *Drive) Update(*ecs.World) {
	for query := s.rovers.Query(); query.Next(); {
		if at, battery := query.Get(); battery.Charge > 0 {
			at.X++
			battery.Charge--
		}
	}
}

// Finalize does nothing.
func (*Drive) Finalize(*ecs.World) {}

// Heat keeps the rovers warm.
type Heat struct{ batteries *ecs.Filter1[Battery] }

// Initialize makes the filter.
func (s *Heat) Initialize(world *ecs.World) { s.batteries = ecs.NewFilter1[Battery](world) }

// Update has the bug: it drains a battery without checking that any charge is left.
func (s *Heat) Update(*ecs.World) {
	for query := s.batteries.Query(); query.Next(); {
		query.Get().Charge--
	}
}

// Finalize does nothing.
func (*Heat) Finalize(*ecs.World) {}

func main() {
	addr := flag.String("serve", "", "serve the panel at this `address` until stopped")
	flag.Parse()

	a := app.New()
	if *addr != "" {
		a.TPS = 30
	}
	drained := debugcore.Tripwire{
		Name:       "drained",
		Where:      "Battery.Charge < 0",
		EachSystem: true,
		OnTrip: func(debugcore.Trip) {
			termination := ecs.GetResource[resource.Termination](a.World)
			termination.Terminate = *addr == "" // with a panel, the run pauses instead
		},
	}

	a.AddUISystem(&appdebug.System{
		Addr:      *addr,
		Log:       os.Stdout,
		Tripwires: []debugcore.Tripwire{drained},
		Record:    &record.Options{EachSystem: true},
	})
	a.AddSystem(&Drive{})
	a.AddSystem(&Heat{})
	a.Run()
}
