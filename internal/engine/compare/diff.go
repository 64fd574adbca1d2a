package compare

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The texts of what one world has and the other lacks.
const (
	present = "present"
	absent  = "absent"
)

// Difference is one value that two worlds disagree on. With no Component, it is the whole entity.
type Difference struct {
	UID                    drawq.UID
	Component, Field, A, B string
}

// World is a snapshot, and the driver of its pool.
type World struct {
	Snapshot *snapshot.Snapshot
	Driver   *scan.Driver
}

// side is one of the two worlds of a diff.
type side struct {
	*valueHasher
	*entityList
	types   []*types.Type // by component ID, as compared
	printer types.Printer
	leftOut []string
}

// differ collects differences, up to one past its limit.
type differ struct {
	a, b  side
	limit int
	list  []Difference
	// shared holds what was found behind references, which other entities may hold too.
	shared map[sharedPair]sharedDifferences

	uid       drawq.UID
	component string
}

// Result is the first differences by UID, component name and field.
type Result struct {
	List []Difference
	// Cut reports that there are more.
	Cut bool
	// LeftOut says what the rule for reading kept from being compared, sorted.
	LeftOut []string
}

// Diff compares two worlds.
func Diff(a, b World, excluded Exclusions, limit int) (_ Result, err error) {
	d := differ{limit: limit, shared: map[sharedPair]sharedDifferences{}}
	if d.a, err = newSide(a, excluded); err != nil {
		return Result{}, err
	}
	if d.b, err = newSide(b, excluded); err != nil {
		return Result{}, err
	}
	for !d.full() {
		uidA, moreA := d.a.lowest()
		uidB, moreB := d.b.lowest()
		if !moreA && !moreB {
			break
		}
		if d.uid = uidA; !moreA || moreB && uidB.Compare(uidA) < 0 {
			d.uid = uidB
		}
		inA, inB := d.a.take(d.uid), d.b.take(d.uid)
		if len(inA) != 1 || len(inB) != 1 || d.a.hashOf(inA[0]) != d.b.hashOf(inB[0]) {
			d.groups(withoutTwins(d.a.entityList, inA, d.b.entityList, inB))
		}
	}
	leftOut := slices.Concat(d.a.leftOut, d.b.leftOut)
	slices.Sort(leftOut)
	return Result{d.list[:min(len(d.list), limit)], d.full(), slices.Compact(leftOut)}, nil
}

func newSide(w World, excluded Exclusions) (side, error) {
	hasher := NewHasher(w.Snapshot.Schema, excluded, w.Driver.Workers())
	entities, err := listEntities(w.Snapshot, w.Driver, hasher)
	// Worker 0 is this goroutine, and has been through most of what entities share.
	return side{valueHasher: &hasher.workers[0].valueHasher, entityList: entities, types: hasher.types, leftOut: hasher.leftOut(w.Snapshot)}, err
}

func (d *differ) full() bool { return len(d.list) > d.limit }

func (d *differ) report(path, a, b string) {
	d.list = append(d.list, Difference{d.uid, d.component, path, a, b})
}

// groups pairs the entities that share a UID in order of index. One whose UID is only its index
// is paired with its like first.
func (d *differ) groups(a, b []uint64) {
	if len(a) == 1 && len(b) == 1 {
		d.pairs(a, b)
		return
	}
	ownA, othersA := d.a.sortByIndex(a)
	ownB, othersB := d.b.sortByIndex(b)
	d.pairs(ownA, ownB)
	d.pairs(othersA, othersB)
}

func (d *differ) pairs(a, b []uint64) {
	for i := 0; i < max(len(a), len(b)) && !d.full(); i++ {
		switch d.component = ""; {
		case i >= len(b):
			d.report("", present, absent)
		case i >= len(a):
			d.report("", absent, present)
		default:
			d.entities(a[i], b[i])
		}
	}
}

func (d *differ) entities(a, b uint64) {
	for _, pair := range pairComponents(d.a.componentsOf(a), d.b.componentsOf(b)) {
		d.components(pair[0], pair[1])
	}
}

// components compares one component of two entities. Either may be nil.
func (d *differ) components(a, b *heldComponent) {
	switch d.component = cmp.Or(a, b).Name; {
	case d.full():
	case b == nil:
		d.report("", present, absent)
	case a == nil:
		d.report("", absent, present)
	default:
		if a.Relation && b.Relation && d.a.hashLink(a.target) != d.b.hashLink(b.target) {
			d.report("(target)", d.a.linkText(a.target), d.b.linkText(b.target))
		}
		d.values(a.value, b.value, "", 0)
	}
}

// heldComponent is a component of one entity.
type heldComponent struct {
	*snapshot.Component
	value  types.Value
	target ecs.Handle
}

// componentsOf lists an entity's components, but for the excluded ones.
func (s *side) componentsOf(entity uint64) (held []*heldComponent) {
	world := s.entityList.snapshot
	table, row := s.locate(entity)
	for id := range world.Tables[table].Mask.All() {
		c := &heldComponent{Component: world.Components[id]}
		if s.types[id] == nil {
			continue
		}
		if c.value = s.types[id].At(world.Column(table, c.Component), row); c.Relation {
			c.target = world.Storage.Target(table, id)
		}
		held = append(held, c)
	}
	return held
}

// pairComponents matches components by their types' full names, as a fingerprint does, and sorts
// them by the names that people see.
func pairComponents(a, b []*heldComponent) (pairs [][2]*heldComponent) {
	for _, c := range a {
		pairs = append(pairs, [2]*heldComponent{c})
	}
	for _, c := range b {
		i := slices.IndexFunc(pairs, func(p [2]*heldComponent) bool { return p[1] == nil && p[0].Type.Same(c.Type) })
		if i < 0 {
			i = slices.IndexFunc(pairs, func(p [2]*heldComponent) bool { return p[1] == nil && p[0].Type.FullName() == c.Type.FullName() })
		}
		if i < 0 {
			i, pairs = len(pairs), append(pairs, [2]*heldComponent{})
		}
		pairs[i][1] = c
	}
	slices.SortFunc(pairs, func(p, q [2]*heldComponent) int {
		return cmp.Compare(cmp.Or(p[0], p[1]).Name, cmp.Or(q[0], q[1]).Name)
	})
	return pairs
}
