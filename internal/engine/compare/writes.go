package compare

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// OwnWrites tells whether a value whose hash has changed between two snapshots has been written to, or only leads to
// another owner's data that has. As for a [FieldHasher], a link counts as its raw bits. The zero value is ready.
type OwnWrites struct {
	finder ChangeFinder
	differ *differ
}

// Begin starts on two snapshots of one world, and reports whether any data in them is shared. If not, every change of
// a hash is a write.
func (w *OwnWrites) Begin(before, after *snapshot.Snapshot) (anyShared bool) {
	w.differ = w.finder.differ(before, after)
	w.differ.a.rawLinks = true
	w.differ.b.rawLinks = true
	w.differ.start(0)
	return len(w.differ.b.owners()) > 0
}

// Written compares a field of an entity's component, or of a resource, in the two snapshots. The component is that of
// the later one.
func (w *OwnWrites) Written(entity ecs.Handle, c *snapshot.Component, before, after types.Value) bool {
	d := w.differ
	d.restart()
	earlier := c
	if c.Resource {
		earlier = d.a.snapshot.Resources[c.ID]
	}
	d.enter(componentPair{earlier, c}, [2]ecs.Handle{entity, entity})
	d.unequalValues(before, after, "")
	d.followQueued()
	return d.full()
}
