package compare

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The values shown for something that only one of the worlds has.
const (
	present = "present"
	absent  = "absent"
)

// Difference is one value that two worlds disagree on. If Component is empty, it is about a whole entity.
type Difference struct {
	UID                    drawq.UID
	Component, Field, A, B string
	// Name is the value that the entity was paired by, if any.
	Name string
	// Entity is text such as "entity 5.0" if the entity has no UID although others have.
	Entity string
	// Resource says that Component names a resource, and that there is no entity.
	Resource bool
	// Edit is "put in" for an element of a slice that only B has, and "taken out" for one that only A has.
	Edit string
}

// Result lists the first differences. Those of resources come first, and the rest are ordered by UID,
// component name and field.
type Result struct {
	List []Difference
	// Truncated reports that there are more differences than the list holds.
	Truncated bool
	// First has each world's entity for the first difference, or 0.
	First [2]ecs.Handle
	// Omitted lists what could not be compared.
	Omitted omit.List
}

// side is one of the two worlds of a diff.
type side struct {
	*valueHasher
	hasher   *Hasher // nil if nothing is left out
	entities *entityList
	printer  types.Printer

	// subject is the entity or the resource that is being compared.
	subject owner
	// via is the last pointer or map on the path that the user has named, if there is one.
	via       types.Value
	ownership ownership // nil until it is needed
	// notes is that of a [ChangeFinder], or nil.
	notes *omit.List
}

// differ collects differences, up to one past its limit.
type differ struct {
	a, b      side
	byName    bool // see [Pair]
	limit     int
	tolerance float64
	pairings  *pairings
	doubtful  []componentPair // scratch for the result of inDoubt
	list      []Difference
	// paths has, for each difference in list, the end of its field: the part after the last queued pair.
	paths []string
	// shared remembers the differences found behind bounded references, since other fields or owners may hold the
	// same ones.
	shared map[targetPair]sharedDifferences
	worklist
	// template names the entity and component that are being compared. Each new difference is a copy of it.
	template Difference
	first    [2]ecs.Handle // the entities of the first difference
	// excused counts the unequal values that need no report at this point, for example because they are queued.
	excused int

	// followed has the pairs of shared data that were compared, and isPostponed those that are in postponed.
	followed, isPostponed map[placePair]bool
	postponed             []postponedPair
	isGraph               map[*types.Type]bool // caches leadsToCycle
	// retargets has the pairs of shared data that the current component leads to by a difference of its own. They
	// do not stay seen, since the next component may have the same difference.
	retargets []placePair
	// wanted, if it is not empty, is the only path that is reported.
	wanted string
	// private and notes are those of a [ChangeFinder], or nil.
	private map[privateKey]bool
	notes   *omit.List
}

func (p *Pair) newDiffer(a, b World) (*differ, error) {
	d := &differ{byName: p.byName, tolerance: p.hashers[0].rules.Tolerance, pairings: &p.pairings}
	marksIndices := mixesUIDs(a.Snapshot) || mixesUIDs(b.Snapshot)
	p.hashers[0].begin(a.Snapshot, a.Driver, marksIndices)
	p.hashers[1].begin(b.Snapshot, b.Driver, marksIndices)
	if err := d.a.load(a, p.hashers[0]); err != nil {
		return nil, err
	}
	if err := d.b.load(b, p.hashers[1]); err != nil {
		return nil, err
	}
	return d, nil
}

// load hashes and lists the entities of a world.
func (s *side) load(w World, hasher *Hasher) error {
	s.hasher = hasher
	// Worker 0 is this goroutine. Its walker will already hold most of the data that entities share.
	s.valueHasher = &hasher.workers[0].valueHasher
	var err error
	s.entities, err = listEntities(w.Snapshot, w.Driver, hasher)
	return err
}

// Diff compares two worlds.
func (p *Pair) Diff(a, b World, limit int) (Result, error) {
	d, err := p.newDiffer(a, b)
	if err != nil {
		return Result{}, err
	}
	// Omissions describes what hashing has met, and the differ may stop before the last resource.
	p.hashers[0].hashResources(a.Snapshot)
	p.hashers[1].hashResources(b.Snapshot)

	d.start(limit)
	for _, pair := range d.resourcePairs() {
		d.components(pair.componentPair, [2]ecs.Handle{})
	}
	for uid, pair := range d.unequalByUID() {
		if d.full() {
			break
		}
		d.entity(uid, pair)
	}
	d.followPostponed()

	result := d.result()
	result.Omitted = p.Omissions(a, b)
	return result, checkDeadlines(a, b)
}

// start begins a new list.
func (d *differ) start(limit int) {
	d.limit = limit
	d.list = nil
	empty(&d.isGraph)
	empty(&d.shared)
	empty(&d.seen)
	d.restart()
}

