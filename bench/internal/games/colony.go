package games

import (
	"fmt"

	ark "github.com/mlange-42/ark/ecs"
)

const colonySide = 512

type (
	ground uint8
	good   uint8

	land struct {
		Ground    []ground
		Height    []float32
		Buildings []ark.Entity
		// Scent has an array for each row.
		Scent [][]float32
	}
	chronicle struct{ Events []event }
	event     struct {
		Tick int
		Who  ark.Entity
		What string
	}
	market struct{ Prices map[string]float64 }

	species struct {
		Name         string
		Speed, Reach float32
	}
	colonist struct {
		Name    string
		Species *species
		Skills  [6]uint8
	}
	needs struct{ Food, Rest, Warmth, Company float32 }
	trail struct{ Steps []place }
	job   struct{ Task any }
	store struct{ Goods map[good]int32 }
	plant struct{ Growth, Water float32 }

	haul struct {
		From, To ark.Entity
		What     good
	}
	rest struct{ TicksLeft int32 }
)

var groundNames = []string{"grass", "sand", "rock", "water"}

func (g ground) String() string { return groundNames[g] }

// Colony is like a real game: four grids of 512 by 512, 5,000 colonists with names, paths and tasks in interfaces,
// 500 stores with a map each, 50,000 plants that come and go, a queue of events, and 20 systems.
func Colony() *Game {
	c := colony{Game: newGame()}
	c.build()
	c.addColonists()
	c.addEconomy()
	c.addNature()
	return c.Game
}

type colony struct {
	*Game
	land      *land
	chronicle *chronicle
	market    *market
	stores    []ark.Entity
	plants    []ark.Entity
}

func (c *colony) build() {
	const cells = colonySide * colonySide
	c.land = &land{Ground: make([]ground, cells), Height: make([]float32, cells), Buildings: make([]ark.Entity, cells)}
	for range colonySide {
		c.land.Scent = append(c.land.Scent, make([]float32, colonySide))
	}
	for i := range cells {
		c.land.Ground[i] = ground(c.rng.IntN(len(groundNames)))
		c.land.Height[i] = c.rng.Float32()
	}
	c.chronicle = &chronicle{}
	c.market = &market{map[string]float64{"wood": 1, "stone": 2, "bread": 3, "cloth": 5}}
	ark.AddResource(c.World, c.land)
	ark.AddResource(c.World, c.chronicle)
	ark.AddResource(c.World, c.market)

	stores := ark.NewMap2[place, store](c.World)
	for range 500 {
		entity := stores.NewEntity(new(c.somewhere()), &store{map[good]int32{0: 10, 1: 10, 2: 10}})
		c.stores = append(c.stores, entity)
		c.land.Buildings[c.rng.IntN(cells)] = entity
	}
	kinds := []*species{{"human", 1, 1}, {"dwarf", 0.8, 0.7}, {"mule", 1.4, 0}}
	colonists := ark.NewMap5[place, colonist, needs, trail, job](c.World)
	for i := range 5000 {
		who := colonist{Name: fmt.Sprint("Colonist number ", i), Species: kinds[i%len(kinds)]}
		colonists.NewEntity(new(c.somewhere()), &who, &needs{}, &trail{}, &job{&rest{c.rng.Int32N(100)}})
	}
}

func (c *colony) anyStore() ark.Entity { return c.stores[c.rng.IntN(len(c.stores))] }

func (c *colony) addColonists() {
	addEach(c.Game, "Hunger", func(n *needs) { n.Food += 0.01 })
	addEach(c.Game, "Tire", func(n *needs) { n.Rest += 0.02 })
	addEach(c.Game, "Chill", func(n *needs) { n.Warmth += 0.1 * (c.rng.Float32() - 0.5) })
	addEach(c.Game, "Miss", func(n *needs) { n.Company = min(n.Company+0.01, 1) })
	addEach(c.Game, "Eat", func(n *needs) { n.Food -= float32(int(n.Food)) })
	addEach(c.Game, "Learn", func(who *colonist) {
		if c.rng.IntN(200) == 0 {
			who.Skills[c.rng.IntN(len(who.Skills))]++
		}
	})
	addEach(c.Game, "Rest", func(j *job) {
		if task, resting := j.Task.(*rest); resting {
			task.TicksLeft--
		}
	})
	addEach(c.Game, "Assign", func(j *job) {
		task, resting := j.Task.(*rest)
		switch {
		case resting && task.TicksLeft <= 0:
			j.Task = haul{c.anyStore(), c.anyStore(), good(c.rng.IntN(6))}
		case !resting && c.rng.IntN(50) == 0:
			j.Task = &rest{c.rng.Int32N(100)}
		}
	})
	addEach(c.Game, "FindPath", func(t *trail) {
		if len(t.Steps) > 0 {
			return
		}
		t.Steps = make([]place, 10+c.rng.IntN(50))
		for i := range t.Steps {
			t.Steps[i] = c.somewhere()
		}
	})
	walkers := ark.NewFilter2[place, trail](c.World)
	c.add("Walk", func() {
		for query := walkers.Query(); query.Next(); {
			at, t := query.Get()
			*at = t.Steps[0]
			t.Steps = t.Steps[1:]
		}
	})
	c.add("LeaveScent", func() {
		for query := walkers.Query(); query.Next(); {
			at, _ := query.Get()
			c.land.Scent[int(at.Y)][int(at.X)]++
		}
	})
}

func (c *colony) addEconomy() {
	stores := ark.NewMap1[store](c.World)
	addEach(c.Game, "Haul", func(j *job) {
		if task, hauling := j.Task.(haul); hauling && c.rng.IntN(20) == 0 {
			stores.Get(task.From).Goods[task.What]--
			stores.Get(task.To).Goods[task.What]++
		}
	})
	c.add("Price", func() { c.market.Prices["bread"] += c.rng.Float64() - 0.5 })
	c.add("Report", func() {
		c.chronicle.Events = append(c.chronicle.Events, event{c.ticks, c.anyStore(), "a store has been visited"})
	})
	c.add("Forget", func() { c.chronicle.Events = c.chronicle.Events[max(len(c.chronicle.Events)-1000, 0):] })
	c.add("Dig", func() { c.land.Ground[c.rng.IntN(len(c.land.Ground))] = 1 })
}

func (c *colony) addNature() {
	plants := ark.NewMap2[place, plant](c.World)
	sow := func() ark.Entity { return plants.NewEntity(new(c.somewhere()), &plant{Water: c.rng.Float32()}) }
	for range 50_000 {
		c.plants = append(c.plants, sow())
	}
	addEach(c.Game, "Grow", func(p *plant) { p.Growth += p.Water })
	c.add("Harvest", func() {
		for range 20 {
			i := c.rng.IntN(len(c.plants))
			c.World.RemoveEntity(c.plants[i])
			c.plants[i] = sow()
		}
	})
	c.add("Rain", func() { c.land.Height[c.rng.IntN(len(c.land.Height))] -= 0.01 })
	c.add("Fade", func() {
		for _, row := range c.land.Scent {
			for x := range row {
				row[x] *= 0.5
			}
		}
	})
}
