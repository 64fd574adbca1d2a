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

// layout says how the snapshots of one schema are recorded.
type layout struct {
	tape.Schema
	componentPlans, resourcePlans []*flatten.Plan // indexed by ID

	// What the layout was built for.
	source             *snapshot.Schema
	positionComponents ecs.Mask // the components that have a position field
	uid                *snapshot.Component

	defined bool // Schema has been added to the definitions, where it is the last
}

func (l *layout) plan(track tape.Track) *flatten.Plan {
	if track.IsResource() {
		return l.resourcePlans[track.ID()]
	}
	return l.componentPlans[track.ID()]
}

// describeWorld fills in the fields of Config.World that follow from the snapshot and the platform.
func (c *Capturer) describeWorld(s *snapshot.Snapshot) error {
	w := &c.World
	w.Platform = runtime.GOOS + "/" + runtime.GOARCH
	w.WordBytes = flatten.WordBytes
	w.Spec = *s.Spec
	w.HasPools = c.Pools != nil
	w.EntityType = types.FullNameOf(s.Storage.HandleType())

	// Find the two masks by splitting one bit at a time, and then check them on a few handles.
	for bit := range 64 {
		index, generation := s.Storage.Split(1 << bit)
		w.IndexMask |= uint64(bits.OnesCount32(index)&1) << bit
		w.GenerationMask |= uint64(bits.OnesCount32(generation)&1) << bit
	}
	for _, handle := range []ecs.Handle{0, 1, ^ecs.Handle(0), 0x0123456789abcdef, 0xfedcba9876543210} {
		wantIndex, wantGeneration := s.Storage.Split(handle)
		index, generation := w.Split(handle)
		if index != wantIndex || generation != wantGeneration {
			return errors.New("the index and the generation are not two fields of bits in this ECS's entity value")
		}
	}
	return nil
}

// updateLayout builds a new layout if the world has new types. With Only or Except, it also does so if
// the position or the UID has been guessed anew, since their components must always be recorded.
func (c *Capturer) updateLayout(s *snapshot.Snapshot) error {
	l := layout{source: s.Schema}
	for p := range s.Position.All() {
		component := p.Component
		if !component.Registered || component.Resource {
			continue
		}
		if p.Computed {
			l.Positioned.Set(component.ID)
		} else {
			l.positionComponents.Set(component.ID)
		}
	}
	if s.UID != nil {
		l.uid = s.UID.Component
	}
	old := &c.layout
	recordsAll := len(c.Only) == 0 && len(c.Except) == 0
	sameGuesses := old.positionComponents == l.positionComponents && old.uid == l.uid
	if old.source == l.source && (recordsAll || sameGuesses) {
		return nil
	}

	isRecorded, err := c.typeFilter(s)
	if err != nil {
		return err
	}
	planOf := func(component *snapshot.Component, t *types.Type) *flatten.Plan {
		if t.Size > 0 && !isRecorded(component) {
			t = t.Unrecorded()
		}
		return c.flattener.Plan(t)
	}
	for id, component := range s.Components {
		plan := planOf(component, s.Catalog.Components[id])
		l.componentPlans = append(l.componentPlans, plan)
		l.Components = append(l.Components, plan.Number)
		if component.Relation {
			l.Relations.Set(component.ID)
		}
	}
	for id, resource := range s.Resources {
		plan := planOf(resource, s.Catalog.Resources[id])
		l.resourcePlans = append(l.resourcePlans, plan)
		l.Resources = append(l.Resources, plan.Number)
	}
	for _, t := range s.Catalog.Announced {
		plan := planOf(s.OfGoType(t.GoType()), t)
		l.Announced = append(l.Announced, plan.Number)
	}
	for _, row := range s.Rows {
		if c.Pools != nil && row.Kind != spec.StateRow {
			l.Pools = append(l.Pools, row.Key)
		}
	}
	c.layout = l
	return nil
}

// typeFilter returns a function that reports whether a component or a resource is recorded. The required
// components always are, whatever Only and Except say.
func (c *Capturer) typeFilter(s *snapshot.Snapshot) (func(*snapshot.Component) bool, error) {
	required := requiredComponents(s)
	var named []*snapshot.Component
	for _, name := range slices.Concat(c.Only, c.Except) {
		component, err := s.AsOf(c.known).Lookup(name)
		if err != nil {
			return nil, snapshot.WithAdvice(err)
		}
		named = append(named, component)
	}
	only := named[:len(c.Only)]
	except := named[len(c.Only):]
	return func(component *snapshot.Component) bool {
		if slices.Contains(required, component) {
			return true
		}
		included := len(only) == 0 || slices.Contains(only, component)
		return included && !slices.Contains(except, component)
	}, nil
}

// requiredComponents lists the components that a replay needs to position, identify and count entities.
func requiredComponents(s *snapshot.Snapshot) []*snapshot.Component {
	var required []*snapshot.Component
	if s.UID != nil {
		required = append(required, s.UID.Component)
	}
	for p := range s.Position.All() {
		if !p.Computed {
			required = append(required, p.Component)
		}
	}
	if s.Anchor != nil {
		required = append(required, s.Anchor.Component)
	}
	for _, category := range s.Categories {
		if category.Active != nil && category.Active.Number != nil {
			required = append(required, category.Active.Component)
		}
		if category.Hosted != nil {
			required = append(required, category.Hosted.Component)
		}
	}
	return required
}

// updateDefinitions adds everything new to the definitions, and points the state at the current schema
// and guesses.
func (c *Capturer) updateDefinitions(defined *tape.Definitions, guesses *spec.Guesses) error {
	if len(c.flattener.List) > len(defined.Types) || defined.World == nil {
		if err := c.defineTypes(defined); err != nil {
			return err
		}
	}
	defined.EnumNames = c.flattener.EnumNames
	defined.Systems = c.systems

	if !c.layout.defined {
		defined.Schemas = append(defined.Schemas, c.layout.Schema)
		c.layout.defined = true
	}
	c.state.Schema = len(defined.Schemas) - 1

	if len(defined.Guesses) == 0 || defined.Guesses[c.state.Guesses] != *guesses {
		if _, known := c.guessIndex[*guesses]; !known {
			c.guessIndex[*guesses] = len(defined.Guesses)
			defined.Guesses = append(defined.Guesses, *guesses)
		}
		c.state.Guesses = c.guessIndex[*guesses]
	}
	return nil
}

// defineTypes puts the world and the flattener's types into the definitions.
func (c *Capturer) defineTypes(defined *tape.Definitions) error {
	f := c.flattener
	// Run a reader's checks now, so as not to write a recording that could not be opened.
	trial := tape.Definitions{World: &c.World, Types: f.List, Schemas: []tape.Schema{c.layout.Schema}}
	if err := trial.Check(); err != nil {
		return err
	}
	var goTypes []reflect.Type
	for _, t := range f.Types {
		if t.GoType() != nil {
			goTypes = append(goTypes, t.GoType())
		}
	}
	c.goTypes.Store(&goTypes)
	defined.World = new(c.World)
	defined.Types = f.List
	return nil
}
