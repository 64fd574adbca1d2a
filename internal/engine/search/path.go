package search

import (
	"errors"
	"go/ast"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A path is a start and some steps. The steps through fields, pointers and constant indices are resolved to offsets
// now. Any other step gets a computed column, and the path goes on from there:
//
//	Errand.Stall .Depot .Goods ["wood"] .Price
//	───────────  ─────────────  ──────────────
//	a field      the column of  the column of
//	             a link         a map's key

// maxNameSteps is the most steps in the name of a type: a package, the type, and its type arguments.
const maxNameSteps = 3

// maxPaths limits the work of compiling. Some paths are compiled twice, to see their type, and so is all inside them.
const maxPaths = 1 << 14

// splitPath splits a.b[1] into its start a, and the steps a.b and a.b[1].
func splitPath(e ast.Expr) (start ast.Expr, steps []ast.Expr) {
	for start = e; ; {
		var inner ast.Expr
		switch step := start.(type) {
		case *ast.SelectorExpr:
			inner = step.X
		case *ast.IndexExpr:
			inner = step.X
		case *ast.IndexListExpr:
			inner = step.X
		case *ast.TypeAssertExpr:
			inner = step.X
		default:
			slices.Reverse(steps)
			return start, steps
		}
		steps = append(steps, start)
		start = inner
	}
}

// lastPartOf returns what a step adds to its path: b for a.b, and 1 for a[1].
func lastPartOf(step ast.Expr) ast.Expr {
	switch step := step.(type) {
	case *ast.SelectorExpr:
		return step.Sel
	case *ast.IndexExpr:
		return step.Index
	case *ast.IndexListExpr:
		return step.Indices[0]
	case *ast.TypeAssertExpr:
		if step.Type != nil {
			return step.Type
		}
	}
	return step
}

// pathOptions change what the last step of a path gives.
type pathOptions struct {
	// onlyPresent makes a key that a map lacks give no value, and not the zero value.
	onlyPresent bool
}

// pathOperand compiles a path, followed by more steps, and notes that the expression reads it.
func (c *compiler) pathOperand(e ast.Expr, more ...ast.Expr) (operand, error) {
	f, err := c.path(e, more, pathOptions{})
	if err != nil {
		return operand{}, err
	}
	c.noteField(f)
	return operandOf(f), nil
}

// path compiles a path, followed by more steps.
func (c *compiler) path(e ast.Expr, more []ast.Expr, options pathOptions) (snapshot.Field, error) {
	c.paths++
	if c.paths > maxPaths || len(c.computed) > maxColumns {
		return snapshot.Field{}, c.errorf(e, "the expression is too complex: it is over the limit of %d computed values",
			maxColumns)
	}
	// Clear perEntity, so that each computed column can tell whether the path so far sets it.
	outerPerEntity := c.perEntity
	c.perEntity = false
	defer func() { c.perEntity = c.perEntity || outerPerEntity }()

	start, steps := splitPath(ast.Unparen(e))
	f, steps, err := c.startOfPath(start, steps, more)
	for err == nil && len(steps) > 0 {
		c.noteComponent(f.Component)
		f, steps, err = c.step(f, steps, options)
	}
	return f, err
}

// startOfPath returns the field that a path starts with, and the steps that are left.
func (c *compiler) startOfPath(start ast.Expr, steps, more []ast.Expr) (snapshot.Field, []ast.Expr, error) {
	all := slices.Concat(steps, more)
	switch start := start.(type) {
	case *ast.ParenExpr:
		f, err := c.path(start.X, nil, pathOptions{})
		return f, all, err
	case *ast.CallExpr:
		return c.startAtCall(start, all)
	case *ast.Ident:
		if ref, isEntity := c.entityIn(start); isEntity {
			f, err := c.namedEntity(start, ref)
			return f, all, err
		}
	default:
		return snapshot.Field{}, nil, c.errorf(start, "a search cannot use %.40q", c.textOf(start))
	}
	f, used, err := c.componentNamed(start, steps, c.field)
	switch {
	case err == nil || c.textOf(start) != selfName:
		return f, all[used:], err
	case c.inTotal:
		// count(ChildOf == self) reads like a count of children, but would count those that are their own parent.
		return f, nil, c.errorf(start, "a total is the same for every entity, so it cannot use self; "+
			"name one entity, as in count(ChildOf == 7.0)")
	}
	return c.self(), all, nil
}

func (c *compiler) startAtCall(call *ast.CallExpr, steps []ast.Expr) (snapshot.Field, []ast.Expr, error) {
	var value operand
	var err error
	if c.textOf(call.Fun) == "prev" && !c.isLink(call.Args) {
		value, err = c.prev(call, steps) // prev(x).Y keeps only x.Y
		steps = nil
	} else {
		value, err = c.wholeOperand(call)
	}
	switch {
	case err != nil:
		return snapshot.Field{}, nil, err
	case value.field == nil:
		return snapshot.Field{}, nil, c.errorf(call, "%s is %s, which has no parts", c.textOf(call), value.describe())
	}
	return *value.named, steps, nil
}

// componentNamed finds the component whose name starts at first. It returns how many of the steps that follow are
// part of the name.
func (c *compiler) componentNamed(
	first ast.Expr, steps []ast.Expr, find func(path string) (snapshot.Field, error),
) (snapshot.Field, int, error) {
	steps = steps[:min(len(steps), maxNameSteps-1)]
	var failure error // for the longest name, which gets the best suggestion
	for used := len(steps); used >= 0; used-- {
		last := first
		if used > 0 {
			last = steps[used-1]
		}
		f, err := find(c.text[c.offset(first.Pos()):c.offset(last.End())])
		if err == nil && f.Text == "" {
			return f, used, nil
		}
		if failure == nil {
			failure = err
		}
	}
	if failure == nil {
		failure = errors.New("a path must start with the name of a component")
	}
	return snapshot.Field{}, 0, c.errorf(first, "%w", failure)
}

// step compiles the first of some steps, or a few that name a component. It returns those that are left.
func (c *compiler) step(f snapshot.Field, steps []ast.Expr, options pathOptions) (snapshot.Field, []ast.Expr, error) {
	step, rest := steps[0], steps[1:]
	_, isSelector := step.(*ast.SelectorExpr)
	if inner := f.Inner(); isSelector && (inner.Type.Role == types.Entity || c.isRelation(f)) {
		return c.stepFromLink(f, steps)
	}
	if inner := f.Inner(); inner.Type.IsContainer() && !isFieldOf(f, step) {
		f = inner // a struct that only embeds a container prints as that
	}
	if f.Followed().Type.Kind == reflect.Interface {
		return c.stepIntoInterface(f, steps)
	}
	var next snapshot.Field
	var err error
	switch step := step.(type) {
	case *ast.SelectorExpr:
		next, err = c.extend(f, step, step.Sel.Name)
	case *ast.IndexExpr:
		options.onlyPresent = options.onlyPresent && len(rest) == 0
		next, err = c.index(f, step, options)
	case *ast.TypeAssertExpr:
		if c.isRelation(f) && c.textOf(lastPartOf(step)) == "target" { // as a history and a diff print it
			return c.targetOf(f), rest, nil
		}
		err = c.errorf(lastPartOf(step), "%s is a %s, not an interface", f, f.Type)
	default:
		err = c.errorf(lastPartOf(step), "%s takes one index; write [x][y] for a grid", f)
	}
	return next, rest, err
}

// isFieldOf reports whether a step names a field that f itself has.
func isFieldOf(f snapshot.Field, step ast.Expr) bool {
	selector, isSelector := step.(*ast.SelectorExpr)
	if !isSelector {
		return false
	}
	_, err := f.Extend(selector.Sel.Name)
	return err == nil
}

// extend adds a field's name or a constant index to a path.
func (c *compiler) extend(f snapshot.Field, step ast.Expr, text string) (snapshot.Field, error) {
	longer, err := f.Extend(text)
	if err != nil {
		return f, c.errorf(lastPartOf(step), "%w", err)
	}
	f.Path = longer
	return f, nil
}

// nameOfStep returns the name for the computed column of a step from f.
func (c *compiler) nameOfStep(f snapshot.Field, step ast.Expr) string {
	from := step.Pos()
	switch step := step.(type) {
	case *ast.SelectorExpr:
		from = step.X.End()
	case *ast.IndexExpr:
		from = step.X.End()
	case *ast.TypeAssertExpr:
		from = step.X.End()
	}
	return f.String() + c.text[c.offset(from):c.offset(step.End())]
}

// PlainField returns the field that a text names, if it is a path with no step that must be computed.
func PlainField(schema *snapshot.Schema, text string) (snapshot.Field, bool) {
	f, err := schema.Field(text)
	if err != nil {
		return f, false
	}
	// A step from a link means a component of its target, before one of the entity value's own fields.
	if dot := strings.LastIndexByte(text, '.'); dot >= 0 && f.Text != "" {
		owner, ownerErr := schema.Field(text[:dot])
		_, err = schema.Lookup(text[dot+1:])
		return f, ownerErr != nil || err != nil || !operandOf(owner).isEntity()
	}
	return f, true
}

// peek returns the field that a path leads to, without noting that the expression reads it.
func (c *compiler) peek(e ast.Expr, more ...ast.Expr) (snapshot.Field, error) {
	outer := c.scope
	defer func() { c.scope = outer }()
	return c.path(e, more, pathOptions{})
}
