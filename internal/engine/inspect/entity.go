package inspect

import (
	"errors"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// ErrGone is the error for an entity that has been removed, or never was.
var ErrGone = errors.New("no such entity is alive")

// Entity says which entity is meant, and where it is.
type Entity struct {
	Index, Generation uint32
	UID               drawq.UID
	// Position is the entity's own, or else that of its anchor.
	Position    drawq.Vec3
	HasPosition bool
}

// EntityOf describes a live entity.
func EntityOf(s *snapshot.Snapshot, handle ecs.Handle) Entity {
	e := Entity{UID: s.UIDOf(handle)}
	e.Index, e.Generation = s.Storage.Split(handle)
	e.Position, e.HasPosition = s.PositionOf(handle)
	if !e.HasPosition && s.Anchor != nil {
		e.Position, e.HasPosition = s.PositionOf(s.FollowFrom(s.Anchor, handle))
	}
	return e
}

// EntityAt is EntityOf for a row, whose columns are at hand without asking the ECS where it is.
func EntityAt(s *snapshot.Snapshot, hit search.Hit) Entity {
	e, positions := Entity{UID: s.UIDs(hit.Table).At(hit.Row)}, s.AnchoredPositions(hit.Table)
	e.Index, e.Generation = s.Storage.Split(s.Storage.Entity(hit.Table, hit.Row))
	e.Position, e.HasPosition = positions.At(hit.Row)
	return e
}

// First returns the first entity by UID that passes a filter, or ErrGone.
func First(s *snapshot.Snapshot, driver *scan.Driver, finder *search.Finder, filter scan.Filter) (ecs.Handle, error) {
	switch _, hits, err := finder.Find(s, driver, filter, 1); {
	case err != nil:
		return 0, err
	case len(hits) == 0:
		return 0, ErrGone
	default:
		return s.Storage.Entity(hits[0].Table, hits[0].Row), nil
	}
}

// HandleOf finds a live entity by its index and generation. Most ECSs put the two side by side,
// which saves the scan.
func HandleOf(s *snapshot.Snapshot, driver *scan.Driver, finder *search.Finder, index, generation uint32) (handle ecs.Handle, err error) {
	isIt := func(handle ecs.Handle) bool {
		i, g := s.Storage.Split(handle)
		return i == index && g == generation
	}
	if handle = ecs.Handle(generation)<<32 | ecs.Handle(index); !isIt(handle) {
		if handle, err = First(s, driver, finder, search.ByIndex(index)); err != nil {
			return 0, err
		}
	}
	if !isIt(handle) || !s.Storage.Alive(handle) {
		return 0, ErrGone
	}
	return handle, nil
}
