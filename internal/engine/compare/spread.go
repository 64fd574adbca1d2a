package compare

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Spread counts what differs between two worlds.
type Spread struct {
	// Entities counts the entities that differ, including those in Only.
	Entities int
	// Only counts, for each world, the entities that the other lacks.
	Only [2]int
	// Components has, by component name, the number of entities that are in both worlds but differ in it.
	Components map[string]int
	// Resources names the resources that differ.
	Resources []string
}

// Spread is like Diff, but only counts the differences.
func (p *Pair) Spread(a, b World) (Spread, error) {
	d, err := p.newDiffer(a, b)
	if err != nil {
		return Spread{}, err
	}
	spread := Spread{Components: map[string]int{}}
	if !p.isExact() || (len(d.a.owners()) > 0 && len(d.b.owners()) > 0) {
		d.spreadByValues(&spread)
		if spread.Entities+len(spread.Resources) > 0 {
			return spread, checkDeadlines(a, b)
		}
		// No owner differs, but two pointers may lead to different parts of one owner's data. Then the hashes count.
		equal, err := p.Equal(a, b)
		if equal || err != nil {
			return spread, err
		}
		d, err = p.newDiffer(a, b) // the first has used up its lists
		if err != nil {
			return Spread{}, err
		}
	}
	for _, pair := range d.resourcePairs() {
		inA := pair.componentPair[0]
		inB := pair.componentPair[1]
		if inA == nil || inB == nil || !d.equal(d.a.value(0, inA), d.b.value(0, inB)) {
			spread.Resources = append(spread.Resources, pair.either().Name)
		}
	}

	var rows [][2]uint32
	for pair := range unequal(d.a.entities, d.b.entities) {
		spread.Entities++
		switch {
		case pair[1] == noEntity:
			spread.Only[0]++
		case pair[0] == noEntity:
			spread.Only[1]++
		default:
			rows = append(rows, [2]uint32{uint32(radix.Row(pair[0])), uint32(radix.Row(pair[1]))})
		}
	}
	if len(rows) == 0 {
		return spread, checkDeadlines(a, b)
	}
	slices.SortFunc(rows, func(x, y [2]uint32) int { return cmp.Compare(x[0], y[0]) })

	// Most entities may differ, so hash one component at a time for all of them. That reads each column in
	// order, whereas going from entity to entity would miss the cache for each value.
	hashesA := d.a.entities.hashes
	hashesB := d.b.entities.hashes
	for _, pair := range pairComponents(d.a.inUse(), d.b.inUse(), d.byName) {
		errA := d.a.hashComponent(pair[0], a.Driver)
		errB := d.b.hashComponent(pair[1], b.Driver)
		if err := cmp.Or(errA, errB); err != nil {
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

// spreadByValues counts where unequal hashes do not decide: it looks for a difference in each component of each entity
// whose hashes differ.
func (d *differ) spreadByValues(spread *Spread) {
	d.start(0)
	differs := func(pair componentPair, entities [2]ecs.Handle) bool {
		d.restart()
		d.components(pair, entities)
		return d.full()
	}
	for _, pair := range d.resourcePairs() {
		if differs(pair.componentPair, [2]ecs.Handle{}) {
			spread.Resources = append(spread.Resources, pair.either().Name)
		}
	}
	for pair := range unequal(d.a.entities, d.b.entities) {
		if side := slices.Index(pair[:], noEntity); side >= 0 {
			spread.Only[1-side]++
			spread.Entities++
			continue
		}
		d.doubtful = d.inDoubt(d.doubtful[:0], pair)
		if len(d.doubtful) == 0 {
			continue
		}
		entities := [2]ecs.Handle{d.a.entities.handleOf(pair[0]), d.b.entities.handleOf(pair[1])}
		entityDiffers := false
		for _, components := range d.doubtful {
			if differs(components, entities) {
				spread.Components[components.either().Name]++
				entityDiffers = true
			}
		}
		if entityDiffers {
			spread.Entities++
		}
	}
}

// inUse lists the components that some entity has, except the excluded ones.
func (s *side) inUse() []*snapshot.Component {
	return slices.DeleteFunc(slices.Clone(s.snapshot.Components), func(c *snapshot.Component) bool {
		return s.typeOf(c) == nil || s.snapshot.Holders(c) == 0
	})
}

// hashComponent replaces each entity's hash with the hash of one component, or with 0 if the entity lacks it.
func (s *side) hashComponent(c *snapshot.Component, driver *scan.Driver) error {
	clear(s.entities.hashes)
	if c == nil {
		return nil
	}
	plan := driver.NewPlan()
	for i := range s.snapshot.TableRuns {
		if run := &s.snapshot.TableRuns[i]; c.In(&run.Mask) {
			plan.AddTableRun(s.snapshot, 0, run)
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
	w := &p.hasher.workers[b.Worker]
	c := p.component
	first := p.entities.tableStarts[b.Table] + b.Start
	sums := p.entities.hashes[first:][:b.N]
	shared := w.hashPresence(b.Table, c.ID)
	for i := range sums {
		sums[i] = shared
	}
	var only ecs.Mask
	only.Set(c.ID)
	p.hasher.addColumns(b, sums, &only)
}
