// Couriers is a town with delivery drones and five bugs, the last of which ends it in a panic.
// docs/guides/hunting.md finds them all from its recording.
//
//	go run ./examples/couriers run.mdrec
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/massdebug/massdebug"
	"github.com/massdebug/massdebug/debugcore"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("give the file to record to, as in: couriers run.mdrec")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	t := newTown()
	s, err := massdebug.Start(t.world, massdebug.Config{
		Path:    path,
		Options: []debugcore.Option{debugcore.WithName("couriers"), debugcore.WithUID("Serial")},
	})
	if err != nil {
		return err
	}
	defer s.Close()

	systems := []struct {
		name string
		run  func()
	}{
		{"Price", t.price},
		{"Order", t.order},
		{"Assign", t.assign},
		{"Fly", t.fly},
		{"Avoid", t.avoid},
		{"Deliver", t.deliver},
		{"Service", t.service},
		{"Cancel", t.cancel},
		{"Fade", t.fade},
	}
	for t.tick = 1; t.tick <= 1000; t.tick++ {
		for _, system := range systems {
			s.BeginSystem(system.name)
			system.run()
		}
		s.Tick()
		if t.tick%100 == 0 {
			fmt.Println(t.report())
		}
	}
	return s.Close()
}
