// This is a stranger's simulation. The snippets of the README and the manual are pasted beside it,
// by the tests in docs and by .ci/install-check, and use the names that it declares.
package main

import (
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Identity struct{ ID int32 }
	Health   struct{ Current, Max float32 }
	Enemy    struct{}
	Asleep   struct{}
	Brain    struct {
		Mood   uint8
		Flags  uint16
		Sight  float32
		Target ecs.Entity
	}
)

type sim struct{ world ecs.World }

func newSim() *sim {
	s := &sim{ecs.NewWorld()}
	populate(&s.world)
	return s
}

func (s *sim) step() { move(&s.world) }

func populate(world *ecs.World) {
	units := generic.NewMap5[Position, Velocity, Identity, Health, Brain](world)
	var last ecs.Entity
	for i := range 1000 {
		last = units.NewWith(
			&Position{float64(i % 40), float64(i / 40)},
			&Velocity{X: 0.1},
			&Identity{ID: int32(i)},
			&Health{Current: float32(i % 100), Max: 100},
			&Brain{Mood: uint8(i % 3), Flags: uint16(i % 4), Sight: 2, Target: last},
		)
		if i%2 == 0 {
			world.Add(last, ecs.ComponentID[Enemy](world))
		}
		if i%10 == 0 {
			world.Add(last, ecs.ComponentID[Asleep](world))
		}
	}
}

func move(world *ecs.World) {
	for query := generic.NewFilter2[Position, Velocity]().Query(world); query.Next(); {
		p, v := query.Get()
		p.X, p.Y = p.X+v.X, p.Y+v.Y
	}
}
