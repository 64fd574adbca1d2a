package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// scene is a world that can be paused.
type scene struct {
	world    ecs.World
	debugger *debugcore.Debugger
	ticks    int64
	paused   bool
	stepping bool // as in most hosts, two requests before a tick make one step
	units    []ecs.Entity
	advance  func() // changes the world in each tick, unless it is nil
}

func (s *scene) Paused() bool          { return s.paused }
func (s *scene) SetPaused(paused bool) { s.paused = paused }
func (s *scene) Step()                 { s.stepping = true }

func (s *scene) tick() {
	if !s.paused || s.stepping {
		s.ticks++
		s.stepping = false
		if s.advance != nil {
			s.advance()
		}
	}
	s.debugger.Tick()
}

type (
	position struct{ X, Y, Z float32 }
	serial   struct{ N uint64 }
	health   struct{ Current, Max float32 }
	profile  struct {
		Name   string
		Friend ecs.Entity
	}
	weather struct{ Wind float64 }
)

// firstSerial is so large that a JavaScript number cannot hold the following serials exactly.
const firstSerial = 1 << 60

// newYard returns 31 units that stand still, 10 m apart. The first is in the middle of the
// population, and each of the seven shapes has a layer and a colour of its own.
func newYard(name string, registry *debugcore.Registry) *scene {
	s := &scene{world: ecs.NewWorld()}
	ecs.AddResource(&s.world, &weather{Wind: 4.5})
	s.addUnit(position{})
	for i := range 30 {
		s.addUnit(position{X: float32(i%6)*10 - 25, Y: float32(i/6)*10 - 20})
	}
	layer := func(name string, off bool, draw func(p *debugcore.Pen, at drawq.Vec3)) debugcore.Layer {
		return debugcore.Layer{
			Name:     name,
			Category: "Unit",
			Off:      off,
			Draw:     debugcore.Draw(func(p *debugcore.Pen) { draw(p, p.Position()) }),
		}
	}
	s.debugger = must(debugcore.Attach(&s.world,
		debugcore.WithName(name), debugcore.WithRegistry(registry), debugcore.WithControls(s),
		debugcore.WithClock(func() int64 { return s.ticks }),
		debugcore.WithUID("serial.N"), debugcore.WithUnit(1),
		debugcore.WithDimensions(3), debugcore.WithUpAxis(drawq.ZUp),
		debugcore.WithCategories(debugcore.Category{Key: "Unit", With: []string{"health"}}),
		debugcore.WithLayers(
			layer("Sphere", false, func(p *debugcore.Pen, at drawq.Vec3) { p.Sphere(at, 1, drawq.Red) }),
			layer("Circle", true, func(p *debugcore.Pen, at drawq.Vec3) { p.Circle(at, 3, drawq.Green) }),
			layer("Line", true, func(p *debugcore.Pen, at drawq.Vec3) {
				p.Line(at, at.Add(drawq.Vec3{X: -4}), drawq.Cyan)
			}),
			layer("Arrow", true, func(p *debugcore.Pen, at drawq.Vec3) {
				p.Arrow(at, at.Add(drawq.Vec3{Y: 4}), drawq.Orange)
			}),
			layer("Capsule", true, func(p *debugcore.Pen, at drawq.Vec3) {
				p.Capsule(at, drawq.Vec3{Z: 1}, 1.5, 7, drawq.Purple)
			}),
			layer("Sector", true, func(p *debugcore.Pen, at drawq.Vec3) {
				p.Sector(at, 4.5, 0, math.Pi/2, drawq.White)
			}),
			layer("Text", true, func(p *debugcore.Pen, at drawq.Vec3) { p.Text(at, "here", drawq.Green) }),
		),
	))
	return s
}

func (s *scene) addUnit(at position) {
	n := len(s.units)
	who := profile{Name: `</text><script>alert(1)</script>`}
	if n > 0 {
		who.Friend = s.units[n-1]
	}
	units := generic.NewMap4[position, serial, health, profile](&s.world)
	unit := units.NewWith(&at, &serial{firstSerial + uint64(n)}, &health{float32(n), 100}, &who)
	s.units = append(s.units, unit)
}

// printOutlines prints the outline of the first unit's shape in each layer, as the Go code computes it.
func (s *scene) printOutlines() {
	layers := s.debugger.Describe().Layers
	outlines := map[string][]drawq.Segment{}
	for _, layer := range layers {
		settings := debugcore.DrawSettings{Enable: true, MaxCountPerCategory: 1, Layers: map[string]bool{}}
		for _, other := range layers {
			settings.Layers[other.Name] = other == layer
		}
		frame := must(s.debugger.DrawWorld(settings))
		outlines[layer.Name] = frame.Items[0].AppendOutline(nil, frame.Space)
	}
	check(json.NewEncoder(os.Stdout).Encode(outlines))
}

// poison gives unit 7 a NaN.
func (s *scene) poison() {
	healths := generic.NewMap[health](&s.world)
	healths.Get(s.units[7]).Current = float32(math.NaN())
}

// walk moves the last unit away from the others.
func (s *scene) walk() {
	positions := generic.NewMap[position](&s.world)
	positions.Get(s.units[len(s.units)-1]).Y += 50
}

// recycle removes the first unit, and adds a new one with the same index and position.
func (s *scene) recycle() {
	s.world.RemoveEntity(s.units[0])
	s.addUnit(position{})
}

// newPond returns a 2D world in screen pixels, attached with no configuration. Most of it lives
// in the top left corner.
func newPond(registry *debugcore.Registry) *scene {
	type (
		Velocity struct{ X, Y float64 }
		Position struct{ X, Y float64 }
		Heron    struct{}
	)
	s := &scene{world: ecs.NewWorld()}
	random := rand.New(rand.NewPCG(1, 2))
	fish := generic.NewMap2[Velocity, Position](&s.world)
	herons := generic.NewMap2[Position, Heron](&s.world)
	for range 40 {
		herons.NewWith(&Position{random.Float64() * 800, random.Float64() * 600}, &Heron{})
	}
	for range 20_000 {
		velocity := Velocity{random.NormFloat64(), random.NormFloat64()}
		at := Position{200 + 40*random.NormFloat64(), 150 + 30*random.NormFloat64()}
		fish.NewWith(&velocity, &at)
	}
	s.debugger = must(debugcore.Attach(&s.world,
		debugcore.WithName("pond"), debugcore.WithRegistry(registry), debugcore.WithUpAxis(drawq.YDown)))
	return s
}

// newLedger returns a world without positions.
func newLedger(registry *debugcore.Registry) *scene {
	s := &scene{world: ecs.NewWorld()}
	ecs.AddResource(&s.world, &weather{Wind: 9.25})
	accounts := generic.NewMap1[health](&s.world)
	accounts.NewBatch(12)
	s.debugger = must(debugcore.Attach(&s.world, debugcore.WithName("ledger"), debugcore.WithRegistry(registry)))
	return s
}
