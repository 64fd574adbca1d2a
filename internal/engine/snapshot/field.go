package snapshot

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// wholeValue is the one property of a component that is not a struct, and so has no fields.
const wholeValue = "Value"

// Field is a path inside a component.
type Field struct {
	Component *Component
	types.Path
}

// String returns the whole path, such as "Health.Current".
func (f Field) String() string { return types.Join(f.Component.Name, f.Text) }

// Enum returns the names of the field's values, or nil if it has neither declared names nor String.
func (f Field) Enum() *types.Enum { return f.Followed().Type.Enum }

// Inner returns the value that a field stands for: past pointers, and inside a struct that only
// embeds it. A relation stands for its target, and so for nothing inside it.
func (f Field) Inner() Field {
	if f.Text != "" || !f.Component.Relation {
		f.Path = f.Unwrapped()
	}
	return f
}

// Number is a field that is a bool, an integer or a float.
type Number struct {
	Component *Component
	types.Number
}

// NewNumber returns the reader of a number field.
func NewNumber(f Field) (*Number, error) {
	number, err := types.AsNumber(f.Path)
	if err != nil {
		return nil, err
	}
	return &Number{f.Component, number}, nil
}

// Field returns the field that the number is.
func (n *Number) Field() Field { return Field{n.Component, n.Path} }

func (n *Number) String() string { return n.Field().String() }

// Whole returns the field that is all of the component.
func (c *Component) Whole() Field { return Field{c, types.Path{Type: c.Type}} }

// Field resolves a path inside the component.
func (c *Component) Field(path string) (Field, error) {
	inner, err := types.Resolve(c.Type, path)
	if err != nil && c.Type.Kind != reflect.Struct && strings.EqualFold(strings.TrimSpace(path), wholeValue) {
		return c.Whole(), nil
	}
	return Field{c, inner}, err
}

// Properties lists the paths inside the component that a picker offers.
func (c *Component) Properties() []string {
	if c.Type.Kind != reflect.Struct {
		return append([]string{wholeValue}, types.Names(c.Type)...)
	}
	return types.Names(c.Type)
}

// Field resolves a path that starts with the name of a component: "Position", "Health.Current" or
// "pkg.Health.Current". It tries each place where that name may end, since a dot may follow a
// package and a bracket may open type arguments.
func (s *Schema) Field(path string) (Field, error) {
	if len(path) > types.MaxPathBytes {
		return Field{}, fmt.Errorf("a field path of %d bytes is over the limit of %d", len(path), types.MaxPathBytes)
	}
	path = strings.TrimSpace(path)
	var failure error
	ends := nameEnds(path)
	for _, end := range ends {
		c, err := s.find(path[:end])
		if c != nil && path[end:] == "." {
			err = fmt.Errorf("a field name must follow %q", c.Name+".")
		} else if c != nil {
			var f Field
			if f, err = c.Field(strings.TrimPrefix(path[end:], ".")); err == nil {
				return f, nil
			}
		}
		if err != nil {
			failure = err // that of the longest name is the most telling
		}
	}
	if failure != nil {
		return Field{}, failure
	}
	name := path[:ends[0]]
	if len(ends) > 1 && s.isPackage(name) {
		name = path[:ends[1]]
	}
	return Field{}, s.unknown(name)
}

func nameEnds(path string) []int {
	var ends []int
	depth := 0
	for i := range len(path) {
		if depth == 0 && i > 0 && (path[i] == '.' || path[i] == '[') {
			ends = append(ends, i)
		}
		switch path[i] {
		case '[':
			depth++
		case ']':
			depth--
		}
	}
	return append(ends, len(path))
}

func (s *Schema) isPackage(name string) bool {
	return slices.ContainsFunc(s.all, func(c *Component) bool { return strings.HasPrefix(c.Type.Text, name+".") })
}
