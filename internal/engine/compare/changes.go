package compare

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// ChangeFinder compares one entity or the resources in one pair of snapshots after another. It keeps what it has
// learnt of their types. The zero value is ready for use.
type ChangeFinder struct {
	hashers [2]*valueHasher
	// private has the recorded data that was found to be an entity's alone. To find that out reads all pointers of
	// the world, so it is taken to hold for as long as the data stays in its place.
	private map[privateKey]bool
	// notes says which changes were left to other owners, and which keys were ambiguous.
	notes     omit.List
	omissions Omissions
	pairings  pairings
	// current is kept for the sake of its memory.
	current differ
}

// EntityChanges returns the first differences of one entity between two snapshots of a world. The entity
// must be alive in both. A component that was added is "absent" in A and "present" in B, and a relation's
// target is the field "(target)". The differences have no UID. A link has changed if it leads to another
// [snapshot.Identity], or if its target has died. Changes in the data of other owners are left out.
//
// If only is not empty, just those components and fields are read, whoever owns them. The result's omissions include
// those of the finder's earlier results.
func (f *ChangeFinder) EntityChanges(
	before, after *snapshot.Snapshot, entity ecs.Handle, only []Watched, limit int,
) Result {
	return f.Between(before, after).Entity(entity, only, limit)
}

// ResourceChanges is [ChangeFinder.EntityChanges] for the resources, or for some fields of them.
func (f *ChangeFinder) ResourceChanges(before, after *snapshot.Snapshot, only []Watched, limit int) Result {
	return f.Between(before, after).Resources(only, limit)
}

// Text prints a field of an entity or a resource as a [Difference] would. It returns false if there is no value.
func (f *ChangeFinder) Text(s *snapshot.Snapshot, entity ecs.Handle, field Watched) (string, bool) {
	in := &f.differ(s, s).a
	if !s.Get(entity, field.Component).Present() {
		return "", false
	}
	if field.inner() == targetStep {
		return in.linkText(in.target(entity, field.Component)), true
	}
	v := in.locate(in.value(entity, field.Component), field)
	if !v.Exists() {
		return "", false
	}
	return in.text(v), true
}

// belongsTo reports whether a field is in a component. The two may come from different schemas.
func belongsTo(f Watched, c *snapshot.Component) bool {
	return f.Component.Resource == c.Resource && f.Component.Type.Same(c.Type)
}

func (f *ChangeFinder) differ(before, after *snapshot.Snapshot) *differ {
	marksIndices := mixesUIDs(before) || mixesUIDs(after)
	for i, s := range [...]*snapshot.Snapshot{before, after} {
		if f.hashers[i] == nil {
			f.hashers[i] = newValueHasher(s)
		}
		h := f.hashers[i]
		h.snapshot = s
		h.walker.Reset()
		h.earliest = before
		h.marksIndices = marksIndices
	}
	d := &f.current
	*d = differ{
		a:           side{valueHasher: f.hashers[0], notes: &f.notes},
		b:           side{valueHasher: f.hashers[1], notes: &f.notes},
		pairings:    &f.pairings,
		shared:      d.shared,
		worklist:    worklist{seen: d.seen, seenPlaces: d.seenPlaces},
		followed:    d.followed,
		isPostponed: d.isPostponed,
		isGraph:     d.isGraph,
	}
	return d
}

// Changes compares entities or resources in one pair of snapshots. It searches at most once for the owners of shared data.
type Changes struct{ finder *ChangeFinder }

// Between returns the changes between two snapshots. The result is valid until the finder is used for anything else.
func (f *ChangeFinder) Between(before, after *snapshot.Snapshot) Changes {
	const maxPrivate = 1 << 16
	if f.private == nil || len(f.private) > maxPrivate {
		f.private = map[privateKey]bool{}
	}
	d := f.differ(before, after)
	d.private = f.private
	d.notes = &f.notes
	return Changes{f}
}

// Resources is like [ChangeFinder.ResourceChanges].
func (c Changes) Resources(only []Watched, limit int) Result { return c.Entity(0, only, limit) }

// Entity is like [ChangeFinder.EntityChanges].
func (c Changes) Entity(entity ecs.Handle, only []Watched, limit int) Result {
	return c.finder.current.changes(entity, only, limit, &c.finder.omissions)
}

func (d *differ) changes(entity ecs.Handle, only []Watched, limit int, omissions *Omissions) Result {
	d.start(limit)
	entities := [2]ecs.Handle{entity, entity}
	held := [2]ecs.Mask{d.a.heldBy(entity, only), d.b.heldBy(entity, only)}
	for _, paired := range d.pairing(held, entity == 0) {
		pair := paired.componentPair
		c := pair.either()
		isWholeComponent := func(f Watched) bool { return belongsTo(f, c) && f.inner() == "" }
		wantsWhole := len(only) == 0 || slices.ContainsFunc(only, isWholeComponent)
		isSame := paired.plain != nil &&
			d.plainlyEqual(paired.plain, d.a.snapshot.Get(entity, pair[0]), d.b.snapshot.Get(entity, pair[1]))
		if wantsWhole || pair[0] == nil || pair[1] == nil {
			omissions.AddType(c.Type)
			if !isSame {
				d.components(pair, entities)
			}
			continue
		}
		if isSame && paired.plain.Solid { // nothing in it is left out
			continue
		}
		for _, f := range only {
			if belongsTo(f, c) {
				omissions.AddType(d.watchedField(pair, entities, f))
			}
		}
	}
	omissions.addMet(d.a.valueHasher)
	omissions.addMet(d.b.valueHasher)
	result := d.result()
	result.Omitted = append(omissions.List(), *d.notes...)
	return result
}

// watchedField compares one path in a component, and returns the type of what it has read, or nil.
func (d *differ) watchedField(pair componentPair, entities [2]ecs.Handle, f Watched) *types.Type {
	path := f.inner()
	d.enter(pair, entities)
	if path == targetStep {
		d.relationTargets(pair, entities)
		return nil
	}
	a := d.a.value(entities[0], pair[0])
	b := d.b.value(entities[1], pair[1])
	if f.HasGap() {
		// Look for the change that prints the same.
		empty(&d.seen)
		empty(&d.seenPlaces)
		d.wanted = path
		d.values(a, b, "")
		d.followQueued()
		d.wanted = ""
		return a.Type
	}
	a = d.a.locate(a, f)
	b = d.b.locate(b, f)
	if !a.Exists() && !b.Exists() {
		return nil
	}
	d.elements(a, b, path)
	d.followQueued()
	if !a.Exists() {
		return b.Type
	}
	return a.Type
}
