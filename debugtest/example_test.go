package debugtest_test

import (
	"fmt"
	"log"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
)

// In a test, Attach and Lockstep do the same, and fail it with this report.
func ExampleFirstDivergence() {
	run := func(s *sim, step func()) debugtest.Run {
		d, err := debugcore.Attach(&s.world)
		if err != nil {
			log.Fatal(err)
		}
		return debugtest.Run{Debugger: d, Step: step}
	}
	before, after := newSim(100), newSim(100)
	a := run(before, before.step)
	b := run(after, func() {
		after.step()
		if after.ticks == 12 { // a change that was meant to change nothing
			position, _, _ := after.units.Get(after.entities[42])
			position.X = 0
		}
	})
	defer a.Debugger.Close()
	defer b.Debugger.Close()

	divergence, err := debugtest.FirstDivergence(a, b, 1000)
	if err != nil {
		fmt.Println(err)
		return
	}
	first := divergence.Differences.List[0]
	fmt.Println(divergence.Tick, first.UID, first.Component, first.Field, first.A, first.B)
	// Output: 12 142 Position X 12 0
}
