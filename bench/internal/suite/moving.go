package suite

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/sim"
)

// rising is a million agents, of which so many of the oldest are replaced on each tick.
func rising(replaced int) sim.Config {
	config := agents(Million)
	config.Rising, config.Churn = true, float64(replaced)/Million
	return config
}

// stepping has a scene take a step before each run of a job.
func stepping(scene sim.Config, build func(*Worlds) Job) func(*Worlds) Job {
	return func(w *Worlds) Job {
		job := build(w)
		step := w.scene(scene).Step
		before := job.between
		job.between = func() {
			if step(); before != nil {
				before()
			}
		}
		return job
	}
}

func (c *catalogue) addMoving() {
	add := func(variant string, scene sim.Config, build func(*Worlds) Job) {
		c.add("Moving", Million, variant, "tuned", stepping(scene, build))
	}
	for _, replaced := range []int{100, 1000, 50_000} {
		add(fmt.Sprint("replaced=", replaced), rising(replaced), drawing(rising(replaced), nil))
	}
	const replaced = 1000
	scene, inOrder := rising(replaced), rising(replaced)
	inOrder.Order = sim.Ascending
	add("uids=ascending", inOrder, drawing(inOrder, nil))
	c.add("Moving", Million, "kernel=go", "tuned", stepping(scene, drawing(scene, nil, debugcore.WithPortableKernels())))

	// Each frame has another budget than the last, so it could not start from what that one found.
	add("frame=first", scene, func(w *Worlds) Job {
		d, s := w.attach(scene), debugcore.DefaultDrawSettings()
		s.Enable = true
		return Job{Run: func() {
			s.MaxCountPerCategory ^= 1
			Sink += uint64(len(must(d.DrawWorld(s)).Items))
		}}
	})

	// One debugger serves both, as it does all viewers of a panel.
	beside := func(ours, other func(*settings)) func(*Worlds) Job {
		return func(w *Worlds) Job {
			d := w.attach(scene)
			return Job{Run: frames(d, ours).Run, between: frames(d, other).Run}
		}
	}
	weakest := func(s *settings) {
		s.MaxCountPerCategory, s.Rank, s.RankField = 100, debugcore.Lowest, "Health.Current"
	}
	add("viewer=first", scene, beside(nil, weakest))
	add("viewer=second", scene, beside(weakest, nil))
	add("viewer=second-alone", scene, drawing(scene, weakest))
	add("viewer=selecting", scene, func(w *Worlds) Job {
		d := w.attach(scene)
		return Job{Run: frames(d, nil).Run, between: selection(d, w.scene(scene), replaced)}
	})
	add("viewer=selected", scene, func(w *Worlds) Job {
		d := w.attach(scene)
		return Job{Run: selection(d, w.scene(scene), replaced), between: frames(d, nil).Run}
	})
}

// selection draws one agent of middle age, in a scene that replaces so many on each tick.
func selection(d *debugcore.Debugger, scene *sim.Sim, replaced int64) func() {
	s := debugcore.DefaultDrawSettings()
	s.Enable, s.UIDFilter = true, make([]drawq.UID, 1)
	return func() {
		s.UIDFilter[0] = drawq.IntUID(Million/2 + replaced*scene.Ticks())
		if len(must(d.DrawWorld(s)).Items) == 0 {
			panic("benchmark: the selected agent was not drawn")
		}
	}
}

// square appends the planes of a square on the ground.
func square(planes []drawq.Plane, center drawq.Vec3, halfSide float32) []drawq.Plane {
	for _, normal := range [...]drawq.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
		planes = append(planes, drawq.Plane{Normal: normal, Offset: halfSide - normal.Dot(center)})
	}
	return planes
}

// frustum appends the planes of a camera that looks down on that square from twice its side.
func frustum(planes []drawq.Plane, center drawq.Vec3, halfSide float32) []drawq.Plane {
	planes = square(planes, center, halfSide)
	for i := range planes {
		planes[i].Normal.Z = -0.25
	}
	return append(planes, drawq.Plane{Normal: drawq.Vec3{Z: -1}, Offset: 3.9 * halfSide}, drawq.Plane{Normal: drawq.Vec3{Z: 1}, Offset: 4 * halfSide})
}

// addViews has a camera circle over a scene, and jump by half its view between frames.
func (c *catalogue) addViews() {
	add := func(variant string, scene sim.Config, percent float64) {
		c.add("View", Million, variant, "tuned", stepping(scene, func(w *Worlds) Job {
			d, s, radius := w.attach(scene), debugcore.DefaultDrawSettings(), float64(w.scene(scene).Radius())
			s.Enable, s.Rank = true, debugcore.Sample
			halfSide, angle := radius*math.Sqrt(math.Pi*percent/100)/2, 0.0
			orbit := (radius - math.Sqrt2*halfSide) / 2
			return Job{
				between: func() {
					angle += halfSide / orbit
					center := drawq.Vec3{X: float32(orbit * math.Cos(angle)), Y: float32(orbit * math.Sin(angle))}
					s.View = frustum(s.View[:0], center, float32(halfSide))
				},
				Run: func() { Sink += uint64(len(must(d.DrawWorld(s)).Items)) },
			}
		}))
	}
	for _, percent := range []float64{50, 1, 0.01} {
		add(fmt.Sprintf("passing=%v%%", percent), rising(1000), percent)
	}
	add("scene=battle", war(Million), 1)
}
