package capture

import (
	"errors"
	"math/bits"
	"reflect"
	"runtime"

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

	metered []meteredType

	source  *snapshot.Schema // what the layout was built for
	defined bool             // Schema has been added to the definitions, where it is the last
}

func (l *layout) plan(track tape.Track) *flatten.Plan {
	if track.IsResource() {
		return l.resourcePlans[track.ID()]
	}
	return l.componentPlans[track.ID()]
}

// describeWorld fills in the fields of Config.World that follow from the snapshot and the platform.
func (c *Capturer) describeWorld(s *snapshot.Snapshot) error {
	if err := c.Selection.check(s.Schema); err != nil {
		return err
	}
	w := &c.World
	w.Platform = runtime.GOOS + "/" + runtime.GOARCH
	w.WordBytes = flatten.WordBytes
	w.Spec = c.Selection.declarations(s.Schema)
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

// updateLayout builds a new layout if the world has new types.
func (c *Capturer) updateLayout(s *snapshot.Snapshot) {
	if c.layout.source == s.Schema {
		return
	}
	l := layout{source: s.Schema}
	for p := range s.Position.All() {
		if p.Computed && p.Component.Registered && !p.Component.Resource {
			l.Positioned.Set(p.Component.ID)
		}
	}
	planOf := func(component *snapshot.Component) *flatten.Plan {
		return c.flattener.Plan(c.Selection.TypeOf(s.Schema, component))
	}
	for _, component := range s.Components {
		plan := planOf(component)
		l.componentPlans = append(l.componentPlans, plan)
		l.Components = append(l.Components, plan.Number)
		l.metered = append(l.metered, meteredType{component.Name, tape.ComponentTrack(component.ID)})
		if component.Relation {
			l.Relations.Set(component.ID)
		}
	}
	for _, resource := range s.Resources {
		plan := planOf(resource)
		l.resourcePlans = append(l.resourcePlans, plan)
		l.Resources = append(l.Resources, plan.Number)
		l.metered = append(l.metered, meteredType{resource.Name, tape.ResourceTrack(resource.ID)})
	}
	for _, t := range s.Catalog.Announced {
		plan := planOf(s.OfGoType(t.GoType()))
		l.Announced = append(l.Announced, plan.Number)
	}
	for _, row := range s.Rows {
		if c.Pools != nil && row.Kind != spec.StateRow {
			l.Pools = append(l.Pools, row.Key)
		}
	}
	c.layout = l
	for _, t := range l.metered {
		c.leadsToHeap[t.track] = !l.plan(t.track).IsPlain()
	}
	c.Meter.types.Store(new(l.metered))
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
	defined.Origins = c.origins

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
