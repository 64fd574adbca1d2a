package record

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/past"
)

// historySource gathers what a history must look up in the source. It meets the latest changes first.
type historySource struct {
	sourceLookup
	layouts   []inspect.Layout
	creations []creation
	changes   changeKinds
	removals  []past.Moment
}

type creation struct {
	at         past.Moment
	components []string
}

// note takes the changes of one moment. ofEntity is false for a resource.
func (h *historySource) note(at past.Moment, changes []Change, ofEntity bool) {
	if !h.isOn() {
		return
	}
	if h.layouts == nil {
		h.layouts = h.recording.past.Layouts()
	}
	created := creation{at: at}
	for _, c := range slices.Backward(changes) {
		switch c.Event {
		case Changed:
			h.changes.add(at, c, h.layouts)
		case Removed:
			if c.New == "" { // a pool reuses an entity by writing to it
				h.removals = append(h.removals, at)
			}
		case Created:
			created.components = append(created.components, componentOf(c.Field, h.layouts))
		}
	}
	if len(created.components) > 0 && ofEntity {
		h.creations = append(h.creations, created)
	}
}

// lookUp returns the statements of the creation, the changes and the removal, in that order.
func (h *historySource) lookUp() (found []Statements, warning string) {
	for _, created := range h.creations {
		h.addCreation(created.at, created.components)
	}
	for _, kind := range slices.Backward(h.changes.kinds) {
		h.addKind(kind)
	}
	for _, at := range h.removals {
		h.add(queryAt(at, Removes, ""))
	}
	return h.found, h.warning
}
