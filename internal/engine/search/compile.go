package search

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"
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
	scope
	derivations
	awaited
	allFields  []snapshot.Field
	components []*snapshot.Component
	walks      []*fieldWalk
	// linkedRelations has the computed columns that are a relation of a link's target.
	linkedRelations map[*snapshot.Component]linkedRelation
	// mapsOfKeys has the derived columns that stand for the keys of a map.
	mapsOfKeys map[*snapshot.Component]mapKeys

	// scalings is the nesting depth of vectors scaled by non-constant numbers, in the current operand.
	scalings int
	// inPrev is true inside the argument of prev, changed, added or removed, and inHeld inside that of held.
	inPrev, inHeld bool
	listDepth      int
	// keptAt has a position in each call whose previous value is kept.
	keptAt []token.Pos
	// unseenTotals counts the totals of a value that no interface has held, which may turn out to be a list.
	unseenTotals int
	// guessesTypes lets a path through an interface take its type from the recording; see recordedType.
	guessesTypes bool
	// paths counts the paths that have been compiled, and totalsRead the uses of totals.
	paths, totalsRead int
}

// scope is what the compiler knows of the expression for one entity. The argument of a total is about other
// entities, and so has a scope of its own.
type scope struct {
	fields   []snapshot.Field // see [Program.Fields]
	exhibits []exhibit

	scalar    bool // some part needs more work than one kernel pass over a column
	perEntity bool // some part reads data of an entity
	ofWorld   bool // some part reads a resource or a total

	// inTotal is true in the argument of a total over the entities.
	inTotal bool
	// undecidedSum is the text of an undecided sum that the current condition or value reads, or "".
	undecidedSum string
	// negated is true under an odd number of negations.
	negated bool

	// guards passes the entities that have the values which the current condition reads: those that have the
	// previous values, and those that match a where.
	guards allOf
	// element is the derived column for the element of the innermost loop over a list, or nil.
	element *snapshot.Component
	lists   []listScope // of each loop around the current expression, outermost first
	lastAny *anyElement // the last any() that was compiled
}

func newCompiler(r recipe) (*compiler, error) {
	parsed, err := parse(r.expression)
	c := &compiler{source: parsed, recipe: r, linkedRelations: map[*snapshot.Component]linkedRelation{}}
	c.mapsOfKeys = map[*snapshot.Component]mapKeys{}
	if err != nil {
		return c, err
	}
	if c.looksBackIn(c.tree) {
		c.ticksBack = 1
	}
	return c, c.refuseFloorDivision()
}

// condition compiles a condition. It is false for an entity that lacks a previous value that it
// reads, just as it is for an entity that lacks a component.
func (c *compiler) condition(e ast.Expr) (condition, error) {
	outerGuards := c.guards
	c.guards = nil
	outerSum := c.undecidedSum
	c.undecidedSum = ""
	test, err := c.unguardedCondition(e)
	if isUnseen(err) {
		test, err = always(false), nil
	}
	if len(c.guards) > 0 {
		test = slices.Concat(c.guards, allOf{test})
	}
	if c.undecidedSum != "" {
		test = c.undecidedCondition(test)
	}
	c.guards = outerGuards
	c.undecidedSum = outerSum
	return test, err
}

func (c *compiler) unguardedCondition(e ast.Expr) (condition, error) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			c.negated = !c.negated
			inner, err := c.condition(e.X)
			c.negated = !c.negated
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
		case e.Op == whereOperator:
			return nil, c.operatorErrorf(e, "where follows a value, as in max(x where c) > 5; join conditions with &&")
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
	if ref, isEntity := c.entityIn(e); isEntity {
		return c.isEntity(e, ref)
	}
	if isName(e) {
		if state, err := c.stateNamed(e, text); state != nil || err != nil {
			return state, err
		}
	}
	value, err := c.valueOf(e)
	if err == nil {
		value, err = c.unwrapped(value, e)
	}
	if isUnseen(err) {
		return nil, err
	}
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
	case value.field != nil && slices.Contains([]reflect.Kind{reflect.Slice, reflect.Map}, value.field.Followed().Type.Kind):
		return nil, c.errorf(e, "%s is not a condition; use len(%[1]s), or any(%[1]s, …) to test its elements", text)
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
	"has", "nan", "alive", "state", "category", "len", "abs", "field", "prev",
	"changed", "added", "removed", "count", "any", "contains", "dangling",
	"sum", "mean", "min", "max", "int", "links", "held",
}

// conditionFunction returns the method that compiles a call of the named function. It returns nil
// unless the function gives a condition.
func (c *compiler) conditionFunction(name string) func(*ast.CallExpr) (condition, error) {
	switch name {
	case "any":
		return c.any
	case "contains", "strings.Contains":
		return c.contains
	case "dangling":
		return c.dangling
	case "links":
		return c.links
	case "held":
		return c.held
	}
	compile := map[string]func(ast.Expr) (condition, error){
		"has":      c.has,
		"nan":      c.nan,
		"alive":    c.alive,
		"state":    c.state,
		"category": c.category,
		"changed":  c.changed,
		"added":    c.added,
		"removed":  c.removed,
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
	hint := suggest.Hint(name, functionNames)
	if hint == "" {
		hint = "; try " + suggest.Either(functionNames)
	}
	return c.errorf(call, "there is no function %q%s", name, hint)
}

// has compiles has(x), where x is a name as for hasNamed, or else a path that must lead to a value.
func (c *compiler) has(argument ast.Expr) (condition, error) {
	test, err := c.hasNamed(argument)
	if _, steps := splitPath(argument); len(steps) == 0 || !errors.Is(err, snapshot.ErrNotRegistered) {
		return test, err
	}
	f, err := c.path(argument, nil, pathOptions{onlyPresent: true})
	if err != nil {
		return nil, err
	}
	c.noteField(f)
	c.scalar = true
	return (*exists)(&f), nil
}

// exists passes the entities for which a path leads to a value.
type exists snapshot.Field

func (f *exists) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(f.Component)
	narrowByRow(column, rows, func(row int) bool { return f.At(column, row).Exists() })
}

// hasNamed compiles the test for a component, or else a category, or else a state.
func (c *compiler) hasNamed(argument ast.Expr) (condition, error) {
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
	value, err := c.wholeOperand(argument)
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
