package types

import (
	"reflect"
	"slices"
)

// This file is for a recording that needs one field of a value that is otherwise left out.

// SeenAt returns the type that a walk sees at the end of a path, or the type that is left out on the way there.
// The path must have been resolved in the same Go type.
func (t *Type) SeenAt(path Path) *Type {
	for _, step := range path.steps {
		switch {
		case t.Role == LeftOut:
			return t
		case t.Kind == reflect.Struct:
			t = t.seenField(step)
		default:
			t = t.Elem
		}
	}
	return t
}

// seenField returns the type of t.Fields[i] as a walk sees it.
func (t *Type) seenField(i int) *Type {
	if member := t.memberIndex(t.Fields[i].Name); member >= 0 {
		return t.Members[member].Type
	}
	return t.Fields[i].Type
}

// IsPartlyRecorded reports whether a type is or leads to one that is [NotRecorded].
func (t *Type) IsPartlyRecorded() bool {
	return slices.ContainsFunc(t.Hidden(map[*Type]bool{}), func(h Hidden) bool { return h.Type.Reason == NotRecorded })
}

// Keeping returns t if a walk reaches the end of a path. Otherwise it returns a variant in which a walk does, and
// all else that was left out still is. An index into a list stands for every element.
//
// The path must have been resolved in the same Go type, and must end at a number, an entity or text.
func (t *Type) Keeping(path Path) *Type {
	if t.SeenAt(path).Role != LeftOut {
		return t
	}
	v := t.keeping(path.steps)
	if len(path.steps) > 0 && v != t && (t.Reason == NotRecorded || t.kept != nil) {
		v.kept = append(slices.Clip(t.kept), path.Text)
	}
	return v
}

func (t *Type) keeping(steps []int) *Type {
	if len(steps) == 0 {
		return t.actual()
	}
	if t.actual().Role != Ordinary {
		return t
	}
	v := new(*t.actual())
	v.Fields = slices.Clone(v.Fields)
	v.Members = slices.Clone(v.Members)
	if t.Role == LeftOut {
		v.leaveOutInside(t.Reason)
	}
	if v.Kind == reflect.Struct {
		v.setField(steps[0], v.seenField(steps[0]).keeping(steps[1:]))
	} else {
		v.Elem = v.Elem.keeping(steps[1:])
	}
	finish(v)
	return v
}

// leaveOutInside leaves out each field or element of a new copy of a type.
func (t *Type) leaveOutInside(reason string) {
	if t.Elem != nil {
		t.Elem = leftOut(t.Elem, reason)
	}
	for i, f := range t.Fields {
		if !isFiller(f) {
			t.setField(i, leftOut(f.Type, reason))
		}
	}
}

func (t *Type) setField(i int, to *Type) {
	t.Fields[i].Type = to
	if member := t.memberIndex(t.Fields[i].Name); member >= 0 {
		t.Members[member].Type = to
	}
}
