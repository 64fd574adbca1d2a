package battle_test

import (
	"fmt"
	"log"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
)

func Example() {
	world := arche.NewWorld()
	agents := generic.NewMap5[battle.AgentTag, battle.Determinism, battle.EntityFlags, battle.Locating, battle.Collider](&world)
	agents.NewWith(
		&battle.AgentTag{},
		&battle.Determinism{UniqueID: 7},
		&battle.EntityFlags{Bits: battle.FlagActivated | battle.FlagSleeping},
		&battle.Locating{},
		&battle.Collider{Radius: 40, Height: 100},
	)

	d, err := debugcore.Attach(&world, battle.Vocabulary())
	if err != nil {
		log.Panic(err)
	}
	defer d.Close()

	for _, row := range d.CollectStats(nil) {
		if row.Total > 0 {
			fmt.Println(row.Key, row.Active)
		}
	}
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	frame, err := d.DrawWorld(settings)
	if err != nil {
		log.Panic(err)
	}
	for _, item := range frame.Items {
		fmt.Println(item.UID(), item.Shape, item.Radius, item.HalfHeight())
	}
	// Output:
	// Agent 1
	// AgentState.Sleeping 1
	// 7 Capsule 40 90
}
