package search

import (
	"go/ast"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// elementName stands for the list element in the condition of any().
const elementName = "it"

// anyElement passes the entities that have a list element which passes a condition. It runs the
// condition on the list as if the elements were the rows of a block. The entity's own fields then have
// the same value in every row.
type anyElement struct {
	list    snapshot.Field
	element *snapshot.Component
	test    condition
	// readsOnlyList is true if the condition reads nothing of the entity besides the list.
	readsOnlyList bool
	key           walk.Key
}

// longList is the length from which reading a list costs more than the fixed cost of starting on it,
// or of looking it up in the walker's cache.
const longList = 64

// maxAnyDepth limits the nesting of any(), since each level multiplies the work.
const maxAnyDepth = 4

func (c *compiler) any(call *ast.CallExpr) (condition, error) {
	if len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return nil, c.errorf(call, "any takes a list and a condition on its element, as in any(Route.Points, it.X < 0)")
	}
	list, err := c.listField(call.Args[0])
	if err != nil {
		return nil, err
	}
	if c.anyDepth == maxAnyDepth {
		return nil, c.errorf(call, "any is nested deeper than the limit of %d", maxAnyDepth)
	}
	c.anyDepth++
	defer func() { c.anyDepth-- }()
	c.scalar = true
	a := &anyElement{list: list, element: c.derive(elementName, list.Type.Elem), key: walk.NewTestKey()}

	// Clear perEntity to find out whether the condition itself sets it.
	outerElement := c.element
	outerPerEntity := c.perEntity
	c.element = a.element
	c.perEntity = false
	c.lists = append(c.lists, listScope{list: c.currentList(call.Args[0], list), element: a.element})
	a.test, err = c.condition(call.Args[1])
	c.lists = c.lists[:len(c.lists)-1]
	a.readsOnlyList = !c.perEntity
	c.element = outerElement
	c.perEntity = c.perEntity || outerPerEntity
	return a, err
}

// listField compiles the first argument of any(), which must be a slice or an array.
func (c *compiler) listField(e ast.Expr) (snapshot.Field, error) {
	value, err := c.operand(e)
	if err != nil {
		return snapshot.Field{}, err
	}
	if value.field != nil {
		path := value.field.Followed()
		if path.Type.Kind == reflect.Slice || path.Type.Kind == reflect.Array {
			return snapshot.Field{Component: value.field.Component, Path: path}, nil
		}
	}
	return snapshot.Field{}, c.errorf(e, "any needs a slice or an array, and %s is %s", c.textOf(e), value.describe())
}

// currentList returns the list that e compiled to. If that is a previous value, it returns the current one.
func (c *compiler) currentList(e ast.Expr, list snapshot.Field) snapshot.Field {
	if current, _ := c.enumIn(e); current.Component != nil {
		return current
	}
	return list
}

func (a *anyElement) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(a.list.Component)
	always(column.Present()).narrow(e, rows)
	outerN := e.N
	outerOwnerRow := e.ownerRow
	nested := outerOwnerRow >= 0
	// All rows have the same result if they share the list, and either the condition reads nothing else
	// of the entity or the rows are elements of one entity's list.
	sameResult := column.Stride == 0 && (a.readsOnlyList || nested)
	var tested, found bool
	for row := range rows.All() {
		if !nested {
			e.ownerRow = row
		}
		if !sameResult || !tested {
			found = a.passes(e, a.list.At(column, row))
			tested = true
		}
		if !found {
			rows.Remove(row)
		}
	}
	e.N = outerN
	e.ownerRow = outerOwnerRow
	e.derived[a.element.Derived-1] = derivedColumn{}
}

// passes tests one list. The result for a long list is cached, since many entities may share the list.
func (a *anyElement) passes(e *evaluator, list types.Value) bool {
	switch {
	case !list.Exists() || list.Len() == 0:
		return false
	case a.readsOnlyList && list.Len() > longList:
		return e.Walker.Cached(a.key, list, func() uint64 { return kernel.OneIf(a.holds(e, list)) }) != 0
	}
	return a.holds(e, list)
}

// holds runs the condition on a list, a block of elements at a time, until an element passes.
func (a *anyElement) holds(e *evaluator, list types.Value) bool {
	elements := ecs.Column{Base: list.Start().Base, Stride: a.element.Type.Size}
	length := list.Len()
	if elements.Stride == 0 {
		// Elements of size 0 are all equal, and take no memory, so there may be any number of them.
		length = min(length, 1)
	}
	passed := e.borrowBits()
	found := false
	for start := 0; start < length && !found; start += kernel.BlockRows {
		e.N = min(length-start, kernel.BlockRows)
		if !e.hasTimeFor((e.N + longList) * kernel.LineBytes) {
			break
		}
		e.derived[a.element.Derived-1] = derivedColumn{Column: kernel.From(elements, start), ofElements: true}
		e.Walker.Read(uintptr(e.N) * elements.Stride)
		passed.Fill(e.N)
		a.test.narrow(e, passed)
		found = !passed.Empty()
	}
	e.returnBits(1)
	return found
}
