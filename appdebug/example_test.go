package appdebug_test

import (
	"fmt"
	"io"

	"github.com/mlange-42/ark-tools/app"
	"github.com/mlange-42/ark-tools/system"

	"github.com/massdebug/massdebug/appdebug"
	"github.com/massdebug/massdebug/debugcore"
)

func Example() {
	a := app.New()
	a.AddUISystem(&appdebug.System{Log: io.Discard, Tripwires: []debugcore.Tripwire{{
		Name: "escaped", Where: "Position.X > 41", EachSystem: true,
		OnTrip: func(trip debugcore.Trip) { fmt.Println(trip.Name, "at tick", trip.Tick, "after", trip.System) },
	}}})
	a.AddSystem(&Drift{}) // adds 1 to Position.X on every tick
	a.AddSystem(&system.FixedTermination{Steps: 100})
	a.Run()
	// Output: escaped at tick 42 after Drift
}
