package suspects

import "github.com/massdebug/massdebug/internal/engine/writes"

// The sides of a step.
const (
	beforeStep = iota
	afterStep
)

// catalogue has the fields of the current world, so that a habit need only remember their sites.
type catalogue struct {
	allFields []writes.Field
	// fieldsByID is indexed by the ID of a site. An element has no Site if the world has no such field.
	fieldsByID []writes.Field
}

func (c *catalogue) noteFields(s *step) {
	if !s.Restart && !s.Retyped {
		return
	}
	c.allFields = s.AllFields(c.allFields[:0])
	c.fieldsByID = make([]writes.Field, len(s.sites.All))
	for _, f := range c.allFields {
		c.fieldsByID[f.ID] = f
	}
}

// valueAt returns a site's value in a row, on one side of the step. It reports false if there is no such value.
func (s *step) valueAt(site *writes.Site, side int, at writes.Row) (float64, bool) {
	if site.ID >= len(s.fieldsByID) || s.fieldsByID[site.ID].Site == nil {
		return 0, false
	}
	f := s.fieldsByID[site.ID]
	if side == beforeStep {
		return s.FieldBefore(f, at)
	}
	return s.FieldAfter(f, at)
}
