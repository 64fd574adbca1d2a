package search

import (
	"go/ast"
	"math"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// alive compiles the test that a link leads to a live entity, or that a list has links and all do.
func (c *compiler) alive(argument ast.Expr) (condition, error) { return c.linkTest("alive", argument) }

// dangling compiles the test that a link, or any in a list, is set and leads to no live entity.
func (c *compiler) dangling(argument ast.Expr) (condition, error) {
	return c.linkTest("dangling", argument)
}

func (c *compiler) linkTest(name string, argument ast.Expr) (condition, error) {
	value, err := c.operand(argument)
	if err != nil {
		return nil, err
	}
	if c.scalar = true; value.field != nil {
		f := *value.field
		if link, err := c.schema.NewLinks(f); err == nil {
			return linkTest{link, name == "dangling"}, nil
		}
		if tests := c.danglingInside(f, 0); name == "dangling" && len(tests) > 0 {
			return tests, nil
		}
	}
	return nil, c.errorf(argument, "%s needs an entity field, a list of entities or a relation, and %s is neither", name, c.textOf(argument))
}

// danglingInside returns a test for each link among a struct's fields, and theirs.
func (c *compiler) danglingInside(f snapshot.Field, depth int) (tests anyOf) {
	for _, m := range f.Type.Members {
		inner, err := f.Component.Field(types.Join(f.Text, m.Name))
		if err != nil || m.Type.Role == types.LeftOut {
			continue
		}
		if link, err := c.schema.NewLinks(inner); err == nil {
			tests = append(tests, linkTest{link, true})
		} else if m.Type.Kind == reflect.Struct && depth < types.MaxDepth {
			tests = append(tests, c.danglingInside(inner, depth+1)...)
		}
	}
	return tests
}

type linkTest struct {
	link     *snapshot.Link
	dangling bool
}

func (c linkTest) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.link.Component)
	if column.Stride == 0 { // all rows are alike
		always(column.Present() && c.passes(e, column, 0)).narrow(e, rows)
		return
	}
	for row := range rows.All() {
		if !c.passes(e, column, row) {
			rows.Remove(row)
		}
	}
}

func (c linkTest) passes(e *evaluator, column ecs.Column, row int) bool {
	const long = 64
	if list := c.link.At(column, row); list.Exists() && list.Type.Kind == reflect.Slice && list.Len() > long {
		// Many entities may share it. No walk and no any has such a depth.
		return e.Memo.Follow(list, math.MinInt+int(kernel.OneIf(c.dangling)), func() uint64 {
			e.Memo.Read(uintptr(list.Len()) * kernel.LineBytes)
			return kernel.OneIf(c.holds(e, column, row))
		}) != 0
	}
	return c.holds(e, column, row)
}

func (c linkTest) holds(e *evaluator, column ecs.Column, row int) bool {
	var live, dead, none int
	e.Snapshot.FollowEach(c.link, e.Table, column, row, func(target ecs.Handle) {
		switch {
		case target == 0:
			none++
		case e.Snapshot.Storage.Alive(target):
			live++
		default:
			dead++
		}
	})
	if c.dangling {
		return dead > 0
	}
	return live > 0 && dead+none == 0
}
