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

// nameIn returns an argument as a name, without any quotes. Quotes allow names that are not valid Go.
func (c *compiler) nameIn(argument ast.Expr) string {
	if literal, ok := argument.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		if name, err := strconv.Unquote(literal.Value); err == nil {
			return name
		}
	}
	return c.textOf(argument)
}

// field resolves a path. Inside any(), the path may start at the list element.
func (c *compiler) field(path string) (snapshot.Field, error) {
	rest, hasPrefix := strings.CutPrefix(path, elementName)
	startsAtElement := hasPrefix && (rest == "" || rest[0] == '.' || rest[0] == '[')
	if !startsAtElement {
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
	prefixes, steps := splitPath(e)
	resolves := func(prefix ast.Expr) bool {
		_, err := c.field(c.textOf(prefix))
		return err == nil
	}
	const maxNameSteps = 3 // a package, a type and its type arguments
	component := slices.IndexFunc(prefixes[:min(len(prefixes), maxNameSteps)], resolves)
	if component < 0 {
		return f, c.errorf(e, "%w", err)
	}
	// The wrong step is the one after the longest prefix that resolves.
	valid := sort.Search(len(prefixes)-component, func(i int) bool { return !resolves(prefixes[component+i]) })
	return f, c.errorf(steps[component+valid-1], "%w", err)
}

// splitPath splits a.b[1] into the prefixes a and a.b, and the steps b and 1 that follow them.
func splitPath(e ast.Expr) (prefixes, steps []ast.Expr) {
	var prefix, step ast.Expr
	switch e := e.(type) {
	case *ast.SelectorExpr:
		prefix, step = e.X, e.Sel
	case *ast.IndexExpr:
		prefix, step = e.X, e.Index
	default:
		return nil, nil
	}
	prefixes, steps = splitPath(prefix)
	return append(prefixes, prefix), append(steps, step)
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
		c.allFields = append(c.allFields, f)
	}
}

// noteComponent records that the expression reads a component or a resource.
func (c *compiler) noteComponent(component *snapshot.Component) {
	if component.Resource {
		c.ofWorld = true
	} else {
		c.perEntity = true
	}
}

func (c *compiler) state(argument ast.Expr) (condition, error) {
	name := c.nameIn(argument)
	state, err := c.stateNamed(argument, name)
	if state == nil && err == nil {
		err = c.errorf(argument, "there is no state %q%s", name, suggest.Hint(name, c.stateNames()))
	}
	return state, err
}

// stateNamed compiles the test for a state. It returns nil and no error if no state has the name.
func (c *compiler) stateNamed(at ast.Expr, name string) (condition, error) {
	found := statesNamed(c.schema, name)
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		c.perEntity = true
		if when := found[0].When; when != nil && when.Number != nil {
			c.noteField(when.Number.Field())
			if when.Name != nil {
				c.namedStates = append(c.namedStates, when)
			}
		}
		return inState(found[0]), nil
	}
	var keys []string
	for _, state := range found {
		keys = append(keys, state.Key)
	}
	return nil, c.errorf(at, "state %q is ambiguous; write %s", name, suggest.Either(keys))
}

// statesNamed finds the states with a name. It tries the whole key and then the key's last part, each
// first as typed and then ignoring case.
func statesNamed(schema *snapshot.Schema, name string) []*snapshot.State {
	name = strings.TrimSpace(name)
	matchers := []func(key string) bool{
		func(key string) bool { return key == name },
		func(key string) bool { return strings.EqualFold(key, name) },
		func(key string) bool { return lastPart(key) == name },
		func(key string) bool { return strings.EqualFold(lastPart(key), name) },
	}
	for _, matches := range matchers {
		var found []*snapshot.State
		for _, state := range schema.States {
			if matches(state.Key) {
				found = append(found, state)
			}
		}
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

// preferStateHint chooses the error for a name that is used as a condition but is not a field. Such a
// name is more likely a misspelt state, so a similar state is suggested if there is one.
func (c *compiler) preferStateHint(e ast.Expr, fieldErr error) error {
	name := c.textOf(e)
	if len(c.schema.FieldsNamed(name)) > 0 {
		return fieldErr // the field exists, and only its component's name is missing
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
