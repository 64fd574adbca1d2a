package types

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Enum names and exclusions belong to one field, not to every value of its type. So they are made
// by copying the types on the way to that field, and sharing all others.

// WithEnum returns a type like t, in which the i-th name stands for the value i of an integer
// field. The path must have been resolved in t.
func (t *Type) WithEnum(path Path, names []string) (*Type, error) {
	path = path.Followed()
	if !path.Type.IsInteger() {
		return nil, fmt.Errorf("it is a %s, not an integer", path.Type)
	}
	format := path.Type.Format()
	if _, greatest := format.Limits(); len(names) > 0 && uint64(len(names)-1) > greatest^format.ZeroKey() {
		return nil, fmt.Errorf("it is a %s, too small for %d names", path.Type, len(names))
	}
	return t.variant(path.steps, func(field *Type) { field.Enum = newEnum(field, names) }), nil
}

// Ignoring returns a type like t, in which a field is Ignored. The path must have been resolved
// in the same Go type, and lead into no list.
func (t *Type) Ignoring(path Path) *Type {
	return t.variant(path.steps, func(field *Type) { field.Ignored = true })
}

func (t *Type) variant(steps []int, change func(*Type)) *Type {
	v := new(*t)
	switch {
	case len(steps) == 0:
		change(v)
	case t.Kind == reflect.Pointer:
		v.Elem = t.Elem.variant(steps[1:], change)
	case t.Kind == reflect.Struct:
		v.Fields, v.Members = slices.Clone(t.Fields), slices.Clone(t.Members)
		f := &v.Fields[steps[0]]
		f.Type = f.Type.variant(steps[1:], change)
		for i, m := range v.Members {
			if m.Name == f.Name && m.Type.Role != LeftOut {
				v.Members[i].Type = f.Type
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
