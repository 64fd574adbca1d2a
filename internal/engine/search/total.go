package search

import (
	"go/ast"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compiles count, sum, mean, min and max over the entities. For those over a list, see list_total.go.

// maxTotals limits the totals in one expression, since each takes a pass over the world.
const maxTotals = 16

// A total is one number that is made of all entities. Like a resource, it is the same for every entity.
type total struct {
	*fold
	column   *snapshot.Component
	duration bool
	unit     Unit
	// isUnseen is set if no interface has held the value yet.
	isUnseen bool
	// rowsPerWorker is how many rows make it worth waking a worker.
	rowsPerWorker int

	// These belong to the snapshot that the program was last prepared for.
	program *Program
	blocks  blockNumbers
	// tallies has one tally for each block. They are merged in order, so the result does not depend on which
	// worker took which block.
	tallies []tally
	cell    [1]uint64
	exists  bool
}

// blockNumbers numbers the blocks of a snapshot. It has the number of each table's first block.
type blockNumbers []int

// reset returns the number of blocks.
func (n *blockNumbers) reset(s *snapshot.Snapshot) int {
	blocks := 0
	*n = (*n)[:0]
	for i := range s.Tables {
		*n = append(*n, blocks)
		blocks += (s.Tables[i].Len + kernel.BlockRows - 1) / kernel.BlockRows
	}
	return blocks
}

func (n blockNumbers) of(b *scan.Block) int { return n[b.Table] + b.Start/kernel.BlockRows }

// aggregateIn returns the call if an expression is one of count, sum, mean, min and max, or else nil.
func (c *compiler) aggregateIn(e ast.Expr) *ast.CallExpr {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if ok && slices.Contains([]aggregate{countOf, sumOf, meanOf, minOf, maxOf}, aggregate(c.textOf(call.Fun))) {
		return call
	}
	return nil
}

// where compiles "value where condition". The value then exists only for the entities that match. After a total
// over the entities, the condition chooses those that are in it.
func (c *compiler) where(e *ast.BinaryExpr) (operand, error) {
	if call := c.aggregateIn(e.X); call != nil && !c.isOverList(call) {
		return c.total(call, c.textOf(e), e.Y)
	}
	outerPerEntity := c.perEntity
	c.perEntity = false
	totals := c.totalsRead
	unseenTotals := c.unseenTotals
	value, err := c.operand(e.X)
	isOfTotals := c.totalsRead > totals && c.unseenTotals == unseenTotals
	if err == nil && !c.perEntity && c.element == nil && isOfTotals {
		err = c.operatorErrorf(e, "write where inside each total that it is meant for, as in sum(x where c)")
	}
	c.perEntity = c.perEntity || outerPerEntity
	if err != nil {
		return operand{}, err
	}
	test, err := c.membershipTest(e.Y)
	c.guards = append(c.guards, test)
	return value, err
}

// aggregate compiles a call of count, sum, mean, min or max.
func (c *compiler) aggregate(call *ast.CallExpr) (operand, error) {
	if c.isOverList(call) {
		return c.listTotal(call)
	}
	return c.total(call, c.textOf(call), nil)
}

// total compiles a total over the entities that pass a filter, which may be nil.
func (c *compiler) total(call *ast.CallExpr, name string, filter ast.Expr) (operand, error) {
	i := slices.IndexFunc(c.totals, func(t *total) bool { return t.column.Name == name })
	if i < 0 {
		t, err := c.newTotal(call, filter)
		if err != nil {
			return operand{}, err
		}
		if len(c.totals) == maxTotals {
			return operand{}, c.errorf(call, "the expression is over the limit of %d counts and totals", maxTotals)
		}
		t.column = c.derive(name, t.result)
		i = len(c.totals)
		c.totals = append(c.totals, t)
	}
	t := c.totals[i]
	c.ofWorld = true
	c.totalsRead++
	if t.isUnseen {
		c.unseenTotals++
	}
	if c.isUndecided(call, t) {
		c.undecidedSum = name
	} else {
		c.showInAnyScope(t.column.Whole())
	}
	value := operandOf(t.column.Whole())
	value.duration = t.duration
	value.unit = t.unit
	return value, nil
}

func (c *compiler) newTotal(call *ast.CallExpr, filter ast.Expr) (*total, error) {
	// The argument reads the entities of the total, and not the entity that is being matched. So it has a scope
	// of its own.
	outer := c.scope
	c.scope = scope{inTotal: true}
	defer func() { c.scope = outer }()
	var tests allOf
	if filter != nil {
		test, err := c.membershipTest(filter)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	function := aggregate(c.textOf(call.Fun))
	var value operand
	var err error
	if function == countOf {
		tests, err = c.appendCounted(tests, call)
	} else {
		value, err = c.valueOfEntities(call)
	}
	if err != nil {
		return nil, err
	}
	f := newFold(function, slices.Concat(tests, c.guards).simplified(), value)
	duration := value.isDuration() && f.result != types.Elapsed
	t := &total{fold: f, duration: duration, unit: value.unit, rowsPerWorker: c.rowsPerWorker()}
	_, t.isUnseen = value.number.(noNumber)
	return t, nil
}

// appendCounted compiles the argument of count(). Without one, every entity is counted.
func (c *compiler) appendCounted(tests allOf, call *ast.CallExpr) (allOf, error) {
	if len(call.Args) == 0 {
		return tests, nil
	}
	argument, err := c.argument(call)
	if err != nil {
		return nil, err
	}
	test, err := c.membershipTest(argument)
	return append(tests, test), err
}

// valueOfEntities compiles the argument of sum, mean, min or max.
func (c *compiler) valueOfEntities(call *ast.CallExpr) (operand, error) {
	argument, err := c.argument(call)
	if err != nil {
		return operand{}, err
	}
	c.perEntity = false
	unseenTotals := c.unseenTotals
	value, err := c.operand(argument)
	switch {
	case isUnseen(err):
		return operand{number: noNumber{}}, nil
	case err != nil:
		return operand{}, err
	case !c.perEntity && c.unseenTotals > unseenTotals: // as in sum(sum(Task.Path))
		return operand{number: noNumber{}}, nil
	case !c.perEntity:
		return operand{}, c.errorf(argument, "%s needs a value of each entity or a list, and %s is only one value",
			c.textOf(call.Fun), c.textOf(argument))
	}
	if c.undecidedSum != "" {
		c.unseenNames.Add(undecidedOmission(c.undecidedSum))
	}
	return c.term(call, argument, value)
}

// term returns a value as the number that a total takes.
func (c *compiler) term(call *ast.CallExpr, e ast.Expr, value operand) (operand, error) {
	function := c.textOf(call.Fun)
	if value.axes() != nil && aggregate(function) == sumOf {
		return operand{}, c.errorf(e, "%s is a vector; write sum(len(…)), or the sum of a coordinate", c.textOf(e))
	}
	value = value.measured()
	if value.number == nil || value.textHash != nil || value.unit != "" && aggregate(function) == sumOf {
		return operand{}, c.errorf(e, "%s needs numbers, and %s is %s", function, c.textOf(e), value.describe())
	}
	return value, nil
}

// membershipTest compiles a condition, but also accepts the bare name of a component or a category,
// as has() does. A component that is a bool is tested for its value.
func (c *compiler) membershipTest(e ast.Expr) (condition, error) {
	test, err := c.hasNamed(ast.Unparen(e))
	if err != nil {
		return c.condition(e)
	}
	if simple, ok := test.(*simpleCondition); ok && simple.Component.Type.Kind == types.Bool.Kind {
		return c.condition(e)
	}
	return test, nil
}

// value returns a column that has the total in every row. It is absent if the total has no value.
func (t *total) value() ecs.Column {
	if !t.exists {
		return ecs.Column{}
	}
	return ecs.Column{Base: kernel.ColumnOf(t.cell[:]).Base}
}

// evaluate computes the total of a snapshot, and gives it to the program's evaluators.
func (t *total) evaluate(p *Program, s *snapshot.Snapshot, driver *scan.Driver) error {
	var all tally
	if component := requiredComponent(t.test); component != nil && t.function == countOf {
		all.rows = int64(s.Holders(component))
	} else {
		t.program = p
		blocks := t.blocks.reset(s)
		t.tallies = slices.Grow(t.tallies[:0], blocks)[:blocks]
		clear(t.tallies)
		if err := driver.Run(s, nil, t, driver.PlanAll(s).Workers(t.rowsPerWorker)); err != nil {
			return err
		}
		for i := range t.tallies {
			t.merge(&all, &t.tallies[i])
		}
	}
	t.exists = t.finish(&p.evaluators[0], &all, kernel.ColumnOf(t.cell[:]))
	for i := range p.evaluators {
		p.evaluators[i].derived[t.column.Derived-1].Column = t.value()
	}
	return nil
}

// Visit implements [scan.Visitor].
func (t *total) Visit(b *scan.Block) {
	e := &t.program.evaluators[b.Worker]
	e.begin(b)
	t.addRows(e, &b.Rows, &t.tallies[t.blocks.of(b)])
	e.end()
}
