package compare

// Many entities have the same components, and most components are plain numbers. This file pairs the components once
// for all such entities, and compares the plain ones without hashing them again.

import (
	"bytes"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// pairingKey has the components that two entities hold, or the resources of two worlds.
type pairingKey struct {
	schemas   [2]*snapshot.Schema
	held      [2]ecs.Mask
	resources bool
}

// pairedComponent is a component of one entity or of both.
type pairedComponent struct {
	componentPair
	// plain is its type if both have it, it is stored alike, and all of its parts are numbers or bools. Otherwise it is nil.
	plain *types.Type
}

// pairings caches the results of [differ.pairing]. The zero value is empty.
type pairings struct {
	byKey   map[pairingKey][]pairedComponent
	lastKey pairingKey
	last    []pairedComponent
}

// pairing returns the components or resources with the given IDs on each side, except the excluded ones, sorted by name.
func (d *differ) pairing(held [2]ecs.Mask, resources bool) []pairedComponent {
	const maxCached = 1 << 12
	cache := d.pairings
	key := pairingKey{[2]*snapshot.Schema{d.a.snapshot.Schema, d.b.snapshot.Schema}, held, resources}
	if key == cache.lastKey {
		return cache.last
	}
	list, known := cache.byKey[key]
	if !known {
		for _, pair := range pairComponents(d.a.withIDs(held[0], resources), d.b.withIDs(held[1], resources), d.byName) {
			list = append(list, pairedComponent{pair, d.plainType(pair)})
		}
		if cache.byKey == nil || len(cache.byKey) == maxCached {
			cache.byKey = map[pairingKey][]pairedComponent{}
		}
		cache.byKey[key] = list
	}
	cache.lastKey = key
	cache.last = list
	return list
}

func (s *side) all(resources bool) []*snapshot.Component {
	if resources {
		return s.snapshot.Resources
	}
	return s.snapshot.Components
}

func (s *side) withIDs(ids ecs.Mask, resources bool) []*snapshot.Component {
	var held []*snapshot.Component
	for id := range ids.All() {
		if c := s.all(resources)[id]; s.typeOf(c) != nil {
			held = append(held, c)
		}
	}
	return held
}

// heldBy returns the IDs of an entity's components or, for the entity 0, of the world's resources. If only is not
// empty, it looks just for those that hold one of its fields.
func (s *side) heldBy(entity ecs.Handle, only []Watched) ecs.Mask {
	var held ecs.Mask
	for id, c := range s.all(entity == 0) {
		isWanted := len(only) == 0 || slices.ContainsFunc(only, func(f Watched) bool { return belongsTo(f, c) })
		if isWanted && s.typeOf(c) != nil && s.snapshot.Get(entity, c).Present() {
			held.Set(ecs.ID(id))
		}
	}
	return held
}

func (d *differ) plainType(pair componentPair) *types.Type {
	if pair[0] == nil || pair[1] == nil || pair[0].Relation || pair[1].Relation {
		return nil
	}
	a := d.a.typeOf(pair[0])
	b := d.b.typeOf(pair[1])
	isOther := func(p types.Part) bool { return !p.Type.IsScalar() || p.Type.Standard != types.NotStandard }
	sameType := d.byName || a.Same(b)
	if !sameType || slices.ContainsFunc(a.Parts, isOther) || !storedAlike(a, b, map[typePair]bool{}) {
		return nil
	}
	return a
}

// plainlyEqual reports whether two values of a plain type are equal, or within the tolerance. Each is the first row of
// its column. If it reports false, they may still be equal.
func (d *differ) plainlyEqual(t *types.Type, a, b ecs.Column) bool {
	for i := range t.Parts {
		p := &t.Parts[i]
		inA := kernel.Field(a, p.Offset)
		inB := kernel.Field(b, p.Offset)
		sameBytes := bytes.Equal(kernel.Bytes(inA, 0, p.Type.Size), kernel.Bytes(inB, 0, p.Type.Size))
		if !sameBytes && !d.withinTolerance(p.Type.At(inA, 0), p.Type.At(inB, 0)) {
			return false
		}
	}
	return true
}

// inDoubt appends the components of two listed entities, leaving out those that are plainly equal.
func (d *differ) inDoubt(dst []componentPair, entities entityPair) []componentPair {
	a, b := d.a.snapshot, d.b.snapshot
	tableA, rowA := d.a.entities.locate(entities[0])
	tableB, rowB := d.b.entities.locate(entities[1])
	for _, c := range d.pairing([2]ecs.Mask{a.Tables[tableA].Mask, b.Tables[tableB].Mask}, false) {
		if c.plain != nil {
			inA := kernel.From(a.Column(tableA, c.componentPair[0]), rowA)
			inB := kernel.From(b.Column(tableB, c.componentPair[1]), rowB)
			if d.plainlyEqual(c.plain, inA, inB) {
				continue
			}
		}
		dst = append(dst, c.componentPair)
	}
	return dst
}
