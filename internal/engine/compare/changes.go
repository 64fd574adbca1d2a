package compare

import (
	"cmp"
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
	d := newValueDiffer(before, after, limit)
	d.changes(heldAmong(before, before.Components, entity, only), heldAmong(after, after.Components, entity, only), only)
	return d.result()
}

// ResourceChanges is [EntityChanges] for the resources, or for some fields of them.
func ResourceChanges(before, after *snapshot.Snapshot, only []snapshot.Field, limit int) Result {
	d := newValueDiffer(before, after, limit)
	d.changes(heldAmong(before, before.Resources, 0, only), heldAmong(after, after.Resources, 0, only), only)
	return d.result()
}

func newValueDiffer(a, b *snapshot.Snapshot, limit int) *differ {
	sideOf := func(s *snapshot.Snapshot) side { return side{valueHasher: &valueHasher{s, new(types.Memo), layouts{}}} }
	return &differ{a: sideOf(a), b: sideOf(b), limit: limit, shared: map[sharedPair]sharedDifferences{}}
}

func (d *differ) result() Result {
	return Result{List: d.list[:min(len(d.list), d.limit)], Cut: d.full()}
}

func heldAmong(s *snapshot.Snapshot, components []*snapshot.Component, entity ecs.Handle, only []snapshot.Field) (held []*heldComponent) {
	for _, c := range components {
		if len(only) > 0 && !slices.ContainsFunc(only, func(f snapshot.Field) bool { return isIn(f, c) }) {
			continue
		}
		if column := s.Get(entity, c); column.Present() {
			h := &heldComponent{Component: c, value: c.Type.At(column, 0)}
			if held = append(held, h); c.Relation {
				h.target = s.Storage.TargetOf(entity, c.ID)
			}
		}
	}
	return held
}

func isIn(f snapshot.Field, c *snapshot.Component) bool {
	return f.Component.Resource == c.Resource && f.Component.Type.Same(c.Type)
}

func (d *differ) changes(a, b []*heldComponent, only []snapshot.Field) {
	for _, pair := range pairComponents(a, b) {
		c := cmp.Or(pair[0], pair[1]).Component
		whole := len(only) == 0 || slices.ContainsFunc(only, func(f snapshot.Field) bool { return isIn(f, c) && f.Text == "" })
		if whole || pair[0] == nil || pair[1] == nil {
			d.components(pair[0], pair[1])
			continue
		}
		for _, f := range only {
			if d.component = c.Name; !isIn(f, c) {
				continue
			}
			if inA, inB := fieldOf(pair[0].value, f.Text), fieldOf(pair[1].value, f.Text); inA.Exists() || inB.Exists() {
				d.elements(inA, inB, f.Text, 0)
			}
		}
	}
}

// fieldOf resolves a path anew, since each snapshot of a recording reads through types of its own.
func fieldOf(v types.Value, text string) types.Value {
	path, err := types.Resolve(v.Type, text)
	if err != nil {
		return types.Value{}
	}
	return path.At(v.Column(), 0)
}
