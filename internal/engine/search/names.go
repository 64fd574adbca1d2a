package search

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// nameIn returns an argument as a name. Quotes let it be one that Go's syntax would not take.
func (c *compiler) nameIn(argument ast.Expr) string {
	if literal, ok := argument.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		if name, err := strconv.Unquote(literal.Value); err == nil {
			return name
		}
	}
	return c.textOf(argument)
}

// field resolves a path, which inside any may start at the element.
func (c *compiler) field(path string) (snapshot.Field, error) {
	rest, ok := strings.CutPrefix(path, elementName)
	if !ok || rest != "" && rest[0] != '.' && rest[0] != '[' {
		return c.schema.Field(path)
	}
	if c.element != nil {
		return c.element.Field(strings.TrimPrefix(rest, "."))
	}
	f, err := c.schema.Field(path)
	if err != nil {
		err = fmt.Errorf("%q is the element only in the condition of any, and has no previous value", elementName)
	}
	return f, err
}

// resolve finds a field. An error points at the first part of the path that is wrong.
func (c *compiler) resolve(e ast.Expr) (snapshot.Field, error) {
	f, err := c.field(c.nameIn(e))
	if err == nil {
		return f, nil
	}
	owners, parts := stepsOf(e)
	resolves := func(owner ast.Expr) bool {
		_, err := c.field(c.textOf(owner))
		return err == nil
	}
	const maxNameSteps = 3 // a package, a type and its type arguments
	named := slices.IndexFunc(owners[:min(len(owners), maxNameSteps)], resolves)
	if named < 0 {
		return f, c.errorf(e, "%w", err)
	}
	good := sort.Search(len(owners)-named, func(i int) bool { return !resolves(owners[named+i]) })
	return f, c.errorf(parts[named+good-1], "%w", err)
}

// stepsOf splits a.b[1] into the owners a and a.b, and the parts b and 1.
func stepsOf(e ast.Expr) (owners, parts []ast.Expr) {
	var owner, part ast.Expr
	switch step := e.(type) {
	case *ast.SelectorExpr:
		owner, part = step.X, step.Sel
	case *ast.IndexExpr:
		owner, part = step.X, step.Index
	default:
		return nil, nil
	}
	owners, parts = stepsOf(owner)
	return append(owners, owner), append(parts, part)
}

// noteField records that the expression reads a field.
func (c *compiler) noteField(f snapshot.Field) {
	if f.Component.Derived > 0 {
		return
	}
	c.noteComponent(f.Component)
	same := func(g snapshot.Field) bool { return g.Component == f.Component && g.Equal(&f.Path) }
	if !slices.ContainsFunc(c.fields, same) {
		c.fields = append(c.fields, f)
	}
}

func (c *compiler) noteComponent(component *snapshot.Component) {
	c.perEntity, c.ofWorld = c.perEntity || !component.Resource, c.ofWorld || component.Resource
}

func (c *compiler) state(argument ast.Expr) (condition, error) {
	name := c.nameIn(argument)
	state, err := c.stateNamed(argument, name)
	if state == nil && err == nil {
		err = c.errorf(argument, "there is no state %q%s", name, suggest.Hint(name, c.stateNames()))
	}
	return state, err
}

// stateNamed returns nil and no error if no state has the name.
func (c *compiler) stateNamed(at ast.Expr, name string) (condition, error) {
	found := statesNamed(c.schema, name)
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		c.perEntity = true
		if when := found[0].When; when != nil && when.Number != nil {
			c.noteField(when.Number.Field())
		}
		return inState(found[0]), nil
	}
	var keys []string
	for _, state := range found {
		keys = append(keys, state.Key)
	}
	return nil, c.errorf(at, "state %q is ambiguous; write %s", name, suggest.Either(keys))
}

// statesNamed tries the whole key and then its last part, as typed and then ignoring case.
func statesNamed(schema *snapshot.Schema, name string) []*snapshot.State {
	name = strings.TrimSpace(name)
	for _, answers := range []func(key string) bool{
		func(key string) bool { return key == name },
		func(key string) bool { return strings.EqualFold(key, name) },
		func(key string) bool { return lastPart(key) == name },
		func(key string) bool { return strings.EqualFold(lastPart(key), name) },
	} {
		found := slices.DeleteFunc(slices.Clone(schema.States), func(s *snapshot.State) bool { return !answers(s.Key) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func lastPart(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

func (c *compiler) stateNames() []string {
	var names []string
	for _, state := range c.schema.States {
		names = append(names, state.Key, lastPart(state.Key))
	}
	return names
}

// preferStateHint handles a name that stands alone and is no field: a misspelt state is likelier.
func (c *compiler) preferStateHint(e ast.Expr, fieldErr error) error {
	name := c.textOf(e)
	if len(c.schema.FieldsNamed(name)) > 0 {
		return fieldErr // it lacks only its component
	}
	var candidates []string
	for _, candidate := range c.stateNames() {
		if strings.Contains(candidate, ".") == strings.Contains(name, ".") {
			candidates = append(candidates, candidate)
		}
	}
	if hint := suggest.Hint(name, candidates); hint != "" {
		return c.errorf(e, "%q is neither a state nor a field%s", name, hint)
	}
	return fieldErr
}
