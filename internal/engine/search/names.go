package search

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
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

// noteField records that the expression reads a field, which is then listed with each match.
func (c *compiler) noteField(f snapshot.Field) {
	c.noteUnshown(f)
	switch {
	case f.Component.Derived == 0:
		c.fields = appendNew(c.fields, f)
	case c.computed[f.Component.Derived-1].fill != nil && f.Component.Name != selfName:
		c.showField(c.shownFor(f))
	}
}

// noteUnshown records that the expression looks into a list, a map or an interface.
func (c *compiler) noteUnshown(f snapshot.Field) {
	c.noteComponent(f.Component)
	if f.Component.Derived == 0 {
		c.allFields = appendNew(c.allFields, f)
	}
}

func appendNew(fields []snapshot.Field, f snapshot.Field) []snapshot.Field {
	if slices.ContainsFunc(fields, func(g snapshot.Field) bool { return g.Component == f.Component && g.Equal(&f.Path) }) {
		return fields
	}
	return append(fields, f)
}

// noteComponent records that the expression reads a component or a resource.
func (c *compiler) noteComponent(component *snapshot.Component) {
	if component.Derived == 0 && !slices.Contains(c.components, component) {
		c.components = append(c.components, component)
	}
	switch {
	case component.Derived > 0:
	case component.Resource:
		c.ofWorld = true
	default:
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

// category compiles category(x). Unlike has(x), it means the category even if a component has the same name.
func (c *compiler) category(argument ast.Expr) (condition, error) {
	category, err := c.schema.FindCategory(c.nameIn(argument))
	if err != nil {
		return nil, c.errorf(argument, "%w", err)
	}
	c.perEntity = true
	return inCategory{category}, nil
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
