package suite

import (
	"io"
	"time"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/bench/internal/floor"
	"github.com/massdebug/massdebug/bench/internal/games"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// This file times whole ticks with a recorder, so that the page faults which it causes in the systems count too.

// steppedWorld is a world with systems.
type steppedWorld struct {
	attach func() (*debugcore.Debugger, error)
	// step runs a tick, and calls begin before each system.
	step func(begin func(string))
}

func battleWorld(n int) func() steppedWorld {
	return func() steppedWorld {
		s := newScene(battleConfig(n))
		return steppedWorld{
			attach: func() (*debugcore.Debugger, error) { return debugcore.Attach(s.World(), s.Options()) },
			step: func(begin func(string)) {
				s.OnSystem(begin)
				s.Step()
			},
		}
	}
}

func gameWorld(build func() *games.Game) func() steppedWorld {
	return func() steppedWorld {
		g := build()
		return steppedWorld{func() (*debugcore.Debugger, error) { return arkdebug.Attach(g.World) }, g.Step}
	}
}

func noSystem(string) {}

// addedTime returns a job whose time is what a recorder adds to a tick. Two equal worlds take turns, and only one is recorded.
func addedTime(build func() steppedWorld, options record.Options, warm bool) func(*Worlds) Job {
	// In these ticks the recorder learns what each system writes, and a large world fills its memory.
	const warmUpTicks = 24
	return func(w *Worlds) Job {
		plain := build()
		recorded := build()
		d := w.own(recorded.attach())
		options.Log = io.Discard
		recorder := must(record.Start(d, options))
		w.open = append(w.open, recorder)
		begin := d.BeginSystem
		warmUp := func() {
			for range warmUpTicks {
				plain.step(noSystem)
				recorded.step(begin)
				d.Tick()
			}
		}
		warmUp()
		check(recorder.Status().Err)

		var plainTime, added time.Duration
		return Job{
			spent: &added,
			between: func() {
				if warm {
					warmUp() // other cases have run meanwhile
				} else {
					floor.Evict()
				}
				start := time.Now()
				plain.step(noSystem)
				plainTime = time.Since(start)
			},
			Run: func() {
				start := time.Now()
				recorded.step(begin)
				d.Tick()
				added = time.Since(start) - plainTime
			},
		}
	}
}

func (c *catalogue) addTicks() {
	eachSystem := record.Options{EachSystem: true}
	comparingAll := record.Options{EachSystem: true, CompareAll: true}
	add := func(n int, variant, impl string, build func() steppedWorld, options record.Options) {
		c.add("Tick", n, variant, impl, addedTime(build, options, variant == "cache=warm"))
	}
	addCopy := func(n int, variant string, build func() *games.Game) {
		c.add("Tick", n, variant, "floor", func(*Worlds) Job { return Job{Run: build().Copy} })
	}

	add(Million, "scene=battle", "tuned", battleWorld(Million), eachSystem)
	add(Million, "scene=battle", "tuned-compare-all", battleWorld(Million), comparingAll)
	add(Million, "scene=battle", "tuned-tick-only", battleWorld(Million), record.Options{})

	addCopy(200, "scene=grids", games.Grids)
	add(200, "scene=grids", "tuned", gameWorld(games.Grids), eachSystem)
	add(200, "scene=grids", "tuned-compare-all", gameWorld(games.Grids), comparingAll)

	const citizens = 300_000
	references := func() *games.Game { return games.References(citizens) }
	addCopy(citizens, "scene=references", references)
	add(citizens, "scene=references", "tuned", gameWorld(references), record.Options{Memory: 224 << 20})

	add(300, "cache=warm", "tuned", gameWorld(games.Lists), eachSystem)
	add(300, "cache=warm", "tuned-tick-only", gameWorld(games.Lists), record.Options{})

	c.add("Tick", 55_500, "scene=colony", "unrecorded", func(*Worlds) Job {
		g := games.Colony()
		return Job{Run: func() { g.Step(noSystem) }}
	})
	add(55_500, "scene=colony", "tuned", gameWorld(games.Colony), eachSystem)
	add(55_500, "scene=colony", "tuned-tick-only", gameWorld(games.Colony), record.Options{})
}

// MeasureChange returns the median of the bytes that a tick of a game takes in a recorder's memory.
func MeasureChange(w *Worlds, g *games.Game) int64 {
	d := w.own(arkdebug.Attach(g.World))
	recorder := must(record.Start(d, record.Options{Log: io.Discard}))
	w.open = append(w.open, recorder)
	sizes := make([]int64, 21)
	for i := range sizes {
		before := recorder.Status().HistoryBytes
		g.Step(noSystem)
		d.Tick()
		sizes[i] = recorder.Status().HistoryBytes - before
	}
	return Median(sizes)
}
