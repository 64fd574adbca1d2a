package search

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// compiler turns one expression into conditions and numbers.
type compiler struct {
	source
	schema  *snapshot.Schema
	fields  []snapshot.Field
	leftOut string
	scalar  bool // some part takes more than a kernel's one read of a column
	// perEntity says that some part reads something of an entity, and ofWorld a resource or a count.
	perEntity, ofWorld bool
	// scalings is how deep vectors are scaled by computed numbers, in the operand in hand.
	scalings int

	derivations
	inPrev bool
	// needs has what an entity must pass to have the previous values in the current condition.
	needs allOf
	// element is the column of the innermost any, or nil.
	element  *snapshot.Component
	anyDepth int
}

func newCompiler(schema *snapshot.Schema, text string) (*compiler, error) {
	parsed, err := parse(text)
	return &compiler{source: parsed, schema: schema}, err
}

// condition compiles one so that it is false where it lacks a previous value, as for a component.
func (c *compiler) condition(e ast.Expr) (condition, error) {
	outer := c.needs
	c.needs = nil
	test, err := c.bareCondition(e)
	if len(c.needs) > 0 {
		test = slices.Concat(c.needs, allOf{test})
	}
	c.needs = outer
	return test, err
}

func (c *compiler) bareCondition(e ast.Expr) (condition, error) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			inner, err := c.condition(e.X)
			return not{inner}, err
		}
	case *ast.BinaryExpr:
		switch {
		case e.Op == token.LAND:
			terms, err := c.conditions(e)
			return allOf(terms), err
		case e.Op == token.LOR:
			terms, err := c.conditions(e)
			return anyOf(terms), err
		case isComparison(e.Op):
			return c.comparison(e)
		}
	case *ast.CallExpr:
		if compile := c.test(c.textOf(e.Fun)); compile != nil {
			return compile(e)
		}
	}
	return c.stateOrBool(ast.Unparen(e))
}

func (c *compiler) conditions(e *ast.BinaryExpr) ([]condition, error) {
	var terms []condition
	for _, term := range chain(nil, e, e.Op) {
		compiled, err := c.condition(term)
		if err != nil {
			return nil, err
		}
		terms = append(terms, compiled)
	}
	return terms, nil
}

// stateOrBool compiles a state's name, or a value that is a bool, as a condition.
func (c *compiler) stateOrBool(e ast.Expr) (condition, error) {
	if isName(e) {
		if state, err := c.stateNamed(e, c.textOf(e)); state != nil || err != nil {
			return state, err
		}
	}
	value, err := c.operand(e)
	if err == nil && value.kind() == boolKind {
		if value.field == nil {
			return always(constant.BoolVal(value.constant)), nil
		}
		return c.compareWithConstant(value.number, token.NEQ, zero), nil
	}
	switch {
	case c.isWord(e, "active"):
		c.perEntity = true
		return not{pooled(c.schema.Categories)}, nil
	case c.isWord(e, "pooled"):
		c.perEntity = true
		return pooled(c.schema.Categories), nil
	case err != nil && c.schema.CategoryNamed(c.textOf(e)) != nil:
		return nil, c.errorf(e, "%s is a category, not a condition; write has(%[1]s)", c.textOf(e))
	case err != nil && isName(e):
		return nil, c.preferStateHint(e, err)
	case err != nil:
		return nil, err
	case value.field != nil && value.field.Text == "" && value.field.Type.Kind == reflect.Struct && value.field.Component.Derived == 0:
		return nil, c.errorf(e, "%s is a component, not a condition; write has(%[1]s)", c.textOf(e))
	}
	return nil, c.errorf(e, "%s is not a condition; compare it with something", c.textOf(e))
}

// isWord reports whether an expression is a word of the language: as written, or in any case if no
// type has that name.
func (c *compiler) isWord(e ast.Expr, word string) bool {
	text := c.textOf(e)
	if text == word || !strings.EqualFold(text, word) {
		return text == word
	}
	_, err := c.schema.Field(text)
	return err != nil
}

var functionNames = []string{"has", "nan", "alive", "state", "len", "abs", "field", "prev", "changed", "added", "removed", "count", "any", "contains", "dangling"}

// test returns the compiler of a function that gives a condition, or nil.
func (c *compiler) test(name string) func(*ast.CallExpr) (condition, error) {
	switch name {
	case "any":
		return c.any
	case "contains", "strings.Contains":
		return c.contains
	}
	compile := map[string]func(ast.Expr) (condition, error){
		"has": c.has, "nan": c.nan, "alive": c.alive, "state": c.state, "changed": c.changed, "added": c.added, "removed": c.removed,
		"dangling": c.dangling,
	}[name]
	if compile == nil {
		return nil
	}
	return func(call *ast.CallExpr) (condition, error) {
		argument, err := c.argument(call)
		if err != nil {
			return nil, err
		}
		return compile(argument)
	}
}

func (c *compiler) argument(call *ast.CallExpr) (ast.Expr, error) {
	if len(call.Args) != 1 || call.Ellipsis.IsValid() {
		return nil, c.errorf(call, "%s takes one argument", c.textOf(call.Fun))
	}
	return ast.Unparen(call.Args[0]), nil
}

func (c *compiler) unknownFunction(call *ast.CallExpr) error {
	name := c.textOf(call.Fun)
	if c.test(name) != nil {
		return c.errorf(call, "%s gives a condition, not a value; join conditions with &&, || and !", name)
	}
	hint := suggest.Hint(name, functionNames)
	if hint == "" {
		hint = "; try " + suggest.Either(functionNames)
	}
	return c.errorf(call, "there is no function %q%s", name, hint)
}

func (c *compiler) has(argument ast.Expr) (condition, error) {
	name := c.nameIn(argument)
	component, err := c.schema.Lookup(name)
	if err == nil {
		c.noteComponent(component)
		return &simple{Component: component}, nil
	}
	if category := c.schema.CategoryNamed(name); category != nil && errors.Is(err, snapshot.ErrNotRegistered) {
		c.perEntity = true
		return inCategory{category}, nil
	}
	if state, fault := c.stateNamed(argument, name); errors.Is(err, snapshot.ErrNotRegistered) && (state != nil || fault != nil) {
		return state, fault
	}
	return nil, c.errorf(argument, "%w", err)
}

func (c *compiler) nan(argument ast.Expr) (condition, error) {
	value, err := c.operand(argument)
	switch {
	case err != nil:
		return nil, err
	case value.field != nil && value.field.Type.HasFloats():
		if reason := floatsLeftOut(value.field.Type, map[*types.Type]bool{}); reason != "" {
			c.leftOut = fmt.Sprintf("nan does not search the numbers in %s that are %s; see WithOpen", value.field, reason)
		}
		test := newNonFinite(*value.field)
		c.scalar = c.scalar || test.wordMask == 0
		return test, nil
	case value.field != nil:
		if reason := floatsLeftOut(value.field.Type, map[*types.Type]bool{}); reason != "" {
			return nil, c.errorf(argument, "the floating-point numbers of %s are %s; name their field, or see WithOpen", c.textOf(argument), reason)
		}
	case value.number != nil && value.number.format().Class == kernel.Float:
		c.scalar = true
		return numberInRange{value.number, kernel.Float64.NonFinite()}, nil
	}
	return nil, c.errorf(argument, "%s holds no floating-point number, so nan could never be true", c.textOf(argument))
}
