package ecstest_test

import (
	"fmt"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/ecs/ecstest"
)

type childOf struct{ arche.Relation }

func newArcheWorld() ecstest.World[arche.Entity] {
	world := new(arche.NewWorld(4))
	storage := ecs.FromArche(world)
	id := func(component any) arche.ID { return arche.TypeID(world, reflect.TypeOf(component)) }
	set := func(e arche.Entity, component any) {
		if !world.Has(e, id(component)) {
			world.Add(e, id(component))
		}
		reflect.NewAt(reflect.TypeOf(component), world.Get(e, id(component))).Elem().Set(reflect.ValueOf(component))
	}
	return ecstest.World[arche.Entity]{
		Storage: func() ecs.Storage { return storage },
		Spawn:   func() arche.Entity { return world.NewEntity() },
		Remove:  world.RemoveEntity,
		Set:     set,
		Unset:   func(e arche.Entity, component any) { world.Remove(e, id(component)) },
		AddResource: func(pointer any) {
			world.Resources().Add(arche.ResourceTypeID(world, reflect.TypeOf(pointer).Elem()), pointer)
		},
		Relation: childOf{},
		Relate: func(e, target arche.Entity) {
			set(e, childOf{})
			world.Relations().Set(e, id(childOf{}), target)
		},
		Reset: world.Reset,
		WhileIterating: func(read func()) {
			query := world.Query(arche.All())
			defer query.Close()
			query.Next()
			read()
		},
		State: func() string { return fmt.Sprint(arche.ComponentIDs(world), world.IsLocked()) },
	}
}

func ExampleTestStorage() {
	fmt.Println(ecstest.TestStorage(newArcheWorld))
	// Output: <nil>
}
