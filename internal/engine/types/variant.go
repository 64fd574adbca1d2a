package types

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Declared enum names and the Ignored flag apply to one field, not to every value of the field's type.
// So they are set in a variant of the root type, which has copies of the types on the path to the
// field, and shares all other types with the original.

// WithEnum returns a variant of t in which names[i] is the name of the value i of an integer field.
// The path must have been resolved in t.
func (t *Type) WithEnum(path Path, names []string) (*Type, error) {
	path = path.Followed()
	if !path.Type.IsInteger() {
		return nil, fmt.Errorf("it is a %s, not an integer", path.Type)
	}
	format := path.Type.Format()
	_, greatestKey := format.Limits()
	greatestValue := greatestKey ^ format.ZeroKey()
	if len(names) > 0 && uint64(len(names)-1) > greatestValue {
		return nil, fmt.Errorf("it is a %s, too small for %d names", path.Type, len(names))
	}
	return t.variant(path.steps, func(field *Type) { field.Enum = newEnum(field, names) }), nil
}

// Ignoring returns a variant of t in which a field is Ignored. The path must have been resolved in
// the same Go type, and must not lead into a list.
func (t *Type) Ignoring(path Path) *Type {
	return t.variant(path.steps, func(field *Type) { field.Ignored = true })
}

// variant copies the types along steps, and calls change on the last copy.
func (t *Type) variant(steps []int, change func(*Type)) *Type {
	v := new(*t)
	switch {
	case len(steps) == 0:
		change(v)
	case t.Kind == reflect.Pointer:
		v.Elem = t.Elem.variant(steps[1:], change)
	case t.Kind == reflect.Struct:
		v.Fields = slices.Clone(t.Fields)
		v.Members = slices.Clone(t.Members)
		f := &v.Fields[steps[0]]
		f.Type = f.Type.variant(steps[1:], change)
		for i, m := range v.Members {
			if m.Name != f.Name {
				continue
			}
			if m.Type.Role != LeftOut {
				v.Members[i].Type = f.Type
			} else if f.Type.Ignored { // it stays unread, but is no longer missed
				v.Members[i].Type = m.Type.Ignoring(Path{})
			}
		}
	default:
		v.elements = map[int]*Type{}
		maps.Copy(v.elements, t.elements)
		v.elements[steps[0]] = t.element(steps[0]).variant(steps[1:], change)
	}
	finish(v)
	return v
}
