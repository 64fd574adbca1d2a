package modeldebug_test

import (
	"fmt"

	"github.com/mlange-42/arche-model/model"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/modeldebug"
)

func Example() {
	m := model.New()
	m.AddUISystem(&modeldebug.System{
		Addr: "127.0.0.1:0",
		Tripwires: []debugcore.Tripwire{{
			Name:   "escaped",
			Where:  "Position.X > 41",
			OnTrip: func(trip debugcore.Trip) { fmt.Println(trip.Name, "at tick", trip.Tick) },
		}},
	})
	m.AddSystem(&drift{}) // adds 1 to Position.X on every tick

	m.Initialize()
	defer m.Finalize()
	for m.Update() && !m.Paused { // a trip pauses the model
		m.UpdateUI()
	}
	// Output: escaped at tick 42
}
