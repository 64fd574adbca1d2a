package types

import (
	"reflect"
	"slices"
)

// shortArrayBytes is the size up to which an array is flattened into its elements. A longer array is
// a single part, which walks read with a loop.
const shortArrayBytes = 256

// finish computes the derived fields that walks need. Every type that the batch refers to must be in
// the batch, or finished already.
func finish(batch ...*Type) {
	for _, t := range batch {
		t.Parts = appendParts(nil, t, 0)
		t.FloatParts = nil
		t.notation = notationOf(t)
		t.Standard = standardOf(t)
		scalarBytes := uintptr(0)
		for _, p := range t.Parts {
			if p.Type.IsScalar() {
				scalarBytes += p.Type.Size
			}
		}
		t.Solid = scalarBytes == t.Size
	}
	findFloatParts(batch)
	findUnbounded(batch)
}

// findUnbounded sets Unbounded, by a depth-first search. A type counts as unbounded while the search is
// inside it, since whatever leads back to it then is in a cycle.
func findUnbounded(batch []*Type) {
	pending := map[*Type]bool{}
	for _, t := range batch {
		pending[t] = true
	}
	var isUnbounded func(t *Type) bool
	isUnbounded = func(t *Type) bool {
		if pending[t] {
			delete(pending, t)
			t.Unbounded = true
			t.Unbounded = slices.ContainsFunc(t.Parts, func(p Part) bool {
				return p.Type.Kind == reflect.Interface || isUnbounded(p.Type.Elem) || isUnbounded(p.Type.Key)
			})
		}
		return t != nil && t.Unbounded
	}
	for _, t := range batch {
		isUnbounded(t)
	}
}

// findFloatParts sets FloatParts. Whether a type leads to a float depends on the types that it refers
// to, and references can form cycles. So when a type turns out to have floats, the types that refer
// to it are examined again.
func findFloatParts(batch []*Type) {
	referrers := map[*Type][]*Type{}
	for _, t := range batch {
		for _, p := range t.Parts {
			if p.Type.Elem != nil {
				referrers[p.Type.Elem] = append(referrers[p.Type.Elem], t)
			}
		}
	}
	for queue := slices.Clone(batch); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if t.HasFloats() {
			continue
		}
		t.FloatParts = floatParts(t)
		if t.HasFloats() {
			queue = append(queue, referrers[t]...)
		}
	}
	// HasFloats is now right for every type, but a list that was made early may be incomplete.
	for _, t := range batch {
		t.FloatParts = floatParts(t)
	}
}

func floatParts(t *Type) []Part { return slices.DeleteFunc(slices.Clone(t.Parts), holdsNoFloat) }

func appendParts(parts []Part, t *Type, offset uintptr) []Part {
	switch {
	case t.Role == LeftOut || t.Ignored || t.Size == 0:
		// There is nothing to compare.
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
	if t.IsFloat() || t.IsComplex() || t.Kind == reflect.Interface {
		return false
	}
	return t.Elem == nil || !t.Elem.HasFloats()
}
