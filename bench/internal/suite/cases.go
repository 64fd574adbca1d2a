package suite

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/bench/internal/floor"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/sim"
)

// Million is the size that the targets are set at.
const Million = 1_000_000

const itemBytes = int(unsafe.Sizeof(drawq.Item{}))

// catalogue collects cases.
type catalogue []Case

// add lists a case. variant is either empty or a setting such as "budget=200".
func (c *catalogue) add(group string, n int, variant, impl string, build func(*Worlds) Job) {
	parts := []string{group, fmt.Sprint("n=", n), variant, "impl=" + impl}
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	*c = append(*c, Case{
		Name:        strings.Join(parts, "/"),
		Entities:    n,
		Warm:        variant == "cache=warm",
		Slow:        impl == "gob" || group == "Suspects" || ((impl == "reference" || group == "Path") && n >= Million/10),
		Ours:        strings.HasPrefix(impl, "tuned") || impl == "replay",
		MayAllocate: impl == "replay" || variant == "scene=colony", // whose own systems do
		build:       build,
	})
}

// Cases returns every case, with each floor and peer next to the case that is compared with it.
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
	c.addShapes()
	c.addLinks()
	c.addRecording()
	c.addTicks()
	c.addReplays()
	c.addCauses()
	c.addSuspects()
	c.addSystems()
	c.addReading()
	c.addCalls()
	return c
}

type settings = debugcore.DrawSettings

// frameJob returns a job that draws one frame. change, if not nil, adjusts the default settings.
func frameJob(d *debugcore.Debugger, change func(*settings)) Job {
	s := debugcore.DefaultDrawSettings()
	s.Enable = true
	if change != nil {
		change(&s)
	}
	return Job{Run: func() { Sink += uint64(len(must(d.DrawWorld(s)).Items)) }}
}

// drawScene returns a builder for a frameJob on a shared scene.
func drawScene(config sim.Config, change func(*settings), options ...debugcore.Option) func(*Worlds) Job {
	return func(w *Worlds) Job { return frameJob(w.attach(config, options...), change) }
}

func (c *catalogue) addSizes() {
	for _, n := range []int{1000, 10_000, 100_000, Million, 10 * Million} {
		variants := []string{""}
		if n == Million {
			variants = append(variants, "cache=warm")
		}
		for _, variant := range variants {
			c.addReadFloor("Frame", variant, agentsConfig(n), "Determinism")
			c.add("Frame", n, variant, "tuned", drawScene(agentsConfig(n), nil))
			c.add("Frame", n, variant, "arche-loop", func(w *Worlds) Job {
				return archeLoop[battle.Determinism](w.scene(agentsConfig(n)).World())
			})
			c.addHeaps("Frame", variant, agentsConfig(n))
		}
		if n <= Million {
			c.add("Frame", n, "", "reference", drawScene(agentsConfig(n), nil, debugcore.WithReferencePipeline()))
		}
	}

	c.add("Kernels", Million, "kernel=go", "tuned",
		drawScene(agentsConfig(Million), nil, debugcore.WithPortableKernels()))
	for _, n := range []int{1000, Million} {
		for _, workers := range []int{1, 2, 4, 8, 16, 64} {
			variant := fmt.Sprint("workers=", workers)
			c.add("Workers", n, variant, "tuned", drawScene(agentsConfig(n), nil, debugcore.WithWorkers(workers)))
		}
	}
}

