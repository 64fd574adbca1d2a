package debugcore_test

import (
	"fmt"
	"log"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
)

func ExampleDebugger_Find() {
	type Health struct{ Current, Max float32 }
	world := arche.NewWorld()
	units := generic.NewMap1[Health](&world)
	for _, current := range []float32{80, -5, 130} {
		units.NewWith(&Health{current, 100})
	}
	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}

	found, _ := d.Find("Health.Current < 0 || Health.Current > Health.Max", 1)
	inspection, _ := d.Inspect(found.Entities[0])
	fmt.Println(found.Matched, "matched, first", inspection)
	_ = d.Close()
	// Output:
	// 2 matched, first #2 (entity 2.0)
	//   Health: {Current:-5 Max:100}
}

func ExampleDebugger_AddTripwire() {
	type Health struct{ Current float32 }
	world := arche.NewWorld()
	units := generic.NewMap1[Health](&world)
	unit := units.NewWith(&Health{100})
	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}

	_ = d.AddTripwire(debugcore.Tripwire{
		Name:   "overkill",
		Where:  "Health.Current < 0",
		OnTrip: func(trip debugcore.Trip) { fmt.Println(trip) },
	})
	for range 10 {
		units.Get(unit).Current -= 30
		d.Tick()
	}
	_ = d.Close()
	// Output:
	// tripwire "overkill" tripped at tick 4: 1 matched Health.Current < 0
	//   #1 (entity 1.0): Health.Current = -20
}

func ExampleDiff() {
	type Health struct{ Current float32 }
	run := func(damage float32) *debugcore.Debugger {
		world := arche.NewWorld()
		units := generic.NewMap1[Health](&world)
		units.NewWith(&Health{100 - damage})
		d, err := debugcore.Attach(&world)
		if err != nil {
			log.Fatal(err)
		}
		return d
	}
	a, b := run(10), run(10.5)
	defer a.Close()
	defer b.Close()

	differences, _ := debugcore.Diff(a, b, 10)
	fmt.Println(differences)
	// Output: #1 Health.Current: 90 != 89.5
}
