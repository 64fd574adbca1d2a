package suite

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/bench/internal/floor"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/sim"
)

// Million is the size that the targets are set at.
const Million = 1_000_000

// The bytes of an agent that a job cannot avoid reading.
const (
	uidBytes      = int(unsafe.Sizeof(battle.Determinism{}))
	positionBytes = int(unsafe.Sizeof(battle.Locating{}))
	flagBytes     = int(unsafe.Sizeof(battle.EntityFlags{}))
)

const itemBytes = int(unsafe.Sizeof(drawq.Item{}))

// catalogue collects cases.
type catalogue []Case

// add lists a case. variant is empty, or such as "budget=200".
func (c *catalogue) add(group string, n int, variant, impl string, build func(*Worlds) Job) {
	parts := slices.DeleteFunc([]string{group, fmt.Sprint("n=", n), variant, "impl=" + impl}, func(s string) bool { return s == "" })
	*c = append(*c, Case{
		Name: strings.Join(parts, "/"), Entities: n, build: build,
		Warm: variant == "cache=warm", Slow: impl == "gob" || impl == "reference" && n >= Million/10,
		Ours: strings.HasPrefix(impl, "tuned") || impl == "replay", MayAllocate: impl == "replay",
	})
}

// Cases returns every case, with each floor and peer beside what it is compared with.
func Cases() []Case {
	var c catalogue
	c.addSizes()
	c.addMoving()
	c.addViews()
	c.addScenes()
	c.addSettings()
	c.addStrangers()
	c.addSearches()
	c.addAnalyses()
	c.addRecording()
	c.addReplays()
	c.addCauses()
	c.addCalls()
	return c
}

type settings = debugcore.DrawSettings

// frames draws with the default settings, as changed.
func frames(d *debugcore.Debugger, change func(*settings)) Job {
	s := debugcore.DefaultDrawSettings()
	if s.Enable = true; change != nil {
		change(&s)
	}
	return Job{Run: func() { Sink += uint64(len(must(d.DrawWorld(s)).Items)) }}
}

func drawing(config sim.Config, change func(*settings), options ...debugcore.Option) func(*Worlds) Job {
	return func(w *Worlds) Job { return frames(w.attach(config, options...), change) }
}

func (c *catalogue) addSizes() {
	for _, n := range []int{1000, 10_000, 100_000, Million, 10 * Million} {
		variants := []string{""}
		if n == Million {
			variants = append(variants, "cache=warm")
		}
		for _, variant := range variants {
			c.addReadFloor("Frame", n, variant, n*uidBytes)
			c.addInPlace("Frame", variant, agents(n), "Determinism")
			c.add("Frame", n, variant, "tuned", drawing(agents(n), nil))
			c.add("Frame", n, variant, "arche-loop", func(w *Worlds) Job { return archeLoop[battle.Determinism](w.scene(agents(n)).World()) })
			c.add("Frame", n, variant, "ark-heap", func(*Worlds) Job {
				top := newTopK(plainArk(n), debugcore.DefaultDrawSettings().MaxCountPerCategory)
				return Job{Run: func() { Sink += uint64(top.run()[0].uid) }}
			})
		}
		if n <= Million {
			c.add("Frame", n, "", "reference", drawing(agents(n), nil, debugcore.WithReferencePipeline()))
		}
	}

	c.add("Kernels", Million, "kernel=go", "tuned", drawing(agents(Million), nil, debugcore.WithPortableKernels()))
	for _, n := range []int{1000, Million} {
		for _, workers := range []int{1, 2, 4, 8, 16, 64} {
			c.add("Workers", n, fmt.Sprint("workers=", workers), "tuned", drawing(agents(n), nil, debugcore.WithWorkers(workers)))
		}
	}
}

