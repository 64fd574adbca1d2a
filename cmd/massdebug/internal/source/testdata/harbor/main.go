// Harbor uses Arche's IDs with no scheduler, and keeps its systems in several kinds of table.
package main

import (
	"log"
	"os"
	"reflect"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug"
)

type (
	Hull   struct{ Depth int }
	Moored struct{ ecs.Relation }
	Flag   struct{}
	Tide   struct{ Level int }
)

var (
	world                    = ecs.NewWorld()
	hullID, mooredID, flagID ecs.ID
	ship                     ecs.Entity
)

func hull() *Hull { return (*Hull)(world.Get(ship, hullID)) }

type stage struct {
	title string
	do    func()
}

var stages []stage

func register(title string, do func()) { stages = append(stages, stage{title, do}) }

type named interface {
	Name() string
	Run()
}

type loader struct{}

func (loader) Name() string { return "Load" }
func (loader) Run()         { hull().Depth += 2 } // = Load write Hull.Depth

type pump struct{}

func (*pump) Name() string { return "Pump" }
func (*pump) Run()         { hull().Depth-- } // = Pump write Hull.Depth

type Leak struct{}

func (Leak) Run() { hull().Depth++ } // = Leak write Hull.Depth

type Patch struct{}

func (Patch) Run() { *(*int)(world.Get(ship, hullID)) -= 1 } // = Patch write Hull.Depth

func rise() {
	world.Resources().Get(ecs.ResourceID[Tide](&world)).(*Tide).Level++ // = Rise write Tide.Level
}

func ebb() {
	tide := generic.NewResource[Tide](&world)
	tide.Get().Level-- // = Ebb write Tide.Level
}

func launch() {
	pier := world.NewEntity(flagID) // = Launch create Flag
	boats := ecs.NewBuilder(&world, hullID, mooredID).WithRelation(mooredID)
	boat := boats.New(pier)                                             // = Launch create Hull
	world.Add(boat, flagID)                                             // = Launch add component Flag; Launch create Flag
	world.Relations().Set(boat, mooredID, ship)                         // = Launch write Moored
	world.Set(boat, hullID, &Hull{})                                    // = Launch write Hull.Depth
	world.Remove(boat, mooredID)                                        // = Launch remove component Moored
	generic.NewExchange(&world).Removes(generic.T[Flag]()).Remove(boat) // = Launch remove component Flag
	world.Batch().RemoveEntities(ecs.All(flagID))                       // = Launch remove
}

func main() {
	hullID = ecs.ComponentID[Hull](&world)
	mooredID = ecs.ComponentID[Moored](&world)
	flagID = ecs.ComponentID[Flag](&world)
	ship = world.NewEntity(hullID)
	ecs.AddResource(&world, &Tide{})
	register("Rise", rise)
	register("Ebb", ebb)
	byName := map[string]func(){
		"Launch": launch,
		"Sink":   func() { hull().Depth = 9 }, // = Sink write Hull.Depth
	}
	s, err := massdebug.Start(&world, massdebug.Config{Path: os.Args[1]})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	for range 10 {
		for _, stage := range stages {
			s.BeginSystem(stage.title)
			stage.do()
		}
		for name, do := range byName {
			s.BeginSystem(name)
			do()
		}
		for _, system := range []named{loader{}, &pump{}} {
			s.BeginSystem(system.Name())
			system.Run()
		}
		for _, system := range []interface{ Run() }{Leak{}, Patch{}} {
			s.BeginSystem(reflect.TypeOf(system).Name())
			system.Run()
		}
		for i, name := range []string{"Hoist", "Lower"} {
			s.BeginSystem(name)
			[]func(){rise, ebb}[i]()
		}
		s.Tick()
	}
}
