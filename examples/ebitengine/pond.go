package main

import (
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"github.com/mlange-42/ark/ecs"
)

// This file is the game, and knows nothing of the debugger. A world unit is a pixel.

const width, height = 960, 600

type (
	// Position is a point of the screen.
	Position struct{ X, Y float64 }
	// Velocity is in pixels per tick.
	Velocity struct{ X, Y float64 }
	// Sprite holds one of the engine's images, which its render thread may be using.
	Sprite struct{ Image *ebiten.Image }
	// Fish is prey.
	Fish struct{}
	// Pike hunts the nearest fish in sight.
	Pike struct {
		Sight float64
		Prey  ecs.Entity
		Eaten int
	}
	// Art is a resource with the images.
	Art struct{ Fish, Pike *ebiten.Image }
)

type pond struct {
	world  *ecs.World
	random *rand.Rand
	art    Art

	fish    *ecs.Map4[Position, Velocity, Sprite, Fish]
	movers  *ecs.Filter2[Position, Velocity]
	prey    *ecs.Filter2[Position, Fish]
	hunters *ecs.Filter3[Position, Velocity, Pike]
	sprites *ecs.Filter2[Position, Sprite]
	caught  []ecs.Entity
}

func newPond(fish, pikes int) *pond {
	world := ecs.NewWorld()
	p := &pond{
		world:  world,
		random: rand.New(rand.NewPCG(1, 2)),
		art: Art{
			Fish: disc(2, color.RGBA{R: 110, G: 160, B: 190, A: 255}),
			Pike: disc(7, color.RGBA{R: 120, G: 170, B: 70, A: 255}),
		},
		fish:    ecs.NewMap4[Position, Velocity, Sprite, Fish](world),
		movers:  ecs.NewFilter2[Position, Velocity](world),
		prey:    ecs.NewFilter2[Position, Fish](world),
		hunters: ecs.NewFilter3[Position, Velocity, Pike](world),
		sprites: ecs.NewFilter2[Position, Sprite](world),
	}
	ecs.AddResource(world, &p.art)
	for range fish {
		p.hatch()
	}
	pikeBuilder := ecs.NewMap4[Position, Velocity, Sprite, Pike](world)
	for range pikes {
		pikeBuilder.NewEntity(p.anywhere(), p.anyDirection(), &Sprite{p.art.Pike}, &Pike{Sight: 60})
	}
	return p
}

func disc(radius int, fill color.Color) *ebiten.Image {
	image := ebiten.NewImage(2*radius, 2*radius)
	r := float32(radius)
	vector.FillCircle(image, r, r, r, fill, true)
	return image
}

func (p *pond) anywhere() *Position {
	return &Position{p.random.Float64() * width, p.random.Float64() * height}
}

func (p *pond) anyDirection() *Velocity {
	y, x := math.Sincos(p.random.Float64() * 2 * math.Pi)
	return &Velocity{x, y}
}

func (p *pond) hatch() {
	p.fish.NewEntity(p.anywhere(), p.anyDirection(), &Sprite{p.art.Fish}, &Fish{})
}

func (p *pond) hunt() {
	const (
		speed        = 1.5
		biteDistance = 5
	)
	for pikes := p.hunters.Query(); pikes.Next(); {
		at, velocity, pike := pikes.Get()
		nearest := pike.Sight
		pike.Prey = ecs.Entity{}
		for fish := p.prey.Query(); fish.Next(); {
			there, _ := fish.Get()
			x, y := there.X-at.X, there.Y-at.Y
			if distance := math.Hypot(x, y); distance > 0 && distance < nearest {
				nearest = distance
				pike.Prey = fish.Entity()
				*velocity = Velocity{speed * x / distance, speed * y / distance}
			}
		}
		if nearest < biteDistance {
			p.caught = append(p.caught, pike.Prey)
			pike.Prey = ecs.Entity{}
			pike.Eaten++
		}
	}
	for _, fish := range p.caught {
		if p.world.Alive(fish) { // two pikes may catch the same one
			p.world.RemoveEntity(fish)
			p.hatch()
		}
	}
	p.caught = p.caught[:0]
}

func (p *pond) swim() {
	for query := p.movers.Query(); query.Next(); {
		at, velocity := query.Get()
		*at = Position{math.Mod(at.X+velocity.X+width, width), math.Mod(at.Y+velocity.Y+height, height)}
	}
}

func (p *pond) draw(screen *ebiten.Image) {
	screen.Fill(color.RGBA{R: 12, G: 28, B: 44, A: 255})
	var options ebiten.DrawImageOptions
	for query := p.sprites.Query(); query.Next(); {
		at, sprite := query.Get()
		half := float64(sprite.Image.Bounds().Dx()) / 2
		options.GeoM.Reset()
		options.GeoM.Translate(at.X-half, at.Y-half)
		screen.DrawImage(sprite.Image, &options)
	}
}
