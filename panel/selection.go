package panel

import (
	"errors"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// parseSelected checks the name of a selected entity, which the page writes as "index.generation:uid". It
// returns the name without surrounding spaces, or "" for no selection.
func parseSelected(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	ref, err := past.ParseRef(text)
	if err == nil && !ref.HasHandle {
		err = errors.New("want index.generation, such as 12.0")
	}
	return strings.TrimSpace(text), err
}

// locate returns the entity with a name, and the key of its first category.
func locate(d *debugcore.Debugger, name string) (entity debugcore.Entity, category string, err error) {
	entity, err = d.EntityByRef(name)
	if err != nil {
		return entity, "", err
	}
	workspace := loop.WorkspaceOf(d)
	err = workspace.Read(loop.Search, func(s *snapshot.Snapshot) error {
		handle, err := inspect.HandleOf(s, workspace.Driver, &workspace.Finder, entity.Index, entity.Generation)
		if err == nil {
			category = categoryOf(s, handle)
		}
		return err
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
	newlySelected := v.inspected != id
	v.inspected = id
	if id == "" {
		return
	}
	valuesDue := statsDue || isPaused(d) || newlySelected
	u.Selection = &selection{ID: id}

	entity, category, err := locate(d, id)
	if errors.Is(err, debugcore.ErrGone) {
		u.Selection.Gone = true
		if valuesDue {
			v.successor = nil
			ref, _ := past.ParseRef(id) // which parseSelected has checked
			if successor, err := d.EntityByIndex(ref.Index); err == nil {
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
