package main

import (
	"math"
	"math/rand/v2"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

// This file is the simulation. It knows nothing of the debugger.

// The sky is a screen, so its unit is the pixel and Y points down.
const (
	width, height = 1280, 720
	cell          = 40 // birds flock with the others in their cell
	cruise        = 3  // a bird's speed, in pixels per tick
)

type (
	// Position is where a bird or a hawk is.
	Position struct{ X, Y float64 }
	// Velocity is in pixels per tick.
	Velocity struct{ X, Y float64 }
	// Bird flocks, and flees from hawks.
	Bird struct{ Mood uint8 }
	// Hawk chases one bird, and scares all that are within Reach.
	Hawk struct {
		Prey  ecs.Entity
		Reach float64
	}
)

// The moods of a bird.
const (
	calm = iota
	fleeing
)

type flock struct {
	world     ecs.World
	birds     *generic.Filter3[Position, Velocity, Bird]
	hawks     *generic.Filter3[Position, Velocity, Hawk]
	positions generic.Map[Position]
	cells     [height / cell][width / cell]neighbourhood
}

// neighbourhood holds the number of birds in a cell, and the sums of their positions and velocities.
type neighbourhood struct {
	birds    float64
	position Position
	velocity Velocity
}

func newFlock(birds int) *flock {
	f := &flock{
		world: ecs.NewWorld(),
		birds: generic.NewFilter3[Position, Velocity, Bird](),
		hawks: generic.NewFilter3[Position, Velocity, Hawk](),
	}
	f.positions = generic.NewMap[Position](&f.world)
	newBird := generic.NewMap3[Position, Velocity, Bird](&f.world)
	newHawk := generic.NewMap3[Position, Velocity, Hawk](&f.world)
	random := rand.New(rand.NewPCG(1, 2))
	anywhere := func() *Position { return &Position{random.Float64() * width, random.Float64() * height} }
	for i := range birds {
		bird := newBird.NewWith(anywhere(), &Velocity{random.NormFloat64(), random.NormFloat64()}, &Bird{})
		if i < 3 {
			newHawk.NewWith(anywhere(), &Velocity{X: 1}, &Hawk{Prey: bird, Reach: 70})
		}
	}
	return f
}

func (f *flock) step() {
	type threat struct {
		Position
		reach float64
	}
	var threats []threat
	for query := f.hawks.Query(&f.world); query.Next(); {
		p, v, hawk := query.Get()
		prey := f.positions.Get(hawk.Prey)
		v.X += (prey.X - p.X) / 2000
		v.Y += (prey.Y - p.Y) / 2000
		fly(p, v, 0.8*cruise)
		threats = append(threats, threat{*p, hawk.Reach})
	}

	f.survey()
	for query := f.birds.Query(&f.world); query.Next(); {
		p, v, bird := query.Get()
		near := f.around(p)
		// Match the neighbours' heading, and move away from their centre.
		v.X += 0.1*near.velocity.X/near.birds + 0.005*(p.X-near.position.X/near.birds)
		v.Y += 0.1*near.velocity.Y/near.birds + 0.005*(p.Y-near.position.Y/near.birds)
		bird.Mood = calm
		for _, hawk := range threats {
			if dx, dy := p.X-hawk.X, p.Y-hawk.Y; math.Hypot(dx, dy) < hawk.reach {
				bird.Mood = fleeing
				v.X += dx / 100
				v.Y += dy / 100
			}
		}
		fly(p, v, cruise)
	}
}

// survey recomputes each cell's neighbourhood.
func (f *flock) survey() {
	clear(f.cells[:])
	for query := f.birds.Query(&f.world); query.Next(); {
		p, v, _ := query.Get()
		near := f.around(p)
		near.birds++
		near.position = Position{near.position.X + p.X, near.position.Y + p.Y}
		near.velocity = Velocity{near.velocity.X + v.X, near.velocity.Y + v.Y}
	}
}

func (f *flock) around(p *Position) *neighbourhood { return &f.cells[int(p.Y/cell)][int(p.X/cell)] }

// fly moves at a fixed speed, and wraps around the screen's edges.
func fly(p *Position, v *Velocity, speed float64) {
	sin, cos := math.Sincos(math.Atan2(v.Y, v.X))
	*v = Velocity{speed * cos, speed * sin}
	*p = Position{math.Mod(p.X+v.X+width, width), math.Mod(p.Y+v.Y+height, height)}
}