func (c *catalogue) addScenes() {
	for order, name := range []string{sim.Ascending: "ascending", sim.Descending: "descending", sim.DescendingWithZeros: "zeros"} {
		if config := agents(Million); name != "" {
			config.Order = sim.Order(order)
			c.add("Order", Million, "uids="+name, "tuned", drawing(config, nil))
		}
	}
	c.add("Order", Million, "uids=none", "tuned", drawing(agents(Million), nil, debugcore.WithoutUID()))
	c.add("Order", Million, "uids=none", "arche-loop", func(w *Worlds) Job { return archeEntityLoop(w.scene(agents(Million)).World()) })

	for _, tables := range []int{100, 1000, 10_000} {
		config := agents(Million)
		config.Tables = tables
		c.add("Tables", Million, fmt.Sprint("tables=", tables), "tuned", drawing(config, nil))
	}

	war := war(Million)
	c.add("Battle", Million, "pass=shapes", "tuned", stepping(war, drawing(war, nil)))
	c.add("Battle", Million, "pass=all-layers", "tuned", stepping(war, func(w *Worlds) Job { return allLayers(w.attach(war)) }))
	c.add("Battle", Million, "pass=stats", "tuned", stepping(war, func(w *Worlds) Job { return stats(w.attach(war)) }))
}

func allLayers(d *debugcore.Debugger) Job {
	return frames(d, func(s *settings) {
		s.Layers = map[string]bool{}
		for _, layer := range d.Describe().Layers {
			s.Layers[layer.Name] = true
		}
	})
}

func stats(d *debugcore.Debugger) Job {
	var rows []debugcore.Row
	return Job{Run: func() { rows = d.CollectStats(rows) }}
}

func (c *catalogue) addSettings() {
	const n = Million
	crowd, camera := agents(n), drawq.Camera{Up: drawq.Vec3{X: 1}}
	c.add("Layers", n, "layers=all", "tuned", func(w *Worlds) Job { return allLayers(w.attach(crowd)) })

	budget := func(count int) func(*settings) { return func(s *settings) { s.MaxCountPerCategory = count } }
	for _, count := range []int{200, 2000, 20_000, 200_000} {
		c.add("Budget", n, fmt.Sprint("budget=", count), "tuned", drawing(crowd, budget(count)))
	}
	c.add("Budget", n, "budget=unlimited", "tuned", drawing(crowd, budget(0)))
	c.add("Budget", n, "budget=unlimited", "reference", drawing(crowd, budget(0), debugcore.WithReferencePipeline()))
	c.addFloor("Budget", n, "budget=unlimited", func(w *Worlds) floor.Move {
		d := w.attach(crowd)
		defer d.Close()
		items := must(d.DrawWorld(settings{Enable: true, DrawPooledDimmed: true})).Items
		buffer := floor.New(len(items) * itemBytes)
		return func(part, parts int) { buffer.Part(part, parts).Write() }
	})
	undeclared := debugcore.Options(debugcore.WithPosition("Locating.Location"), debugcore.WithUID("Determinism.UniqueID"))
	// As many items as the agents' own layers draw, with none of their code, and all in blocks.
	c.add("Budget", n, "budget=unlimited", "tuned-declared", func(w *Worlds) Job {
		arrow := func(name string) debugcore.Layer {
			return debugcore.Layer{Name: name, Draw: debugcore.Arrow("Locating.Location", 1, drawq.Red)}
		}
		arrows := debugcore.WithLayers(arrow("First"), arrow("Second"), arrow("Third"))
		return frames(w.own(debugcore.Attach(w.scene(crowd).World(), undeclared, arrows)), budget(0))
	})
	c.add("Markers", n, "", "tuned", func(w *Worlds) Job {
		return frames(w.own(debugcore.Attach(w.scene(crowd).World(), undeclared)), budget(0))
	})
	c.addFloor("Markers", n, "", func(*Worlds) floor.Move {
		from, to := floor.New(n*itemBytes), floor.New(n*itemBytes)
		return func(part, parts int) { copy(to.Part(part, parts), from.Part(part, parts)) }
	})

	c.addReadFloor("Distance", n, "", n*(uidBytes+positionBytes))
	c.addInPlace("Distance", "", crowd, "Determinism", "Locating")
	for _, percent := range []float64{50, 1, 0.01} {
		c.add("Distance", n, fmt.Sprintf("passing=%v%%", percent), "tuned", func(w *Worlds) Job {
			radius := w.scene(crowd).Radius() * float32(math.Sqrt(percent/100))
			return frames(w.attach(crowd), func(s *settings) { s.Camera, s.MaxDrawDistance = camera, radius })
		})
	}
	c.add("Rank", n, "rank=nearest", "tuned", drawing(crowd, func(s *settings) { s.Camera, s.Rank = camera, debugcore.Nearest }))
	c.add("Rank", n, "rank=lowest", "tuned", drawing(crowd, func(s *settings) { s.Rank, s.RankField = debugcore.Lowest, "Health.Current" }))

	c.add("Overlays", n, "", "tuned", func(w *Worlds) Job {
		d, s := w.attach(crowd), debugcore.DefaultOverlaySettings()
		s.Enable, s.Overlays = true, []debugcore.Overlay{{Category: "Agent", Fragment: "Health", Property: "Current"}}
		return Job{Run: func() { Sink += uint64(len(must(d.DrawTextOverlays(s)).Items)) }}
	})
	c.addReadFloor("Stats", n, "", n*flagBytes)
	c.addInPlace("Stats", "", crowd, "EntityFlags")
	c.add("Stats", n, "", "tuned", func(w *Worlds) Job { return stats(w.attach(crowd)) })
	c.add("Stats", n, "", "tuned-go", func(w *Worlds) Job { return stats(w.attach(crowd, debugcore.WithPortableKernels())) })
}

