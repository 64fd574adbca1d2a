package arkdebug_test

import (
	"fmt"
	"log"

	"github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
)

type Position struct{ X, Y float64 }

func Example() {
	world := ecs.NewWorld()
	positions := ecs.NewMap[Position](world)
	for i := range 1000 {
		positions.NewEntity(&Position{X: float64(i)})
	}

	d, err := arkdebug.Attach(world)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	found, err := d.Find("Position.X >= 990", 5)
	fmt.Println(found.Matched, err)
	// Output: 10 <nil>
}
