// Arche-model debugs an arche-model simulation, in which walkers stray from the origin.
//
//	go run ./examples/arche-model
//	go run ./examples/arche-model -serve 127.0.0.1:8080
//
// A tripwire stops the run when the first walker has gone too far. With a panel it pauses instead,
// and the panel can step or resume it.
package main

import (
	"flag"
	"math/rand/v2"
	"os"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/resource"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/modeldebug"
)

// Position is a cell of the grid.
type Position struct{ X, Y int }

// walk moves every walker to a random cell next to its own.
type walk struct {
	random  *rand.Rand
	walkers *generic.Filter1[Position]
}

func (s *walk) Initialize(world *ecs.World) {
	s.random = rand.New(rand.NewPCG(1, 2))
	s.walkers = generic.NewFilter1[Position]()
	builder := generic.NewMap1[Position](world)
	for query := builder.NewBatchQ(2000); query.Next(); {
		*query.Get() = Position{s.random.IntN(41) - 20, s.random.IntN(41) - 20}
	}
}

func (s *walk) Update(world *ecs.World) {
	for query := s.walkers.Query(world); query.Next(); {
		p := query.Get()
		p.X += s.random.IntN(3) - 1
		p.Y += s.random.IntN(3) - 1
	}
}

func (*walk) Finalize(*ecs.World) {}

func main() {
	addr := flag.String("serve", "", "serve the panel at this `address` until stopped")
	flag.Parse()

	m := model.New()
	if *addr != "" {
		m.TPS = 30
	}
	strayed := debugcore.Tripwire{
		Name:  "strayed",
		Where: "len(Position) > 70",
		OnTrip: func(debugcore.Trip) {
			termination := ecs.GetResource[resource.Termination](&m.World)
			termination.Terminate = *addr == "" // with a panel, the run pauses instead
		},
	}

	m.AddUISystem(&modeldebug.System{Addr: *addr, Log: os.Stdout, Tripwires: []debugcore.Tripwire{strayed}})
	m.AddSystem(&walk{})
	m.Run()
}
