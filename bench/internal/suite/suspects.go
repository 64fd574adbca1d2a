package suite

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// The size of the small world.
const (
	villagers    = 300
	villageTicks = 2000
	villageJobs  = 40
)

// addSuspects lists the cases that hunt through a whole file. The battle reports the time for each tick, including a
// share of reading its starting state.
func (c *catalogue) addSuspects() {
	hunt := func(w *Worlds, path string, calls int) Job {
		r := must(record.Open(path))
		w.open = append(w.open, r)
		return Job{calls: calls, Run: func() {
			Sink += uint64(len(must(r.Suspects(context.Background(), record.SuspectOptions{})).List))
		}}
	}
	c.add("Suspects", Million, "", "replay", func(w *Worlds) Job {
		path := filepath.Join(w.Dir, "systems.mdrec")
		r := w.record(Million, record.Options{EachSystem: true, Path: path, Replace: true})
		for range ShortFile {
			r.Step()
			r.debugger.Tick()
		}
		check(r.recorder.Close())
		return hunt(w, path, ShortFile)
	})
	c.add("Suspects", villagers, "systems=40", "replay", func(w *Worlds) Job {
		path := filepath.Join(w.Dir, "village.mdrec")
		recordVillage(w, path)
		return hunt(w, path, 1)
	})
}

type (
	needs struct {
		Levels [4]float32
		Coins  int
	}
	chores struct {
		Queue []int32
		Mate  ark.Entity
	}
	asleep  struct{}
	granary struct{ Stock map[string]int }
)

// recordVillage records a small world whose systems each touch a tenth of the entities.
func recordVillage(w *Worlds, path string) {
	world := ark.NewWorld()
	random := rand.New(rand.NewPCG(1, 1))
	people := ark.NewMap3[position, needs, chores](world)
	sleepers := ark.NewMap1[asleep](world)
	store := &granary{Stock: map[string]int{"rye": 0, "oats": 0}}
	ark.AddResource(world, store)
	var all []ark.Entity
	for range villagers {
		all = append(all, people.NewEntity(&position{}, &needs{Coins: 100}, &chores{}))
	}
	work := func(job int, e ark.Entity) {
		at, n, c := people.Get(e)
		switch job % 10 {
		case 0, 1, 2:
			n.Levels[job%4] += random.Float32() - 0.5
		case 3, 4:
			at.X += random.Float64() - 0.5
			at.Y += random.Float64() - 0.5
		case 5:
			n.Coins--
			store.Stock["rye"]++
		case 6:
			c.Queue = append(c.Queue[:len(c.Queue):len(c.Queue)], random.Int32N(100))
		case 7:
			c.Queue = c.Queue[:max(len(c.Queue)-2, 0)]
		case 8:
			c.Mate = all[random.IntN(len(all))]
		case 9:
			if random.IntN(30) > 0 {
				return
			}
			if sleepers.HasAll(e) {
				sleepers.Remove(e)
			} else {
				sleepers.Add(e, &asleep{})
			}
		}
	}
	d := w.own(arkdebug.Attach(world, debugcore.WithoutUID()))
	recorder := must(record.Start(d, record.Options{EachSystem: true, Path: path, Replace: true, Log: io.Discard}))
	for range villageTicks {
		for job := range villageJobs {
			d.BeginSystem(fmt.Sprint("Job", job))
			for range villagers / 10 {
				work(job, all[random.IntN(len(all))])
			}
		}
		d.Tick()
	}
	check(recorder.Close())
}
