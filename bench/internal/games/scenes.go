package games

import (
	"fmt"

	ark "github.com/mlange-42/ark/ecs"
)

type terrain struct {
	Height, Moisture, Fertility []float32
	Owner                       []ark.Entity
	Cost                        []uint16
}

// Grids has 22 MB of grids that never change, and 24 systems that move 200 entities.
func Grids() *Game {
	const cells = 1_000_000
	g := newGame()
	newTerrain := func() *terrain {
		return &terrain{
			Height:    make([]float32, cells),
			Moisture:  make([]float32, cells),
			Fertility: make([]float32, cells),
			Owner:     make([]ark.Entity, cells),
			Cost:      make([]uint16, cells),
		}
	}
	land := newTerrain()
	ark.AddResource(g.World, land)
	places := ark.NewMap1[place](g.World)
	var owners []ark.Entity
	for range 200 {
		owners = append(owners, places.NewEntity(new(g.somewhere())))
	}
	for i := range cells {
		land.Height[i] = g.rng.Float32()
		land.Moisture[i] = g.rng.Float32()
		land.Fertility[i] = g.rng.Float32()
		land.Owner[i] = owners[i%len(owners)]
		land.Cost[i] = uint16(g.rng.IntN(100))
	}
	for i := range 24 {
		addEach(g, fmt.Sprint("Walk", i), func(p *place) { p.X += land.Height[int(p.Y)] - 0.5 })
	}
	spare := newTerrain()
	g.Copy = func() {
		copy(spare.Height, land.Height)
		copy(spare.Moisture, land.Moisture)
		copy(spare.Fertility, land.Fertility)
		copy(spare.Owner, land.Owner)
		copy(spare.Cost, land.Cost)
	}
	return g
}

type (
	citizen struct {
		Memory []int32
		Body   *body
		Title  string
	}
	body struct {
		Number    int
		Age, Mass float64
	}
)

// References has a slice, a pointer and a text in each of n entities. Each tick changes all three in a tenth of them.
func References(n int) *Game {
	g := newGame()
	// Each entity has a second title at hand, so that the game itself allocates nothing.
	titles := make([]string, 0, n)
	title := func() string { return fmt.Sprintf("citizen of the ward %07d", g.rng.IntN(n)) }
	citizens := ark.NewMap2[place, citizen](g.World)
	for i := range n {
		memory := make([]int32, 4+g.rng.IntN(9))
		citizens.NewEntity(new(g.somewhere()), &citizen{memory, &body{Number: i}, title()})
		titles = append(titles, title())
	}
	addEach(g, "Live", func(c *citizen) {
		if g.rng.IntN(10) > 0 {
			return
		}
		c.Memory[g.rng.IntN(len(c.Memory))] = int32(g.ticks)
		c.Body.Age++
		c.Title, titles[c.Body.Number] = titles[c.Body.Number], c.Title
	})

	var copied struct {
		places   []place
		citizens []citizen
		memories []int32
		bodies   []body
		titles   []byte
	}
	filter := ark.NewFilter2[place, citizen](g.World)
	g.Copy = func() {
		c := &copied
		c.places = c.places[:0]
		c.citizens = c.citizens[:0]
		c.memories = c.memories[:0]
		c.bodies = c.bodies[:0]
		c.titles = c.titles[:0]
		for query := filter.Query(); query.Next(); {
			at, who := query.Get()
			c.places = append(c.places, *at)
			c.citizens = append(c.citizens, *who)
			c.memories = append(c.memories, who.Memory...)
			c.bodies = append(c.bodies, *who.Body)
			c.titles = append(c.titles, who.Title...)
		}
	}
	return g
}

type (
	route struct{ Stops []place }
	cargo struct{ Crates []int32 }
	purse struct{ Coins int64 }
)

// Lists has 300 entities with two lists each, and 10 systems.
func Lists() *Game {
	g := newGame()
	carts := ark.NewMap4[place, route, cargo, purse](g.World)
	for range 300 {
		carts.NewEntity(new(g.somewhere()), &route{make([]place, 0, 16)}, &cargo{make([]int32, 0, 8)}, &purse{})
	}
	for _, half := range []string{"Morning", "Evening"} {
		addEach(g, half+"Plan", func(r *route) {
			for len(r.Stops) < 4 {
				r.Stops = append(r.Stops, g.somewhere(), g.somewhere(), g.somewhere())
			}
		})
		addEach(g, half+"Drive", func(p *place) { p.X += g.rng.Float32() - 0.5 })
		addEach(g, half+"Arrive", func(r *route) {
			if g.rng.IntN(10) == 0 {
				r.Stops = r.Stops[:len(r.Stops)-1]
			}
		})
		addEach(g, half+"Load", func(c *cargo) {
			if g.rng.IntN(10) == 0 {
				c.Crates = append(c.Crates[:len(c.Crates)%8], g.rng.Int32N(100))
			}
		})
		addEach(g, half+"Pay", func(p *purse) { p.Coins += g.rng.Int64N(10) / 9 })
	}
	return g
}

// LargeBytes is the size of the data in each of [LargeMap], [Queue] and [SharedArray].
const LargeBytes = 1_600_000

type (
	ledger  struct{ Balances map[int64]int64 }
	backlog struct{ Jobs []int64 }
	survey  struct{ Window []int64 }
)

// LargeMap has a map of 100,000 entries that gains one key in each tick.
func LargeMap() *Game {
	g := newGame()
	accounts := &ledger{map[int64]int64{}}
	for range LargeBytes / 16 {
		accounts.Balances[g.rng.Int64()] = g.rng.Int64()
	}
	ark.AddResource(g.World, accounts)
	g.add("Open", func() { accounts.Balances[g.rng.Int64()] = g.rng.Int64() })
	return g
}

// Queue has a list of 200,000 numbers that loses its first in each tick, and gains one at its end.
func Queue() *Game {
	g := newGame()
	queue := &backlog{}
	for range LargeBytes / 8 {
		queue.Jobs = append(queue.Jobs, g.rng.Int64())
	}
	ark.AddResource(g.World, queue)
	g.add("Work", func() { queue.Jobs = append(queue.Jobs[1:], g.rng.Int64()) })
	return g
}

// SharedArray has 100 entities that each hold a different half of one array. Each tick changes one element, and moves
// one of the halves along.
func SharedArray() *Game {
	const length = LargeBytes / 8
	g := newGame()
	array := make([]int64, length)
	for i := range array {
		array[i] = g.rng.Int64()
	}
	surveys := ark.NewMap1[survey](g.World)
	half := func() []int64 { return array[g.rng.IntN(length/2):][:length/2] }
	var entities []ark.Entity
	for range 100 {
		entities = append(entities, surveys.NewEntity(&survey{half()}))
	}
	g.add("Measure", func() {
		array[g.rng.IntN(length)] = g.rng.Int64()
		surveys.Get(entities[g.ticks%len(entities)]).Window = half()
	})
	return g
}
