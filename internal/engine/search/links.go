package search

import (
	"go/ast"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// alive compiles the test that a link leads to a live entity. A list passes if it is not empty and all
// of its links do.
func (c *compiler) alive(argument ast.Expr) (condition, error) { return c.linkTest("alive", argument) }

// dangling compiles the test that a link is set but leads to no live entity. A list passes if any of its
// links does. Without an argument, it looks at every component.
func (c *compiler) dangling(call *ast.CallExpr) (condition, error) {
	if len(call.Args) == 0 {
		return c.inAnyComponent(nil), nil
	}
	argument, err := c.argument(call)
	if err != nil {
		return nil, err
	}
	return c.linkTest("dangling", argument)
}

func (c *compiler) linkTest(name string, argument ast.Expr) (condition, error) {
	value, err := c.wholeOperand(argument)
	if err == nil && name == "alive" {
		value, err = c.unwrapped(value, argument)
	}
	if err == nil {
		value, err = c.asEntity(value, argument)
	}
	if err != nil {
		return nil, err
	}
	c.scalar = true
	if value.field != nil {
		f := *value.field
		if link, err := c.schema.NewLinks(f); err == nil {
			return linkTest{link: link, dangling: name == "dangling", key: walk.NewTestKey()}, nil
		}
		if name == "dangling" && canHoldLinks(f.Type) {
			return c.linkInside(f, nil), nil
		}
		if missed := danglingWalk.missedIn(f.Type); name == "dangling" && len(missed) > 0 {
			return nil, c.errorf(argument, "any links of %s are %s; name their field, or see WithOpen",
				c.textOf(argument), missed[0].Type.Reason)
		}
	}
	return nil, c.errorf(argument, "%s needs an entity field, a list of entities or a relation, and %s is neither",
		name, c.textOf(argument))
}

// linkTest is alive() or dangling() of an entity field, a list of entities or a relation.
type linkTest struct {
	link     *snapshot.Link
	dangling bool
	key      walk.Key
}

func (c linkTest) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.link.Component)
	narrowByRow(column, rows, func(row int) bool { return c.passes(e, column, row) })
}

// passes tests one row. The result for a long list is cached, since many entities may share the list.
func (c linkTest) passes(e *evaluator, column ecs.Column, row int) bool {
	list := c.link.At(column, row)
	if list.Exists() && list.Type.Kind == reflect.Slice && list.Len() > longList {
		return e.Walker.Cached(c.key, list, func() uint64 {
			e.Walker.Read(uintptr(list.Len()) * kernel.LineBytes)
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
		case isAlive(e.Snapshot, target):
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

// canHoldLinks reports whether a walk through a type can reach an entity field or an interface.
func canHoldLinks(t *types.Type) bool { return reachesLinks(t, map[*types.Type]bool{}) }

func reachesLinks(t *types.Type, seen map[*types.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(t.Parts, func(p types.Part) bool {
		isLinkOrInterface := p.Type.Role == types.Entity || p.Type.Kind == reflect.Interface
		return isLinkOrInterface || reachesLinks(p.Type.Elem, seen) || reachesLinks(p.Type.Key, seen)
	})
}

// hasLinkInside passes the entities that have a link anywhere inside a field: one to the walk's target, or else a
// dangling one.
type hasLinkInside struct{ *fieldWalk }

func (c hasLinkInside) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.field.Component)
	probe := e.probeFor(c.fieldWalk)
	narrowByRow(column, rows, func(row int) bool { return probe.finds(c.field.At(column, row)) })
}
