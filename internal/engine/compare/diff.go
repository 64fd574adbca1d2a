package compare

import (
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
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
	// Name is the value that the entity was paired by, if any.
	Name string
	// Resource says that Component names a resource, and that there is no entity.
	Resource bool
}

// Result is the first differences: those of resources, and then by UID, component name and field.
type Result struct {
	List []Difference
	// Cut reports that there are more.
	Cut bool
	// First is the entity of the first difference in each world, or 0.
	First [2]ecs.Handle
	// LeftOut is that of [Pair.LeftOut].
	LeftOut []string
	// If the rules do not count resources, these have the first difference of each, and their part of
	// what is left out.
	Resources        []Difference
	ResourcesLeftOut []string
}

// side is one of the two worlds of a diff.
type side struct {
	*valueHasher
	hasher   *Hasher // nil if nothing is left out
	entities *entityList
	printer  types.Printer
}

// differ collects differences, up to one past its limit.
type differ struct {
	a, b   side
	byName bool
	limit  int
	list   []Difference
	// shared holds what was found behind references, which other entities may hold too.
	shared map[sharedPair]sharedDifferences
	// subject is what the values at hand belong to.
	subject Difference
}

func (p *Pair) newDiffer(a, b World) (d *differ, err error) {
	d = &differ{byName: p.byName}
	for i, s := range [...]*side{&d.a, &d.b} {
		w := [...]World{a, b}[i]
		// Worker 0 is this goroutine, and will have been through most of what entities share.
		s.hasher, s.valueHasher = p.hashers[i], &p.hashers[i].workers[0].valueHasher
		if s.entities, err = listEntities(w.Snapshot, w.Driver, s.hasher); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Diff compares two worlds.
func (p *Pair) Diff(a, b World, limit int) (Result, error) {
	d, err := p.newDiffer(a, b)
	if err != nil {
		return Result{}, err
	}
	// What is left out goes by what the hashes have met, so resources that do not count come after it.
	hashResources := func() {
		p.hashers[0].HashResources(a.Snapshot, a.Driver)
		p.hashers[1].HashResources(b.Snapshot, b.Driver)
	}
	if d.a.rules.Resources {
		hashResources()
	}
	leftOut := p.LeftOut(a, b)
	var uncounted []Difference
	var ofResources []string
	if !d.a.rules.Resources {
		hashResources()
		ofResources = slices.DeleteFunc(p.leftOutOf(a, b, scope{resources: true}), func(note string) bool { return slices.Contains(leftOut, note) })
		uncounted = d.firstOfEachResource()
	}
	if d.start(limit); d.a.rules.Resources {
		for _, pair := range d.resourcePairs() {
			d.components(pair, [2]ecs.Handle{})
		}
	}
	var first [2]ecs.Handle
	for uid, pair := range d.unequalByUID() {
		if d.full() {
			break
		}
		entities, before := [2]ecs.Handle{d.a.entities.handleOf(pair[0]), d.b.entities.handleOf(pair[1])}, len(d.list)
		if d.entity(uid, pair, entities); before == 0 && len(d.list) > 0 {
			first = entities
		}
	}
	result := d.result()
	result.First, result.LeftOut, result.Resources, result.ResourcesLeftOut = first, leftOut, uncounted, ofResources
	return result, nil
}

// start begins a new list.
func (d *differ) start(limit int) {
	d.limit, d.list, d.shared, d.subject = limit, nil, map[sharedPair]sharedDifferences{}, Difference{}
}

func (d *differ) full() bool { return len(d.list) > d.limit }

func (d *differ) report(path, a, b string) {
	found := d.subject
	found.Field, found.A, found.B = path, a, b
	d.list = append(d.list, found)
}

func (d *differ) result() Result {
	return Result{List: d.list[:min(len(d.list), d.limit)], Cut: d.full()}
}

func (d *differ) resourcePairs() []componentPair {
	return pairComponents(d.a.holding(0, d.a.snapshot.Resources), d.b.holding(0, d.b.snapshot.Resources), d.byName)
}

func (d *differ) firstOfEachResource() (list []Difference) {
	for _, pair := range d.resourcePairs() {
		d.start(0)
		d.components(pair, [2]ecs.Handle{})
		list = append(list, d.list[:min(len(d.list), 1)]...)
	}
	return list
}

func (d *differ) entity(uid drawq.UID, pair entityPair, entities [2]ecs.Handle) {
	s, first := d.firstOf(pair)
	switch d.subject = (Difference{UID: uid, Name: s.nameOf(s.entities.handleOf(first))}); {
	case pair[1] == none:
		d.report("", present, absent)
	case pair[0] == none:
		d.report("", absent, present)
	default:
		tableA, _ := d.a.entities.locate(pair[0])
		tableB, _ := d.b.entities.locate(pair[1])
		for _, components := range pairComponents(d.a.componentsOf(tableA), d.b.componentsOf(tableB), d.byName) {
			d.components(components, entities)
		}
	}
}

// components compares one component of two entities, or one resource.
func (d *differ) components(pair componentPair, entities [2]ecs.Handle) {
	a, b := pair[0], pair[1]
	switch d.subject.Component, d.subject.Resource = pair.either().Name, pair.either().Resource; {
	case d.full():
	case b == nil:
		d.report("", present, absent)
	case a == nil:
		d.report("", absent, present)
	default:
		if targetA, targetB := d.a.target(entities[0], a), d.b.target(entities[1], b); d.a.hashLink(targetA) != d.b.hashLink(targetB) {
			d.report("(target)", d.a.linkText(targetA), d.b.linkText(targetB))
		}
		d.values(d.a.value(entities[0], a), d.b.value(entities[1], b), "", 0)
	}
}

// typeOf returns a component as it is compared, or nil if it is not.
func (s *side) typeOf(c *snapshot.Component) *types.Type {
	if s.hasher == nil {
		return c.Type
	}
	return s.hasher.typeOf(c)
}

func (s *side) value(entity ecs.Handle, c *snapshot.Component) types.Value {
	return s.typeOf(c).At(s.snapshot.Get(entity, c), 0)
}

// target returns 0 for a component that is no relation.
func (s *side) target(entity ecs.Handle, c *snapshot.Component) ecs.Handle {
	if !c.Relation {
		return 0
	}
	return s.snapshot.Storage.TargetOf(entity, c.ID)
}

// componentsOf lists a table's components, but for the excluded ones.
func (s *side) componentsOf(table int) (held []*snapshot.Component) {
	for id := range s.snapshot.Tables[table].Mask.All() {
		if c := s.snapshot.Components[id]; s.typeOf(c) != nil {
			held = append(held, c)
		}
	}
	return held
}

// holding lists which of some components an entity has, or of some resources the world.
func (s *side) holding(entity ecs.Handle, among []*snapshot.Component) (held []*snapshot.Component) {
	for _, c := range among {
		if s.typeOf(c) != nil && s.snapshot.Get(entity, c).Present() {
			held = append(held, c)
		}
	}
	return held
}
