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

// elementName stands for the element in the body of a loop over a list, such as the condition of any().
const elementName = "it"

// longList is the length from which reading a list costs more than the fixed cost of starting on it,
// or of looking it up in the walker's cache.
const longList = 64

// maxListDepth limits the nesting of loops over lists, since each level multiplies the work.
const maxListDepth = 4

// A listLoop runs a part of an expression on the elements of a list, or on the values of a map, as if those were
// the rows of a block. The entity's own fields then have the same value in every row.
type listLoop struct {
	list    snapshot.Field
	element *snapshot.Component
	// readsOnlyList is true if the body reads nothing of the entity besides the list.
	readsOnlyList bool
	key           walk.Key
}

// listScope is a loop whose body is being compiled.
type listScope struct {
	list    snapshot.Field // as of the current tick
	element *snapshot.Component
}

// listIn returns the list or the map that an operand is, or false.
func listIn(value operand) (snapshot.Field, bool) {
	if value.field == nil {
		return snapshot.Field{}, false
	}
	list := snapshot.Field{Component: value.field.Component, Path: value.field.Followed()}
	kind := list.Type.Kind
	return list, kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map
}

// listArgument compiles the first argument of a call that loops over a list.
func (c *compiler) listArgument(call *ast.CallExpr) (snapshot.Field, error) {
	e := call.Args[0]
	value, err := c.operand(e)
	if err != nil {
		return snapshot.Field{}, err
	}
	list, ok := listIn(value)
	if !ok {
		return list, c.errorf(e, "%s needs a slice, an array or a map, and %s is %s",
			c.textOf(call.Fun), c.textOf(e), value.describe())
	}
	return list, nil
}

// loopOver compiles a loop over a list, which was compiled from e. It calls compileBody with the element.
func (c *compiler) loopOver(
	e ast.Expr, list snapshot.Field, compileBody func(element snapshot.Field) error,
) (listLoop, error) {
	if c.listDepth == maxListDepth {
		return listLoop{}, c.errorf(e, "lists are nested deeper than the limit of %d", maxListDepth)
	}
	c.listDepth++
	defer func() { c.listDepth-- }()
	c.scalar = true
	loop := listLoop{list: list, element: c.derive(elementName, list.Type.Elem), key: walk.NewTestKey()}

	outer := c.scope
	c.lists = append(c.lists, listScope{list: c.currentList(e, list), element: loop.element})
	c.element = loop.element
	c.perEntity = false // to find out whether the body sets it
	c.guards = nil
	err := compileBody(loop.element.Whole())
	loop.readsOnlyList = !c.perEntity
	c.lists = outer.lists
	c.element = outer.element
	c.perEntity = c.perEntity || outer.perEntity
	c.guards = outer.guards
	return loop, err
}

// currentList returns the list that e compiled to. If that is a previous value, it returns the current one.
func (c *compiler) currentList(e ast.Expr, list snapshot.Field) snapshot.Field {
	if c.prevCall(e) == nil {
		return list
	}
	if current, _ := c.enumIn(e); current.Component != nil {
		return current
	}
	return list
}

// isUniform reports whether the loop has the same result for all rows of a column. They must share the list, and
// either the body reads nothing else of the entity or the rows are elements of one entity's list.
func (l *listLoop) isUniform(e *evaluator, column ecs.Column) bool {
	return column.Stride == 0 && (l.readsOnlyList || e.frame.ownerRow >= 0)
}

// isWorthCaching reports whether to remember the result for a list, since many entities may share it.
func (l *listLoop) isWorthCaching(list types.Value) bool {
	return l.readsOnlyList && list.Len() > longList
}

// run calls body for each block of a list's elements, until it returns false. row is the row of the current frame
// that has the list. body gets the index of the block's first element, and all of its rows.
func (l *listLoop) run(e *evaluator, row int, elements ecs.Column, length int, body func(int, *kernel.Bits) bool) {
	outer := e.frame
	outerN := e.N
	if outer.ownerRow < 0 {
		e.frame.ownerRow = row
	}
	e.frame.rows = e.borrowBits()
	element := &e.derived[l.element.Derived-1]
	for start := 0; start < length; start += kernel.BlockRows {
		e.N = min(length-start, kernel.BlockRows)
		if !e.hasTimeFor((e.N + longList) * kernel.LineBytes) {
			break
		}
		*element = derivedColumn{Column: kernel.From(elements, start), ofElements: true}
		e.Walker.Read(uintptr(e.N) * elements.Stride)
		e.numberFrame()
		e.frame.rows.Fill(e.N)
		if !body(start, e.frame.rows) {
			break
		}
	}
	*element = derivedColumn{}
	e.returnBits(1)
	e.frame = outer
	e.N = outerN
}
