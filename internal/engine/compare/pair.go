package compare

import (
	"iter"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// World is a snapshot, and the driver of its pool.
type World struct {
	Snapshot *snapshot.Snapshot
	Driver   *scan.Driver
}

// Pair compares the snapshots of two schemas. It reuses its memory. If both are recordings, their
// types and fields are matched by name, and only what both have is compared.
type Pair struct {
	schemas [2]*snapshot.Schema
	hashers [2]*Hasher
	byName  bool
	matched []componentPair // the components and resources that both have, if byName
}

// NewPair returns a pair for the schemas of two worlds, and for pools of their size. The rules must
// agree on Resources and IgnoreIndex.
func NewPair(a, b World, rulesA, rulesB Rules) *Pair {
	p := &Pair{schemas: [2]*snapshot.Schema{a.Snapshot.Schema, b.Snapshot.Schema}}
	p.hashers = [2]*Hasher{newHasher(p.schemas[0], rulesA), newHasher(p.schemas[1], rulesB)}
	if p.byName = p.schemas[0].Catalog.Recording != nil && p.schemas[1].Catalog.Recording != nil; p.byName {
		p.matched = slices.DeleteFunc(pairSchemas(p.schemas[0], p.schemas[1]), func(c componentPair) bool { return c[0] == nil || c[1] == nil })
	}
	peers := [2]map[*snapshot.Component]*types.Type{{}, {}}
	for _, c := range p.matched {
		inA, inB := p.hashers[0].typeOf(c[0]), p.hashers[1].typeOf(c[1])
		if peers[0][c[0]], peers[1][c[1]] = inB, inA; inA == nil || inB == nil {
			p.hashers[0].leaveOut(c[0])
			p.hashers[1].leaveOut(c[1])
		}
	}
	for i, w := range [...]World{a, b} {
		var byName map[string]*types.Type
		if p.byName {
			byName = recordedTypes(p.schemas[1-i])
		}
		p.hashers[i].addWorkers(p.schemas[i], w.Driver.Workers(), peers[i], byName)
	}
	return p
}

// Suits reports whether the pair was made for the schemas of two worlds.
func (p *Pair) Suits(a, b World) bool {
	return p.schemas == [2]*snapshot.Schema{a.Snapshot.Schema, b.Snapshot.Schema}
}

// Equal compares fingerprints.
func (p *Pair) Equal(a, b World) (bool, error) {
	printA, err := p.hashers[0].Fingerprint(a.Snapshot, a.Driver)
	if err != nil {
		return false, err
	}
	printB, err := p.hashers[1].Fingerprint(b.Snapshot, b.Driver)
	return printA == printB, err
}

// LeftOut says what the pair's hashes pass over in two worlds that they have been through, sorted.
// That includes resources only if they count.
func (p *Pair) LeftOut(a, b World) []string {
	return p.leftOutOf(a, b, scope{components: true, resources: p.hashers[0].rules.Resources})
}

func (p *Pair) leftOutOf(a, b World, in scope) []string {
	return sorted(slices.Concat(p.hashers[0].leftOut(a.Snapshot, in), p.hashers[1].leftOut(b.Snapshot, in)))
}

// entityPair is an entity of each world's list, or none.
type entityPair [2]uint64

const none = ^uint64(0)

// unequal yields the entities that differ or have no counterpart, in the order of their keys.
func unequal(a, b *entityList) iter.Seq[entityPair] {
	return func(yield func(entityPair) bool) {
		for {
			key, moreA := a.lowest()
			keyB, moreB := b.lowest()
			if !moreA && !moreB {
				return
			}
			if !moreA || moreB && keyB.Compare(key) < 0 {
				key = keyB
			}
			inA, inB := a.take(key), b.take(key)
			if len(inA) > 1 || len(inB) > 1 {
				inA, inB = withoutEquals(a, inA, b, inB)
			} else if len(inA) == len(inB) && a.hashOf(inA[0]) == b.hashOf(inB[0]) {
				continue
			}
			// The rest of those that share a key are paired in order of index. One whose UID is only its
			// index is paired with its like first.
			if len(inA) > 1 || len(inB) > 1 {
				var ownA, ownB []uint64
				ownA, inA = a.sortByIndex(inA)
				ownB, inB = b.sortByIndex(inB)
				if !zip(ownA, ownB, yield) {
					return
				}
			}
			if !zip(inA, inB, yield) {
				return
			}
		}
	}
}

func zip(a, b []uint64, yield func(entityPair) bool) bool {
	for i := range max(len(a), len(b)) {
		pair := entityPair{none, none}
		if i < len(a) {
			pair[0] = a[i]
		}
		if i < len(b) {
			pair[1] = b[i]
		}
		if !yield(pair) {
			return false
		}
	}
	return true
}

// unequalByUID is unequal in the order that differences are reported in. A pair has the UID of its
// entity in the first world, if there is one.
func (d *differ) unequalByUID() iter.Seq2[drawq.UID, entityPair] {
	type numbered struct {
		uid  drawq.UID
		pair entityPair
	}
	return func(yield func(drawq.UID, entityPair) bool) {
		var all []numbered
		for pair := range unequal(d.a.entities, d.b.entities) {
			s, entity := d.firstOf(pair)
			if uid := s.entities.uidOf(entity); d.a.rules.IgnoreIndex { // then the keys are hashes
				all = append(all, numbered{uid, pair})
			} else if !yield(uid, pair) {
				return
			}
		}
		slices.SortStableFunc(all, func(x, y numbered) int { return x.uid.Compare(y.uid) })
		for _, next := range all {
			if !yield(next.uid, next.pair) {
				return
			}
		}
	}
}

func (d *differ) firstOf(pair entityPair) (*side, uint64) {
	if pair[0] == none {
		return &d.b, pair[1]
	}
	return &d.a, pair[0]
}
