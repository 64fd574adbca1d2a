// Package ecstest checks that an adapter's [ecs.Storage] reads a world correctly and does not change
// it. The debugger sees a world only through its Storage, so an adapter that passes gets every feature.
//
//	func TestAdapter(t *testing.T) {
//		if err := ecstest.TestStorage(newWorld); err != nil {
//			t.Fatal(err)
//		}
//	}
//
// Run it with -race too, since it reads from several goroutines at once.
package ecstest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
)

// World holds the functions with which the test changes a world of your ECS. E is the ECS's entity
// type. Components are passed by value, and the functions must register a type when it is first used.
//
// Later releases may add optional fields, so name the fields in a literal.
type World[E comparable] struct {
	// Storage returns the storage under test. It is called after each change, and should return the
	// same storage every time, so that the test can find bugs in what the storage caches.
	Storage func() ecs.Storage

	// Spawn makes an entity without components, and Remove removes one.
	Spawn  func() E
	Remove func(entity E)
	// Set adds or overwrites a component. Unset removes the component of the given value's type, and
	// is called only if the entity has that component.
	Set, Unset func(entity E, component any)

	// The remaining fields may be nil, if the ECS lacks the feature.

	// AddResource adds a resource, given as a pointer.
	AddResource func(pointer any)
	// Relate sets the target of an entity's Relation component, and adds the component if necessary.
	Relate   func(entity, target E)
	Relation any
	// Reset removes all entities and resources.
	Reset func()
	// WhileIterating calls read from inside a loop over the world's entities. The world is not empty.
	WhileIterating func(read func())
	// State describes everything that reading must not change: the registered types, the order of the
	// entities, and whether the world is locked. It must not use the storage.
	State func() string
}

// TestStorage applies seeded random changes to new, empty worlds. After each change it compares
// everything that the storage returns with a plain model, also through the optional interfaces of package ecs.
// It returns the first fault that it finds.
//
// It counts allocations, so it must not run in a parallel test.
func TestStorage[E comparable](newWorld func() World[E]) error {
	const seeds = 6
	if size := reflect.TypeFor[E]().Size(); size != 8 {
		return fmt.Errorf("an entity value must have 8 bytes, and %v has %d", reflect.TypeFor[E](), size)
	}
	for seed := range uint64(seeds) {
		m := &model[E]{
			World: newWorld(),
			rng:   rand.New(rand.NewPCG(seed, 0)),
			live:  map[ecs.Handle]*record[E]{},
			batch: 20,
		}
		lacksFunction := m.Storage == nil || m.Spawn == nil || m.Remove == nil || m.Set == nil || m.Unset == nil
		lacksRelation := m.Relate != nil && m.Relation == nil
		if lacksFunction || lacksRelation {
			return errors.New("a World needs Storage, Spawn, Remove, Set and Unset, and Relation if it has Relate")
		}
		steps := 80
		if seed == seeds-1 {
			// The last world is large. It has hundreds of tables, and tables that outgrow their memory.
			m.batch = 1500
			steps = 12
		}
		for step := range steps {
			change := "nothing"
			if step > 0 {
				change = m.change()
			}
			if err := m.check(); err != nil {
				return fmt.Errorf("seed %d, step %d, after %s: %w", seed, step, change, err)
			}
		}
	}
	return nil
}
