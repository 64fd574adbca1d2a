package writes

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// This file compares the entities that were created or removed, or have moved.

// pairEntities makes a subject of each such entity. It reports false if there are too many.
func (r *Reader) pairEntities() bool {
	s := &r.step
	if max(s.After.Entities-s.Before.Entities, s.Before.Entities-s.After.Entities) > maxCreated {
		return false
	}
	s.Subjects = r.pairing.AppendMoved(s.Subjects, r.pair)
	s.Moved = int32(len(s.Subjects))
	return len(s.Subjects)-len(r.pairing.departed) <= maxCreated
}

func (r *Reader) addSubject(subject Subject) int32 {
	r.step.Subjects = push(r.step.Subjects, subject)
	return int32(len(r.step.Subjects) - 1)
}

// compareMoved compares all components of the subjects that pairEntities has made.
func (r *Reader) compareMoved() {
	for subject := int32(1); subject < r.step.Moved; subject++ {
		r.compareSubject(subject)
	}
}

func (r *Reader) compareSubject(subject int32) {
	s := &r.step
	e := s.Subjects[subject]
	var either ecs.Mask
	for word := range either {
		either[word] = maskAt(s.Before, e.Before)[word] | maskAt(s.After, e.After)[word]
	}
	// Each component is a cache miss on each side, so all are fetched before the first is compared.
	r.roots = r.roots[:0]
	r.values = r.values[:0]
	for id := range either.All() {
		if rt := r.components[id]; rt != nil {
			r.roots = append(r.roots, rt)
			r.values = append(r.values, rt.at(s.Before, e.Before), rt.at(s.After, e.After))
		}
	}
	r.pair.Kernels().PrefetchFirsts(r.values)
	r.moveToSubject(subject)
	for i, rt := range r.roots {
		was := r.values[2*i+before]
		is := r.values[2*i+after]
		if len(r.referencesOf(rt.shape)) > 0 || !sameBytes(was, is, rt.shape.size) {
			r.compareRoot(rt, was, is)
		}
		if rt.target != nil {
			r.compareValues(rt.target, rt.targetAt(s.Before, e.Before), rt.targetAt(s.After, e.After), was, is)
		}
	}
}

var noComponents ecs.Mask

func maskAt(s *snapshot.Snapshot, at Row) *ecs.Mask {
	if !at.Exists() {
		return &noComponents
	}
	return &s.Tables[at.Table].Mask
}

// at returns the component in a row. It is absent if the entity lacks it.
func (rt *root) at(s *snapshot.Snapshot, at Row) ecs.Column {
	if !at.Exists() {
		return ecs.Column{}
	}
	return kernel.From(s.Column(int(at.Table), rt.Component), int(at.Row))
}

func (rt *root) targetAt(s *snapshot.Snapshot, at Row) Value {
	if !maskAt(s, at).Has(rt.ID) {
		return 0
	}
	return Value(s.Storage.Target(int(at.Table), rt.ID))
}
