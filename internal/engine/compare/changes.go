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
	// notes says which changes were left to other owners.
	notes omit.List
}

// EntityChanges returns the first differences of one entity between two snapshots of a world. The entity
// must be alive in both. A component that was added is "absent" in A and "present" in B, and a relation's
// target is the field "(target)". The differences have no UID. A link has changed if it leads to another
// [snapshot.Identity], or if its target has died. Changes in the data of other owners are left out.
//
// If only is not empty, just those components and fields are read, whoever owns them.
func (f *ChangeFinder) EntityChanges(
	before, after *snapshot.Snapshot, entity ecs.Handle, only []Watched, limit int,
) Result {
	inBefore := selectComponents(before.Components, only)
	inAfter := selectComponents(after.Components, only)
	return f.historian(before, after).changes(entity, inBefore, inAfter, only, limit)
}

// ResourceChanges is [ChangeFinder.EntityChanges] for the resources, or for some fields of them.
func (f *ChangeFinder) ResourceChanges(before, after *snapshot.Snapshot, only []Watched, limit int) Result {
	inBefore := selectComponents(before.Resources, only)
	inAfter := selectComponents(after.Resources, only)
	return f.historian(before, after).changes(0, inBefore, inAfter, only, limit)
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
	v := in.locate(in.value(entity, field.Component), field.inner())
	if !v.Exists() {
		return "", false
	}
	return in.text(v), true
}

// selectComponents returns the components that hold any of the fields, or all if there are no fields.
func selectComponents(components []*snapshot.Component, only []Watched) []*snapshot.Component {
	return slices.DeleteFunc(slices.Clone(components), func(c *snapshot.Component) bool {
		return len(only) > 0 && !slices.ContainsFunc(only, func(f Watched) bool { return belongsTo(f, c) })
	})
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
	return &differ{a: side{valueHasher: f.hashers[0]}, b: side{valueHasher: f.hashers[1]}}
}

// historian returns a differ that shares what it learns of owners with those for other moments.
func (f *ChangeFinder) historian(before, after *snapshot.Snapshot) *differ {
	const maxPrivate = 1 << 16
	if f.private == nil || len(f.private) > maxPrivate {
		f.private = map[privateKey]bool{}
	}
	d := f.differ(before, after)
	d.private = f.private
	d.notes = &f.notes
	return d
}

func (d *differ) changes(entity ecs.Handle, inA, inB []*snapshot.Component, only []Watched, limit int) Result {
	d.start(limit)
	var omissions Omissions
	entities := [2]ecs.Handle{entity, entity}
	heldInA := d.a.presentAmong(entity, inA)
	heldInB := d.b.presentAmong(entity, inB)
	for _, pair := range pairComponents(heldInA, heldInB, false) {
		c := pair.either()
		isWholeComponent := func(f Watched) bool { return belongsTo(f, c) && f.inner() == "" }
		wantsWhole := len(only) == 0 || slices.ContainsFunc(only, isWholeComponent)
		if wantsWhole || pair[0] == nil || pair[1] == nil {
			omissions.AddType(c.Type)
			d.components(pair, entities)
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
	a = d.a.locate(a, path)
	b = d.b.locate(b, path)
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
