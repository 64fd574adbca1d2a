package types

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/omit"
)

// Hidden is a part of a value that walks leave out.
type Hidden struct {
	// Type has the role LeftOut, and says why.
	Type *Type
	// Owner and Field name the field, if the part is one and is not closed.
	Owner *Type
	Field string
}

// hiddenKinds has the reasons that an answer mentions. Machinery holds nothing of the simulation.
var hiddenKinds = map[string]omit.Kind{
	Private:     omit.Private,
	Locked:      omit.Locked,
	Shared:      omit.Locked,
	Closed:      omit.Closed,
	NotRecorded: omit.NotRecorded,
}

// Hidden lists what walks leave out of a value of type t, apart from what its interfaces hold. It skips the
// types in seen, and adds those that it visits. t may be nil.
func (t *Type) Hidden(seen map[*Type]bool) []Hidden { return t.appendHidden(nil, seen) }

func (t *Type) appendHidden(list []Hidden, seen map[*Type]bool) []Hidden {
	if t == nil || t.Ignored || seen[t] {
		return list
	}
	seen[t] = true
	if t.Reason == Closed || t.Reason == NotRecorded || t.Reason == Shared {
		list = append(list, Hidden{Type: t})
	}
	if t.Role != Ordinary {
		return list
	}
	for _, m := range t.Members {
		if !m.Type.Ignored && hiddenKinds[m.Type.Reason] != 0 && m.Type.Reason != Closed {
			list = append(list, Hidden{Type: m.Type, Owner: t, Field: m.Name})
		} else {
			list = m.Type.appendHidden(list, seen)
		}
	}
	list = t.Key.appendHidden(list, seen)
	return t.Elem.appendHidden(list, seen)
}

// Omission names the hidden part and the reason.
func (h Hidden) Omission() omit.Omission {
	omission := omit.Omission{Kind: hiddenKinds[h.Type.Reason]}
	switch {
	case h.Type.Reason == Private:
		omission.Text = h.Owner.Text + " has private fields"
	case h.Owner != nil:
		omission.Text = h.Owner.Text + "." + h.Field + " is " + h.Type.Reason
	default:
		omission.Text = h.Type.Text + " is " + h.Type.Reason
	}
	return omission
}

// MayHoldFloats reports whether there can be a float in the hidden part.
func (h Hidden) MayHoldFloats() bool { return h.Type.Reason == Closed || h.Type.hidesFloats() }

// hidesFloats reports whether a type that is left out is known to lead to a float or an interface.
func (t *Type) hidesFloats() bool { return t.Actual.leadsTo((*Type).HasFloats, map[*Type]bool{}) }

// MayHoldLinks reports whether there can be an entity field in the hidden part. A recording does not say,
// so there it always can.
func (h Hidden) MayHoldLinks() bool {
	if h.Type.Reason == Closed || h.Type.recorded != nil {
		return true
	}
	mayBeLink := func(t *Type) bool { return t.Role == Entity || t.Kind == reflect.Interface }
	return h.Type.Actual.leadsTo(mayBeLink, map[*Type]bool{})
}

// leadsTo reports whether t, or any type inside it, passes a test. It also looks into hidden fields.
func (t *Type) leadsTo(test func(*Type) bool, seen map[*Type]bool) bool {
	if t == nil || t.Ignored || seen[t] {
		return false
	}
	seen[t] = true
	return test(t) ||
		t.Actual.leadsTo(test, seen) || t.Key.leadsTo(test, seen) || t.Elem.leadsTo(test, seen) ||
		slices.ContainsFunc(t.Members, func(m Field) bool { return m.Type.leadsTo(test, seen) })
}

// LeavesOut reports whether any of a value's own bytes from start up to end are left out.
func (t *Type) LeavesOut(start, end uintptr) bool {
	end = min(end, t.Size)
	switch {
	case start >= end:
		return false
	case t.Role != Ordinary:
		return t.Role == LeftOut
	case t.Kind == reflect.Array:
		// Any part of an element is also in the first or the second element of the range.
		size := t.Elem.Size
		first := start - start%size
		return t.Elem.LeavesOut(start-first, end-first) || end > first+size && t.Elem.LeavesOut(0, end-first-size)
	}
	return slices.ContainsFunc(t.Members, func(m Field) bool {
		return end > m.Offset && m.Type.LeavesOut(max(start, m.Offset)-m.Offset, end-m.Offset)
	})
}
