package search

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// A survey runs a condition on every value of a column, in a pass of its own. The column may be of the elements of
// lists, which the survey then goes through.
type survey struct {
	test      condition
	perEntity bool
	// afterBlock is given the rows that passed. It may be nil.
	afterBlock func(b *scan.Block)
	program    *Program
}

// surveyOf returns the survey that runs a test on a column of the current scope.
func (c *compiler) surveyOf(column *snapshot.Component, test condition) survey {
	perEntity := c.readsEntity(column)
	for _, scope := range slices.Backward(c.lists) {
		if column.Derived == 0 {
			break
		}
		loop := listLoop{list: scope.list, element: scope.element, readsOnlyList: !perEntity, key: walk.NewTestKey()}
		test = &anyElement{listLoop: loop, test: test}
		column = scope.list.Component
		perEntity = perEntity || c.readsEntity(column)
	}
	return survey{test: test, perEntity: perEntity}
}

func (v *survey) run(p *Program, s *snapshot.Snapshot, driver *scan.Driver, workers int) error {
	v.program = p
	if v.perEntity {
		driver.PlanAll(s)
		return driver.Run(s, nil, v, workers)
	}
	v.Visit(p.blockOf(s, driver, Hit{Table: noTable}))
	return driver.CheckDeadline()
}

// Visit implements [scan.Visitor].
func (v *survey) Visit(b *scan.Block) {
	e := &v.program.evaluators[b.Worker]
	e.enter(b)
	v.test.narrow(e, &b.Rows)
	e.end()
	if v.afterBlock != nil {
		v.afterBlock(b)
	}
}
