package capture

import (
	"errors"
	"math/bits"
	"reflect"
	"runtime"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/flatten"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// layout is how the snapshots of one schema are recorded.
type layout struct {
	tape.Schema
	components, resources []*flatten.Plan

	of      *snapshot.Schema
	placing ecs.Mask // the components that positions are read from
	uid     *snapshot.Component
	defined bool // it is the last of the definitions' schemas
}

func (l *layout) plan(track tape.Track) *flatten.Plan {
	if track.IsResource() {
		return l.resources[track.ID()]
	}
	return l.components[track.ID()]
}

func (c *Capturer) describeWorld(s *snapshot.Snapshot) error {
	w := &c.World
	w.Platform, w.WordBytes, w.Spec, w.HasPools = runtime.GOOS+"/"+runtime.GOARCH, flatten.WordBytes, *s.Spec, c.Pools != nil
	w.EntityType = types.FullNameOf(s.Storage.HandleType())
	for bit := range 64 {
		index, generation := s.Storage.Split(1 << bit)
		w.IndexMask |= uint64(bits.OnesCount32(index)&1) << bit
		w.GenerationMask |= uint64(bits.OnesCount32(generation)&1) << bit
	}
	for _, handle := range []ecs.Handle{0, 1, ^ecs.Handle(0), 0x0123456789abcdef, 0xfedcba9876543210} {
		index, generation := s.Storage.Split(handle)
		if i, g := w.Split(handle); i != index || g != generation {
			return errors.New("the index and the generation are not two fields of bits in this ECS's entity value")
		}
	}
	return nil
}

// fitLayout makes a new one if the world has new types, or has been guessed anew.
func (c *Capturer) fitLayout(s *snapshot.Snapshot) error {
	l := layout{of: s.Schema}
	for p := range s.Position.All() {
		switch c := p.Component; {
		case !c.Registered || c.Resource:
		case p.Computed:
			l.Positioned.Set(c.ID)
		default:
			l.placing.Set(c.ID)
		}
	}
	if s.UID != nil {
		l.uid = s.UID.Component
	}
	chooses := len(c.Only)+len(c.Except) > 0
	if old := &c.layout; old.of == l.of && (!chooses || old.placing == l.placing && old.uid == l.uid) {
		return nil
	}
	chosen, err := c.choice(s)
	if err != nil {
		return err
	}
	plan := func(component *snapshot.Component, t *types.Type, numbers *[]int) *flatten.Plan {
		if t.Size > 0 && !chosen(component) {
			t = t.Unrecorded()
		}
		p := c.flattener.Plan(t)
		*numbers = append(*numbers, p.Number)
		return p
	}
	for id, component := range s.Components {
		if l.components = append(l.components, plan(component, s.Catalog.Components[id], &l.Components)); component.Relation {
			l.Relations.Set(component.ID)
		}
	}
	for id, resource := range s.Resources {
		l.resources = append(l.resources, plan(resource, s.Catalog.Resources[id], &l.Resources))
	}
	for _, t := range s.Catalog.Announced {
		plan(s.OfGoType(t.GoType()), t, &l.Announced)
	}
	for _, row := range s.Rows {
		if c.Pools != nil && row.Kind != spec.StateRow {
			l.Pools = append(l.Pools, row.Key)
		}
	}
	c.layout = l
	return nil
}

// choice returns the test of whether a type is recorded. Whatever the user says, so is all without
// which entities could not be placed, told apart or counted.
func (c *Capturer) choice(s *snapshot.Snapshot) (func(*snapshot.Component) bool, error) {
	var needed []*snapshot.Component
	if s.UID != nil {
		needed = append(needed, s.UID.Component)
	}
	for p := range s.Position.All() {
		if !p.Computed {
			needed = append(needed, p.Component)
		}
	}
	if s.Anchor != nil {
		needed = append(needed, s.Anchor.Component)
	}
	for _, category := range s.Categories {
		if category.Active != nil && category.Active.Number != nil {
			needed = append(needed, category.Active.Component)
		}
		if category.Hosted != nil {
			needed = append(needed, category.Hosted.Component)
		}
	}
	var named []*snapshot.Component
	for _, name := range slices.Concat(c.Only, c.Except) {
		component, err := s.AsOf(c.known).Lookup(name)
		if err != nil {
			return nil, snapshot.WithAdvice(err)
		}
		named = append(named, component)
	}
	only, except := named[:len(c.Only)], named[len(c.Only):]
	return func(component *snapshot.Component) bool {
		return slices.Contains(needed, component) || (len(only) == 0 || slices.Contains(only, component)) && !slices.Contains(except, component)
	}, nil
}

// define adds what is new to the definitions, and has the state refer to it.
func (c *Capturer) define(defined *tape.Definitions, guesses *spec.Guesses) error {
	if f := c.flattener; len(f.List) > len(defined.Types) || defined.World == nil {
		// What could not be opened is better not written.
		if err := (&tape.Definitions{World: &c.World, Types: f.List, Schemas: []tape.Schema{c.layout.Schema}}).Check(); err != nil {
			return err
		}
		var goTypes []reflect.Type
		for _, t := range f.Types {
			if t.GoType() != nil {
				goTypes = append(goTypes, t.GoType())
			}
		}
		c.goTypes.Store(&goTypes)
		defined.World, defined.Types = new(c.World), f.List
	}
	if defined.EnumNames, defined.Systems = c.flattener.EnumNames, c.systems; !c.layout.defined {
		defined.Schemas, c.layout.defined = append(defined.Schemas, c.layout.Schema), true
	}
	if len(defined.Guesses) == 0 || defined.Guesses[c.state.Guesses] != *guesses {
		if _, known := c.guesses[*guesses]; !known {
			c.guesses[*guesses], defined.Guesses = len(defined.Guesses), append(defined.Guesses, *guesses)
		}
		c.state.Guesses = c.guesses[*guesses]
	}
	c.state.Schema = len(defined.Schemas) - 1
	return nil
}
