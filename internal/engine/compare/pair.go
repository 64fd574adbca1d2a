package compare

import (
	"cmp"
	"iter"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// World is a snapshot, and the driver of its pool.
type World struct {
	Snapshot *snapshot.Snapshot
	Driver   *scan.Driver
}

// Pair compares the snapshots of two schemas. It reuses its memory. If either is a recording, their
// types and fields are matched by name, and only what both have is compared.
type Pair struct {
	schemas  [2]*snapshot.Schema
	hashers  [2]*Hasher
	byName   bool // at least one is a recording
	pairings pairings
	matched  []componentPair // the components and resources that both have, if byName
}

// NewPair returns a pair for the schemas of two worlds, and for pools of the same sizes as theirs. The two
// sets of rules must agree on IgnoreIndex and Tolerance. A pair of a live world and a recording suits only the
// live snapshot that it was made with.
func NewPair(a, b World, rulesA, rulesB Rules) *Pair {
	schemaA, schemaB := a.Snapshot.Schema, b.Snapshot.Schema
	p := &Pair{
		schemas: [2]*snapshot.Schema{schemaA, schemaB},
		hashers: [2]*Hasher{newHasher(schemaA, rulesA), newHasher(schemaB, rulesB)},
		byName:  isRecorded(schemaA) || isRecorded(schemaB),
	}
	if p.byName {
		unmatched := func(c componentPair) bool { return c[0] == nil || c[1] == nil }
		p.matched = slices.DeleteFunc(pairSchemas(schemaA, schemaB), unmatched)
	}
	peers := [2]map[*snapshot.Component]*types.Type{{}, {}}
	for _, c := range p.matched {
		inA := p.hashers[0].typeOf(c[0])
		inB := p.hashers[1].typeOf(c[1])
		peers[0][c[0]] = inB
		peers[1][c[1]] = inA
		if inA == nil || inB == nil { // what one world leaves out, both must
			p.hashers[0].leaveOut(c[0])
			p.hashers[1].leaveOut(c[1])
		}
	}
	worlds := [2]World{a, b}
	var described [2]typesByName
	if p.byName {
		described = [2]typesByName{recordedTypes(schemaA), recordedTypes(schemaB)}
	}
	for i, w := range worlds {
		p.hashers[i].addWorkers(p.schemas[i], w.Driver.Workers(), peers[i], described[1-i])
	}
	for i, w := range worlds {
		if p.byName && !isRecorded(p.schemas[i]) {
			described[i].addHeld(p.hashers[i], w)
		}
	}
	return p
}

// Suits reports whether the pair was made for the schemas of two worlds.
func (p *Pair) Suits(a, b World) bool {
	return p.schemas == [2]*snapshot.Schema{a.Snapshot.Schema, b.Snapshot.Schema}
}

// Equal reports whether Diff would find nothing. It is much faster than Diff if the fingerprints decide that.
func (p *Pair) Equal(a, b World) (bool, error) {
	same, err := p.SameFingerprints(a, b)
	if same || err != nil || p.isExact() {
		return same, err
	}
	found, err := p.Diff(a, b, 0)
	return !found.Truncated, err
}

// isExact reports whether worlds whose fingerprints differ always have a difference. A hash cannot allow for a
// tolerance, or leave out a field of shared data on the ways to it that the exclusion does not name.
func (p *Pair) isExact() bool {
	h := p.hashers[0]
	mayShare := func(t *types.Type) bool { return t != nil && MayShare(t) }
	hasPointers := slices.ContainsFunc(h.types, mayShare) || slices.ContainsFunc(h.resources, mayShare)
	return h.rules.Tolerance == 0 && (!hasPointers || !h.rules.Excluded.mayBeShared())
}

// SameFingerprints compares fingerprints. If they agree, the worlds are equal.
func (p *Pair) SameFingerprints(a, b World) (bool, error) {
	printA, err := p.hashers[0].Fingerprint(a.Snapshot, a.Driver)
	if err != nil {
		return false, err
	}
	printB, err := p.hashers[1].Fingerprint(b.Snapshot, b.Driver)
	return printA == printB, err
}

func checkDeadlines(a, b World) error {
	return cmp.Or(a.Driver.CheckDeadline(), b.Driver.CheckDeadline())
}

// Omissions lists what the hashes pass over in two worlds, which the pair must have hashed already.
func (p *Pair) Omissions(a, b World) omit.List {
	var omissions Omissions
	omissions.AddPair(p, a, b)
	return omissions.List()
}

// entityPair has one entity from each world's list. Either may be noEntity.
type entityPair [2]uint64

const noEntity = ^uint64(0)

// unequal yields the entities that differ or have no counterpart, in the order of their keys.
func unequal(a, b *entityList) iter.Seq[entityPair] {
	return func(yield func(entityPair) bool) {
		for {
			key, moreA := a.lowest()
			keyB, moreB := b.lowest()
			if !moreA && !moreB {
				return
			}
			if !moreA || (moreB && keyB.Compare(key) < 0) {
				key = keyB
			}
			inA, inB := a.take(key), b.take(key)
			oneEach := len(inA) == 1 && len(inB) == 1
			if oneEach && a.hashOf(inA[0]) == b.hashOf(inB[0]) {
				continue
			}
			mismatched := oneEach && a.marksIndices && a.isEntityMarked(inA[0]) != b.isEntityMarked(inB[0])
			if mismatched || len(inA) > 1 || len(inB) > 1 {
				// The entities without an equal are paired in order of index. Those that have a UID are paired
				// with each other, and then those that only have an index.
				inA, inB = withoutEquals(a, inA, b, inB)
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

// zip yields the entities of two lists in pairs, padding the shorter with noEntity. It returns false as
// soon as yield does.
func zip(a, b []uint64, yield func(entityPair) bool) bool {
	for i := range max(len(a), len(b)) {
		pair := entityPair{noEntity, noEntity}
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

// unequalByUID yields the same pairs as unequal, but in the order of the report, which is by UID. A pair
// has the UID of its entity in the first world, if it has one there.
func (d *differ) unequalByUID() iter.Seq2[drawq.UID, entityPair] {
	type numbered struct {
		uid  drawq.UID
		pair entityPair
	}
	return func(yield func(drawq.UID, entityPair) bool) {
		var all []numbered
		for pair := range unequal(d.a.entities, d.b.entities) {
			s, entity := d.firstOf(pair)
			uid := s.entities.uidOf(entity)
			if d.a.rules.IgnoreIndex { // the keys are hashes, so the pairs have to be sorted afterwards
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

// firstOf returns the pair's entity in the first world that has one, and that world's side.
func (d *differ) firstOf(pair entityPair) (*side, uint64) {
	if pair[0] == noEntity {
		return &d.b, pair[1]
	}
	return &d.a, pair[0]
}
