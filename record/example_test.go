package record_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func Example() {
	type Fuel struct{ Litres int }
	world := ecs.NewWorld()
	tanks := generic.NewMap1[Fuel](&world)
	car := tanks.NewWith(&Fuel{50})

	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "run.mdrec")

	rec, _ := record.Start(d, record.Options{Path: path})
	for range 20 {
		tanks.Get(car).Litres -= 3
		d.Tick()
	}
	fmt.Println(rec.Close())

	// This could be another program, which has no type Fuel.
	r, _ := record.Open(path)
	defer r.Close()
	fmt.Println(r.Ticks())
	past, _ := r.At(10)
	fuel, _ := past.Summarize("", "Fuel.Litres")
	fmt.Println(fuel.Max, "litres at tick", past.TickNumber())
	// Output:
	// <nil>
	// 1 20
	// 20 litres at tick 10
}
