package debugcore

import (
	"encoding/json"
	"fmt"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// ErrGone is in the error for an entity that has been removed, or never was.
var ErrGone = inspect.ErrGone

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
		text = types.AppendFloat(append(text, [3]string{" at (", ", ", ", "}[i]...), float64(x), 4)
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
func (d *Debugger) EntityByIndex(index uint32) (Entity, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Entity, error) {
		handle, err := inspect.First(s, d.reader.Driver, &d.reader.Finder, search.ByIndex(index))
		if err != nil {
			return Entity{}, fmt.Errorf("index %d: %w", index, err)
		}
		return Entity(inspect.EntityOf(s, handle)), nil
	})
}

// EntityByUID finds the entity with a UID, by a scan of the world. Of several, it returns the one
// with the lowest index. If there is none, the error is [ErrGone].
func (d *Debugger) EntityByUID(uid drawq.UID) (Entity, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Entity, error) {
		handle, err := ecs.Handle(0), ErrGone
		if key, possible := s.KeyOfUID(uid); possible {
			handle, err = inspect.First(s, d.reader.Driver, &d.reader.Finder, search.ByUID(key))
		}
		if err != nil {
			return Entity{}, fmt.Errorf("UID %s: %w", uid, err)
		}
		return Entity(inspect.EntityOf(s, handle)), nil
	})
}
