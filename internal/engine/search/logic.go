package search

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A condition removes the rows of a block that fail it.
type condition interface {
	narrow(e *evaluator, rows *kernel.Bits)
}

// always passes every row if it is true, and none if it is false.
type always bool

func (c always) narrow(_ *evaluator, rows *kernel.Bits) {
	if !c {
		rows.Fill(0)
	}
}

// narrowByRow keeps the rows that pass a test of one column. A column that is the same in every row, such
// as a resource, is tested only once. If the column is missing, no row passes.
func narrowByRow(column ecs.Column, rows *kernel.Bits, passes func(row int) bool) {
	if column.Stride != 0 {
		rows.Keep(passes)
	} else if !column.Present() || !passes(0) {
		rows.Fill(0)
	}
}

type allOf []condition

func (c allOf) narrow(e *evaluator, rows *kernel.Bits) {
	for i := 0; i < len(c) && !rows.Empty(); i++ {
		c[i].narrow(e, rows)
	}
}

// simplified returns the only term, if there is just one.
func (c allOf) simplified() condition {
	if len(c) == 1 {
		return c[0]
	}
	return c
}

type anyOf []condition

func (c anyOf) narrow(e *evaluator, rows *kernel.Bits) {
	undecided := e.borrowBits()
	passed := e.borrowBits()
	*undecided = *rows
	for i := 0; i < len(c) && !undecided.Empty(); i++ {
		*passed = *undecided
		c[i].narrow(e, passed)
		undecided.AndNot(passed)
	}
	rows.AndNot(undecided)
	e.returnBits(2)
}

type not struct{ inner condition }

func (c not) narrow(e *evaluator, rows *kernel.Bits) {
	passed := e.borrowBits()
	*passed = *rows
	c.inner.narrow(e, passed)
	rows.AndNot(passed)
	e.returnBits(1)
}

// simpleCondition passes the entities that have a component and, if Number is set, whose number is in a range.
type simpleCondition snapshot.Condition

func (c *simpleCondition) narrow(e *evaluator, rows *kernel.Bits) {
	e.Narrow((*snapshot.Condition)(c), rows)
}

// requiredComponent returns the component if a condition tests only that an entity has it. Otherwise it
// returns nil.
func requiredComponent(test condition) *snapshot.Component {
	if has, ok := test.(*simpleCondition); ok && has.Number == nil && !has.Component.Resource {
		return has.Component
	}
	return nil
}

// inCategory passes the entities of a category, pooled or not.
type inCategory struct{ category *snapshot.Category }

func (c inCategory) narrow(e *evaluator, rows *kernel.Bits) {
	always(c.category.Includes(e.Mask())).narrow(e, rows)
}

// inState passes the entities that a state's row in the stats counts.
func inState(state *snapshot.State) condition {
	return allOf{inCategory{state.Category}, (*simpleCondition)(state.When), (*simpleCondition)(state.Category.Active)}
}

// pooled passes the entities that any of their categories counts as pooled.
func pooled(categories []*snapshot.Category) condition {
	var terms anyOf
	for _, category := range categories {
		if category.Active != nil {
			terms = append(terms, allOf{inCategory{category}, not{(*simpleCondition)(category.Active)}})
		}
	}
	return terms
}
