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

func ExampleDebugger_Fingerprint() {
	type Sprite struct{ Frame int }
	fingerprint := func(frame int, exclude ...string) uint64 {
		world := arche.NewWorld()
		sprites := generic.NewMap1[Sprite](&world)
		sprites.NewWith(&Sprite{frame})
		d, err := debugcore.Attach(&world)
		if err != nil {
			log.Fatal(err)
		}
		defer d.Close()
		hash, _ := d.Fingerprint(exclude...)
		return hash
	}
	fmt.Println(fingerprint(1) == fingerprint(2))
	fmt.Println(fingerprint(1, "Sprite.Frame") == fingerprint(2, "Sprite.Frame"))
	// Output:
	// false
	// true
}

func ExampleDebugger_Select() {
	type Health struct{ Current, Max int }
	world := arche.NewWorld()
	units := generic.NewMap1[Health](&world)
	for _, current := range []int{80, 5, 30} {
		units.NewWith(&Health{current, 100})
	}
	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	table, _ := d.Select(debugcore.Query{Where: "has(Health)", SortBy: "Health.Current", Limit: 2})
	fmt.Println(table)
	// Output:
	// UID  entity  Health.Current
	// #2   2.0     5
	// #3   3.0     30
}

func ExampleDebugger_Summarize() {
	type Health struct{ Current, Max int }
	world := arche.NewWorld()
	units := generic.NewMap1[Health](&world)
	for _, current := range []int{75, 0, 25} {
		units.NewWith(&Health{current, 100})
	}
	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	s, _ := d.Summarize("", "Health.Current / Health.Max where Health.Current > 0")
	fmt.Println(s.Count, s.Min, s.Mean, s.Max)
	// Output: 2 0.25 0.5 0.75
}
