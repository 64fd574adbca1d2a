// This is the program of docs/guides/start.md, on Arche. The install check finds its bug.
package main

import (
	"log"
	"strings"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug"
)

type Battery struct{ Charge int }

func main() {
	world := ecs.NewWorld()
	rovers := generic.NewMap1[Battery](&world)
	for i := range 100 {
		rovers.NewWith(&Battery{Charge: i})
	}
	batteries := generic.NewFilter1[Battery]()

	s, err := massdebug.Start(&world, massdebug.Config{Dir: "crashes"})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	for tick := 1; tick <= 1000; tick++ {
		s.BeginSystem("Drive")
		for query := batteries.Query(&world); query.Next(); {
			battery := query.Get()
			if battery.Charge == 0 {
				battery.Charge = 100
			}
			battery.Charge--
		}
		s.BeginSystem("Frost")
		if tick == 230 {
			for query := batteries.Query(&world); query.Next(); {
				query.Get().Charge -= 3
			}
		}
		s.BeginSystem("Report")
		if tick%100 == 0 {
			for query := batteries.Query(&world); query.Next(); {
				_ = strings.Repeat("|", query.Get().Charge)
			}
		}
		s.Tick()
	}
}
