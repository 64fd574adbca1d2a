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

// newRegatta returns a recorded world that has had two runs, and is paused after the second. The
// first run has ticks 10, 20 and 50. The second has ticks 1 to 40, with a trip at 25.
//
// Each tick launches a boat, moves the first boat to x = tick, and strengthens the wind. At foulTick,
// the system Sail also damages the first boat.
func newRegatta(name string, foulTick int64, registry *debugcore.Registry) (*scene, *record.Recorder) {
	s := &scene{world: ecs.NewWorld()}
	ecs.AddResource(&s.world, &weather{})
	s.addUnit(position{})
	s.debugger = must(debugcore.Attach(&s.world,
		debugcore.WithName(name), debugcore.WithRegistry(registry), debugcore.WithControls(s),
		debugcore.WithClock(func() int64 { return s.ticks }), debugcore.WithUID("serial.N"), debugcore.WithUnit(1),
		debugcore.WithCategories(debugcore.Category{Key: "Boat", With: []string{"health"}})))
	recorder := must(record.Start(s.debugger, record.Options{Log: io.Discard, EachSystem: true}))
	positions := generic.NewMap[position](&s.world)
	healths := generic.NewMap[health](&s.world)
	s.advance = func() {
		s.debugger.BeginSystem("Launch")
		s.addUnit(position{X: float32(s.ticks), Y: float32(len(s.units)%7) * 3})
		s.debugger.BeginSystem("Sail")
		positions.Get(s.units[0]).X = float32(s.ticks)
		if s.ticks == foulTick {
			healths.Get(s.units[0]).Max--
		}
		s.debugger.BeginSystem("Blow")
		ecs.GetResource[weather](&s.world).Wind = float64(s.ticks)
	}
	runTick := func(tick int64) {
		s.ticks = tick - 1
		s.paused = false
		s.tick()
	}
	for _, tick := range []int64{10, 20, 50} {
		runTick(tick)
	}
	for tick := range int64(40) {
		if tick == 1 {
			check(s.debugger.AddTripwire(debugcore.Tripwire{Name: "<b>crowded</b>", Where: "health.Current >= 28"}))
		}
		runTick(tick + 1)
	}
	s.paused = true
	return s, recorder
}

// lastSavedTick saves the recording to a temporary file, and returns that file's last tick. The file
// is removed, but stays open.
func lastSavedTick(recorder *record.Recorder) *debugcore.Debugger {
	folder := must(os.MkdirTemp("", "massdebug-"))
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "regatta.mdrec")
	check(recorder.Save(path))
	file := must(record.Open(path))
	_, last := file.Ticks()
	return must(file.At(last))
}
