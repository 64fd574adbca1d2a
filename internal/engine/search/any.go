package search

import (
	"go/ast"
	"math"
	"reflect"
	"sync/atomic"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// elementName stands for the element in the condition of any.
const elementName = "it"

// anyElement passes the entities with an element of a list that passes a condition. It runs that on
// the list as if on a block, in which the entity's own fields are the same in every row.
type anyElement struct {
	list    snapshot.Field
	element *snapshot.Component
	test    condition
	// ofListAlone says that the condition reads nothing else of the entity.
	ofListAlone bool
	memoKey     int
}

// longList is the length from which reading a list costs more than starting on it, or looking it up.
const longList = 64

// maxAnyDepth bounds how the work can multiply.
const maxAnyDepth = 4

// newMemoKey returns what sets a test's results apart in a worker's memo, which all searches of a
// pass share. The walk of nan has the keys from 0 up.
func newMemoKey() int { return -1 - int(memoKeys.Add(1)%math.MaxInt32) }

var memoKeys atomic.Uint32

func (c *compiler) any(call *ast.CallExpr) (condition, error) {
	if len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return nil, c.errorf(call, "any takes a list and a condition on its element, as in any(Route.Points, it.X < 0)")
	}
	value, err := c.operand(call.Args[0])
	if err != nil {
		return nil, err
	}
	var list snapshot.Field
	if value.field != nil {
		list = snapshot.Field{Component: value.field.Component, Path: value.field.Followed()}
	}
	if list.Type == nil || list.Type.Kind != reflect.Slice && list.Type.Kind != reflect.Array {
		return nil, c.errorf(call.Args[0], "any needs a slice or an array, and %s is %s", c.textOf(call.Args[0]), value.describe())
	}
	if c.anyDepth == maxAnyDepth {
		return nil, c.errorf(call, "any is nested deeper than the limit of %d", maxAnyDepth)
	}
	c.anyDepth++
	defer func() { c.anyDepth-- }()
	a := &anyElement{list: list, element: c.derive(elementName, list.Type.Elem), memoKey: newMemoKey()}
	outer, perEntity := c.element, c.perEntity
	c.element, c.perEntity, c.scalar = a.element, false, true
	a.test, err = c.condition(call.Args[1])
	a.ofListAlone = !c.perEntity
	c.element, c.perEntity = outer, perEntity || c.perEntity
	return a, err
}

func (a *anyElement) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(a.list.Component)
	always(column.Present()).narrow(e, rows)
	n, owner := e.N, e.owner
	// Rows differ only by their list, or by being different entities.
	alike, asked, found := column.Stride == 0 && (a.ofListAlone || owner >= 0), false, false
	for row := range rows.All() {
		if owner < 0 {
			e.owner = row
		}
		if !alike || !asked {
			asked, found = true, a.passes(e, a.list.At(column, row))
		}
		if !found {
			rows.Remove(row)
		}
	}
	e.N, e.owner, e.derived[a.element.Derived-1] = n, owner, derivedColumn{}
}

func (a *anyElement) passes(e *evaluator, list types.Value) bool {
	switch {
	case !list.Exists() || list.Len() == 0:
		return false
	case a.ofListAlone && list.Len() > longList: // many entities may share it
		return e.Memo.Follow(list, a.memoKey, func() uint64 { return kernel.OneIf(a.holds(e, list)) }) != 0
	}
	return a.holds(e, list)
}

func (a *anyElement) holds(e *evaluator, list types.Value) (found bool) {
	elements, passed := ecs.Column{Base: list.Start().Base, Stride: a.element.Type.Size}, e.borrowBits()
	length := list.Len()
	if elements.Stride == 0 { // all are alike, and no memory bounds how many there are
		length = min(length, 1)
	}
	for start := 0; start < length && !found; start += kernel.BlockRows {
		if e.N = min(length-start, kernel.BlockRows); !e.hasTimeFor((e.N + longList) * kernel.LineBytes) {
			break
		}
		e.derived[a.element.Derived-1] = derivedColumn{kernel.From(elements, start), true}
		e.Memo.Read(uintptr(e.N) * elements.Stride)
		passed.Fill(e.N)
		a.test.narrow(e, passed)
		found = !passed.Empty()
	}
	e.returnBits(1)
	return found
}
