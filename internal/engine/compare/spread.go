package compare

import (
	"github.com/massdebug/massdebug/ecs"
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

	// Entities come in the order of their keys, so what two tables share is looked up only once.
	counters := map[[2]ecs.Mask][]spreadCounter{}
	for pair := range unequal(d.a.entities, d.b.entities) {
		switch spread.Entities++; {
		case pair[1] == none:
			spread.Only[0]++
		case pair[0] == none:
			spread.Only[1]++
		default:
			tableA, rowA := d.a.entities.locate(pair[0])
			tableB, rowB := d.b.entities.locate(pair[1])
			masks := [2]ecs.Mask{a.Snapshot.Tables[tableA].Mask, b.Snapshot.Tables[tableB].Mask}
			list, known := counters[masks]
			if !known {
				list = d.newCounters(tableA, tableB)
				counters[masks] = list
			}
			for i := range list {
				if c := &list[i]; c.layouts[0] == nil || c.hash(&d.a, 0, tableA, rowA) != c.hash(&d.b, 1, tableB, rowB) {
					c.entities++
				}
			}
		}
	}
	for _, list := range counters {
		for _, c := range list {
			if c.entities > 0 {
				spread.Components[c.pair.either().Name] += c.entities
			}
		}
	}
	return spread, nil
}

// spreadCounter counts the entities of two archetypes that differ in one component.
type spreadCounter struct {
	pair     componentPair
	layouts  [2]*layout // nil unless both have it
	entities int
}

func (d *differ) newCounters(tableA, tableB int) (list []spreadCounter) {
	for _, pair := range pairComponents(d.a.componentsOf(tableA), d.b.componentsOf(tableB), d.byName) {
		c := spreadCounter{pair: pair}
		if pair[0] != nil && pair[1] != nil {
			c.layouts = d.layoutsOf(d.a.typeOf(pair[0]), d.b.typeOf(pair[1]))
		}
		list = append(list, c)
	}
	return list
}

func (c *spreadCounter) hash(s *side, i, table, row int) uint64 {
	component, l := c.pair[i], c.layouts[i]
	hash := s.hashAs(l, l.typ.At(s.snapshot.Column(table, component), row), 0)
	if component.Relation {
		hash += s.hashLink(s.snapshot.Storage.Target(table, component.ID))
	}
	return hash
}
