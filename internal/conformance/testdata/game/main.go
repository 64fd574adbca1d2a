// Command game reads a world that holds a library's objects, in every way that walks values unasked.
package main

import (
	"container/list"
	"fmt"
	"math/big"
	"math/rand/v2"

	"example.com/colony"
	"example.com/colony/parts"
	"example.com/gfx"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
)

type (
	Sprite struct {
		image *gfx.Image
		Held  any
		Alpha float32
	}
	Values struct {
		Big    *big.Int
		Random *rand.Rand
		Matrix gfx.Matrix
		Price  gfx.Money
		Queue  *list.List
		notes  map[string]int
	}
	Index   struct{ Tree *gfx.Tree }
	Opened  struct{ Tree any }
	Secrets struct{ Key map[string]string }
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	world := new(ecs.NewWorld())
	image := gfx.NewImage("logo")
	queue := list.New()
	queue.PushBack("job")
	world.NewEntity(ecs.ComponentID[gfx.Transform](world))
	ecs.AddResource(world, image)
	ecs.AddResource(world, colony.NewNest())
	ecs.AddResource(world, &Values{
		big.NewInt(77), rand.New(rand.NewPCG(5, 6)), gfx.NewMatrix(1, 2), gfx.NewMoney(250), queue, map[string]int{"a": 1},
	})
	ecs.AddResource(world, &Index{gfx.NewTree("oak")})
	ecs.AddResource(world, &Opened{gfx.NewTree("elm")})
	ecs.AddResource(world, &Secrets{map[string]string{"door": "open sesame"}})
	d := must(debugcore.Attach(world, debugcore.WithOpen(Opened{}), debugcore.WithClosed(Secrets{})))
	defer d.Close()
	resources := func(when string) {
		for _, resource := range must(d.Resources()) {
			fmt.Println(when, resource.Name, resource.Text)
		}
	}
	resources("before")

	ants := generic.NewMap2[parts.Ant, Sprite](world)
	ants.NewWith(&parts.Ant{}, &Sprite{image, image, 1})
	labels := debugcore.DefaultOverlaySettings()
	labels.Enable = true
	for _, name := range d.WatchableFragmentNames() {
		for _, property := range d.WatchablePropertyNames(name) {
			labels.Overlays = append(labels.Overlays, debugcore.Overlay{Category: "All", Fragment: name, Property: property})
		}
	}
	sums := map[uint64]bool{}
	for range 50 {
		must(d.Resources())
		must(d.Inspect(must(d.EntityByIndex(1))))
		must(d.DrawTextOverlays(labels))
		must(d.Find("nan(Sprite)", 1))
		sums[must(d.Fingerprint())] = true
	}
	resources("after")
	fmt.Println("fingerprints", len(sums))
	fmt.Println(must(debugcore.Diff(d, d, 1)))
	fmt.Println(d.Find(`len(Secrets.Key) > 0`, 0))
	fmt.Println(d.Find(`nan(Image)`, 0))
}
