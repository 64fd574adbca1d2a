package digest

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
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

// differ collects differences, up to one past its limit.
type differ struct {
	rules *Rules
	a, b  reader
	limit int
	list  []Difference

	uid       drawq.UID
	component [2]*schema.Fragment // in each world; one may be nil
}

// Diff returns the first differences by UID, component name and field, and whether there are more.
func Diff(a, b *view.World, rules *Rules, limit int) (list []Difference, cut bool, err error) {
	inA, err := takeCensus(a, rules)
	if err != nil {
		return nil, false, err
	}
	inB, err := takeCensus(b, rules)
	if err != nil {
		return nil, false, err
	}
	d := differ{rules: rules, a: reader{world: a, rules: rules}, b: reader{world: b, rules: rules}, limit: limit}
	for !d.full() {
		uidA, moreA := inA.lowest()
		uidB, moreB := inB.lowest()
		if !moreA && !moreB {
			break
		}
		if d.uid = uidA; !moreA || moreB && uidB.Compare(uidA) < 0 {
			d.uid = uidB
		}
		groupA, groupB := inA.take(d.uid), inB.take(d.uid)
		if len(groupA) != 1 || len(groupB) != 1 || inA.hashOf(groupA[0]) != inB.hashOf(groupB[0]) {
			d.groups(withoutTwins(inA.entities(groupA), inB.entities(groupB)))
		}
	}
	return d.list[:min(len(d.list), limit)], d.full(), nil
}

func (d *differ) full() bool { return len(d.list) > d.limit }

func (d *differ) report(path, a, b string) {
	difference := Difference{UID: d.uid, Field: path, A: a, B: b}
	if f := cmp.Or(d.component[0], d.component[1]); f != nil {
		difference.Component = f.Name
	}
	d.list = append(d.list, difference)
}

// groups pairs the entities that share a UID in order of index. One whose UID is only its index
// is paired with its like first.
func (d *differ) groups(a, b []entity) {
	if len(a) != len(b) || len(a) > 1 {
		for _, byIndex := range []bool{false, true} {
			other := func(e entity) bool { return e.byIndex != byIndex }
			d.pairs(slices.DeleteFunc(slices.Clone(a), other), slices.DeleteFunc(slices.Clone(b), other))
		}
		return
	}
	d.pairs(a, b)
}

func (d *differ) pairs(a, b []entity) {
	for i := 0; i < max(len(a), len(b)) && !d.full(); i++ {
		switch d.component = [2]*schema.Fragment{}; {
		case i >= len(b):
			d.report("", present, absent)
		case i >= len(a):
			d.report("", absent, present)
		default:
			d.entities(a[i], b[i])
		}
	}
}

func (d *differ) entities(a, b entity) {
	for _, d.component = range d.componentsOf(a, b) {
		inA, inB := d.component[0], d.component[1]
		switch {
		case d.rules.component(cmp.Or(inA, inB).Type) == nil || d.full():
		case inB == nil:
			d.report("", present, absent)
		case inA == nil:
			d.report("", absent, present)
		default:
			if inA.Relation && inB.Relation {
				d.targets(d.a.world.Storage.Target(a.table, inA.ID), d.b.world.Storage.Target(b.table, inB.ID))
			}
			d.components(d.a.world.Column(a.table, inA).At(a.row), d.b.world.Column(b.table, inB).At(b.row))
		}
	}
}

// componentsOf matches two entities' components by their types' full names, as a fingerprint
// does, and sorts them by the names that people see.
func (d *differ) componentsOf(a, b entity) [][2]*schema.Fragment {
	var pairs [][2]*schema.Fragment
	for id := range d.a.world.Tables[a.table].Mask.All() {
		pairs = append(pairs, [2]*schema.Fragment{d.a.world.Schema.Components()[id]})
	}
	for id := range d.b.world.Tables[b.table].Mask.All() {
		f := d.b.world.Schema.Components()[id]
		i := slices.IndexFunc(pairs, func(p [2]*schema.Fragment) bool { return p[1] == nil && p[0].Type == f.Type })
		if i < 0 {
			i = slices.IndexFunc(pairs, func(p [2]*schema.Fragment) bool { return p[1] == nil && typeName(p[0].Type) == typeName(f.Type) })
		}
		if i < 0 {
			i, pairs = len(pairs), append(pairs, [2]*schema.Fragment{})
		}
		pairs[i][1] = f
	}
	slices.SortFunc(pairs, func(p, q [2]*schema.Fragment) int {
		return cmp.Compare(cmp.Or(p[0], p[1]).Name, cmp.Or(q[0], q[1]).Name)
	})
	return pairs
}
