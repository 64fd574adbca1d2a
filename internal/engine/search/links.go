package search

import (
	"go/ast"
	"reflect"
	"slices"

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
			return linkTest{link, name == "dangling", newMemoKey()}, nil
		}
		if name == "dangling" && holdsLinks(f.Type, map[*types.Type]bool{}) {
			return newDanglingInside(f), nil
		}
	}
	return nil, c.errorf(argument, "%s needs an entity field, a list of entities or a relation, and %s is neither", name, c.textOf(argument))
}

type linkTest struct {
	link     *snapshot.Link
	dangling bool
	memoKey  int
}

func (c linkTest) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.link.Component)
	narrowByRow(column, rows, func(row int) bool { return c.passes(e, column, row) })
}

func (c linkTest) passes(e *evaluator, column ecs.Column, row int) bool {
	if list := c.link.At(column, row); list.Exists() && list.Type.Kind == reflect.Slice && list.Len() > longList {
		// Many entities may share it.
		return e.Memo.Follow(list, c.memoKey, func() uint64 {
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

// holdsLinks reports whether a walk through a type can meet an entity, other than in an interface.
func holdsLinks(t *types.Type, seen map[*types.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(t.Parts, func(p types.Part) bool { return p.Type.Role == types.Entity || holdsLinks(p.Type.Elem, seen) })
}

// danglingInside passes the entities with a dangling link anywhere in a field. It reaches as far as nan.
type danglingInside struct {
	field    snapshot.Field
	memoKeys [types.MaxDepth]int // by depth
}

func newDanglingInside(f snapshot.Field) *danglingInside {
	c := &danglingInside{field: f}
	for i := range c.memoKeys {
		c.memoKeys[i] = newMemoKey()
	}
	return c
}

func (c *danglingInside) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.field.Component)
	narrowByRow(column, rows, func(row int) bool { return c.holds(e, c.field.At(column, row), 0) })
}

func (c *danglingInside) holds(e *evaluator, v types.Value, depth int) (found bool) {
	for i := 0; v.Exists() && i < len(v.Type.Parts) && !found; i++ {
		e.Memo.Read(kernel.WordBytes)
		switch part := v.Part(v.Type.Parts[i]); {
		case part.Type.Role == types.Entity:
			found = part.Handle() != 0 && !e.Snapshot.Storage.Alive(part.Handle())
		case part.Type.Kind != reflect.Interface && (part.Type.Elem == nil || part.Type.Elem.Solid || len(part.Type.Elem.Parts) == 0):
		case part.Type.Kind == reflect.Array:
			found = c.leadsTo(e, part, depth)
		case depth < types.MaxDepth && !part.IsNil():
			found = e.Memo.Follow(part, c.memoKeys[depth], func() uint64 { return kernel.OneIf(c.leadsTo(e, part, depth+1)) }) != 0
		}
	}
	return found
}

func (c *danglingInside) leadsTo(e *evaluator, v types.Value, depth int) bool {
	return anyInside(&e.Memo, v, func(inner types.Value) bool { return c.holds(e, inner, depth) })
}
