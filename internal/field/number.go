package field

// This file reads raw memory. It relies on a Number's Kind and Size being those of the type at the
// end of its path.

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Number is a path to a bool, an integer or a float.
type Number struct {
	Path
	Kind reflect.Kind
	Size uintptr
}

// AsNumber checks that a path ends at a number, or at a pointer to one.
func AsNumber(path Path) (Number, error) {
	to := path.Followed()
	kind := to.Type.Kind()
	if kind != reflect.Bool && !IsInteger(kind) && !IsFloat(kind) {
		return Number{}, fmt.Errorf("%s is not a number", path.subject())
	}
	return Number{Path: to, Kind: kind, Size: to.Type.Size()}, nil
}

// Signed reports whether the number is a signed integer.
func (n *Number) Signed() bool { return IsSigned(n.Kind) }

// IsFloat reports whether the number is a float.
func (n *Number) IsFloat() bool { return IsFloat(n.Kind) }

// Bits reads a bool or an integer, sign-extended. It fails where the path leads nowhere.
func (n *Number) Bits(base unsafe.Pointer) (uint64, bool) {
	p := n.At(base)
	if p == nil {
		return 0, false
	}
	return LoadBits(p, n.Size, n.Signed()), true
}

// Float reads any number, rounding integers above 2^53. It fails where the path leads nowhere.
func (n *Number) Float(base unsafe.Pointer) (float64, bool) {
	p := n.At(base)
	switch {
	case p == nil:
		return 0, false
	case n.IsFloat():
		return LoadFloat(p, n.Size), true
	case n.Signed():
		return float64(int64(LoadBits(p, n.Size, true))), true
	}
	return float64(LoadBits(p, n.Size, false)), true
}

// IsInteger reports whether a kind is an integer, signed or not.
func IsInteger(kind reflect.Kind) bool { return kind >= reflect.Int && kind <= reflect.Uintptr }

// IsSigned reports whether a kind is a signed integer.
func IsSigned(kind reflect.Kind) bool { return kind >= reflect.Int && kind <= reflect.Int64 }

// IsFloat reports whether a kind is a float.
func IsFloat(kind reflect.Kind) bool { return kind == reflect.Float32 || kind == reflect.Float64 }
