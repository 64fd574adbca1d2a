package ecstest

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/ecs"
)

// These components cover the sizes and alignments that an adapter could get wrong.
type (
	tag    struct{}
	small  uint8
	odd    [3]byte
	point  struct{ X, Y float64 }
	wide   struct{ Values [40]int32 }
	linked struct {
		Name string
		List []int
	}
	link[E any] struct{ Target E }

	// Resources.
	clock   struct{ Tick int }
	weather struct{ Rain float32 }
)

// model changes a world, and keeps a plain copy of what it should then hold.
type model[E comparable] struct {
	World[E]
	rng   *rand.Rand
	batch int // the most entities to spawn at once

	live      map[ecs.Handle]*record[E]
	order     []*record[E] // the live entities, so that random choices do not depend on a map's order
	issued    []E          // every entity ever made
	resources []any

	// The types as the storage last listed them.
	types         []ecs.Component
	resourceTypes []reflect.Type
	// resets is what Resets last returned, and wasReset says that the world has been reset since.
	resets   *int
	wasReset bool
}

// record is what the model expects of one live entity.
type record[E comparable] struct {
	entity     E
	components map[reflect.Type]any
	target     ecs.Handle
}

func (m *model[E]) randomComponent() any {
	n := m.rng.IntN(200)
	all := []any{
		tag{},
		small(n),
		odd{1, byte(n), 3},
		point{float64(n), -1},
		wide{[40]int32{39: int32(n)}},
		linked{strconv.Itoa(n), []int{n}},
	}
	if len(m.issued) > 0 {
		target := m.issued[m.rng.IntN(len(m.issued))]
		all = append(all, link[E]{target})
	}
	return all[m.rng.IntN(len(all))]
}

func (m *model[E]) set(r *record[E]) {
	c := m.randomComponent()
	m.Set(r.entity, c)
	r.components[reflect.TypeOf(c)] = c
}

// several calls do for a random selection of up to half of the live entities.
func (m *model[E]) several(do func(*record[E])) {
	live := slices.Clone(m.order)
	shuffled := m.rng.Perm(len(live))
	count := 1 + m.rng.IntN(len(live))/2
	for _, i := range shuffled[:count] {
		do(live[i])
	}
}

// change makes one random change to the world, and returns a description of it.
func (m *model[E]) change() string {
	switch choice := m.rng.IntN(20); {
	case len(m.order) == 0 || choice < 5:
		for range 1 + m.rng.IntN(m.batch) {
			m.spawn()
		}
		return "spawning"
	case choice < 8:
		m.several(func(r *record[E]) {
			m.Remove(r.entity)
			delete(m.live, handleOf(r.entity))
		})
		m.order = slices.DeleteFunc(m.order, func(r *record[E]) bool { return m.live[handleOf(r.entity)] == nil })
		return "removing entities"
	case choice < 11:
		m.several(m.unset)
		return "taking components away"
	case choice < 15 && m.Relate != nil:
		m.several(m.relate)
		return "setting targets"
	case choice == 15 && m.AddResource != nil && len(m.resources) < 2:
		all := []any{&clock{7}, &weather{0.5}}
		next := all[len(m.resources)]
		m.resources = append(m.resources, next)
		m.AddResource(next)
		return "adding a resource"
	case choice == 16 && m.Reset != nil:
		m.Reset()
		m.wasReset = true
		clear(m.live)
		m.order = nil
		m.resources = nil
		return "a reset"
	}
	m.several(m.set)
	return "setting components"
}

func (m *model[E]) spawn() {
	r := &record[E]{entity: m.Spawn(), components: map[reflect.Type]any{}}
	m.live[handleOf(r.entity)] = r
	m.order = append(m.order, r)
	m.issued = append(m.issued, r.entity)
	for range m.rng.IntN(4) {
		m.set(r)
	}
}

func (m *model[E]) unset(r *record[E]) {
	c := m.randomComponent()
	if m.Relate != nil && m.rng.IntN(4) == 0 {
		c = m.Relation
	}
	if t := reflect.TypeOf(c); r.components[t] != nil {
		m.Unset(r.entity, c)
		delete(r.components, t)
	}
}

func (m *model[E]) relate(r *record[E]) {
	// Some ECSs cannot remove an entity that is its own target.
	if target := m.order[m.rng.IntN(len(m.order))]; target != r {
		m.Relate(r.entity, target.entity)
		r.components[reflect.TypeOf(m.Relation)] = m.Relation
		r.target = handleOf(target.entity)
	}
}
