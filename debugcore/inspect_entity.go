package debugcore

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/search"
	"github.com/massdebug/massdebug/internal/view"
)

// ErrGone is in the error for an entity that has been removed, or never was.
var ErrGone = errors.New("no such entity is alive")

// Entity is an entity as it was when it was found. Index and Generation identify it.
type Entity struct {
	Index, Generation uint32
	UID               drawq.UID
	// Position is the entity's own, or else that of its anchor.
	Position    drawq.Vec3
	HasPosition bool
}

// String returns text such as "#42 (entity 7.0) at (1, 2, 0)".
func (e Entity) String() string {
	text := fmt.Appendf(nil, "#%s (entity %d.%d)", e.UID, e.Index, e.Generation)
	if !e.HasPosition {
		return string(text)
	}
	for i, x := range [3]float32{e.Position.X, e.Position.Y, e.Position.Z} {
		text = field.AppendFloat(append(text, [3]string{" at (", ", ", ", "}[i]...), float64(x), 4)
	}
	return string(text) + ")"
}

type entityJSON struct {
	Index      uint32      `json:"index"`
	Generation uint32      `json:"generation"`
	UID        drawq.UID   `json:"uid"`
	Position   *[3]float32 `json:"position"`
}

// MarshalJSON writes index, generation, uid as a string, and position as [x, y, z]. The position
// is null if there is none, or if it is not finite.
func (e Entity) MarshalJSON() ([]byte, error) {
	out := entityJSON{Index: e.Index, Generation: e.Generation, UID: e.UID}
	if e.HasPosition && e.Position.Finite() {
		out.Position = &[3]float32{e.Position.X, e.Position.Y, e.Position.Z}
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Entity) UnmarshalJSON(data []byte) error {
	var in entityJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	*e = Entity{Index: in.Index, Generation: in.Generation, UID: in.UID}
	if at := in.Position; at != nil {
		e.Position, e.HasPosition = drawq.Vec3{X: at[0], Y: at[1], Z: at[2]}, true
	}
	return nil
}

// EntityByIndex finds the live entity with an index, by a scan of the world. If there is none,
// the error is [ErrGone].
func (d *Debugger) EntityByIndex(index uint32) (_ Entity, err error) {
	if d == nil {
		return Entity{}, nil
	}
	if err := d.begin(phaseSearch); err != nil {
		return Entity{}, err
	}
	defer d.end(&err)
	hit, err := d.first(&search.ByIndex{World: d.world, Index: index})
	if err != nil {
		return Entity{}, fmt.Errorf("index %d: %w", index, err)
	}
	return d.entityAt(hit), nil
}

// EntityByUID finds the entity with a UID, by a scan of the world. Of several, it returns the one
// with the lowest index. If there is none, the error is [ErrGone].
func (d *Debugger) EntityByUID(uid drawq.UID) (_ Entity, err error) {
	if d == nil {
		return Entity{}, nil
	}
	if err := d.begin(phaseSearch); err != nil {
		return Entity{}, err
	}
	defer d.end(&err)
	hit, err := search.Hit{}, ErrGone
	if key, possible := d.world.KeyOfUID(uid); possible {
		hit, err = d.first(&search.ByUID{World: d.world, Key: key})
	}
	if err != nil {
		return Entity{}, fmt.Errorf("UID %s: %w", uid, err)
	}
	return d.entityAt(hit), nil
}

func (d *Debugger) first(filter view.Filter) (search.Hit, error) {
	_, hits, err := d.analysis.finder.Find(d.world, filter, 1)
	switch {
	case err != nil:
		return search.Hit{}, err
	case len(hits) == 0:
		return search.Hit{}, ErrGone
	}
	return hits[0], nil
}

// entityAt is entity for a row, whose columns are at hand without asking the ECS where it is.
func (d *Debugger) entityAt(hit search.Hit) Entity {
	w := d.world
	e, positions := Entity{UID: w.UIDs(hit.Table).At(hit.Row)}, w.AnchoredPositions(hit.Table)
	e.Index, e.Generation = w.Storage.Split(w.Handle(hit.Table, hit.Row))
	e.Position, e.HasPosition = positions.At(hit.Row)
	return e
}

// entity describes a live entity.
func (d *Debugger) entity(handle ecs.Handle) Entity {
	w := d.world
	e := Entity{UID: w.UIDOf(handle)}
	e.Index, e.Generation = w.Storage.Split(handle)
	e.Position, e.HasPosition = w.PositionOf(handle)
	if !e.HasPosition && w.Anchor != nil {
		e.Position, e.HasPosition = w.PositionOf(w.FollowFrom(w.Anchor, handle))
	}
	return e
}

// handleOf finds a live entity by its index and generation. Most ECSs put the two side by side,
// which saves the scan.
func (d *Debugger) handleOf(e Entity) (ecs.Handle, error) {
	storage := d.world.Storage
	isIt := func(handle ecs.Handle) bool {
		index, generation := storage.Split(handle)
		return index == e.Index && generation == e.Generation
	}
	handle := ecs.Handle(e.Generation)<<32 | ecs.Handle(e.Index)
	if !isIt(handle) {
		hit, err := d.first(&search.ByIndex{World: d.world, Index: e.Index})
		if err != nil {
			return 0, err
		}
		handle = d.world.Handle(hit.Table, hit.Row)
	}
	if !isIt(handle) || !storage.Alive(handle) {
		return 0, ErrGone
	}
	return handle, nil
}
