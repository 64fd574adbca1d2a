package debugcore

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// ErrGone is wrapped by the error for an entity that has been removed or never existed.
var ErrGone = inspect.ErrGone

// Entity describes an entity at the time when it was found. Index and Generation identify it, together with the
// UID if that was declared by [WithUID]. A guessed UID is only a label.
type Entity struct {
	Index, Generation uint32
	UID               drawq.UID
	// Position is the entity's own position, or its anchor's if it has none; see [WithAnchor].
	Position    drawq.Vec3
	HasPosition bool
	// LacksUID reports that the world has a UID field and this entity does not. UID then holds the index,
	// which may equal the UID of another entity.
	LacksUID bool
	// Unrounded is Position before it was rounded to float32, and is what text and JSON show. It is zero if the world
	// stores float32s.
	Unrounded [3]float64
}

// Ref returns the entity's name, such as "#42 (entity 7.0)". [Debugger.EntityByRef] and the questions of package
// record take it.
func (e Entity) Ref() string { return past.RefTo(inspect.Entity(e)).String() }

// ParseEntity reads a name that has an index and a generation, such as "7.0", "7.0:42" or what [Entity.Ref] returns.
// It needs no world, so the entity may be gone. If the name has no UID, the result has LacksUID set.
func ParseEntity(name string) (Entity, error) {
	ref, err := snapshot.ParseRef(name)
	if err != nil {
		return Entity{}, err
	}
	if !ref.HasHandle {
		return Entity{}, errors.New("want index.generation, such as 12.0")
	}
	entity := Entity{Index: ref.Index, Generation: ref.Generation, UID: ref.UID, LacksUID: !ref.HasUID}
	if entity.LacksUID {
		entity.UID = drawq.UintUID(uint64(ref.Index))
	}
	return entity, nil
}

// String returns text such as "#42 (entity 7.0) at (1, 2, 0)".
func (e Entity) String() string {
	if !e.HasPosition {
		return e.Ref()
	}
	xyz := e.coordinates()
	return fmt.Sprintf("%s at (%s, %s, %s)", e.Ref(), xyz[0], xyz[1], xyz[2])
}

// coordinates returns the position with as many digits as the world stores.
func (e Entity) coordinates() (texts [3]json.Number) {
	xyz := e.Unrounded
	size := uintptr(8)
	if xyz == [3]float64{} {
		xyz = [3]float64{float64(e.Position.X), float64(e.Position.Y), float64(e.Position.Z)}
		size = 4
	}
	for axis, x := range xyz {
		texts[axis] = json.Number(types.AppendFloat(nil, x, size))
	}
	return texts
}

type entityJSON struct {
	Index      uint32          `json:"index"`
	Generation uint32          `json:"generation"`
	UID        drawq.UID       `json:"uid"`
	Position   *[3]json.Number `json:"position"`
	LacksUID   bool            `json:"lacks_uid,omitempty"`
}

// MarshalJSON writes index, generation, uid as a string, and position as [x, y, z]. The position
// is null if there is none, or if it is not finite.
func (e Entity) MarshalJSON() ([]byte, error) {
	out := entityJSON{Index: e.Index, Generation: e.Generation, UID: e.UID, LacksUID: e.LacksUID}
	if e.HasPosition && e.Position.Finite() {
		out.Position = new(e.coordinates())
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes. It sets Unrounded only if Position lacks some of the digits.
func (e *Entity) UnmarshalJSON(data []byte) error {
	var in entityJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	*e = Entity{Index: in.Index, Generation: in.Generation, UID: in.UID, LacksUID: in.LacksUID}
	if in.Position == nil {
		return nil
	}
	var xyz [3]float64
	for axis, text := range in.Position {
		var err error
		xyz[axis], err = text.Float64()
		if err != nil {
			return err
		}
	}
	e.Position = drawq.Vec3{X: float32(xyz[0]), Y: float32(xyz[1]), Z: float32(xyz[2])}
	e.HasPosition = true
	if e.coordinates() != *in.Position {
		e.Unrounded = xyz
	}
	return nil
}

// EntityByIndex scans the world for the live entity with the given index. If there is none, the
// error wraps [ErrGone].
func (d *Debugger) EntityByIndex(index uint32) (Entity, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Entity, error) {
		handle, err := inspect.First(s, d.workspace.Driver, &d.workspace.Finder, search.ByIndex(index))
		if err != nil {
			return Entity{}, fmt.Errorf("index %d: %w", index, err)
		}
		return Entity(inspect.EntityOf(s, handle)), nil
	})
}

// EntityByRef finds a live entity by any name that an answer prints: a UID such as "#42", an index and a
// generation such as "7.0", or both, as in "#42 (entity 7.0)". With both, it finds the same entity that had that
// name in an earlier tick, even if its guessed UID has changed since. If there is none, the error wraps [ErrGone].
func (d *Debugger) EntityByRef(name string) (Entity, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Entity, error) {
		ref, err := snapshot.ParseRef(name)
		if err != nil {
			return Entity{}, err
		}
		handle, err := past.Resolve(d.workspace, s, ref)
		if err != nil {
			return Entity{}, fmt.Errorf("%s: %w", ref, err)
		}
		return Entity(inspect.EntityOf(s, handle)), nil
	})
}

// EntityByUID scans the world for the entity with the given UID. If several have that UID, it returns
// the one with the lowest index. If none has, an entity without a UID answers to its index. If there is
// no such entity either, the error wraps [ErrGone].
func (d *Debugger) EntityByUID(uid drawq.UID) (Entity, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Entity, error) {
		_, hits, err := d.workspace.Finder.FindLabel(s, d.workspace.Driver, uid, 1)
		if err == nil && len(hits) == 0 {
			err = ErrGone
		}
		if err != nil {
			return Entity{}, fmt.Errorf("UID %s: %w", uid, err)
		}
		return Entity(inspect.EntityAt(s, hits[0])), nil
	})
}
