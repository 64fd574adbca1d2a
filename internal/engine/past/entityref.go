package past

import (
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// EntityRef is a [snapshot.EntityRef] that can be looked for in a recording.
type EntityRef snapshot.EntityRef

func (ref EntityRef) String() string { return snapshot.EntityRef(ref).String() }

// ParseRef is [snapshot.ParseRef].
func ParseRef(text string) (EntityRef, error) {
	ref, err := snapshot.ParseRef(text)
	return EntityRef(ref), err
}

// CutRef is [snapshot.CutRef].
func CutRef(text string) (_ EntityRef, rest string, ok bool) {
	ref, rest, ok := snapshot.CutRef(text)
	return EntityRef(ref), rest, ok
}

// LooksLikeRef is [snapshot.LooksLikeRef].
func LooksLikeRef(text string) bool { return snapshot.LooksLikeRef(text) }

// RefTo returns the reference to an entity, without a run.
func RefTo(e inspect.Entity) EntityRef {
	ref := EntityRef{Index: e.Index, Generation: e.Generation, HasHandle: true}
	if !e.LacksUID {
		ref.UID = e.UID
		ref.HasUID = true
	}
	return ref
}