func (c *catalogue) addScenes() {
	addOrder := func(name string, order sim.Order) {
		config := agentsConfig(Million)
		config.Order = order
		c.add("Order", Million, "uids="+name, "tuned", drawScene(config, nil))
	}
	addOrder("ascending", sim.Ascending)
	addOrder("descending", sim.Descending)
	addOrder("zeros", sim.DescendingWithZeros)
	c.add("Order", Million, "uids=none", "tuned", drawScene(agentsConfig(Million), nil, debugcore.WithoutUID()))
	c.add("Order", Million, "uids=none", "arche-loop", func(w *Worlds) Job {
		return archeEntityLoop(w.scene(agentsConfig(Million)).World())
	})

	for _, tables := range []int{100, 1000, 10_000} {
		config := movingConfig(Million)
		config.Tables = tables
		variant := fmt.Sprint("tables=", tables)
		c.add("Tables", Million, variant, "tuned", withStep(config, drawScene(config, nil)))
		c.addReadFloor("Tables", variant, config, "Determinism")
	}

	scene := battleConfig(Million)
	c.addReadFloor("Battle", "pass=shapes", scene, "Determinism")
	c.add("Battle", Million, "pass=shapes", "tuned", withStep(scene, drawScene(scene, nil)))
	c.add("Battle", Million, "pass=all-layers", "tuned", withStep(scene, func(w *Worlds) Job {
		return allLayersJob(w.attach(scene))
	}))
	c.add("Battle", Million, "pass=stats", "tuned", withStep(scene, func(w *Worlds) Job {
		return statsJob(w.attach(scene))
	}))
}

func allLayersJob(d *debugcore.Debugger) Job {
	return frameJob(d, func(s *settings) {
		s.Layers = map[string]bool{}
		for _, layer := range d.Describe().Layers {
			s.Layers[layer.Name] = true
		}
	})
}

func statsJob(d *debugcore.Debugger) Job {
	var rows []debugcore.Row
	return Job{Run: func() { rows = d.CollectStats(rows) }}
}

func (c *catalogue) addSettings() {
	const n = Million
	crowd := movingConfig(n)
	camera := drawq.Camera{Up: drawq.Vec3{X: 1}}
	c.add("Layers", n, "layers=all", "tuned", func(w *Worlds) Job { return allLayersJob(w.attach(crowd)) })

	budget := func(count int) func(*settings) { return func(s *settings) { s.MaxCountPerCategory = count } }
	for _, count := range []int{200, 2000, 20_000, 200_000} {
		c.add("Budget", n, fmt.Sprint("budget=", count), "tuned", drawScene(crowd, budget(count)))
	}
	c.add("Budget", n, "budget=unlimited", "tuned", drawScene(crowd, budget(0)))
	c.add("Budget", n, "budget=unlimited", "reference", drawScene(crowd, budget(0), debugcore.WithReferencePipeline()))
	c.add("Budget", n, "budget=unlimited", "floor", func(w *Worlds) Job {
		d := w.attach(crowd)
		defer d.Close()
		items := must(d.DrawWorld(settings{Enable: true, DrawPooledDimmed: true})).Items
		return Job{Run: floor.New(len(items) * itemBytes).Write}
	})
	noVocabulary := debugcore.Options(
		debugcore.WithPosition("Locating.Location"),
		debugcore.WithUID("Determinism.UniqueID"),
	)
	// This case draws as many items as the agents' own layers do. It uses only declared layers, which
	// run none of the battle's code.
	c.add("Budget", n, "budget=unlimited", "tuned-declared", func(w *Worlds) Job {
		arrow := func(name string) debugcore.Layer {
			return debugcore.Layer{Name: name, Draw: debugcore.Arrow("Locating.Location", 1, drawq.Red)}
		}
		arrows := debugcore.WithLayers(arrow("First"), arrow("Second"), arrow("Third"))
		return frameJob(w.own(debugcore.Attach(w.scene(crowd).World(), noVocabulary, arrows)), budget(0))
	})
	c.add("Markers", n, "", "tuned", func(w *Worlds) Job {
		return frameJob(w.own(debugcore.Attach(w.scene(crowd).World(), noVocabulary)), budget(0))
	})
	c.add("Markers", n, "", "floor", func(*Worlds) Job {
		from := floor.New(n * itemBytes)
		to := floor.New(n * itemBytes)
		return Job{Run: func() { copy(to, from) }}
	})

	c.addReadFloor("Distance", "", crowd, "Determinism", "Locating")
	for _, percent := range []float64{50, 1, 0.01} {
		c.add("Distance", n, fmt.Sprintf("passing=%v%%", percent), "tuned", func(w *Worlds) Job {
			radius := w.scene(crowd).Radius() * float32(math.Sqrt(percent/100))
			return frameJob(w.attach(crowd), func(s *settings) {
				s.Camera = camera
				s.MaxDrawDistance = radius
			})
		})
	}
	c.add("Rank", n, "rank=nearest", "tuned", drawScene(crowd, func(s *settings) {
		s.Camera = camera
		s.Rank = debugcore.Nearest
	}))
	c.add("Rank", n, "rank=lowest", "tuned", drawScene(crowd, func(s *settings) {
		s.Rank = debugcore.Lowest
		s.RankField = "Health.Current"
	}))

	c.add("Overlays", n, "", "tuned", func(w *Worlds) Job {
		d := w.attach(crowd)
		s := debugcore.DefaultOverlaySettings()
		s.Enable = true
		s.Overlays = []debugcore.Overlay{{Category: "Agent", Fragment: "Health", Property: "Current"}}
		return Job{Run: func() { Sink += uint64(len(must(d.DrawTextOverlays(s)).Items)) }}
	})
	c.addReadFloor("Stats", "", crowd, "EntityFlags")
	c.add("Stats", n, "", "tuned", func(w *Worlds) Job { return statsJob(w.attach(crowd)) })
	c.add("Stats", n, "", "tuned-go", func(w *Worlds) Job {
		return statsJob(w.attach(crowd, debugcore.WithPortableKernels()))
	})
}

