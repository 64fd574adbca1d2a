package suite

import (
	"io"
	"math/rand/v2"
	"runtime/debug"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
)

// battleWarmUp is how many steps the battle takes to reach its usual mix of entities.
const battleWarmUp = 60

// Worlds builds each world and each file once, and closes what is attached to them.
type Worlds struct {
	// Dir is the directory for the recordings, which take about 4 GB. The caller removes it.
	Dir string

	scenes map[sim.Config]*sim.Sim
	others map[string]any
	files  map[string]File
	open   []io.Closer
}

func agentsConfig(n int) sim.Config { return sim.Config{Scene: sim.Agents, Entities: n, Seed: 1} }

func battleConfig(n int) sim.Config { return sim.Config{Scene: sim.Battle, Entities: n, Seed: 1} }

func newScene(config sim.Config) *sim.Sim {
	s := must(sim.New(config))
	if config.Scene == sim.Battle {
		for range battleWarmUp {
			s.Step()
		}
	}
	return s
}

// scene returns a world that the cases share.
func (w *Worlds) scene(config sim.Config) *sim.Sim {
	if w.scenes[config] == nil {
		if w.scenes == nil {
			w.scenes = map[sim.Config]*sim.Sim{}
		}
		w.scenes[config] = newScene(config)
	}
	return w.scenes[config]
}

// shared is like scene, for a world that is no simulation. It calls build only the first time for each name.
func shared[World any](w *Worlds, name string, build func() World) World {
	if w.others[name] == nil {
		if w.others == nil {
			w.others = map[string]any{}
		}
		w.others[name] = build()
	}
	return w.others[name].(World)
}

func (w *Worlds) attach(config sim.Config, options ...debugcore.Option) *debugcore.Debugger {
	s := w.scene(config)
	return w.own(debugcore.Attach(s.World(), s.Options(), debugcore.Options(options...)))
}

// own takes the results of an Attach call. It panics on an error, and has Detach close the debugger.
func (w *Worlds) own(d *debugcore.Debugger, err error) *debugcore.Debugger {
	w.open = append(w.open, must(d, err))
	return d
}

// Detach closes the debuggers and recordings, and keeps the shared worlds and the files.
func (w *Worlds) Detach() {
	for _, c := range w.open {
		_ = c.Close()
	}
	w.open = nil
}

// Clear is Detach, and also gives the memory of the scenes back. The files stay.
func (w *Worlds) Clear() {
	w.Detach()
	w.scenes = nil
	w.others = nil
	debug.FreeOSMemory()
}

// The components of a stranger's world, which uses nothing from the battle.
type (
	position struct{ X, Y float64 }
	identity struct{ ID int32 }
	// longIdentity holds a 64-bit UID.
	longIdentity struct{ ID uint64 }
	// dossier, longDossier and wideDossier hold the UID among other fields.
	dossier struct {
		Born       float64
		ID, Parent int32
	}
	longDossier struct {
		Born       float64
		ID, Parent uint64
	}
	wideDossier struct {
		Traits     [5]float64
		ID, Parent int32
	}
)

// strangersSide is the width of the square over which a stranger's entities are spread.
const strangersSide = 1000

// eachStranger calls spawn for n entities, with random positions and shuffled IDs.
func eachStranger(n int, spawn func(at *position, id int)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, id := range rng.Perm(n) {
		spawn(&position{rng.Float64() * strangersSide, rng.Float64() * strangersSide}, id)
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
