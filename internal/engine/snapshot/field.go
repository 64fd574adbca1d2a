package snapshot

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// wholeValue is the property name for the whole of a component that is not a struct, and so has no
// fields.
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

// Inner returns the value that a field stands for. It looks through pointers, and through structs whose
// only member is embedded. A whole relation is returned unchanged, since it stands for its target.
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

// NewNumber returns a field as a Number, or an error if it is not a number.
func NewNumber(f Field) (*Number, error) {
	number, err := types.AsNumber(f.Path)
	if err != nil {
		return nil, err
	}
	return &Number{f.Component, number}, nil
}

// Field returns the number as a Field.
func (n *Number) Field() Field { return Field{n.Component, n.Path} }

func (n *Number) String() string { return n.Field().String() }

// Whole returns the Field for the whole component.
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
// "pkg.Health.Current". It tries every offset at which the component's name could end, since the name
// may itself contain a dot after a package, or brackets around type arguments.
func (s *Schema) Field(path string) (Field, error) {
	if len(path) > types.MaxPathBytes {
		return Field{}, fmt.Errorf("a field path of %d bytes is over the limit of %d", len(path), types.MaxPathBytes)
	}
	path = strings.TrimSpace(path)
	var failure error // the error for the longest name, which is the most informative
	ends := nameEnds(path)
	for _, end := range ends {
		c, err := s.find(path[:end])
		rest := path[end:]
		switch {
		case err != nil:
			failure = err
		case c == nil:
			continue
		case rest == ".":
			failure = fmt.Errorf("a field name must follow %q", c.Name+".")
		default:
			f, err := c.Field(strings.TrimPrefix(rest, "."))
			if err == nil {
				return f, nil
			}
			failure = err
		}
	}
	if failure != nil {
		return Field{}, failure
	}
	name := path[:ends[0]]
	if len(ends) > 1 && s.isPackage(name) {
		name = path[:ends[1]]
	}
	return Field{}, s.unknownNameError(name)
}

// nameEnds returns the offsets at which a component's name could end: before each dot or opening
// bracket that is not inside brackets, and at the end of the path.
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
