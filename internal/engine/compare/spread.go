package compare

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Spread counts what differs between two worlds.
type Spread struct {
	// Entities differ, and those in Only are among them: just one of the worlds has them.
	Entities int
	Only     [2]int
	// Components counts, by name, the entities of both worlds that differ in each.
	Components map[string]int
	Resources  []string
}

// Spread is Diff for counts alone.
func (p *Pair) Spread(a, b World) (Spread, error) {
	d, err := p.newDiffer(a, b)
	if err != nil {
		return Spread{}, err
	}
	spread := Spread{Components: map[string]int{}}
	for _, first := range d.firstOfEachResource() {
		spread.Resources = append(spread.Resources, first.Component)
	}

	var rows [][2]uint32
	for pair := range unequal(d.a.entities, d.b.entities) {
		switch spread.Entities++; {
		case pair[1] == none:
			spread.Only[0]++
		case pair[0] == none:
			spread.Only[1]++
		default:
			rows = append(rows, [2]uint32{uint32(radix.Row(pair[0])), uint32(radix.Row(pair[1]))})
		}
	}
	if len(rows) == 0 {
		return spread, nil
	}
	slices.SortFunc(rows, func(x, y [2]uint32) int { return cmp.Compare(x[0], y[0]) })

	// By now most entities may differ. Hashing one component of all at a time reads each column in
	// order, where going from entity to entity would miss the cache for each value.
	hashesA, hashesB := d.a.entities.hashes, d.b.entities.hashes
	for _, pair := range pairComponents(d.a.inUse(), d.b.inUse(), d.byName) {
		if err := cmp.Or(d.a.hashComponent(pair[0], a.Driver), d.b.hashComponent(pair[1], b.Driver)); err != nil {
			return Spread{}, err
		}
		entities := 0
		for _, row := range rows {
			if hashesA[row[0]] != hashesB[row[1]] {
				entities++
			}
		}
		if entities > 0 {
			spread.Components[pair.either().Name] = entities
		}
	}
	return spread, nil
}

// inUse lists the components that some entity has, but for the excluded ones.
func (s *side) inUse() []*snapshot.Component {
	return slices.DeleteFunc(slices.Clone(s.snapshot.Components), func(c *snapshot.Component) bool {
		return s.typeOf(c) == nil || s.snapshot.Holders(c) == 0
	})
}

// hashComponent replaces each entity's hash with that of one component, or with 0 if it has none.
func (s *side) hashComponent(c *snapshot.Component, driver *scan.Driver) error {
	if clear(s.entities.hashes); c == nil {
		return nil
	}
	plan := driver.NewPlan()
	for i := range s.snapshot.Runs {
		if run := &s.snapshot.Runs[i]; c.In(&run.Mask) {
			plan.AddRun(s.snapshot, 0, run)
		}
	}
	return driver.Run(s.snapshot, nil, componentPass{s, c}, plan.Workers(scan.ScalarRowsPerWorker))
}

type componentPass struct {
	*side
	component *snapshot.Component
}

// Visit implements [scan.Visitor].
func (p componentPass) Visit(b *scan.Block) {
	w, c := &p.hasher.workers[b.Worker], p.component
	sums, shared := p.entities.hashes[p.entities.firsts[b.Table]+b.Start:][:b.N], w.hashHaving(b.Table, c.ID)
	for i := range sums {
		sums[i] = shared
	}
	if l := w.components[c.ID]; l.hasParts() {
		p.hasher.addColumn(b, sums, l, b.Column(c))
	}
}