// addStranger lists a frame of a million entities whose UID is the field ID of the component T, and its floor, which
// reads T and any further components.
func addStranger[T any](c *catalogue, variant string, identify func(id int) T, change func(*settings), also ...string) {
	name := reflect.TypeFor[T]().Name()
	worldOf := func(w *Worlds) *arche.World {
		return shared(w, name, func() *arche.World { return plainArche(Million, identify) })
	}
	c.add("Stranger", Million, variant, "floor", func(w *Worlds) Job {
		return readJob(worldOf(w), append(also, name)...)
	})
	c.add("Stranger", Million, variant, "tuned", func(w *Worlds) Job {
		return frameJob(w.own(debugcore.Attach(worldOf(w), debugcore.WithUID(name+".ID"))), change)
	})
}

// addStrangers lists the cases on strangers' worlds, which use none of the battle's components or
// vocabulary.
func (c *catalogue) addStrangers() {
	addStranger(c, "uid=int32", func(id int) identity { return identity{int32(id)} }, nil)
	c.add("Stranger", Million, "uid=int32", "tuned-ark", func(w *Worlds) Job {
		return frameJob(w.own(arkdebug.Attach(plainArk(Million), debugcore.WithUID("identity.ID"))), nil)
	})
	addStranger(c, "uid=uint64", func(id int) longIdentity { return longIdentity{1<<63 + uint64(id)} }, nil)
	addStranger(c, "uid=in-struct", func(id int) dossier { return dossier{ID: int32(id)} }, nil)
	addStranger(c, "uid=in-wide-struct", func(id int) wideDossier { return wideDossier{ID: int32(id)} }, nil)

	newLongDossier := func(id int) longDossier { return longDossier{ID: 1<<63 + uint64(id)} }
	addStranger(c, "uid=uint64-in-struct", newLongDossier, nil)
	inView := func(s *settings) {
		center := drawq.Vec3{X: strangersSide / 2, Y: strangersSide / 2}
		s.Rank = debugcore.Sample
		s.View = appendSquare(nil, center, strangersSide/20)
	}
	addStranger(c, "view=1%", newLongDossier, inView, "position")
}
