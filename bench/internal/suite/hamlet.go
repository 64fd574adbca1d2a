package suite

import (
	"fmt"
	"io"
	"math/rand/v2"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// hamlet describes a recording of a small world. It is large in some other way: in its ticks, runs, systems or tables.
type hamlet struct {
	runs, ticks int // ticks is for each run
	people      int
	// systems is how many the world is recorded after. With 0, it is recorded once in a tick.
	systems int
	// houses is the number of relation targets, each of which makes a table.
	houses int
	// restless makes the person with UID 1 move to the next house in each tick.
	restless bool
	// driftFrom, if not 0, is the tick from which every position is off by a little.
	driftFrom int
}

type (
	purse   struct{ Coins int }
	livesIn struct{ ark.RelationMarker }
	season  struct{ Day int }
)

// hamletWorld is a hamlet that is running.
type hamletWorld struct {
	hamlet
	world     *ark.World
	random    *rand.Rand
	people    *ark.Map3[position, identity, purse]
	residents *ark.Map1[livesIn]
	everyone  []ark.Entity
	homes     []ark.Entity
	season    season
}

// write simulates the hamlet, and records it in a file.
func (h hamlet) write(path string) {
	world := ark.NewWorld()
	w := &hamletWorld{
		hamlet:    h,
		world:     world,
		random:    rand.New(rand.NewPCG(1, 1)),
		people:    ark.NewMap3[position, identity, purse](world),
		residents: ark.NewMap1[livesIn](world),
	}
	w.populate()
	clock := debugcore.WithClock(func() int64 { return int64(w.season.Day) })
	d := must(arkdebug.Attach(world, debugcore.WithUID("identity.ID"), clock))
	defer d.Close()
	options := record.Options{EachSystem: h.systems > 0, Path: path, Replace: true, Log: io.Discard}
	recorder := must(record.Start(d, options))
	for run := range h.runs {
		if run > 0 {
			world.Reset()
			w.populate()
		}
		for range h.ticks {
			w.step(d)
		}
	}
	check(recorder.Close())
}

func (w *hamletWorld) populate() {
	w.season = season{}
	ark.AddResource(w.world, &w.season)
	w.homes = w.homes[:0]
	for range w.houses {
		w.homes = append(w.homes, w.world.NewEntity())
	}
	w.everyone = w.everyone[:0]
	for i := range w.hamlet.people {
		person := w.people.NewEntity(&position{X: float64(i)}, &identity{int32(i + 1)}, &purse{})
		if w.houses > 0 {
			w.residents.Add(person, &livesIn{}, ark.Rel[livesIn](w.homes[i%w.houses]))
		}
		w.everyone = append(w.everyone, person)
	}
}

// step runs one tick, in which each system moves two people. The person with UID 1 earns a coin in every 100th.
func (w *hamletWorld) step(d *debugcore.Debugger) {
	for system := range max(w.systems, 1) {
		if w.systems > 0 {
			d.BeginSystem(fmt.Sprint("Chore", system))
		}
		for range 2 {
			at, _, _ := w.people.Get(w.everyone[1+w.random.IntN(len(w.everyone)-1)])
			at.Y += w.random.Float64() - 0.5
		}
	}
	w.season.Day++
	first := w.everyone[0]
	if w.season.Day%100 == 0 {
		_, _, savings := w.people.Get(first)
		savings.Coins++
	}
	if w.restless {
		w.residents.SetRelations(first, ark.Rel[livesIn](w.homes[w.season.Day%w.houses]))
	}
	if w.season.Day == w.driftFrom {
		for _, person := range w.everyone {
			at, _, _ := w.people.Get(person)
			at.X += 1e-7
		}
	}
	d.Tick()
}
