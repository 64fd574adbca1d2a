package inspect

import (
	"errors"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// ErrGone is the error for an entity that has been removed, or never existed.
var ErrGone = errors.New("no such entity is alive")

// Entity identifies an entity, and says where it is.
type Entity struct {
	Index, Generation uint32
	UID               drawq.UID
	// Position is the entity's own position, or else its anchor's.
	Position    drawq.Vec3
	HasPosition bool
	// LacksUID means that the world has a UID field and this entity does not, so UID holds its index.
	LacksUID bool
}

// EntityOf describes a live entity.
func EntityOf(s *snapshot.Snapshot, handle ecs.Handle) Entity {
	_, hasUID := s.OwnUIDOf(handle)
	e := Entity{UID: s.UIDOf(handle), LacksUID: s.UID != nil && !hasUID}
	e.Index, e.Generation = s.Storage.Split(handle)
	e.Position, e.HasPosition = s.PositionOf(handle)
	if !e.HasPosition && s.Anchor != nil {
		e.Position, e.HasPosition = s.PositionOf(s.FollowFrom(s.Anchor, handle))
	}
	return e
}

// EntityAt is like EntityOf, for a row of a table. It reads the columns directly, without asking the
// ECS where the entity is stored.
func EntityAt(s *snapshot.Snapshot, hit search.Hit) Entity {
	uids := s.UIDs(hit.Table)
	_, hasUID := uids.Own(hit.Row)
	e := Entity{UID: uids.At(hit.Row), LacksUID: s.UID != nil && !hasUID}
	positions := s.AnchoredPositions(hit.Table)
	e.Index, e.Generation = s.Storage.Split(s.Storage.Entity(hit.Table, hit.Row))
	e.Position, e.HasPosition = positions.At(hit.Row)
	return e
}

// First returns the first entity by UID that passes a filter, or ErrGone.
func First(s *snapshot.Snapshot, driver *scan.Driver, finder *search.Finder, filter scan.Filter) (ecs.Handle, error) {
	_, hits, err := finder.Find(s, driver, filter, 1)
	if err != nil {
		return 0, err
	}
	if len(hits) == 0 {
		return 0, ErrGone
	}
	return s.Storage.Entity(hits[0].Table, hits[0].Row), nil
}

// HandleOf finds a live entity by its index and generation. Most ECSs pack the two side by side in a
// handle, so it tries that handle first, and scans the world only if the layout is different.
func HandleOf(
	s *snapshot.Snapshot, driver *scan.Driver, finder *search.Finder, index, generation uint32,
) (ecs.Handle, error) {
	matches := func(handle ecs.Handle) bool {
		i, g := s.Storage.Split(handle)
		return i == index && g == generation
	}
	handle := ecs.Handle(generation)<<32 | ecs.Handle(index)
	if !matches(handle) {
		found, err := First(s, driver, finder, search.ByIndex(index))
		if err != nil {
			return 0, err
		}
		handle = found
	}
	if !matches(handle) || !s.Storage.Alive(handle) {
		return 0, ErrGone
	}
	return handle, nil
}
