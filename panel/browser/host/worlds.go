package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/sim"
)

// optionalScenes are made only for the tests that ask for them.
var optionalScenes = map[string]func(*debugcore.Registry) *scene{
	"colony": newColony, "hive": newHive, "pool": newPool, "battle": newBattle,
	"apiary": newApiary, "meadow": newMeadow, "watch": newWatch, "guild": newGuild,
}

func (s *scene) attach(name string, registry *debugcore.Registry, options ...debugcore.Option) *scene {
	s.debugger = must(debugcore.Attach(&s.world, debugcore.WithName(name), debugcore.WithRegistry(registry),
		debugcore.WithControls(s), debugcore.Options(options...)))
	return s
}

// newColony returns 1,000 ants from 13 nests, on 4,224 grid nodes. The nodes have the lowest indices.
// Nothing is declared to the debugger.
func newColony(registry *debugcore.Registry) *scene {
	type (
		Position struct{ X, Y float64 }
		Node     struct{ Scent float64 }
		Ant      struct {
			Laden bool
			Nest  string
		}
	)
	s := &scene{world: ecs.NewWorld()}
	random := rand.New(rand.NewPCG(1, 2))
	nodes := generic.NewMap2[Position, Node](&s.world)
	ants := generic.NewMap2[Position, Ant](&s.world)
	for i := range 66 * 64 {
		nodes.NewWith(&Position{float64(i%66) * 10, float64(i/66) * 10}, &Node{float64(i % 66)})
	}
	for i := range 1000 {
		at := Position{random.Float64() * 650, random.Float64() * 630}
		ants.NewWith(&at, &Ant{Laden: i%4 == 0, Nest: string(rune('A' + i%13))})
	}
	return s.attach("colony", registry)
}

// newHive returns a world with only two entities, which keeps its state in resources. Stores.Honey
// equals the tick number.
func newHive(registry *debugcore.Registry) *scene {
	type (
		Position struct{ X, Y float64 }
		Stores   struct{ Honey, Pollen float64 }
		Eggs     struct{ Count int }
		Larvae   struct{ Count int }
		Pupae    struct{ Count int }
		Drones   struct{ Count int }
		Nurses   struct{ Count int }
		Foragers struct{ Count int }
		Queen    struct{ Name string }
	)
	s := &scene{world: ecs.NewWorld()}
	stores := &Stores{}
	eggs := &Eggs{}
	foragers := &Foragers{}
	ecs.AddResource(&s.world, stores)
	ecs.AddResource(&s.world, eggs)
	ecs.AddResource(&s.world, foragers)
	ecs.AddResource(&s.world, &Larvae{300})
	ecs.AddResource(&s.world, &Pupae{200})
	ecs.AddResource(&s.world, &Drones{40})
	ecs.AddResource(&s.world, &Nurses{1_000_001})
	ecs.AddResource(&s.world, &Queen{"Mab"})
	patches := generic.NewMap1[Position](&s.world)
	patches.NewWith(&Position{0, 0})
	patches.NewWith(&Position{100, 50})
	s.advance = func() {
		season := math.Sin(float64(s.ticks) / 40)
		stores.Honey = float64(s.ticks)
		eggs.Count = int(800 + 600*season)
		foragers.Count = int(5000 - 900*season)
	}
	return s.attach("hive", registry)
}

// newPool returns 150 shots in rows of 15, of which the last 50 are pooled, and a stray at x = -1e6.
// The command "respawn" gives each shot a UID that is 1,000 higher.
func newPool(registry *debugcore.Registry) *scene {
	type (
		shot struct {
			Live  bool
			Armed uint8
			Flags uint32
			Range float32
		}
		anchor struct{ Depth int }
	)
	s := &scene{world: ecs.NewWorld()}
	shots := generic.NewMap3[position, serial, shot](&s.world)
	anchors := generic.NewMap3[position, serial, anchor](&s.world)
	for i := range 150 {
		at := position{X: float32(i%15) * 10, Y: float32(i/15) * 10}
		state := shot{Live: i < 100, Armed: uint8(i % 2), Flags: 1<<20 + uint32(i%3), Range: 1e6 + float32(i)/8}
		s.units = append(s.units, shots.NewWith(&at, &serial{uint64(i + 1)}, &state))
	}
	anchors.NewWith(&position{X: -1e6}, &serial{999}, &anchor{7})
	return s.attach("pool", registry,
		debugcore.WithUID("serial.N"),
		debugcore.WithUnit(1),
		debugcore.WithCategories(
			debugcore.Category{Key: "Shot", With: []string{"shot"}, Active: debugcore.Is("shot.Live", true)},
			debugcore.Category{Key: "Anchor", With: []string{"anchor"}},
		),
		debugcore.WithStates(debugcore.EnumStates("Shot", "shot.Armed", "Safe", "Hot")...),
	)
}

