package compare

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// EntityChanges returns the first differences of one entity between two snapshots of a world. It
// must be alive in both. A component that was added is "absent" in A and "present" in B, and a
// relation's target is the field "(target)". The differences have no UID.
//
// Unless only is empty, just those components and fields are read. They may be from any schema of
// the world.
func EntityChanges(before, after *snapshot.Snapshot, entity ecs.Handle, only []snapshot.Field, limit int) Result {
	return changes(before, after, entity, chosen(before.Components, only), chosen(after.Components, only), only, limit)
}

// ResourceChanges is [EntityChanges] for the resources, or for some fields of them.
func ResourceChanges(before, after *snapshot.Snapshot, only []snapshot.Field, limit int) Result {
	return changes(before, after, 0, chosen(before.Resources, only), chosen(after.Resources, only), only, limit)
}

func chosen(components []*snapshot.Component, only []snapshot.Field) []*snapshot.Component {
	return slices.DeleteFunc(slices.Clone(components), func(c *snapshot.Component) bool {
		return len(only) > 0 && !slices.ContainsFunc(only, func(f snapshot.Field) bool { return isIn(f, c) })
	})
}

func isIn(f snapshot.Field, c *snapshot.Component) bool {
	return f.Component.Resource == c.Resource && f.Component.Type.Same(c.Type)
}

func changes(a, b *snapshot.Snapshot, entity ecs.Handle, inA, inB []*snapshot.Component, only []snapshot.Field, limit int) Result {
	d := differ{a: side{valueHasher: newValueHasher(a)}, b: side{valueHasher: newValueHasher(b)}}
	d.start(limit)
	for _, pair := range pairComponents(d.a.holding(entity, inA), d.b.holding(entity, inB), false) {
		c := pair.either()
		whole := len(only) == 0 || slices.ContainsFunc(only, func(f snapshot.Field) bool { return isIn(f, c) && f.Text == "" })
		if whole || pair[0] == nil || pair[1] == nil {
			d.components(pair, [2]ecs.Handle{entity, entity})
			continue
		}
		d.subject = Difference{Component: c.Name, Resource: c.Resource}
		for _, f := range only {
			if !isIn(f, c) {
				continue
			}
			if x, y := fieldOf(d.a.value(entity, pair[0]), f.Text), fieldOf(d.b.value(entity, pair[1]), f.Text); x.Exists() || y.Exists() {
				d.elements(x, y, f.Text, 0)
			}
		}
	}
	return d.result()
}

// fieldOf resolves a path anew, since each snapshot of a recording reads through types of its own.
func fieldOf(v types.Value, text string) types.Value {
	path, err := types.Resolve(v.Type, text)
	if err != nil {
		return types.Value{}
	}
	return path.At(v.Column(), 0)
}
