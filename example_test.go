package massdebug_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug"
	"github.com/massdebug/massdebug/debugcore"
)

type Tank struct{ Fuel int }

// A tripwire logs the first tick at which a search matches, and the system to blame.
func ExampleStart() {
	world := ecs.NewWorld()
	tanks := ecs.NewMap[Tank](world)
	truck := tanks.NewEntity(&Tank{Fuel: 100})

	s, err := massdebug.Start(world, massdebug.Config{
		Tripwires: []debugcore.Tripwire{{Name: "dry", Where: "Tank.Fuel < 0"}},
		Log:       os.Stdout,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	for range 50 {
		s.BeginSystem("Drive")
		tanks.Get(truck).Fuel -= 2
		s.BeginSystem("Leak")
		tanks.Get(truck).Fuel -= 3
		s.Tick()
	}
	// Output:
	// massdebug: tripwire "dry" tripped at tick 21, after Drive: 1 matched Tank.Fuel < 0
	//   #2 (entity 2.0): Tank.Fuel = -5
}

// The recorder answers a question that nobody thought of during the run.
func ExampleSession_Recorder() {
	world := ecs.NewWorld()
	tanks := ecs.NewMap[Tank](world)
	truck := tanks.NewEntity(&Tank{Fuel: 100})

	s, err := massdebug.Start(world, massdebug.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	for range 50 {
		s.BeginSystem("Drive")
		tanks.Get(truck).Fuel -= 2
		s.Tick()
	}
	onset, err := s.Recorder().First(context.Background(), "Tank.Fuel < 50")
	fmt.Println(onset.Tick, onset.System, err)
	// Output: 26 Drive <nil>
}
