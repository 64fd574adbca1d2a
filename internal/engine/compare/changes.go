package compare

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// EntityChanges returns the first differences of one entity between two snapshots of a world. The entity
// must be alive in both. A component that was added is "absent" in A and "present" in B, and a relation's
// target is the field "(target)". The differences have no UID. A link has changed if it leads to another
// [snapshot.Identity], or if its target has died.
//
// If only is not empty, just those components and fields are read. They may come from any schema of
// the world.
func EntityChanges(before, after *snapshot.Snapshot, entity ecs.Handle, only []snapshot.Field, limit int) Result {
	inBefore := selectComponents(before.Components, only)
	inAfter := selectComponents(after.Components, only)
	return changes(before, after, entity, inBefore, inAfter, only, limit)
}

// ResourceChanges is [EntityChanges] for the resources, or for some fields of them.
func ResourceChanges(before, after *snapshot.Snapshot, only []snapshot.Field, limit int) Result {
	inBefore := selectComponents(before.Resources, only)
	inAfter := selectComponents(after.Resources, only)
	return changes(before, after, 0, inBefore, inAfter, only, limit)
}

// selectComponents returns the components that hold any of the fields, or all if there are no fields.
func selectComponents(components []*snapshot.Component, only []snapshot.Field) []*snapshot.Component {
	return slices.DeleteFunc(slices.Clone(components), func(c *snapshot.Component) bool {
		return len(only) > 0 && !slices.ContainsFunc(only, func(f snapshot.Field) bool { return belongsTo(f, c) })
	})
}

// belongsTo reports whether a field is in a component. The two may come from different schemas.
func belongsTo(f snapshot.Field, c *snapshot.Component) bool {
	return f.Component.Resource == c.Resource && f.Component.Type.Same(c.Type)
}

func changes(
	a, b *snapshot.Snapshot, entity ecs.Handle, inA, inB []*snapshot.Component, only []snapshot.Field, limit int,
) Result {
	d := differ{a: side{valueHasher: newValueHasher(a)}, b: side{valueHasher: newValueHasher(b)}}
	marksIndices := mixesUIDs(a) || mixesUIDs(b)
	for _, s := range [...]*side{&d.a, &d.b} {
		s.earliest = a
		s.marksIndices = marksIndices
	}
	d.start(limit)
	var omissions Omissions
	heldInA := d.a.presentAmong(entity, inA)
	heldInB := d.b.presentAmong(entity, inB)
	for _, pair := range pairComponents(heldInA, heldInB, false) {
		c := pair.either()
		isWholeComponent := func(f snapshot.Field) bool { return belongsTo(f, c) && f.Text == "" }
		wantsWhole := len(only) == 0 || slices.ContainsFunc(only, isWholeComponent)
		if wantsWhole || pair[0] == nil || pair[1] == nil {
			omissions.AddType(c.Type)
			d.components(pair, [2]ecs.Handle{entity, entity})
			continue
		}
		d.template = Difference{Component: c.Name, Resource: c.Resource}
		for _, f := range only {
			if !belongsTo(f, c) {
				continue
			}
			x := fieldOf(d.a.value(entity, pair[0]), f.Text)
			y := fieldOf(d.b.value(entity, pair[1]), f.Text)
			if x.Exists() || y.Exists() {
				omissions.AddType(x.Type)
				d.elements(x, y, f.Text)
				d.followQueued()
			}
		}
	}
	omissions.addMet(d.a.valueHasher)
	omissions.addMet(d.b.valueHasher)
	result := d.result()
	result.Omitted = omissions.List()
	return result
}

// fieldOf returns the field at a path inside a value. It resolves the path again, because each snapshot of
// a recording has its own type descriptions.
func fieldOf(v types.Value, text string) types.Value {
	path, err := types.Resolve(v.Type, text)
	if err != nil {
		return types.Value{}
	}
	return path.At(v.Column(), 0)
}
