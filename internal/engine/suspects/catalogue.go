package suspects

import "github.com/massdebug/massdebug/internal/engine/writes"

// The sides of a step.
const (
	beforeAct = iota
	afterAct
)

// maxSearched is the largest world in which a rule may look up entities by their handles in every tick. A replay has to
// index all its entities for that.
const maxSearched = 1 << 16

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

// fieldAt returns the field that reads a site, or false if there is none.
func (c *catalogue) fieldAt(site *writes.Site) (writes.Field, bool) {
	if site.ID >= len(c.fieldsByID) {
		return writes.Field{}, false
	}
	f := c.fieldsByID[site.ID]
	return f, f.Site != nil
}

// valueAt returns a site's value in a row, on one side of the step.
func (s *step) valueAt(site *writes.Site, side int, at writes.Row) (float64, bool) {
	f, exists := s.fieldAt(site)
	if !exists {
		return 0, false
	}
	if side == beforeAct {
		return s.FieldBefore(f, at)
	}
	return s.FieldAfter(f, at)
}

func rowAt(e *writes.Subject, side int) writes.Row {
	if side == beforeAct {
		return e.Before
	}
	return e.After
}