// restart empties the list. It keeps what is known of slices, so that one which many entities hold is read once.
func (d *differ) restart() {
	d.list = d.list[:0]
	d.paths = d.paths[:0]
	d.postponed = d.postponed[:0]
	d.template = Difference{}
	d.first = [2]ecs.Handle{}
	empty(&d.seenPlaces)
	empty(&d.followed)
	empty(&d.isPostponed)
}

// empty makes a map empty. Clearing takes time for all the room that a map has, so a large one is replaced.
func empty[K comparable, V any](m *map[K]V) {
	const small = 8
	if *m == nil || len(*m) > small {
		*m = map[K]V{}
	}
	if len(*m) > 0 {
		clear(*m)
	}
}

func (d *differ) full() bool { return len(d.list) > d.limit }

func (d *differ) report(path, a, b string) {
	found := d.template
	found.Field = d.fullPath(path)
	found.A, found.B = a, b
	if d.wanted != "" && found.Field != d.wanted {
		d.excused++
		return
	}
	if len(d.list) == 0 {
		d.first = [2]ecs.Handle{d.a.subject.entity, d.b.subject.entity}
	}
	d.list = append(d.list, found)
	d.paths = append(d.paths, path)
}

func (d *differ) result() Result {
	return Result{List: d.list[:min(len(d.list), d.limit)], Truncated: d.full(), First: d.first}
}

func (d *differ) resourcePairs() []pairedComponent {
	return d.pairing([2]ecs.Mask{d.a.heldBy(0, nil), d.b.heldBy(0, nil)}, true)
}

// entity compares two entities, one of which may be missing.
func (d *differ) entity(uid drawq.UID, pair entityPair) {
	if pair[0] != noEntity && pair[1] != noEntity {
		d.doubtful = d.inDoubt(d.doubtful[:0], pair)
		if len(d.doubtful) == 0 {
			return
		}
	}
	entities := [2]ecs.Handle{d.a.entities.handleOf(pair[0]), d.b.entities.handleOf(pair[1])}
	d.a.subject = owner{entity: entities[0]}
	d.b.subject = owner{entity: entities[1]}
	s, first := d.firstOf(pair)
	handle := s.entities.handleOf(first)
	d.template = Difference{UID: uid, Name: s.nameOf(handle)}
	if s.lacksUID(handle) {
		d.template.Entity = s.handleText(handle)
	}
	switch {
	case pair[1] == noEntity:
		d.report("", present, absent)
	case pair[0] == noEntity:
		d.report("", absent, present)
	default:
		for _, components := range d.doubtful {
			d.components(components, entities)
		}
	}
}

// components compares one component of two entities, or one resource.
func (d *differ) components(pair componentPair, entities [2]ecs.Handle) {
	d.enter(pair, entities)
	if d.full() {
		return
	}
	a, b := pair[0], pair[1]
	switch {
	case b == nil:
		d.report("", present, absent)
	case a == nil:
		d.report("", absent, present)
	default:
		d.relationTargets(pair, entities)
		d.values(d.a.value(entities[0], a), d.b.value(entities[1], b), "")
		d.followQueued()
	}
}

// enter makes a component of two entities, or a resource, the subject of the next differences.
func (d *differ) enter(pair componentPair, entities [2]ecs.Handle) {
	d.template.Component = pair.either().Name
	d.template.Resource = pair.either().Resource
	for _, own := range d.retargets {
		delete(d.seenPlaces, own)
	}
	d.retargets = d.retargets[:0]
	for i, s := range [...]*side{&d.a, &d.b} {
		s.via = types.Value{}
		s.subject = owner{entity: entities[i]}
		if d.template.Resource {
			s.subject.resource = pair[i]
		}
	}
}

func (d *differ) relationTargets(pair componentPair, entities [2]ecs.Handle) {
	targetA := d.a.target(entities[0], pair[0])
	targetB := d.b.target(entities[1], pair[1])
	if d.a.hashLink(targetA) != d.b.hashLink(targetB) {
		d.links(targetA, targetB, targetStep)
	}
}

// typeOf returns a component's type with the exclusions applied, or nil if the component is left out.
func (s *side) typeOf(c *snapshot.Component) *types.Type {
	if s.hasher == nil {
		return c.Type
	}
	return s.hasher.typeOf(c)
}

func (s *side) value(entity ecs.Handle, c *snapshot.Component) types.Value {
	return s.typeOf(c).At(s.snapshot.Get(entity, c), 0)
}

// target returns the target of an entity's relation, or 0 if the component is not a relation.
func (s *side) target(entity ecs.Handle, c *snapshot.Component) ecs.Handle {
	if !c.Relation {
		return 0
	}
	return s.snapshot.Storage.TargetOf(entity, c.ID)
}
