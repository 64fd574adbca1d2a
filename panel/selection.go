package panel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/parse"
)

// identity identifies an entity for its whole life. It includes the UID, because an entity that is
// reused from a pool keeps its index and generation but gets a new UID.
type identity struct {
	index, generation uint32
	uid               drawq.UID
	hasUID            bool // if false, any UID matches
}

// parseIdentity reads "index.generation:uid", where ":uid" is optional. It returns nil for empty text.
func parseIdentity(text string) (*identity, error) {
	if text == "" {
		return nil, nil
	}
	handle, uid, hasUID := strings.Cut(text, ":")
	entity, err := parse.Entity(handle)
	if err != nil {
		return nil, err
	}
	id := &identity{index: entity.Index, generation: entity.Generation, hasUID: hasUID}
	if hasUID {
		id.uid, err = drawq.ParseUID(uid)
	}
	return id, err
}

func (id identity) String() string {
	if id.hasUID {
		return fmt.Sprintf("%d.%d:%v", id.index, id.generation, id.uid)
	}
	return fmt.Sprintf("%d.%d", id.index, id.generation)
}

// locate returns the entity and the key of its first category. Unlike an inspection, it does not read
// all of the entity's components.
func (id identity) locate(d *debugcore.Debugger) (entity debugcore.Entity, category string, err error) {
	workspace := loop.WorkspaceOf(d)
	err = workspace.Read(loop.Search, func(s *snapshot.Snapshot) error {
		handle, err := inspect.HandleOf(s, workspace.Driver, &workspace.Finder, id.index, id.generation)
		if err != nil {
			return err
		}
		entity = debugcore.Entity(inspect.EntityOf(s, handle))
		category = categoryOf(s, handle)
		if id.hasUID && entity.UID != id.uid {
			return debugcore.ErrGone
		}
		return nil
	})
	return entity, category, err
}

func categoryOf(s *snapshot.Snapshot, entity ecs.Handle) string {
	has := func(c *snapshot.Component) bool { return s.Get(entity, c).Present() }
	lacks := func(c *snapshot.Component) bool { return !has(c) }
	for _, c := range s.Categories {
		if !slices.ContainsFunc(c.With, lacks) && !slices.ContainsFunc(c.Without, has) {
			return c.Key
		}
	}
	return ""
}

// readSelection adds the selected entity to an update. Its position goes with every frame, but its
// components' values only as often as the stats.
func (v *viewer) readSelection(d *debugcore.Debugger, u *update, statsDue bool) {
	id := v.view.selected
	if id == nil {
		v.inspected = nil
		return
	}
	newlySelected := v.inspected == nil || *v.inspected != *id
	valuesDue := statsDue || isPaused(d) || newlySelected
	v.inspected = id
	u.Selection = &selection{ID: id.String()}

	entity, category, err := id.locate(d)
	if errors.Is(err, debugcore.ErrGone) {
		u.Selection.Gone = true
		if valuesDue {
			v.successor = nil
			if successor, err := d.EntityByIndex(id.index); err == nil {
				v.successor = &successor
			}
		}
		u.Selection.Successor = v.successor
		return
	}
	v.successor = nil
	if err != nil {
		u.warn(err)
		return
	}
	u.Selection.Entity = &entity
	u.Selection.Category = category
	u.warn(v.frames.drawSelected(d, v.view.draw, entity))
	if valuesDue {
		inspection, err := d.Inspect(entity)
		u.warn(err)
		u.Selection.Components = orEmpty(inspection.Components)
	}
}
