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

// listTotal is count, sum, mean, min or max over one list. For a grid, it goes through all the cells.
type listTotal struct {
	*fold
	// loops has a loop for each dimension, from the outermost. The fold takes the elements of the last.
	loops []listLoop
}

// isOverList reports whether an aggregate is over a list, and not over the entities. A vector is not taken as a
// list, except by sum, which has no other use for one.
func (c *compiler) isOverList(call *ast.CallExpr) bool {
	function := aggregate(c.textOf(call.Fun))
	if len(call.Args) != 1 || function == countOf {
		return len(call.Args) == 2
	}
	f, err := c.guessField(call.Args[0])
	if err != nil {
		return false
	}
	value := operandOf(f)
	_, isList := listIn(value)
	return isList && !value.comparesAsPrinted() && (value.axes() == nil || function == sumOf)
}

// guessField is like peek, but a value that an interface has not held yet takes its type from the recording.
func (c *compiler) guessField(e ast.Expr) (snapshot.Field, error) {
	outer := c.guessesTypes
	c.guessesTypes = true
	defer func() { c.guessesTypes = outer }()
	return c.peek(e)
}

func (c *compiler) listTotal(call *ast.CallExpr) (operand, error) {
	outerPerEntity := c.perEntity
	c.perEntity = false // so that the computed column can tell whether the total sets it
	defer func() { c.perEntity = c.perEntity || outerPerEntity }()
	list, err := c.listArgument(call)
	if err != nil {
		return operand{}, err
	}
	t := new(listTotal)
	term, err := c.loopsOf(t, call, list)
	if err != nil {
		return operand{}, err
	}
	slices.Reverse(t.loops)
	f := c.computeAddresses(c.textOf(call), t.result, t.fill)
	c.noteField(f)
	value := operandOf(f)
	value.duration = term.isDuration() && t.result != types.Elapsed
	value.unit = term.unit
	return value, nil
}

// loopsOf adds the loops over a list to t, from the innermost, and sets its fold. It returns the fold's term.
func (c *compiler) loopsOf(t *listTotal, call *ast.CallExpr, list snapshot.Field) (operand, error) {
	function := aggregate(c.textOf(call.Fun))
	if list.Type.Elem.Size == 0 {
		return operand{}, c.errorf(call, "the elements of %s are empty; write len(%[1]s)", list)
	}
	var term operand
	loop, err := c.loopOver(call.Args[0], list, func(element snapshot.Field) (err error) {
		term = operandOf(element)
		inner, isGrid := listIn(term)
		switch {
		case len(call.Args) == 1 && isGrid:
			term, err = c.loopsOf(t, call, inner)
			return err
		case function == countOf:
			test, err := c.condition(call.Args[1])
			term = operand{}
			t.fold = newFold(countOf, test, term)
			return err
		}
		term, err = c.termOfElement(call, term)
		if err == nil {
			t.fold = newFold(function, c.guards.simplified(), term)
		}
		return err
	})
	t.loops = append(t.loops, loop)
	return term, err
}

// termOfElement compiles the second argument of sum, mean, min or max. Without one, the term is the element.
func (c *compiler) termOfElement(call *ast.CallExpr, element operand) (operand, error) {
	e := call.Args[len(call.Args)-1]
	var term operand
	var err error
	if len(call.Args) == 2 {
		term, err = c.operand(e)
	} else {
		term, err = c.unwrapped(element, e)
	}
	switch {
	case isUnseen(err):
		return operand{number: noNumber{}}, nil
	case err != nil:
		return term, err
	case len(call.Args) == 1 && term.measured().number == nil:
		return term, c.errorf(e, "an element of %s is %s; name a number in it, as in %s(%[1]s, it.Field)",
			c.textOf(e), term.describe(), c.textOf(call.Fun))
	case term.constant != nil:
		return term, c.errorf(e, "the second argument of %s must be a value of the element, as in it.Field",
			c.textOf(call.Fun))
	}
	return c.term(call, e, term)
}

func (t *listTotal) fill(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
	loop := &t.loops[0]
	cells := scratch.cells()
	totalOf := func(list types.Value, row int) types.Value {
		if !t.put(e, row, list, kernel.From(cells, row)) {
			return types.Value{}
		}
		return t.result.At(cells, row)
	}
	if loop.isUniform(e, e.Column(loop.list.Component)) {
		return e.mapRows(&loop.list, rows, scratch, totalOf)
	}
	return e.mapEachRow(&loop.list, rows, scratch, totalOf)
}

// put writes the total of a row's list to a cell, and reports whether there is one.
func (t *listTotal) put(e *evaluator, row int, list types.Value, cell ecs.Column) bool {
	compute := func() bool {
		var all tally
		t.add(e, 0, row, list, &all)
		return t.finish(e, &all, cell)
	}
	loop := &t.loops[0]
	isGrid := len(t.loops) > 1
	if !loop.isWorthCaching(list) && !isGrid {
		return compute()
	}
	// The cache holds only one word. So this word stands for no total, and a total that equals it is not cached.
	const none = 0x7ff8_dead_dead_dead
	word := kernel.At[uint64](cell, 0)
	*word = e.Walker.Cached(loop.key, list, func() uint64 {
		if !compute() {
			return none
		}
		return *word
	})
	return *word != none || compute()
}

// add adds a list of one of the dimensions to a tally.
func (t *listTotal) add(e *evaluator, dimension, row int, list types.Value, all *tally) {
	if !list.Exists() || list.Len() == 0 {
		return
	}
	elements := t.elementsOf(list)
	t.loops[dimension].run(e, row, elements, list.Len(), func(_ int, rows *kernel.Bits) bool {
		if dimension == len(t.loops)-1 {
			t.addRows(e, rows, all)
			return true
		}
		inner := &t.loops[dimension+1].list
		column := e.Column(inner.Component)
		for i := range rows.All() {
			t.add(e, dimension+1, i, inner.At(column, i), all)
		}
		return true
	})
}

// elementsOf returns the elements of a list. A sum of floats can depend on their order, so it takes those of a map
// in the order of their keys.
func (t *listTotal) elementsOf(list types.Value) ecs.Column {
	addsFloats := (t.function == sumOf || t.function == meanOf) && t.value.format().Class == kernel.Float
	if list.Type.Kind == reflect.Map && addsFloats {
		return list.ValuesByKey()
	}
	_, elements := list.Elements(false)
	return elements
}
