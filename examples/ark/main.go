// Ark finds the one broken moon among 100,000 in an Ark world, and inspects it.
//
//	go run ./examples/ark
package main

import (
	"fmt"
	"log"
	"math"

	"github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
)

type (
	// Position is where a planet or a moon is.
	Position struct{ X, Y float64 }
	// Orbit is the circle that a moon follows, and the moon's angle on it.
	Orbit struct{ Radius, Angle float64 }
	// Circles relates a moon to its planet.
	Circles struct{ ecs.RelationMarker }
)

func populate(world *ecs.World) {
	planets := ecs.NewMap1[Position](world)
	moons := ecs.NewMap3[Position, Orbit, Circles](world)
	for i := range 100 {
		planet := planets.NewEntity(&Position{X: float64(i%10) * 3000, Y: float64(i/10) * 3000})
		for j := range 1000 {
			orbit := Orbit{Radius: float64(100 + j), Angle: float64(j)}
			if i == 73 && j == 512 {
				orbit.Radius = 0 // the bug
			}
			moons.NewEntity(&Position{}, &orbit, &Circles{}, ecs.Rel[Circles](planet))
		}
	}
}

func step(world *ecs.World) {
	positions := ecs.NewMap1[Position](world)
	for query := ecs.NewFilter3[Position, Orbit, Circles](world).Query(); query.Next(); {
		p, orbit, _ := query.Get()
		planet := positions.Get(query.GetRelation(2))
		orbit.Angle += 10 / orbit.Radius
		sin, cos := math.Sincos(orbit.Angle)
		*p = Position{planet.X + orbit.Radius*cos, planet.Y + orbit.Radius*sin}
	}
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	world := ecs.NewWorld()
	populate(world)
	step(world)

	d, err := arkdebug.Attach(world)
	if err != nil {
		return err
	}
	defer d.Close()

	broken, err := d.Find("nan(Position)", 1)
	if err != nil {
		return err
	}
	fmt.Println("broken:", broken.Matched)
	for _, entity := range broken.Entities {
		inspection, err := d.Inspect(entity)
		if err != nil {
			return err
		}
		fmt.Println(inspection)
	}
	return nil
}
