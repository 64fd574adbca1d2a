package suite

import (
	"math/rand/v2"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

// In the worlds of this file, every entity has a stall and an errand to that of another, which is chosen at random.
type (
	stall         struct{ Stock, Price int64 }
	errand[E any] struct{ Stall E }
)

// soldOut is the search that the hand-written loops do too.
const soldOut = "errand.Stall.stall.Stock < 1"

// addLinks lists the cases that read a field of the entity that a link leads to.
func (c *catalogue) addLinks() {
	const n, limit = Million, 100
	find := func(d *debugcore.Debugger) Job {
		return Job{Run: func() { Sink += uint64(must(d.Find(soldOut, limit)).Matched) }}
	}
	c.add("Link", n, "ecs=arche", "loop", func(*Worlds) Job { return archeLinkLoop(marketOnArche(n)) })
	c.add("Link", n, "ecs=arche", "tuned", func(w *Worlds) Job { return find(w.own(debugcore.Attach(marketOnArche(n)))) })
	c.add("Link", n, "ecs=ark", "loop", func(*Worlds) Job { return arkLinkLoop(marketOnArk(n)) })
	c.add("Link", n, "ecs=ark", "tuned", func(w *Worlds) Job { return find(w.own(arkdebug.Attach(marketOnArk(n)))) })
}

// fillMarket gives n entities a stock and an errand.
func fillMarket[E any](n int, spawn func(*stall) E, errandOf func(E) *errand[E]) {
	random := rand.New(rand.NewPCG(1, 1))
	entities := make([]E, n)
	for i := range entities {
		entities[i] = spawn(&stall{Stock: random.Int64N(1000)})
	}
	for _, entity := range entities {
		errandOf(entity).Stall = entities[random.IntN(n)]
	}
}

func marketOnArche(n int) *arche.World {
	world := arche.NewWorld()
	mapper := generic.NewMap2[stall, errand[arche.Entity]](&world)
	errands := generic.NewMap[errand[arche.Entity]](&world)
	fillMarket(n, func(s *stall) arche.Entity { return mapper.NewWith(s, &errand[arche.Entity]{}) }, errands.Get)
	return &world
}

func marketOnArk(n int) *ark.World {
	world := ark.NewWorld()
	mapper := ark.NewMap2[stall, errand[ark.Entity]](world)
	errands := ark.NewMap[errand[ark.Entity]](world)
	fillMarket(n, func(s *stall) ark.Entity { return mapper.NewEntity(s, &errand[ark.Entity]{}) }, errands.Get)
	return world
}

// archeLinkLoop counts the errands to a stall that is sold out.
func archeLinkLoop(world *arche.World) Job {
	errandID := arche.ComponentID[errand[arche.Entity]](world)
	stallID := arche.ComponentID[stall](world)
	filter := arche.All(errandID)
	return Job{Run: func() {
		matched := uint64(0)
		query := world.Query(&filter)
		for query.Next() {
			target := (*errand[arche.Entity])(query.Get(errandID)).Stall
			if target.IsZero() || !world.Alive(target) {
				continue
			}
			if s := (*stall)(world.GetUnchecked(target, stallID)); s != nil && s.Stock < 1 {
				matched++
			}
		}
		Sink += matched
	}}
}

// arkLinkLoop is archeLinkLoop on Ark's raw columns.
func arkLinkLoop(world *ark.World) Job {
	filter := ark.NewFilter1[errand[ark.Entity]](world)
	stalls := ark.NewMap[stall](world)
	return Job{Run: func() {
		matched := uint64(0)
		query := filter.Query()
		for query.NextTable() {
			for _, e := range query.GetColumns() {
				if e.Stall.IsZero() || !world.Alive(e.Stall) {
					continue
				}
				if s := stalls.GetUnchecked(e.Stall); s != nil && s.Stock < 1 {
					matched++
				}
			}
		}
		Sink += matched
	}}
}
