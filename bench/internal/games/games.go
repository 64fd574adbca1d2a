// Package games has the benchmarks' worlds that are unlike the battle. They are on Ark, and their components hold
// slices, pointers, text and maps. Two games from one function run alike.
package games

import (
	"math/rand/v2"

	ark "github.com/mlange-42/ark/ecs"
)

// Game is a world and its systems.
type Game struct {
	World *ark.World
	// Copy, if set, copies the game's data into buffers that it reuses, as plainly as a programmer could.
	Copy func()

	rng     *rand.Rand
	systems []system
	ticks   int
}

type system struct {
	name string
	run  func()
}

func newGame() *Game { return &Game{World: ark.NewWorld(), rng: rand.New(rand.NewPCG(2, 5))} }

func (g *Game) add(name string, run func()) { g.systems = append(g.systems, system{name, run}) }

// Step runs one tick. It calls begin before each system.
func (g *Game) Step(begin func(name string)) {
	g.ticks++
	for _, s := range g.systems {
		begin(s.name)
		s.run()
	}
}

// addEach adds a system that visits every entity with a component.
func addEach[T any](g *Game, name string, visit func(*T)) {
	filter := ark.NewFilter1[T](g.World)
	g.add(name, func() {
		for query := filter.Query(); query.Next(); {
			visit(query.Get())
		}
	})
}

type place struct{ X, Y float32 }

func (g *Game) somewhere() place { return place{g.rng.Float32() * 500, g.rng.Float32() * 500} }
