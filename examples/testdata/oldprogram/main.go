// A program whose output depends on the behaviour of Go 1.21. With an argument, it also depends on that language.
package main

import (
	"fmt"
	"math/rand"
	"os"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

type Position struct{ X, Y float64 }

// debug returns the functions to call after each tick and at the end. debug.go replaces it.
var debug = func(*ecs.World) (tick, end func()) { return func() {}, func() {} }

func main() {
	rand.Seed(42)
	world := ecs.NewWorld()
	positions := generic.NewMap1[Position](&world)
	walker := positions.New()
	tick, end := debug(&world)
	for i := 0; i < 5; i++ {
		positions.Get(walker).X += rand.Float64()
		tick()
		fmt.Println(positions.Get(walker).X)
	}
	end()
	fmt.Println(rand.Int63())

	if len(os.Args) > 1 {
		var counters []*int
		for i := 0; i < 2; i++ {
			counters = append(counters, &i)
		}
		fmt.Println("one variable:", counters[0] == counters[1])
	}
}
