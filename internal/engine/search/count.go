package search

import (
	"go/ast"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxCounts bounds the passes that one expression makes.
const maxCounts = 16

// count is how many entities pass a condition. Like a resource, it is the same for all.
type count struct {
	matched [1]int64 // first, to be aligned for atomic use
	column  *snapshot.Component
	test    condition
	program *Program
}

func (c *compiler) count(call *ast.CallExpr) (operand, error) {
	n := &count{test: always(true)}
	if len(call.Args) > 0 {
		argument, err := c.argument(call)
		if err != nil {
			return operand{}, err
		}
		// What it reads is of other entities than the one that matches.
		fields, perEntity, element, scalar := c.fields, c.perEntity, c.element, c.scalar
		c.element = nil
		if n.test, err = c.membership(argument); err != nil {
			return operand{}, err
		}
		c.fields, c.perEntity, c.element, c.scalar = fields, perEntity, element, scalar
	}
	if i := slices.IndexFunc(c.counts, func(old *count) bool { return old.column.Name == c.textOf(call) }); i >= 0 {
		c.ofWorld = true
		return operandOf(c.counts[i].column.Whole()), nil
	}
	if len(c.counts) == maxCounts {
		return operand{}, c.errorf(call, "the expression is over the limit of %d counts", maxCounts)
	}
	c.ofWorld = true
	n.column, c.counts = c.derive(c.textOf(call), types.Int64), append(c.counts, n)
	return operandOf(n.column.Whole()), nil
}

// membership compiles a condition, for which the name of a component or a category will do.
func (c *compiler) membership(e ast.Expr) (condition, error) {
	test, err := c.has(e)
	if s, ok := test.(*simple); err != nil || ok && s.Component.Type.Kind == types.Bool.Kind {
		return c.condition(e)
	}
	return test, nil
}

func (n *count) total() ecs.Column { return ecs.Column{Base: kernel.ColumnOf(n.matched[:]).Base} }

func (n *count) run(p *Program, s *snapshot.Snapshot, driver *scan.Driver) error {
	n.program, n.matched[0] = p, 0
	if component := presenceOf(n.test); component != nil {
		n.matched[0] = int64(s.Holders(component))
		return nil
	}
	return driver.Run(s, nil, n, driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker))
}

// Visit implements [scan.Visitor].
func (n *count) Visit(b *scan.Block) {
	e := &n.program.evaluators[b.Worker]
	e.begin(b)
	n.test.narrow(e, &b.Rows)
	e.end()
	atomic.AddInt64(&n.matched[0], int64(b.Rows.Count()))
}
