// Package ecstest checks an adapter: that its [ecs.Storage] reads a world rightly, and leaves it
// alone. The debugger sees a world through nothing else, so one that passes gets every feature.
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

// World is how the test changes a world of your ECS, whose entity values are of type E. Components
// are passed by value, and a type is to be registered when it is first used.
//
// Later releases may add optional fields, so name the fields in a literal.
type World[E comparable] struct {
	// Storage returns the storage under test. It is called after each change, and should return
	// the same one every time, so that a fault in what that remembers shows.
	Storage func() ecs.Storage

	// Spawn makes an entity without components, and Remove removes one.
	Spawn  func() E
	Remove func(entity E)
	// Set adds or overwrites a component. Unset takes away the component of its type, which the
	// entity has.
	Set, Unset func(entity E, component any)

	// The rest may be nil, if the ECS has no such thing.

	// AddResource adds a resource, given as a pointer.
	AddResource func(pointer any)
	// Relate adds the component Relation to an entity if it lacks it, and sets its target.
	Relate   func(entity, target E)
	Relation any
	// Reset removes all entities and resources.
	Reset func()
	// WhileIterating calls read from inside a loop over the world's entities, of which there are some.
	WhileIterating func(read func())
	// State describes, without the storage, what reading must not change: the registered types,
	// the order of the entities, whether the world is locked.
	State func() string
}

// TestStorage puts new, empty worlds through seeded histories. After each change it compares all
// that the storage returns with a plain model, and it returns the first fault that it finds.
//
// It counts allocations, so it must not run in a parallel test.
func TestStorage[E comparable](newWorld func() World[E]) error {
	const seeds = 6
	if size := reflect.TypeFor[E]().Size(); size != 8 {
		return fmt.Errorf("an entity value must have 8 bytes, and %v has %d", reflect.TypeFor[E](), size)
	}
	for seed := range uint64(seeds) {
		m := &model[E]{World: newWorld(), rng: rand.New(rand.NewPCG(seed, 0)), live: map[ecs.Handle]*record[E]{}, batch: 20}
		if m.Storage == nil || m.Spawn == nil || m.Remove == nil || m.Set == nil || m.Unset == nil || m.Relate != nil && m.Relation == nil {
			return errors.New("a World needs Storage, Spawn, Remove, Set and Unset, and Relation if it has Relate")
		}
		steps := 80
		if seed == seeds-1 { // tables that outgrow their memory, and hundreds of them
			m.batch, steps = 1500, 12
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
