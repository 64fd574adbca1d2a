package past

import (
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// EntityRef names an entity. [Find] and [Resolve] look it up in a snapshot, and [Cursor.Lives] in a recording.
type EntityRef = snapshot.EntityRef

// RefTo returns the reference to an entity, without a run.
func RefTo(e inspect.Entity) EntityRef {
	ref := EntityRef{Index: e.Index, Generation: e.Generation, HasHandle: true}
	if !e.LacksUID {
		ref.UID = e.UID
		ref.HasUID = true
	}
	return ref
}
