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
	// Unrounded is Position before it was rounded to float32. It is zero if the world stores float32s.
	Unrounded [3]float64
}

// EntityOf describes a live entity.
func EntityOf(s *snapshot.Snapshot, handle ecs.Handle) Entity {
	_, hasUID := s.OwnUIDOf(handle)
	e := Entity{UID: s.UIDOf(handle), LacksUID: s.UID != nil && !hasUID}
	e.Index, e.Generation = s.Storage.Split(handle)
	e.placeAt(s, handle)
	if !e.HasPosition && s.Anchor != nil {
		e.placeAt(s, s.FollowFrom(s.Anchor, handle))
	}
	return e
}

// placeAt gives e the position of an entity, which may be dead or have none.
func (e *Entity) placeAt(s *snapshot.Snapshot, handle ecs.Handle) {
	if s.Position == nil || !s.Storage.Alive(handle) {
		return
	}
	for p := range s.Position.All() {
		if column := s.Get(handle, p.Component); column.Present() {
			e.place(p, column, 0)
			return
		}
	}
}

// place gives e the position in a row of a column, if there is one.
func (e *Entity) place(p *snapshot.Position, column ecs.Column, row int) {
	e.Position, e.HasPosition = p.At(column, row)
	if !e.HasPosition || p.Vector == nil {
		return
	}
	if _, size, areFloats := p.Vector.Floats(); areFloats && size == 4 {
		return
	}
	exact, _ := p.Exact(column, row)
	for axis := range exact {
		e.Unrounded[axis] = exact[axis] - p.Origin[axis]
	}
}

// EntityAt is like EntityOf, for a row of a table. It reads the columns directly, without asking the
// ECS where the entity is stored.
func EntityAt(s *snapshot.Snapshot, hit search.Hit) Entity {
	uids := s.UIDs(hit.Table)
	_, hasUID := uids.Own(hit.Row)
	e := Entity{UID: uids.At(hit.Row), LacksUID: s.UID != nil && !hasUID}
	positions := s.AnchoredPositions(hit.Table)
	e.Index, e.Generation = s.Storage.Split(s.Storage.Entity(hit.Table, hit.Row))
	if positions.Column.Present() {
		e.place(positions.Position, positions.Column, hit.Row)
	}
	if !e.HasPosition {
		_, anchor, _ := positions.Locate(hit.Row)
		e.placeAt(s, anchor)
	}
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

// HandleOf returns the live entity with an index and a generation, or ErrGone.
func HandleOf(
	s *snapshot.Snapshot, driver *scan.Driver, finder *search.Finder, index, generation uint32,
) (ecs.Handle, error) {
	handle, found, err := finder.HandleOf(s, driver, index, generation)
	if err != nil {
		return 0, err
	}
	if !found || !s.Storage.Alive(handle) {
		return 0, ErrGone
	}
	return handle, nil
}
