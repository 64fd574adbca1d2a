package types

import (
	"reflect"
	"slices"
)

// shortArrayBytes is the size up to which an array's elements are parts. A longer one is one
// part, and is read by a loop.
const shortArrayBytes = 256

// finish derives what walks need of some types. All that they refer to must be among them, or
// finished already.
func finish(batch ...*Type) {
	for _, t := range batch {
		t.Parts, t.FloatParts, t.notation = appendParts(nil, t, 0), nil, notationOf(t)
		t.Standard = standardOf(t)
		scalarBytes := uintptr(0)
		for _, p := range t.Parts {
			if p.Type.IsScalar() {
				scalarBytes += p.Type.Size
			}
		}
		t.Solid = scalarBytes == t.Size
	}
	// Around a cycle of pointers, one type's floats become known only after another's.
	referrers := map[*Type][]*Type{}
	for _, t := range batch {
		for _, p := range t.Parts {
			if p.Type.Elem != nil {
				referrers[p.Type.Elem] = append(referrers[p.Type.Elem], t)
			}
		}
	}
	for queue := slices.Clone(batch); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !t.HasFloats() {
			if t.FloatParts = floatParts(t); t.HasFloats() {
				queue = append(queue, referrers[t]...)
			}
		}
	}
	for _, t := range batch {
		t.FloatParts = floatParts(t)
	}
}

func floatParts(t *Type) []Part { return slices.DeleteFunc(slices.Clone(t.Parts), holdsNoFloat) }

func appendParts(parts []Part, t *Type, offset uintptr) []Part {
	switch {
	case t.Role == LeftOut || t.Ignored || t.Size == 0:
	case t.Kind == reflect.Struct && t.Role == Ordinary:
		for _, m := range t.Members {
			parts = appendParts(parts, m.Type, offset+m.Offset)
		}
	case t.Kind == reflect.Array && t.Size <= shortArrayBytes:
		for at := uintptr(0); at < t.Size; at += t.Elem.Size {
			parts = appendParts(parts, t.Elem, offset+at)
		}
	default:
		parts = append(parts, Part{offset, t})
	}
	return parts
}

func holdsNoFloat(p Part) bool {
	t := p.Type
	return !t.IsFloat() && !t.IsComplex() && t.Kind != reflect.Interface && (t.Elem == nil || !t.Elem.HasFloats())
}
