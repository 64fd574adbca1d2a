package past

import (
	"cmp"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Find returns the first entities of a snapshot that the reference stands for, whatever its Run. The result is
// valid until the workspace's next search. Call it inside a pass of the workspace.
func Find(w *loop.Workspace, s *snapshot.Snapshot, ref EntityRef, limit int) ([]search.Hit, error) {
	if !ref.HasHandle {
		_, hits, err := w.Finder.FindLabel(s, w.Driver, ref.UID, limit)
		return hits, err
	}
	_, hits, err := w.Finder.Find(s, w.Driver, search.ByIndex(ref.Index), 1)
	if len(hits) == 0 || !standsFor(ref, s, s.Storage.Entity(hits[0].Table, hits[0].Row)) {
		return nil, err
	}
	return hits, nil
}

// Resolve is like [Find] for one entity, but needs no scan if the reference has a handle. If there is
// no such entity, the error is [inspect.ErrGone].
func Resolve(w *loop.Workspace, s *snapshot.Snapshot, ref EntityRef) (ecs.Handle, error) {
	if ref.HasHandle {
		entity, err := inspect.HandleOf(s, w.Driver, &w.Finder, ref.Index, ref.Generation)
		if err == nil && !standsFor(ref, s, entity) {
			return 0, inspect.ErrGone
		}
		return entity, err
	}
	hits, err := Find(w, s, ref, 1)
	if len(hits) == 0 {
		return 0, cmp.Or(err, inspect.ErrGone)
	}
	return s.Storage.Entity(hits[0].Table, hits[0].Row), nil
}

// standsFor reports whether a reference that has a handle stands for a live entity.
func standsFor(ref EntityRef, s *snapshot.Snapshot, entity ecs.Handle) bool {
	if index, generation := s.Storage.Split(entity); index != ref.Index || generation != ref.Generation {
		return false
	}
	if !ref.HasUID || s.DeclaredUID() == nil || s.UIDOf(entity) == ref.UID {
		return true
	}
	return snapshot.Identity{Handle: entity, UID: ref.UID}.ContinuesAs(s.IdentityOf(entity))
}

// Follower finds one handle in snapshot after snapshot.
type Follower struct {
	Handle ecs.Handle
	// Hit is where the entity was last found.
	Hit search.Hit
}

// Locate updates Hit, and returns the identity that the handle has in a snapshot. It reports false if the
// handle is not alive. Call it inside a pass of the workspace.
func (f *Follower) Locate(w *loop.Workspace, s *snapshot.Snapshot) (snapshot.Identity, bool, error) {
	// An entity usually keeps its row, so try that before scanning the world.
	if !f.isAt(s, f.Hit) {
		index, _ := s.Storage.Split(f.Handle)
		_, hits, err := w.Finder.Find(s, w.Driver, search.ByIndex(index), 1)
		if len(hits) == 0 || !f.isAt(s, hits[0]) {
			return snapshot.Identity{}, false, err
		}
		f.Hit = hits[0]
	}
	return s.IdentityAt(f.Hit.Table, f.Hit.Row), true, nil
}

func (f *Follower) isAt(s *snapshot.Snapshot, at search.Hit) bool {
	return at.Table < len(s.Tables) && at.Row < s.Tables[at.Table].Len && s.Storage.Entity(at.Table, at.Row) == f.Handle
}
