// Package types describes the types of a world's data, and reads values by those descriptions.
// It is the only part of the engine that knows how Go lays values out.
//
//   - To describe a Go type, call [Set.Of].
//   - To reach a field by name, call [Resolve]; to list the names, [Names].
//   - To read a field as a number or a vector, call [AsNumber] or [AsVector].
//   - To walk a whole value, start from a [Value]; to print one, use a [Printer].
//   - To store types in a recording, use a [Describer]; to read values from one, call [Load].
//
// A [Type] is plain data, and does not change once it is handed out. What may be read is settled
// when it is built (rule.go): a walk follows Members or Parts, which lead to nothing else. So the
// inspector, searches and fingerprints cannot disagree on what to leave out.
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
	// Fields is a struct as it was declared, which is what a path can name.
	Fields []Field
	// Enum names the values of an integer, or is nil.
	Enum *Enum

	// Reason says why a type has the role LeftOut, and Actual is the type that it stands for.
	Reason string
	Actual *Type
	// Ignored marks values that are shown, but are neither compared nor searched.
	Ignored bool

	// Members is a struct as a walk sees it: without padding and markers, and with a type of the
	// role LeftOut for each field that must not be read.
	Members []Field
	// Parts is all that is compared, with structs and short arrays opened up, in order of offset.
	Parts []Part
	// FloatParts is those of the Parts that are floats, or may lead to one.
	FloatParts []Part
	// Standard says that the value is shown, searched for and reported as a whole.
	Standard Standard
	// Solid reports that every byte belongs to a number or a bool among the Parts.
	Solid bool

	elements map[int]*Type // those of a list that differ from Elem in their enum names
	notation notation

	set    *Set
	goType reflect.Type
	inWord bool // an interface holds the value itself, not a pointer to it

	// A type from a recording has these, and no goType.
	recorded *Recorded
	namesake int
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
	// PrivateTo is the package of a field that is not exported.
	PrivateTo string
}

// Part is a number, or anything else that has no parts of its own, at an offset in a value.
type Part struct {
	Offset uintptr
	Type   *Type
}

// String returns t.Text.
func (t *Type) String() string { return t.Text }

// FullName tells the type from those of other packages, in any process.
func (t *Type) FullName() string { return t.Package + " " + t.Text }

// GoType returns the Go type that t describes, or nil if t is from a recording.
func (t *Type) GoType() reflect.Type { return t.goType }

// RecordedWith returns all types of the recording that t is from, or nil if it is from none.
func (t *Type) RecordedWith() []*Type {
	if t.recorded == nil {
		return nil
	}
	return t.recorded.types
}

// Same reports whether two descriptions, perhaps from different worlds, are of one type. A recorded
// type goes by its name and its outline; the types of its parts may still differ.
func (t *Type) Same(other *Type) bool {
	switch {
	case t.recorded == nil && other.recorded == nil:
		return t.goType == other.goType
	case t.Text != other.Text || t.Package != other.Package || t.Size != other.Size:
		return false
	case t.recorded != nil && other.recorded != nil && t.namesake != other.namesake:
		return false
	}
	return t.Kind == other.Kind && t.Len == other.Len &&
		slices.EqualFunc(t.Members, other.Members, func(a, b Field) bool { return a.Name == b.Name && a.Offset == b.Offset })
}

// IsInteger reports whether the type is an integer, signed or not.
func (t *Type) IsInteger() bool { return t.Kind >= reflect.Int && t.Kind <= reflect.Uintptr }

// IsSigned reports whether the type is a signed integer.
func (t *Type) IsSigned() bool { return t.Kind >= reflect.Int && t.Kind <= reflect.Int64 }

// IsFloat reports whether the type is a float.
func (t *Type) IsFloat() bool { return t.Kind == reflect.Float32 || t.Kind == reflect.Float64 }

// IsComplex reports whether the type is a complex number.
func (t *Type) IsComplex() bool { return t.Kind == reflect.Complex64 || t.Kind == reflect.Complex128 }

// IsScalar reports whether the type is a bool or a number, whose bytes are all there is to it.
// An entity is none, even if it is stored as an integer.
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

// maxPointers ends the chase through a type such as `type P *P`.
const maxPointers = 8

// pointee returns the type that is left once pointers are followed.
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
