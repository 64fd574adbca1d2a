package search

import (
	"go/ast"
	"sync/atomic"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxCounts limits the count() calls in one expression, since each takes a pass over the world.
const maxCounts = 16

// count is the number of entities that pass a condition. Like a resource, it is the same for every entity.
type count struct {
	matched [1]int64 // the first field, so that it is aligned for atomic access
	column  *snapshot.Component
	test    condition
	program *Program
}

func (c *compiler) count(call *ast.CallExpr) (operand, error) {
	test, err := c.countedCondition(call)
	if err != nil {
		return operand{}, err
	}
	name := c.textOf(call)
	for _, existing := range c.counts {
		if existing.column.Name == name {
			c.ofWorld = true
			return operandOf(existing.column.Whole()), nil
		}
	}
	if len(c.counts) == maxCounts {
		return operand{}, c.errorf(call, "the expression is over the limit of %d counts", maxCounts)
	}
	c.ofWorld = true
	n := &count{test: test, column: c.derive(name, types.Int64)}
	c.counts = append(c.counts, n)
	return operandOf(n.column.Whole()), nil
}

// countedCondition compiles the argument of count(). Without an argument, every entity is counted.
func (c *compiler) countedCondition(call *ast.CallExpr) (condition, error) {
	if len(call.Args) == 0 {
		return always(true), nil
	}
	argument, err := c.argument(call)
	if err != nil {
		return nil, err
	}
	// The argument reads the counted entities, not the entity that is being matched. So what it reads
	// must not be recorded for the outer expression.
	outer := *c
	c.element = nil
	test, err := c.membershipTest(argument)
	if err != nil {
		return nil, err
	}
	c.fields = outer.fields
	c.perEntity = outer.perEntity
	c.element = outer.element
	c.scalar = outer.scalar
	return test, nil
}

// membershipTest compiles a condition, but also accepts the bare name of a component or a category,
// as has() does. A component that is a bool is tested for its value.
func (c *compiler) membershipTest(e ast.Expr) (condition, error) {
	test, err := c.has(e)
	if err != nil {
		return c.condition(e)
	}
	if simple, ok := test.(*simpleCondition); ok && simple.Component.Type.Kind == types.Bool.Kind {
		return c.condition(e)
	}
	return test, nil
}

// total returns a column that has the count in every row.
func (n *count) total() ecs.Column { return ecs.Column{Base: kernel.ColumnOf(n.matched[:]).Base} }

// evaluate counts the entities of a snapshot that pass the test.
func (n *count) evaluate(p *Program, s *snapshot.Snapshot, driver *scan.Driver) error {
	n.program = p
	n.matched[0] = 0
	if component := requiredComponent(n.test); component != nil {
		n.matched[0] = int64(s.Holders(component))
		return nil
	}
	return visitAll(s, driver, n)
}

// Visit implements [scan.Visitor].
func (n *count) Visit(b *scan.Block) {
	e := &n.program.evaluators[b.Worker]
	e.begin(b)
	n.test.narrow(e, &b.Rows)
	e.end()
	atomic.AddInt64(&n.matched[0], int64(b.Rows.Count()))
}
