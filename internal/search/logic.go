package search

import (
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// A condition removes the rows of a block that fail it.
type condition interface {
	narrow(s *scan, rows *view.Bits)
}

type always bool

func (c always) narrow(_ *scan, rows *view.Bits) {
	if !c {
		rows.Fill(0)
	}
}

type allOf []condition

func (c allOf) narrow(s *scan, rows *view.Bits) {
	for i := 0; i < len(c) && !isEmpty(rows); i++ {
		c[i].narrow(s, rows)
	}
}

type anyOf []condition

func (c anyOf) narrow(s *scan, rows *view.Bits) {
	undecided, passed := s.borrowBits(), s.borrowBits()
	*undecided = *rows
	for i := 0; i < len(c) && !isEmpty(undecided); i++ {
		*passed = *undecided
		c[i].narrow(s, passed)
		subtract(undecided, passed)
	}
	subtract(rows, undecided)
	s.returnBits(2)
}

type not struct{ inner condition }

func (c not) narrow(s *scan, rows *view.Bits) {
	passed := s.borrowBits()
	*passed = *rows
	c.inner.narrow(s, passed)
	subtract(rows, passed)
	s.returnBits(1)
}

// holds passes the entities that have a fragment.
type holds struct{ fragment *schema.Fragment }

func (c holds) narrow(s *scan, rows *view.Bits) {
	always(s.column(c.fragment).Present()).narrow(s, rows)
}

// inCategory passes the entities of a category, pooled or not.
type inCategory struct{ category *view.Category }

func (c inCategory) narrow(s *scan, rows *view.Bits) {
	always(c.category.Includes(&s.world.Tables[s.table].Mask)).narrow(s, rows)
}

// inState passes the entities that a state row counts.
type inState struct{ state *view.State }

func (c inState) narrow(s *scan, rows *view.Bits) {
	category := c.state.Category
	if !category.Includes(&s.world.Tables[s.table].Mask) {
		rows.Fill(0)
		return
	}
	when, active := s.world.Test(c.state.When, s.table), s.world.Test(category.Active, s.table)
	when.Narrow(s.start, s.n, rows)
	active.Narrow(s.start, s.n, rows)
}
