package compare

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// ChangeFinder compares one entity or the resources in one pair of snapshots after another. It keeps what it has
// learnt of their types. The zero value is ready for use.
type ChangeFinder struct{ hashers [2]*valueHasher }

// EntityChanges returns the first differences of one entity between two snapshots of a world. The entity
// must be alive in both. A component that was added is "absent" in A and "present" in B, and a relation's
// target is the field "(target)". The differences have no UID. A link has changed if it leads to another
// [snapshot.Identity], or if its target has died.
//
// If only is not empty, just those components and fields are read. They may come from any schema of
// the world.
func (f *ChangeFinder) EntityChanges(
	before, after *snapshot.Snapshot, entity ecs.Handle, only []snapshot.Field, limit int,
) Result {
	inBefore := selectComponents(before.Components, only)
	inAfter := selectComponents(after.Components, only)
	return f.differ(before, after).changes(entity, inBefore, inAfter, only, limit)
}

// ResourceChanges is [ChangeFinder.EntityChanges] for the resources, or for some fields of them.
func (f *ChangeFinder) ResourceChanges(before, after *snapshot.Snapshot, only []snapshot.Field, limit int) Result {
	inBefore := selectComponents(before.Resources, only)
	inAfter := selectComponents(after.Resources, only)
	return f.differ(before, after).changes(0, inBefore, inAfter, only, limit)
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

func (d *differ) changes(entity ecs.Handle, inA, inB []*snapshot.Component, only []snapshot.Field, limit int) Result {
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
