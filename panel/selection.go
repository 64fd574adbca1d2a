package panel

import (
	"errors"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
)

// parseSelected checks the name of a selected entity, which the page writes as "index.generation:uid". It
// returns the name without surrounding spaces, or "" for no selection.
func parseSelected(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	_, err := debugcore.ParseEntity(text)
	return strings.TrimSpace(text), err
}

// readSelection adds the selected entity to an update. Its position goes with every frame, but its
// category and its components' values only as often as the stats.
func (v *viewer) readSelection(d *debugcore.Debugger, u *update, statsDue bool) {
	id := v.view.selected
	newlySelected := v.inspected != id
	v.inspected = id
	if id == "" {
		return
	}
	valuesDue := statsDue || isPaused(d) || newlySelected
	u.Selection = &selection{ID: id}

	entity, err := d.EntityByRef(id)
	if errors.Is(err, debugcore.ErrGone) {
		u.Selection.Gone = true
		if valuesDue {
			v.successor = nil
			gone, _ := debugcore.ParseEntity(id) // which parseSelected has checked
			if successor, err := d.EntityByIndex(gone.Index); err == nil {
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
	u.warn(v.frames.drawSelected(d, v.view.draw, entity))
	if valuesDue {
		inspection, err := d.Inspect(entity)
		u.warn(err)
		u.Selection.Category = inspection.Category
		u.Selection.Components = orEmpty(inspection.Components)
	}
}
