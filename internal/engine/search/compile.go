package search

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// compiler turns one expression into conditions and numbers.
type compiler struct {
	source
	recipe
	fields    []snapshot.Field // see [Program.Fields]
	allFields []snapshot.Field
	walks     []*fieldWalk
	awaited

	scalar    bool // some part needs more work than one kernel pass over a column
	perEntity bool // some part reads data of an entity
	ofWorld   bool // some part reads a resource or a count
	// scalings is the nesting depth of vectors scaled by non-constant numbers, in the current operand.
	scalings int

	derivations
	// inPrev is true inside the argument of prev, changed, added or removed.
	inPrev bool
	// guards tests that an entity has the previous values that the current condition reads.
	guards allOf
	// element is the derived column for the list element of the innermost any(), or nil.
	element  *snapshot.Component
	anyDepth int
	lists    []listScope // of each any() around the current condition, outermost first
}

func newCompiler(r recipe) (*compiler, error) {
	parsed, err := parse(r.expression)
	return &compiler{source: parsed, recipe: r}, err
}

// condition compiles a condition. It is false for an entity that lacks a previous value that it
// reads, just as it is for an entity that lacks a component.
func (c *compiler) condition(e ast.Expr) (condition, error) {
	outerGuards := c.guards
	c.guards = nil
	test, err := c.unguardedCondition(e)
	if len(c.guards) > 0 {
		test = slices.Concat(c.guards, allOf{test})
	}
	c.guards = outerGuards
	return test, err
}

func (c *compiler) unguardedCondition(e ast.Expr) (condition, error) {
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
			if slices.Contains(terms, condition(always(false))) { // as for a name that no value has had
				return always(false), err
			}
			return allOf(terms), err
		case e.Op == token.LOR:
			terms, err := c.conditions(e)
			return anyOf(terms), err
		case isComparison(e.Op):
			return c.comparison(e)
		}
	case *ast.CallExpr:
		if compile := c.conditionFunction(c.textOf(e.Fun)); compile != nil {
			return compile(e)
		}
	}
	return c.stateOrBool(ast.Unparen(e))
}

// conditions compiles each term of a chain of && or ||.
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

// stateOrBool compiles the name of a state, a bool value, or the keyword active or pooled.
func (c *compiler) stateOrBool(e ast.Expr) (condition, error) {
	text := c.textOf(e)
	if isName(e) {
		if state, err := c.stateNamed(e, text); state != nil || err != nil {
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
	case c.isKeyword(e, "active"):
		c.perEntity = true
		return not{pooled(c.schema.Categories)}, nil
	case c.isKeyword(e, "pooled"):
		c.perEntity = true
		return pooled(c.schema.Categories), nil
	case err != nil && c.schema.CategoryNamed(text) != nil:
		return nil, c.errorf(e, "%s is a category, not a condition; write has(%[1]s)", text)
	case err != nil && isName(e):
		return nil, c.preferStateHint(e, err)
	case err != nil:
		return nil, err
	case value.isStructComponent():
		return nil, c.errorf(e, "%s is a component, not a condition; write has(%[1]s)", text)
	}
	return nil, c.errorf(e, "%s is not a condition; compare it with something", text)
}

// isKeyword reports whether an expression is the given keyword. Letter case is ignored, unless a type
// has that name.
func (c *compiler) isKeyword(e ast.Expr, keyword string) bool {
	text := c.textOf(e)
	if text == keyword {
		return true
	}
	if !strings.EqualFold(text, keyword) {
		return false
	}
	_, err := c.schema.Field(text)
	return err != nil
}

var functionNames = []string{
	"has", "nan", "alive", "state", "len", "abs", "field", "prev",
	"changed", "added", "removed", "count", "any", "contains", "dangling",
}

// conditionFunction returns the method that compiles a call of the named function. It returns nil
// unless the function gives a condition.
func (c *compiler) conditionFunction(name string) func(*ast.CallExpr) (condition, error) {
	switch name {
	case "any":
		return c.any
	case "contains", "strings.Contains":
		return c.contains
	}
	compile := map[string]func(ast.Expr) (condition, error){
		"has":      c.has,
		"nan":      c.nan,
		"alive":    c.alive,
		"state":    c.state,
		"changed":  c.changed,
		"added":    c.added,
		"removed":  c.removed,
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

// argument returns the argument of a call that must have exactly one.
func (c *compiler) argument(call *ast.CallExpr) (ast.Expr, error) {
	if len(call.Args) != 1 || call.Ellipsis.IsValid() {
		return nil, c.errorf(call, "%s takes one argument", c.textOf(call.Fun))
	}
	return ast.Unparen(call.Args[0]), nil
}

func (c *compiler) unknownFunction(call *ast.CallExpr) error {
	name := c.textOf(call.Fun)
	if c.conditionFunction(name) != nil {
		return c.errorf(call, "%s gives a condition, not a value; join conditions with &&, || and !", name)
	}
	hint := suggest.Hint(name, functionNames)
	if hint == "" {
		hint = "; try " + suggest.Either(functionNames)
	}
	return c.errorf(call, "there is no function %q%s", name, hint)
}

// has compiles has(x), where x names a component, or else a category, or else a state.
func (c *compiler) has(argument ast.Expr) (condition, error) {
	name := c.nameIn(argument)
	component, err := c.schema.Lookup(name)
	if err == nil {
		c.noteComponent(component)
		return &simpleCondition{Component: component}, nil
	}
	noSuchType := errors.Is(err, snapshot.ErrNotRegistered)
	if category := c.schema.CategoryNamed(name); noSuchType && category != nil {
		c.perEntity = true
		return inCategory{category}, nil
	}
	state, stateErr := c.stateNamed(argument, name)
	if noSuchType && (state != nil || stateErr != nil) {
		return state, stateErr
	}
	return nil, c.errorf(argument, "%w", err)
}

func (c *compiler) nan(argument ast.Expr) (condition, error) {
	value, err := c.operand(argument)
	switch {
	case err != nil:
		return nil, err
	case value.field != nil && value.field.Type.HasFloats():
		test := newNonFinite(c.addWalk(nanWalk, *value.field))
		c.scalar = c.scalar || test.wordMask == 0
		return test, nil
	case value.field != nil:
		if missed := nanWalk.missedIn(value.field.Type); len(missed) > 0 {
			return nil, c.errorf(argument,
				"the floating-point numbers of %s are %s; name their field, or see WithOpen",
				c.textOf(argument), missed[0].Type.Reason)
		}
	case value.number != nil && value.number.format().Class == kernel.Float:
		c.scalar = true
		return numberInRange{value.number, kernel.Float64.NonFinite()}, nil
	}
	return nil, c.errorf(argument, "%s holds no floating-point number, so nan could never be true", c.textOf(argument))
}
