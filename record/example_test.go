package record_test

import (
	"context"
	"fmt"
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
		panic(err)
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

type Tank struct{ Litres int }

// newCar returns a debugger on a world with one car, and a function that plays a tick. The tank leaks in tick 5.
func newCar() (d *debugcore.Debugger, playTick func()) {
	world := ecs.NewWorld()
	tanks := generic.NewMap1[Tank](&world)
	car := tanks.NewWith(&Tank{50})
	d, err := debugcore.Attach(&world)
	if err != nil {
		panic(err)
	}
	tick := 0
	return d, func() {
		tick++
		d.BeginSystem("Drive")
		tanks.Get(car).Litres--
		d.BeginSystem("Leak")
		if tick == 5 {
			tanks.Get(car).Litres -= 100
		}
		d.Tick()
	}
}

func ExampleRecording_First() {
	d, playTick := newCar()
	defer d.Close()
	rec, err := record.Start(d, record.Options{EachSystem: true})
	if err != nil {
		panic(err)
	}
	defer rec.Close()
	for range 10 {
		playTick()
	}

	onset, err := rec.First(context.Background(), "Tank.Litres < 0")
	if err != nil {
		panic(err)
	}
	fmt.Println(onset.Tick, onset.System)
	// Output: 5 Leak
}

func ExampleRecording_History() {
	d, playTick := newCar()
	defer d.Close()
	rec, err := record.Start(d, record.Options{EachSystem: true})
	if err != nil {
		panic(err)
	}
	defer rec.Close()
	for range 10 {
		playTick()
	}

	history, err := rec.Between(4, 5).History(context.Background(), "1.0", "Tank.Litres")
	if err != nil {
		panic(err)
	}
	for _, change := range history.Changes {
		fmt.Println(change.Tick, change.System, change.Old, change.New)
	}
	// Output:
	// 4 Drive 47 46
	// 5 Drive 46 45
	// 5 Leak 45 -55
}

func ExampleDiff() {
	// play records ten ticks of a car that gets some litres in tick 7.
	play := func(refill int) *record.Recorder {
		world := ecs.NewWorld()
		tanks := generic.NewMap1[Tank](&world)
		car := tanks.NewWith(&Tank{50})
		d, _ := debugcore.Attach(&world)
		defer d.Close()
		rec, _ := record.Start(d, record.Options{EachSystem: true})
		for tick := 1; tick <= 10; tick++ {
			d.BeginSystem("Drive")
			tanks.Get(car).Litres--
			d.BeginSystem("Refuel")
			if tick == 7 {
				tanks.Get(car).Litres += refill
			}
			d.Tick()
		}
		_ = rec.Stop() // keeps the ticks in memory
		return rec
	}
	a := play(20)
	defer a.Close()
	b := play(25)
	defer b.Close()

	result, err := record.Diff(context.Background(), a.Recording, b.Recording, record.DiffOptions{})
	if err != nil {
		panic(err)
	}
	parting := result.Parting // nil if the runs are the same
	fmt.Println(parting.Tick, parting.System)
	fmt.Println(parting.Differences[0])
	// Output:
	// 7 Refuel
	// #1 Tank.Litres: 63 != 68
}

func ExampleRecorder_SaveOnPanic() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "crash.mdrec")

	func() {
		defer func() { _ = recover() }() // only so that the example goes on
		d, playTick := newCar()
		defer d.Close()
		rec, err := record.Start(d, record.Options{})
		if err != nil {
			panic(err)
		}
		defer rec.Close()
		defer rec.SaveOnPanic(path)
		playTick()
		d.BeginSystem("Refuel")
		panic("no pump")
	}()

	r, err := record.Open(path)
	if err != nil {
		panic(err)
	}
	defer r.Close()
	mark := r.Info().Runs[0].Marks[0]
	fmt.Printf("after tick %d, in %s: %s\n", mark.Tick, mark.System, mark.Text)
	// Output: after tick 1, in Refuel: panic: no pump
}
