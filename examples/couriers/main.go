// Couriers is a town with delivery drones and five bugs, the last of which ends it in a panic.
// docs/hunting.md finds them all from its recording.
//
//	go run ./examples/couriers run.mdrec
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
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
	d, err := arkdebug.Attach(t.world, debugcore.WithName("couriers"), debugcore.WithUID("Serial"))
	if err != nil {
		return err
	}
	defer d.Close()
	rec, err := record.Start(d, record.Options{EachSystem: true})
	if err != nil {
		return err
	}
	defer rec.Close()
	defer rec.SaveOnPanic(path)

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
			d.BeginSystem(system.name)
			system.run()
		}
		d.Tick()
		if t.tick%100 == 0 {
			fmt.Println(t.report())
		}
	}
	return rec.Save(path)
}
