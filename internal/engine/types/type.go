// Package types describes the types of a world's data, and reads values by those descriptions.
// It is the only part of the engine that knows how Go lays values out.
//
//   - To describe a Go type, call [Set.Of].
//   - To reach a field by name, call [Resolve]; to list the names, [Names].
//   - To read a field as a number or a vector, call [AsNumber] or [AsVector].
//   - To walk a whole value, start from a [Value]; to print one, use a [Printer].
//   - To store types in a recording, use a [Describer]; to read values from one, call [Load].
//
// A [Type] is plain data, and does not change once it is handed out. A walk is any traversal of a
// whole value, as by the inspector, a search or a fingerprint. What a walk may read is decided when
// the Type is built (see rule.go), and Members and Parts lead only to that data. So all walks leave
// out the same things.
package types

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Type describes how the values of one type are stored.
type Type struct {
	Kind reflect.Kind
	Role Role
	Size uintptr
	// Name and Package are empty for a type without a name.
	Name, Package string
	// Text is the type as Go writes it, such as "[]rpg.Health".
	Text string

	Elem *Type // of a pointer, an array, a slice or a map
	Key  *Type // of a map
	Len  int   // of an array
	// Fields lists a struct's fields as they were declared. A path can name any of them.
	Fields []Field
	// Enum names the values of an integer type. It is nil if they have no names.
	Enum *Enum
	// HasConstants reports that the source of a recorded type declares constants, even if their names are not used.
	HasConstants bool

	// Reason says why a type has the role LeftOut, and Actual is the type that was left out.
	Reason string
	Actual *Type
	// Ignored marks values that are shown, but are neither compared nor searched.
	Ignored bool

	// Members lists a struct's fields as a walk sees them. Padding and markers are omitted, and a
	// field that must not be read has a type with the role LeftOut.
	Members []Field
	// Parts lists everything that a comparison reads, in order of offset. Nested structs and short
	// arrays are flattened.
	Parts []Part
	// FloatParts lists the Parts that are floats or may lead to a float.
	FloatParts []Part
	// Standard identifies a well-known type whose values are shown, searched for and reported whole.
	Standard Standard
	// Solid reports that every byte of a value belongs to a number or a bool in Parts.
	Solid bool
	// Unbounded reports that the type sets no limit on how many references in a row a walk may follow. Its
	// Parts lead to an interface, or to a type that refers to itself.
	Unbounded bool

	// elements holds, by index, the types of list elements whose enum names differ from Elem's.
	elements map[int]*Type
	notation notation
	kept     []string // see Description.Kept

	set             *Set
	goType          reflect.Type
	directInterface bool // an interface's data word holds the value itself, not a pointer to it

	// These are set only for a type from a recording, which has no goType.
	recorded *Recorded
	namesake int // see Description.Namesake
}

// Role marks a type that is not read as its Kind suggests.
type Role uint8

// The roles.
const (
	Ordinary Role = iota
	Entity        // the ECS's own entity value
	Time          // time.Time
	Duration      // time.Duration
	LeftOut       // not read at all
)

// Field is a field of a struct.
type Field struct {
	Name     string
	Offset   uintptr
	Type     *Type
	Embedded bool
	// PrivateTo is the package of an unexported field. It is empty for an exported field.
	PrivateTo string
}

// Part is a leaf of a value, at an offset: a number, or anything else that is not flattened further.
type Part struct {
	Offset uintptr
	Type   *Type
}

// String returns t.Text.
func (t *Type) String() string { return t.Text }

// FullName returns a name that includes the package path and is the same in every process.
func (t *Type) FullName() string { return t.Package + " " + t.Text }

// GoType returns the Go type that t describes, or nil if t is from a recording.
func (t *Type) GoType() reflect.Type { return t.goType }

// RecordedWith returns all types of the recording that t is from, or nil if t is a live type.
func (t *Type) RecordedWith() []*Type {
	if t.recorded == nil {
		return nil
	}
	return t.recorded.types
}

// Same reports whether t and other describe the same type. They may be from different worlds. A
// recorded type is compared by its name and top-level layout, so its members' types may still differ.
func (t *Type) Same(other *Type) bool {
	switch {
	case t.recorded == nil && other.recorded == nil:
		return t.goType == other.goType
	case t.Text != other.Text || t.Package != other.Package || t.Size != other.Size:
		return false
	case t.recorded != nil && other.recorded != nil && t.namesake != other.namesake:
		return false
	}
	sameMember := func(a, b Field) bool { return a.Name == b.Name && a.Offset == b.Offset }
	return t.Kind == other.Kind && t.Len == other.Len && slices.EqualFunc(t.Members, other.Members, sameMember)
}

// IsInteger reports whether the type is an integer, signed or not.
func (t *Type) IsInteger() bool { return t.Kind >= reflect.Int && t.Kind <= reflect.Uintptr }

// IsSigned reports whether the type is a signed integer.
func (t *Type) IsSigned() bool { return t.Kind >= reflect.Int && t.Kind <= reflect.Int64 }

// IsFloat reports whether the type is a float.
func (t *Type) IsFloat() bool { return t.Kind == reflect.Float32 || t.Kind == reflect.Float64 }

// IsComplex reports whether the type is a complex number.
func (t *Type) IsComplex() bool { return t.Kind == reflect.Complex64 || t.Kind == reflect.Complex128 }

// IsContainer reports whether a type is a list, a map or an interface whose contents are read. Go promotes none of
// those contents to a struct that embeds the type.
func (t *Type) IsContainer() bool {
	switch t.Kind {
	case reflect.Array, reflect.Slice, reflect.Map, reflect.Interface:
		return t.Role == Ordinary && t.Standard == NotStandard
	}
	return false
}

// IsScalar reports whether the type is a bool or a number, so that its bytes are its whole value.
// An entity is not a scalar, even if it is stored as an integer.
func (t *Type) IsScalar() bool {
	return t.Kind >= reflect.Bool && t.Kind <= reflect.Complex128 && t.Role != Entity
}

// HasFloats reports whether a walk through a value could meet a float.
func (t *Type) HasFloats() bool { return len(t.FloatParts) > 0 }

// Format returns how a bool, an integer or a float is stored. An entity counts as unsigned.
func (t *Type) Format() kernel.Format {
	switch {
	case t.IsFloat():
		return kernel.Format{Class: kernel.Float, Size: t.Size}
	case t.IsSigned():
		return kernel.Format{Class: kernel.Signed, Size: t.Size}
	}
	return kernel.Format{Class: kernel.Unsigned, Size: t.Size}
}

// maxPointers limits how many pointers in a row are followed, since `type P *P` never ends.
const maxPointers = 8

// pointee follows pointer types and returns the type at the end. It returns t if t is not a pointer.
func (t *Type) pointee() *Type {
	for i := 0; i < maxPointers && t.Kind == reflect.Pointer; i++ {
		t = t.Elem
	}
	return t
}

// element returns the type of one element of an array or a slice.
func (t *Type) element(i int) *Type {
	if t.elements != nil && t.elements[i] != nil {
		return t.elements[i]
	}
	return t.Elem
}
