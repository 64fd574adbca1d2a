package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	mood     uint8
	ailments uint8
	sheep    struct {
		Mood     mood
		Ailments ailments
		Age      int64
	}
	dog    struct{ Tricks []int }
	fleece struct{ Weight float64 }

	calendar struct{ Tick int64 }
	grass    struct{ Cells [8][12]float32 }
	soil     struct {
		Width int
		Plots []struct{ Wet, Seeds int }
	}
	barn    struct{ Hay []byte }
	current struct{ Speed float64 }
)

func (m mood) String() string { return [...]string{"Calm", "Hungry", "Scared"}[m%3] }

func (a ailments) String() string {
	names := []string{"SufferingFromTheColdOfWinter"}
	for bit, name := range []string{"Limping", "Coughing"} {
		if a&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

// farm is a recorded world in which one of everything happens. Sheep 1 to 5 stand in a row, two more share the UID 7,
// and the dog is number 9. Only sheep 1 has a fleece. The dog's category is also named like a component.
type farm struct {
	scene
	recorder *record.Recorder
	// gust is added to the wind in ticks 12 to 14, and from tick 30 on.
	gust float64
	// hay is how many bytes the barn holds in ticks 22 to 24.
	hay int
}

func newFarm(registry *debugcore.Registry, options record.Options) *farm {
	f := &farm{scene: scene{world: ecs.NewWorld()}}
	ecs.AddResource(&f.world, &weather{})
	ecs.AddResource(&f.world, &calendar{})
	ecs.AddResource(&f.world, &grass{})
	ecs.AddResource(&f.world, &soil{Width: 5, Plots: make([]struct{ Wet, Seeds int }, 15)})
	ecs.AddResource(&f.world, &barn{})
	ecs.AddResource(&f.world, &current{})
	ecs.GetResource[soil](&f.world).Plots[7].Seeds = 3
	for i, uid := range []uint64{1, 2, 3, 4, 5, 7, 7} {
		f.addSheep(uid, float32(10*i))
	}
	fleeces := generic.NewMap1[fleece](&f.world)
	fleeces.Assign(f.units[0], &fleece{1.0 / 3})
	dogs := generic.NewMap4[position, serial, health, dog](&f.world)
	f.units = append(f.units, dogs.NewWith(&position{Y: 20}, &serial{9}, &health{900, 900}, &dog{[]int{1, 2, 3}}))

	f.debugger = must(debugcore.Attach(&f.world,
		debugcore.WithName("farm"), debugcore.WithRegistry(registry), debugcore.WithControls(f),
		debugcore.WithClock(func() int64 { return f.ticks }), debugcore.WithUID("serial.N"), debugcore.WithUnit(1),
		debugcore.WithCategories(
			debugcore.Category{Key: "Flock", With: []string{"sheep"}},
			debugcore.Category{Key: "Dog", With: []string{"dog"}, Aliases: []string{"health"}}),
		debugcore.WithStates(
			debugcore.State{Key: "Calm", Category: "Flock", When: debugcore.Is("sheep.Mood", mood(0))},
			debugcore.State{Key: "Upset", Category: "Flock", When: debugcore.Not(debugcore.Is("sheep.Mood", mood(0)))})))
	options.Log = io.Discard
	options.EachSystem = true
	f.recorder = must(record.Start(f.debugger, options))
	f.advance = f.runSystems
	return f
}

func (f *farm) addSheep(uid uint64, hp float32) {
	flock := generic.NewMap4[position, serial, health, sheep](&f.world)
	at := position{X: 10 * float32(len(f.units))}
	ewe := sheep{Age: f.ticks, Ailments: ailments(uid % 3)}
	f.units = append(f.units, flock.NewWith(&at, &serial{uid}, &health{hp, 100}, &ewe))
}

func (f *farm) runSystems() {
	for _, system := range []struct {
		name string
		run  func()
	}{{"Date", f.date}, {"Age", f.age}, {"Graze", f.graze}, {"Heal", f.heal}, {"Herd", f.herd}} {
		f.debugger.BeginSystem(system.name)
		system.run()
	}
}

// date keeps the calendar and the weather. The wind is 1, but for a storm in tick 1,234.
func (f *farm) date() {
	ecs.GetResource[calendar](&f.world).Tick = f.ticks
	wind := &ecs.GetResource[weather](&f.world).Wind
	*wind = 1
	if f.ticks == 1234 {
		*wind = 99
	}
	if 12 <= f.ticks && f.ticks <= 14 || f.ticks >= 30 {
		*wind += f.gust
	}
	store := ecs.GetResource[barn](&f.world)
	store.Hay = nil
	if 22 <= f.ticks && f.ticks <= 24 {
		store.Hay = make([]byte, f.hay)
	}
}

// age passes over sheep 3 in tick 20. The whole flock is calm until tick 35, and then most of it is upset.
func (f *farm) age() {
	flock := generic.NewMap[sheep](&f.world)
	for i, unit := range f.units {
		if !f.world.Alive(unit) || !flock.Has(unit) || i == 2 && f.ticks == 20 {
			continue
		}
		flock.Get(unit).Age = f.ticks
		flock.Get(unit).Mood = 0
		if f.ticks > 35 && i != 4 {
			flock.Get(unit).Mood = mood(1 + i%2)
		}
	}
}

// graze sets the health of sheep 1 to the tick's number, and heal adds a half in even ticks.
func (f *farm) graze() {
	healths := generic.NewMap[health](&f.world)
	healths.Get(f.units[0]).Current = float32(f.ticks)
	ecs.GetResource[grass](&f.world).Cells[2][3] = float32(f.ticks)
}

func (f *farm) heal() {
	healths := generic.NewMap[health](&f.world)
	if f.ticks%2 == 0 {
		healths.Get(f.units[0]).Current += 0.5
	}
}

// herd teaches the dog a trick in tick 5. It sells sheep 2 in tick 42, and gives its UID to a lamb in tick 44.
func (f *farm) herd() {
	switch f.ticks {
	case 5:
		dogs := generic.NewMap[dog](&f.world)
		tricks := &dogs.Get(f.units[7]).Tricks
		*tricks = slices.Insert(*tricks, 0, 50)
	case 42:
		f.world.RemoveEntity(f.units[1])
	case 44:
		f.addSheep(2, 500)
	}
}

// runTo runs the ticks up to one, and pauses there.
func (f *farm) runTo(last int64) {
	for f.ticks < last {
		f.paused = false
		f.tick()
	}
	f.paused = true
}

// farmInWay returns the debugger to open on for one way of serving a farm, and any world that goes on ticking.
func farmInWay(way string, registry *debugcore.Registry) (*debugcore.Debugger, *scene) {
	switch way {
	case "full":
		f := newFullFarm(registry)
		return f.debugger, &f.scene
	case "long":
		f := newFarm(nil, record.Options{})
		f.runTo(1700)
		return lastSavedTick(f.recorder), nil
	case "windy":
		return newWindyFarm(), nil
	case "files":
		return newFarmFiles(registry), nil
	}
	f := newFarm(registry, record.Options{})
	f.runTo(40)
	return f.debugger, &f.scene
}

// newFullFarm runs a farm whose recorder forgets a tick for each that it records.
func newFullFarm(registry *debugcore.Registry) *farm {
	f := newFarm(registry, record.Options{Memory: 16 << 20})
	hay := make([]byte, 48<<10)
	f.advance = func() {
		f.runSystems()
		for i := range hay {
			hay[i] += byte(1 + i%7)
		}
		ecs.GetResource[barn](&f.world).Hay = hay
	}
	for first, _ := f.recorder.Ticks(); first < 10; first, _ = f.recorder.Ticks() {
		f.runTo(f.ticks + 10)
	}
	f.paused = false
	return f
}

// newWindyFarm returns the last tick of a file in which the grass has more changes than a history holds.
func newWindyFarm() *debugcore.Debugger {
	f := newFarm(nil, record.Options{})
	f.advance = func() {
		f.debugger.BeginSystem("Blow")
		cells := &ecs.GetResource[grass](&f.world).Cells
		for row := range cells {
			for column := range cells[row] {
				cells[row][column] = float32(f.ticks)
			}
		}
	}
	f.runTo(1100)
	return lastSavedTick(f.recorder)
}

// newFarmFiles serves three files of one folder, as massdebug open does. Each has two runs, of 20 and of 40 ticks. The
// second has a gap from tick 22 to 24, and a trip at 33. The files differ in their gusts, and the last ends at tick 35.
func newFarmFiles(registry *debugcore.Registry) *debugcore.Debugger {
	folder := must(os.MkdirTemp("", "massdebug-"))
	defer os.RemoveAll(folder)
	var first *debugcore.Debugger
	for i, name := range []string{"calm", "gusty", "short"} {
		path := filepath.Join(folder, name+".mdrec")
		f := newFarm(nil, record.Options{Path: path, Memory: 24 << 20})
		f.gust = float64(i)
		f.hay = 32 << 20
		check(f.debugger.AddTripwire(debugcore.Tripwire{Name: "old", Where: "sheep.Age == 33"}))
		f.runTo(20)
		f.ticks = 0
		f.runTo([]int64{40, 40, 35}[i])
		_ = f.recorder.Close() // which reports the gap

		listed := debugcore.WithName("experiments/2027-01-02/sweep-of-the-wind/" + name + ".mdrec")
		last := must(must(record.Open(path, listed)).Last())
		check(registry.AddPast(last))
		if first == nil {
			first = last
		}
	}
	return first
}
