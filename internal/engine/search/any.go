package search

import (
	"go/ast"
	"reflect"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// anyElement passes the entities that have a list element which passes a condition.
type anyElement struct {
	listLoop
	test condition
	// inner is an any() in the condition that goes through a list in the element, or nil.
	inner *anyElement
}

func (c *compiler) any(call *ast.CallExpr) (condition, error) {
	if len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return nil, c.errorf(call, "any takes a list and a condition on its element, as in any(Route.Points, it.X < 0)")
	}
	list, err := c.listArgument(call)
	if err != nil {
		return nil, err
	}
	a := new(anyElement)
	a.listLoop, err = c.loopOver(call.Args[0], list, func(element snapshot.Field) (err error) {
		c.lastAny = nil
		a.test, err = c.condition(call.Args[1])
		if c.lastAny != nil && c.lastAny.list.Component == element.Component {
			a.inner = c.lastAny
		}
		return err
	})
	c.lastAny = a
	c.show(exhibit{name: elementName, find: a.exhibit, perEntity: c.perEntity})
	return a, err
}

func (a *anyElement) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(a.list.Component)
	always(column.Present()).narrow(e, rows)
	isUniform := a.isUniform(e, column)
	var tested, found bool
	for row := range rows.All() {
		if !isUniform || !tested {
			found = a.passes(e, row, a.list.At(column, row))
			tested = true
		}
		if !found {
			rows.Remove(row)
		}
	}
}

// passes tests the list of one row.
func (a *anyElement) passes(e *evaluator, row int, list types.Value) bool {
	switch {
	case !list.Exists() || list.Len() == 0:
		return false
	case a.isWorthCaching(list):
		return e.Walker.Cached(a.key, list, func() uint64 { return kernel.OneIf(a.holds(e, row, list)) }) != 0
	}
	return a.holds(e, row, list)
}

// holds runs the condition on a list until an element passes.
func (a *anyElement) holds(e *evaluator, row int, list types.Value) bool {
	_, elements := list.Elements(false)
	found := false
	a.run(e, row, elements, distinctElements(list), func(_ int, passed *kernel.Bits) bool {
		a.test.narrow(e, passed)
		found = !passed.Empty()
		return !found
	})
	return found
}

// distinctElements returns how many elements of a list must be tested. Elements of size 0 are all equal, and take no
// memory, so there may be any number of them.
func distinctElements(list types.Value) int {
	if list.Type.Elem.Size == 0 {
		return min(list.Len(), 1)
	}
	return list.Len()
}

// exhibit returns the element that made the condition true for a one-row block, and its path.
func (a *anyElement) exhibit(e *evaluator) (types.Value, string) {
	element, path := a.firstPassing(e, 0)
	return element, a.list.String() + path
}

// firstPassing returns the first element of a row's list that passes, and the path to it from the list. In a map,
// the first is the one whose key prints lowest. For a grid, it returns the cell.
func (a *anyElement) firstPassing(e *evaluator, row int) (first types.Value, path string) {
	list := a.list.At(e.Column(a.list.Component), row)
	if !list.Exists() || list.Len() == 0 {
		return first, ""
	}
	keys, elements := list.Elements(true)
	isMap := list.Type.Kind == reflect.Map
	var firstStep string
	a.run(e, row, elements, distinctElements(list), func(start int, passed *kernel.Bits) bool {
		a.test.narrow(e, passed)
		for i := range passed.All() {
			step := "[" + strconv.Itoa(start+i) + "]"
			if isMap {
				step = "[" + string(types.AppendPrintedKey(nil, list.Type.Key.At(keys, start+i))) + "]"
			}
			if !first.Exists() || step < firstStep {
				firstStep = step
				first, path = a.innermost(e, i)
			}
			if !isMap {
				return false
			}
		}
		return true
	})
	return first, types.Join(firstStep, path)
}

// innermost returns an element of the current block, or the part of it that passes the inner any().
func (a *anyElement) innermost(e *evaluator, i int) (types.Value, string) {
	if a.inner != nil {
		if cell, path := a.inner.firstPassing(e, i); cell.Exists() {
			return cell, a.inner.list.Text + path
		}
	}
	return a.element.Type.At(e.Column(a.element), i), ""
}
