package record_test

import (
	"context"
	"fmt"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func ExampleRecording_Suspects() {
	type Purse struct{ Coins int }
	world := ecs.NewWorld()
	purses := generic.NewMap1[Purse](&world)
	buyer := purses.NewWith(&Purse{5000})
	seller := purses.NewWith(&Purse{0})
	d, err := debugcore.Attach(&world)
	if err != nil {
		panic(err)
	}
	defer d.Close()
	rec, err := record.Start(d, record.Options{EachSystem: true})
	if err != nil {
		panic(err)
	}
	defer rec.Close()

	for tick := 1; tick <= 300; tick++ {
		d.BeginSystem("Trade")
		price := 5 + tick%7
		purses.Get(seller).Coins += price
		if tick == 200 {
			price-- // the bug: only the buyer gets the discount
		}
		purses.Get(buyer).Coins -= price
		d.Tick()
	}

	found, err := rec.Suspects(context.Background(), record.SuspectOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(found.List[0].Lead)
	// Output: tick 200, Trade: Trade changed the total of Purse.Coins by +1. It had always left that as it was, in 199 ticks.
}
