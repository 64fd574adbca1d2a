package writes

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A Field reads a site that is in a component itself: a number, a link, a length, or the component's presence.
type Field struct {
	*Site
	root *root
	part *part // nil for the presence, and for the target of a relation
}

// AllFields appends the fields of all components and resources, the presence of each component, and the target of
// each relation.
func (s *Step) AllFields(fields []Field) []Field {
	for _, rt := range slices.Concat(s.reader.components, s.reader.resources) {
		if rt == nil {
			continue
		}
		if rt.presence != nil && !rt.Resource {
			fields = append(fields, Field{Site: rt.presence, root: rt})
		}
		if rt.target != nil {
			fields = append(fields, Field{Site: rt.target, root: rt})
		}
		fields = rt.appendFields(fields)
	}
	return fields
}

// Siblings returns the fields of a site's component or resource.
func (s *Step) Siblings(site *Site) []Field {
	if rt := s.reader.rootOf(site); rt != nil {
		return rt.appendFields(nil)
	}
	return nil
}

// FieldOf returns the field that reads a site, or false if the world has none. A field is valid until a step
// is Retyped.
func (s *Step) FieldOf(site *Site) (Field, bool) {
	f, exists := s.reader.fields[site]
	f.Site = site
	return f, exists
}

func (rt *root) appendFields(fields []Field) []Field {
	for i := range rt.shape.parts {
		if p := &rt.shape.parts[i]; p.site != nil && p.site.Kind != Text {
			fields = append(fields, Field{Site: p.site, root: rt, part: p})
		}
	}
	return fields
}

// FieldBefore returns a field of a row before the step. A link reads as whether it is set. The row
// is ignored for a resource.
func (s *Step) FieldBefore(f Field, at Row) (float64, bool) { return s.read(f, s.Before, at, before) }

// FieldAfter is like FieldBefore, after the step.
func (s *Step) FieldAfter(f Field, at Row) (float64, bool) { return s.read(f, s.After, at, after) }

func (s *Step) read(f Field, world *snapshot.Snapshot, at Row, side int) (float64, bool) {
	if f.part == nil && f.Kind == Link {
		return float64(kernel.OneIf(f.root.targetAt(world, at) != 0)), maskAt(world, at).Has(f.root.ID)
	}
	if f.part == nil {
		return float64(kernel.OneIf(maskAt(world, at).Has(f.root.ID))), at.Exists()
	}
	value := f.root.at(world, at)
	if f.root.Resource {
		value = world.Resource(f.root.Component)
	}
	value = f.part.in(value)
	switch {
	case !value.Present():
		return 0, false
	case f.part.class == linkPart:
		return float64(kernel.OneIf(f.part.word(value) != 0)), true
	case f.part.class == numberPart:
		return f.part.word(value).Float(), true
	}
	return float64(s.reader.follow(f.part, value, side).length), true
}

// FieldOfEntity reads a site of a live entity after the step. It reports false if the entity lacks it, or if the
// site is not a Field.
func (s *Step) FieldOfEntity(site *Site, entity ecs.Handle) (float64, bool) {
	if site.Resource || site.Indirect {
		return 0, false
	}
	f, exists := s.FieldOf(site)
	if !exists || f.part.class != numberPart {
		return 0, false
	}
	value := f.part.in(s.After.Get(entity, f.root.Component))
	return f.part.word(value).Float(), value.Present()
}
