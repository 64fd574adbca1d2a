package suite

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/sim"
)

// risingConfig is a scene of n agents with rising UIDs. Each tick replaces the given number of the oldest agents.
func risingConfig(n, replaced int) sim.Config {
	config := agentsConfig(n)
	config.Rising = true
	config.Churn = float64(replaced) / float64(n)
	return config
}

// movingConfig is the headline scene, which replaces one agent in a thousand on each tick.
func movingConfig(n int) sim.Config { return risingConfig(n, n/1000) }

// withStep wraps a job's builder, so that the scene takes a step before each run of the job.
func withStep(scene sim.Config, build func(*Worlds) Job) func(*Worlds) Job {
	return func(w *Worlds) Job {
		job := build(w)
		step := w.scene(scene).Step
		before := job.between
		job.between = func() {
			step()
			if before != nil {
				before()
			}
		}
		return job
	}
}

func (c *catalogue) addMoving() {
	add := func(variant string, scene sim.Config, build func(*Worlds) Job) {
		c.add("Moving", Million, variant, "tuned", withStep(scene, build))
	}
	for _, n := range []int{1000, 10_000, 100_000, Million} {
		scene := movingConfig(n)
		c.add("Moving", n, "", "tuned", withStep(scene, drawScene(scene, nil)))
		c.addReadFloor("Moving", "", scene, "Determinism")
		c.addHeaps("Moving", "", scene)
	}
	for _, replaced := range []int{100, 50_000} {
		scene := risingConfig(Million, replaced)
		add(fmt.Sprint("replaced=", replaced), scene, drawScene(scene, nil))
	}
	const replaced = Million / 1000
	scene := movingConfig(Million)
	c.add("Moving", Million, "", "arche-loop", func(w *Worlds) Job {
		return archeLoop[battle.Determinism](w.scene(scene).World())
	})
	c.addReadFloor("Moving", "viewer=second-alone", scene, "Health")
	inOrder := scene
	inOrder.Order = sim.Ascending
	add("uids=ascending", inOrder, drawScene(inOrder, nil))
	add("kernel=go", scene, drawScene(scene, nil, debugcore.WithPortableKernels()))

	// The budget changes on every frame, so no frame could reuse the result of the previous frame.
	add("frame=first", scene, func(w *Worlds) Job {
		d := w.attach(scene)
		s := debugcore.DefaultDrawSettings()
		s.Enable = true
		return Job{Run: func() {
			s.MaxCountPerCategory ^= 1
			Sink += uint64(len(must(d.DrawWorld(s)).Items))
		}}
	})

	// twoViewers times one viewer's frame, with another viewer's frame between the runs. The viewers
	// share one debugger, as all viewers of a panel do.
	twoViewers := func(timed, other func(*settings)) func(*Worlds) Job {
		return func(w *Worlds) Job {
			d := w.attach(scene)
			return Job{Run: frameJob(d, timed).Run, between: frameJob(d, other).Run}
		}
	}
	weakest := func(s *settings) {
		s.MaxCountPerCategory = 100
		s.Rank = debugcore.Lowest
		s.RankField = "Health.Current"
	}
	add("viewer=first", scene, twoViewers(nil, weakest))
	add("viewer=second", scene, twoViewers(weakest, nil))
	add("viewer=second-alone", scene, drawScene(scene, weakest))
	add("viewer=selecting", scene, func(w *Worlds) Job {
		d := w.attach(scene)
		return Job{Run: frameJob(d, nil).Run, between: drawSelected(d, w.scene(scene), replaced)}
	})
	add("viewer=selected", scene, func(w *Worlds) Job {
		d := w.attach(scene)
		return Job{Run: drawSelected(d, w.scene(scene), replaced), between: frameJob(d, nil).Run}
	})
}

// drawSelected returns a function that draws only the agent of median age. replaced is how many
// agents the scene replaces on each tick.
func drawSelected(d *debugcore.Debugger, scene *sim.Sim, replaced int64) func() {
	s := debugcore.DefaultDrawSettings()
	s.Enable = true
	s.UIDFilter = make([]drawq.UID, 1)
	return func() {
		s.UIDFilter[0] = drawq.IntUID(Million/2 + replaced*scene.Ticks())
		if len(must(d.DrawWorld(s)).Items) == 0 {
			panic("benchmark: the selected agent was not drawn")
		}
	}
}

// appendSquare appends the planes of a square on the ground.
func appendSquare(planes []drawq.Plane, center drawq.Vec3, halfSide float32) []drawq.Plane {
	for _, normal := range [...]drawq.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
		planes = append(planes, drawq.Plane{Normal: normal, Offset: halfSide - normal.Dot(center)})
	}
	return planes
}

// appendFrustum appends the planes of a camera that looks straight down on a square, from a height of
// twice the square's side.
func appendFrustum(planes []drawq.Plane, center drawq.Vec3, halfSide float32) []drawq.Plane {
	planes = appendSquare(planes, center, halfSide)
	for i := range planes {
		planes[i].Normal.Z = -0.25
	}
	near := drawq.Plane{Normal: drawq.Vec3{Z: -1}, Offset: 3.9 * halfSide}
	far := drawq.Plane{Normal: drawq.Vec3{Z: 1}, Offset: 4 * halfSide}
	return append(planes, near, far)
}

// addViews lists the cases in which a camera circles over a scene, moving by half the width of its
// view between frames.
func (c *catalogue) addViews() {
	add := func(variant string, scene sim.Config, percent float64) {
		c.add("View", Million, variant, "tuned", withStep(scene, func(w *Worlds) Job {
			d := w.attach(scene)
			s := debugcore.DefaultDrawSettings()
			s.Enable = true
			s.Rank = debugcore.Sample
			radius := float64(w.scene(scene).Radius())
			halfSide := radius * math.Sqrt(math.Pi*percent/100) / 2
			orbit := (radius - math.Sqrt2*halfSide) / 2
			angle := 0.0
			return Job{
				between: func() {
					angle += halfSide / orbit
					center := drawq.Vec3{X: float32(orbit * math.Cos(angle)), Y: float32(orbit * math.Sin(angle))}
					s.View = appendFrustum(s.View[:0], center, float32(halfSide))
				},
				Run: func() { Sink += uint64(len(must(d.DrawWorld(s)).Items)) },
			}
		}))
	}
	for _, percent := range []float64{50, 1, 0.01} {
		add(fmt.Sprintf("passing=%v%%", percent), movingConfig(Million), percent)
	}
	c.addReadFloor("View", "", movingConfig(Million), "Determinism", "Locating")
	add("scene=battle", battleConfig(Million), 1)
}