func (s *scene) respawn() {
	serials := generic.NewMap[serial](&s.world)
	for _, unit := range s.units {
		serials.Get(unit).N += 1000
	}
}

// newBattle returns a battle that stands still.
func newBattle(registry *debugcore.Registry) *scene {
	battle := must(sim.New(sim.Config{Scene: sim.Battle, Entities: 30_000, Seed: 1}))
	debugger := must(debugcore.Attach(battle.World(), battle.Options(), debugcore.WithRegistry(registry)))
	return &scene{debugger: debugger}
}

// newApiary returns a model of 37 resources and 500 cohorts, in which only two patches have a position.
func newApiary(registry *debugcore.Registry) *scene {
	type (
		Cohort struct{ Bees int }
		Comb   struct{ Honey [][]float64 }
	)
	s := &scene{world: ecs.NewWorld()}
	for i := range 36 {
		field := reflect.StructField{Name: fmt.Sprint("Count", i), Type: reflect.TypeFor[int]()}
		resource := reflect.StructOf([]reflect.StructField{field})
		s.world.Resources().Add(ecs.ResourceTypeID(&s.world, resource), reflect.New(resource).Interface())
	}
	ecs.AddResource(&s.world, &Comb{[][]float64{{1, 2}, {3, 4}}})
	cohorts := generic.NewMap1[Cohort](&s.world)
	cohorts.NewBatch(500)
	patches := generic.NewMap1[position](&s.world)
	patches.NewWith(&position{})
	patches.NewWith(&position{X: 100, Y: 50})
	return s.attach("apiary", registry)
}

// newMeadow returns 50 bees in pixels, and 10 patches whose X and Y count cells.
func newMeadow(registry *debugcore.Registry) *scene {
	type (
		Position    struct{ X, Y float64 }
		FlowerPatch struct {
			X, Y   int
			Nectar float64
		}
	)
	s := &scene{world: ecs.NewWorld()}
	bees := generic.NewMap1[Position](&s.world)
	patches := generic.NewMap1[FlowerPatch](&s.world)
	for i := range 50 {
		bees.NewWith(&Position{float64(i%10) * 80, float64(i/10) * 120})
	}
	for i := range 10 {
		patches.NewWith(&FlowerPatch{X: 2 * i, Y: i})
	}
	return s.attach("meadow", registry)
}

// newWatch returns a thief at the origin, and two sentries whose cones are 62 m long. Only one cone reaches him.
func newWatch(registry *debugcore.Registry) *scene {
	type sight struct{ Range, Yaw float32 }
	s := &scene{world: ecs.NewWorld()}
	guards := generic.NewMap2[position, sight](&s.world)
	guards.NewWith(&position{}, &sight{})
	guards.NewWith(&position{X: -60}, &sight{Range: 62})
	guards.NewWith(&position{X: 300}, &sight{Range: 62})
	cone := debugcore.Layer{Name: "Cone", Draw: debugcore.Sector("sight.Range", "sight.Yaw", 0.1, drawq.Green)}
	return s.attach("watch", registry, debugcore.WithUnit(1), debugcore.WithLayers(cone),
		debugcore.WithDimensions(3), debugcore.WithUpAxis(drawq.ZUp))
}

// newGuild returns a rock, and three archetypes whose long names differ only at the end.
func newGuild(registry *debugcore.Registry) *scene {
	type (
		AgentAppearance struct{}
		AgentBehaviour  struct{}
		AgentInventory  struct{}
		Sleeping        struct{}
		Wounded         struct{}
	)
	s := &scene{world: ecs.NewWorld()}
	agents := generic.NewMap4[position, AgentAppearance, AgentBehaviour, AgentInventory](&s.world)
	sleeping := ecs.ComponentID[Sleeping](&s.world)
	wounded := ecs.ComponentID[Wounded](&s.world)
	for i, tags := range [][]ecs.ID{{sleeping}, {wounded}, {sleeping, wounded}} {
		agent := agents.NewWith(&position{X: float32(i)}, &AgentAppearance{}, &AgentBehaviour{}, &AgentInventory{})
		s.world.Add(agent, tags...)
	}
	rocks := generic.NewMap1[position](&s.world)
	rocks.NewWith(&position{Y: 1})
	return s.attach("guild", registry)
}
