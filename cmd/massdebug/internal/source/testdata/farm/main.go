// Farm uses Ark with no scheduler. A comment such as "= Sow write Plot.Kind" marks each statement that a question must
// list.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"sort"

	"github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug"
)

type Crop int8

const (
	Weed Crop = iota - 1
	Fallow
	Wheat
	Rye
	Default = Wheat
)

type Coins int

const Fortune Coins = 3

type Vec struct{ X, Y float64 }

func (v *Vec) Add(by Vec) {
	v.X += by.X // = Walk write Position.X; Walk write Position.Vec.X; Blow write Velocity.X; Walk write Position
	v.Y += by.Y // = Walk write Position
}

type (
	Position struct{ Vec }
	Velocity struct{ Vec }
	Plot     struct {
		Kind   Crop
		Worth  Coins
		Layers [3]int
	}
	Route         struct{ Stops, Visited []int }
	Buffer[T any] struct{ Items []T }
	Ripe          struct{}
	Barn          struct {
		Goods   map[string]int
		Wet     [][]int
		Dry     [][]int
		Manager *Person
		Tool    Tool
	}
	Person struct{ Age int }
	Dice   struct{ *rand.Rand }
)

type Tool interface{ Wear() }

type Hoe struct{ Uses int }

func (h *Hoe) Wear() { h.Uses++ } // = Store write Barn.Tool.Uses; Store write Barn.Tool.(*Hoe).Uses

func push[T any](b *Buffer[T], item T) {
	b.Items = append(b.Items, item) // = Plan write Buffer[int].Items[0]; Sow write Buffer[Crop].Items
}

type farm struct {
	world   *ecs.World
	session *massdebug.Session
	hook    func(string)
	tick    int
	hand    ecs.Entity
	plot    ecs.Entity
	scratch []int
	spare   []int
	wet     [][]int
}

func (f *farm) begin(name string) {
	if f.session != nil {
		f.session.BeginSystem(name)
	}
}

func (f *farm) run(name string, system func()) {
	if f.hook != nil {
		f.hook(name)
	}
	system()
}

func main() {
	f := &farm{world: ecs.NewWorld(), scratch: make([]int, 4), spare: make([]int, 4)}
	barn := &Barn{Goods: map[string]int{}, Manager: &Person{}, Tool: &Hoe{}}
	barn.Wet = [][]int{{0}}
	barn.Dry = [][]int{{0}}
	f.wet = barn.Wet
	ecs.AddResource(f.world, barn)
	ecs.AddResource(f.world, &Dice{rand.New(rand.NewPCG(1, 2))})
	hands := ecs.NewMap4[Position, Velocity, Route, Buffer[int]](f.world)
	f.hand = hands.NewEntity(&Position{}, &Velocity{}, &Route{}, &Buffer[int]{})
	f.plot = ecs.NewMap2[Plot, Buffer[Crop]](f.world).NewEntity(&Plot{}, &Buffer[Crop]{})
	f.hook = func(string) {}
	var err error
	f.session, err = massdebug.Start(f.world, massdebug.Config{Path: os.Args[1]})
	if err != nil {
		log.Fatal(err)
	}
	defer f.session.Close()
	f.hook = f.session.BeginSystem
	for f.tick = 1; f.tick <= 20; f.tick++ {
		at, speed := ecs.NewMap2[Position, Velocity](f.world).Get(f.hand)
		f.begin("Blow")
		speed.Add(Vec{1, 0})
		f.begin("Walk")
		at.Add(speed.Vec)
		f.run("Sow", f.sow)
		f.run("Plan", f.plan)
		f.run("Store", func() { f.store(barn) })
		f.session.BeginSystem(fmt.Sprint("Reap ", f.tick%2))
		f.reap()
		f.session.Tick()
		at.X = min(at.X, 100)
	}
}

func (f *farm) sow() {
	plot, log := ecs.NewMap2[Plot, Buffer[Crop]](f.world).Get(f.plot)
	copied := *plot
	copied.Kind = Weed
	if f.tick == 5 {
		plot.Kind = Rye // = Sow write Plot.Kind
		plot.Worth = Fortune
	}
	if f.tick == 9 {
		*plot = copied // = Sow write Plot.Kind; Sow write Plot.Layers[1]
	}
	plot.Layers[0]++
	plot.Layers[1]++ // = Sow write Plot.Layers[1]
	deepen(&plot.Layers[f.tick%3], func(depth *int) {
		*depth *= 2 // = Sow write Plot.Layers[1]
	})
	fmt.Sprint(plot)
	push(log, plot.Kind)
	ecs.GetResource[Dice](f.world).IntN(6) // = Sow write Dice.Rand.src.hi
}

func deepen(depth *int, how func(*int)) { how(depth) }

func (f *farm) plan() {
	route, buffer := ecs.NewMap2[Route, Buffer[int]](f.world).Get(f.hand)
	f.scratch[0] = f.tick // = Plan write Route.Stops[0]
	f.spare[0] = f.tick
	ecs.NewMap1[Plot](f.world).Get(f.plot).Layers[1] = 0            // = Plan write Plot.Layers[1]
	route.Stops = f.scratch[:2]                                     // = Plan write Route.Stops[0]
	copy(route.Stops, f.spare)                                      // = Plan write Route.Stops[0]
	slices.Reverse(route.Stops)                                     // = Plan write Route.Stops[0]
	clear(route.Visited)                                            // = Plan write Route.Visited
	sort.Slice(route.Visited, func(i, j int) bool { return i < j }) // = Plan write Route.Visited
	slices.Sort(f.spare)
	if slices.Contains(route.Stops, 3) {
		push(buffer, 1)
	}
}

func (f *farm) store(barn *Barn) {
	barn.Goods["wood"]++      // = Store write Barn.Goods["wood"]; Store write Barn.Goods
	barn.Goods["hay"]++       // = Store write Barn.Goods
	delete(barn.Goods, "hay") // = Store write Barn.Goods
	for name := range barn.Goods {
		if f.tick == 7 {
			delete(barn.Goods, name) // = Store write Barn.Goods["wood"]; Store write Barn.Goods
		}
	}
	for _, row := range f.wet {
		row[0]++ // = Store write Barn.Wet[0][0]
	}
	barn.Dry[0] = append(barn.Dry[0], 1) // = Store write Barn.Dry[0][2]
	if f.tick == 15 {
		return
	}
	barn.Manager.Age++ // = Store write Barn.Manager.Age
	visitor := &Person{}
	visitor.Age++
	barn.Tool.Wear()
}

func (f *farm) reap() {
	ripe := ecs.NewMap1[Ripe](f.world)
	if f.tick%4 == 1 {
		ripe.Add(f.plot, &Ripe{}) // = Reap 1 add component Ripe
	}
	if f.tick%4 == 3 {
		ecs.NewExchange1[Velocity](f.world).Removes(ecs.C[Ripe]()).Remove(f.plot) // = Reap 1 remove component Ripe
	}
	crow := ecs.NewMap1[Position](f.world).NewEntity(&Position{}) // = Reap 1 create Position
	ecs.NewMap[Position](f.world).Set(crow, &Position{})          // = Reap 1 write Position.Y
	f.world.RemoveEntity(crow)                                    // = Reap 1 remove
}
