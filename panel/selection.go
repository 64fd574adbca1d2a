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

// identity names an entity for good. A pool keeps the index and the generation, and gives out a new UID.
type identity struct {
	index, generation uint32
	uid               drawq.UID
	hasUID            bool // without one, any will do
}

// parseIdentity reads "index.generation:uid", of which the UID may be left out, or nothing.
func parseIdentity(text string) (*identity, error) {
	if text == "" {
		return nil, nil
	}
	handle, uid, hasUID := strings.Cut(text, ":")
	entity, err := parse.Entity(handle)
	id := &identity{index: entity.Index, generation: entity.Generation, hasUID: hasUID}
	if err == nil && hasUID {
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

// locate finds the entity without reading its other components, and gives the key of its first category.
func (id identity) locate(d *debugcore.Debugger) (entity debugcore.Entity, category string, err error) {
	reader := loop.WorkspaceOf(d)
	err = reader.Read(loop.Search, func(s *snapshot.Snapshot) error {
		handle, err := inspect.HandleOf(s, reader.Driver, &reader.Finder, id.index, id.generation)
		if err != nil {
			return err
		}
		if entity, category = debugcore.Entity(inspect.EntityOf(s, handle)), categoryOf(s, handle); id.hasUID && entity.UID != id.uid {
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

// readSelection gives the entity's place with every frame, and its values at the stats rate.
func (v *viewer) readSelection(d *debugcore.Debugger, u *update, valuesDue bool) {
	id := v.view.selected
	if id == nil {
		v.inspected = nil
		return
	}
	valuesDue = valuesDue || isPaused(d) || v.inspected == nil || *v.inspected != *id
	v.inspected, u.Selection = id, &selection{ID: id.String()}

	entity, category, err := id.locate(d)
	if errors.Is(err, debugcore.ErrGone) {
		if u.Selection.Gone = true; valuesDue {
			v.successor = nil
			if newcomer, err := d.EntityByIndex(id.index); err == nil {
				v.successor = &newcomer
			}
		}
		u.Selection.Successor = v.successor
		return
	}
	if v.successor = nil; err != nil {
		u.warn(err)
		return
	}
	u.Selection.Entity, u.Selection.Category = &entity, category
	u.warn(v.frames.drawSelected(d, v.view.draw, entity))
	if valuesDue {
		seen, err := d.Inspect(entity)
		u.warn(err)
		u.Selection.Components = orEmpty(seen.Components)
	}
}