// drawingStrangers draws a million entities whose UID is the field ID of a T.
func drawingStrangers[T any](identify func(id int) T, change func(*settings)) func(*Worlds) Job {
	return func(w *Worlds) Job {
		uid := debugcore.WithUID(reflect.TypeFor[T]().Name() + ".ID")
		return frames(w.own(debugcore.Attach(plainArche(Million, identify), uid)), change)
	}
}

func (c *catalogue) addStrangers() {
	const n = Million
	narrow := func(id int) identity { return identity{int32(id)} }
	c.add("Stranger", n, "uid=int32", "arche-loop", func(*Worlds) Job { return archeLoop[identity](plainArche(n, narrow)) })
	c.add("Stranger", n, "uid=int32", "tuned", drawingStrangers(narrow, nil))
	c.add("Stranger", n, "uid=int32", "tuned-ark", func(w *Worlds) Job {
		return frames(w.own(arkdebug.Attach(plainArk(n), debugcore.WithUID("identity.ID"))), nil)
	})
	c.addReadFloor("Stranger", n, "uid=uint64", n*int(unsafe.Sizeof(longIdentity{})))
	c.add("Stranger", n, "uid=uint64", "tuned", drawingStrangers(func(id int) longIdentity { return longIdentity{1<<63 + uint64(id)} }, nil))
	c.addReadFloor("Stranger", n, "uid=in-struct", n*int(unsafe.Sizeof(dossier{})))
	c.add("Stranger", n, "uid=in-struct", "tuned", drawingStrangers(func(id int) dossier { return dossier{ID: int32(id)} }, nil))
	long := func(id int) longDossier { return longDossier{ID: 1<<63 + uint64(id)} }
	c.addReadFloor("Stranger", n, "uid=uint64-in-struct", n*int(unsafe.Sizeof(longDossier{})))
	c.add("Stranger", n, "uid=uint64-in-struct", "tuned", drawingStrangers(long, nil))
	c.addReadFloor("Stranger", n, "uid=in-wide-struct", n*int(unsafe.Sizeof(wideDossier{})))
	c.add("Stranger", n, "uid=in-wide-struct", "tuned", drawingStrangers(func(id int) wideDossier { return wideDossier{ID: int32(id)} }, nil))
	c.addReadFloor("Stranger", n, "view=1%", n*int(unsafe.Sizeof(longDossier{})+unsafe.Sizeof(position{})))
	c.add("Stranger", n, "view=1%", "tuned", drawingStrangers(long, func(s *settings) {
		s.Rank, s.View = debugcore.Sample, square(nil, drawq.Vec3{X: strangersSide / 2, Y: strangersSide / 2}, strangersSide/20)
	}))
}
