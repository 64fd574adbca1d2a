package suite

import (
	"math/rand/v2"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
)

// battleWarmUp is how many steps the battle takes to reach its usual mix of entities.
const battleWarmUp = 60

// Worlds builds each world once, and closes the debuggers on them. The zero value is ready.
type Worlds struct {
	scenes    map[sim.Config]*sim.Sim
	debuggers []*debugcore.Debugger
}

func agents(n int) sim.Config { return sim.Config{Scene: sim.Agents, Entities: n, Seed: 1} }

func (w *Worlds) scene(config sim.Config) *sim.Sim {
	if w.scenes[config] == nil {
		s := must(sim.New(config))
		for i := 0; config.Scene == sim.Battle && i < battleWarmUp; i++ {
			s.Step()
		}
		if w.scenes == nil {
			w.scenes = map[sim.Config]*sim.Sim{}
		}
		w.scenes[config] = s
	}
	return w.scenes[config]
}

func (w *Worlds) attach(config sim.Config, options ...debugcore.Option) *debugcore.Debugger {
	s := w.scene(config)
	return w.own(debugcore.Attach(s.World(), s.Options(), debugcore.Options(options...)))
}

func (w *Worlds) own(d *debugcore.Debugger, err error) *debugcore.Debugger {
	w.debuggers = append(w.debuggers, must(d, err))
	return d
}

// Detach closes the debuggers, and keeps the worlds.
func (w *Worlds) Detach() {
	for _, d := range w.debuggers {
		_ = d.Close()
	}
	w.debuggers = nil
}

// The components of a world that owes nothing to the battle.
type (
	position struct{ X, Y float64 }
	identity struct{ ID int32 }
	// longIdentity and record hold a UID that is 64 bits wide, and one among other fields.
	longIdentity struct{ ID uint64 }
	record       struct {
		Born       float64
		ID, Parent int32
	}
)

// eachStranger makes n entities with shuffled IDs.
func eachStranger(n int, spawn func(at *position, id int)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, id := range rng.Perm(n) {
		spawn(&position{rng.Float64() * 1000, rng.Float64() * 1000}, id)
	}
}

func plainArche[T any](n int, identify func(id int) T) *arche.World {
	world := arche.NewWorld()
	mapper := generic.NewMap2[position, T](&world)
	eachStranger(n, func(at *position, id int) { mapper.NewWith(at, new(identify(id))) })
	return &world
}

func plainArk(n int) *ark.World {
	world := ark.NewWorld()
	mapper := ark.NewMap2[position, identity](world)
	eachStranger(n, func(at *position, id int) { mapper.NewEntity(at, &identity{int32(id)}) })
	return world
}
