package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	hull struct {
		Number int
		Planks int
	}
	reef struct{ Depth int }
)

// lastMomentOfWreck returns the last moment of a file whose tick 10 ends in a panic.
//
// A reef has no UID, and its index is 1. Two ships have the UID 1 in turn: the first until tick 4, and the second from
// tick 6. The system Sail takes a plank in each tick, and the last ones before it panics.
func lastMomentOfWreck() *debugcore.Debugger {
	folder := must(os.MkdirTemp("", "massdebug-"))
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "wreck.mdrec")
	recordWreck(path)
	return must(must(record.Open(path)).Last())
}

func recordWreck(path string) {
	world := ecs.NewWorld()
	reefs := generic.NewMap2[position, reef](&world)
	ships := generic.NewMap2[position, hull](&world)
	rock := reefs.NewWith(&position{X: 12}, &reef{Depth: 50})
	ship := ships.NewWith(&position{}, &hull{Number: 1, Planks: 30})
	d := must(debugcore.Attach(&world, debugcore.WithName("wreck"), debugcore.WithUID("hull.Number")))
	defer d.Close()

	defer func() { _ = recover() }()
	recorder := must(record.Start(d, record.Options{Path: path, EachSystem: true, Log: io.Discard}))
	defer recorder.Close()
	for tick := 1; ; tick++ {
		d.BeginSystem("Tide")
		_, bottom := reefs.Get(rock)
		bottom.Depth--
		switch tick {
		case 4:
			world.RemoveEntity(ship)
		case 6:
			ship = ships.NewWith(&position{}, &hull{Number: 1, Planks: 80})
		}
		d.BeginSystem("Sail")
		if world.Alive(ship) {
			at, body := ships.Get(ship)
			at.X = float32(tick)
			body.Planks--
			if tick == 10 {
				body.Planks = -5
				panic("aground")
			}
		}
		d.Tick()
	}
}
