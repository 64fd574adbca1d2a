package writes

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file reads what is around a write: the other fields of the world, and the keys on its path.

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

// KeyOf returns a hash of the entity and the indices of a write, which is the same in every step.
func (s *Step) KeyOf(w *Write) uint64 {
	key := uint64(s.Subjects[w.Subject].Handle)
	for id := w.place; id != 0; id = s.places[id].parent {
		key = kernel.Mix(key+1, kernel.Golden) + uint64(s.places[id].index)
	}
	return key
}

// EntityKeyOf returns the key of the map element that a write is in. It reports false unless the innermost list of the
// write is a map whose keys are entities.
func (s *Step) EntityKeyOf(w *Write) (ecs.Handle, bool) {
	at := &s.places[w.place]
	if w.place == 0 || at.part.class != mapPart || at.part.typ.Key.Role != types.Entity {
		return 0, false
	}
	return ecs.Handle(kernel.Load(at.key, 0, at.part.typ.Key.Format().Size)), true
}

// HasEntityKey reports whether a site has a value under an entity after the step, in the sense of [Step.EntityKeyOf].
// Like [Step.Find], it is for rare use.
func (s *Step) HasEntityKey(site *Site, entity ecs.Handle) bool {
	isUnderKey := func(all *Step, w *Write) bool {
		key, isEntity := all.EntityKeyOf(w)
		return isEntity && key == entity
	}
	return len(s.find(site, 0, 1, isUnderKey)) > 0
}
