package writes

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file reads what is around a write: the other fields of the world, linked entities, and the keys on its path.

// AllFields appends the fields of all components and resources, the presence of each component, and the target of
// each relation. A target is only for [Step.LinkOf].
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

// LinkOf returns where a link field of a subject leads after the step. If that is nowhere, it returns where it led
// before, or 0.
func (s *Step) LinkOf(f Field, e *Subject) ecs.Handle {
	if target := f.linkAt(s.After, e.After); target != 0 {
		return target
	}
	return f.linkAt(s.Before, e.Before)
}

func (f Field) linkAt(world *snapshot.Snapshot, at Row) ecs.Handle {
	if f.part == nil {
		return ecs.Handle(f.root.targetAt(world, at))
	}
	return ecs.Handle(f.part.word(f.part.in(f.root.at(world, at))))
}

// NumberIn reads a field of any entity in the step's Before or After. The field must be an [Amount], a [Flag] or
// a [State]. It reports false if the entity lacks the field, or does not exist.
func (f Field) NumberIn(world *snapshot.Snapshot, entity ecs.Handle) (float64, bool) {
	if f.part.class != numberPart || entity == 0 || int(f.root.ID) >= len(world.Components) || !world.Storage.Alive(entity) {
		return 0, false
	}
	value := f.part.in(world.Get(entity, f.root.Component))
	return f.part.word(value).Float(), value.Present()
}

// KeyOf returns a hash of the entity and the indices of a write, which is the same in every step.
func (s *Step) KeyOf(w *Write) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	key := uint64(s.Subjects[w.Subject].Handle)
	for id := w.place; id != 0; id = s.places[id].parent {
		key = kernel.Mix(key+1, multiplier) + uint64(s.places[id].index)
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
