package types

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Number is a path to a bool, an integer or a float. Its methods read a row of a column, which must
// have the type that the path was resolved in. They return false if the value does not exist.
type Number struct {
	Path
	Format kernel.Format

	text *string // the string that a TextTest compares with; otherwise nil
}

// TextTest returns a Number that reads as 1 if the string at path equals text, and otherwise as 0.
func TextTest(path Path, text string) Number {
	return Number{Path: path.Followed(), Format: Bool.Format(), text: &text}
}

// Direct reports whether the number can be loaded straight from its Offset.
func (n *Number) Direct() bool { return n.Path.Direct() && n.text == nil }

// AsNumber checks that a path ends at a number, or at a pointer to one.
func AsNumber(path Path) (Number, error) {
	to := path.Followed().insideAtomic()
	if err := to.Readable(); err != nil {
		return Number{}, err
	}
	if to.Type.Kind != reflect.Bool && !to.Type.IsInteger() && !to.Type.IsFloat() {
		return Number{}, fmt.Errorf("%s is not a number", path.describe())
	}
	return Number{Path: to, Format: to.Type.Format()}, nil
}

// IsBool reports whether the number is a bool.
func (n *Number) IsBool() bool { return n.Type.Kind == reflect.Bool }

// Bits returns the number's bits, zero-extended.
func (n *Number) Bits(column ecs.Column, row int) (uint64, bool) {
	if n.Direct() && column.Present() {
		return kernel.Load(kernel.Field(column, n.offset), row, n.Format.Size), true
	}
	switch value := n.At(column, row); {
	case !value.Exists():
		return 0, false
	case n.text != nil:
		return kernel.OneIf(value.Text() == *n.text), true
	default:
		return value.Bits(), true
	}
}

// Float returns the nearest float64.
func (n *Number) Float(column ecs.Column, row int) (float64, bool) {
	bits, ok := n.Bits(column, row)
	return n.Format.Float(bits), ok
}

// Key returns a key that sorts as the number does; see [kernel.Format]. It returns false for a NaN
// too, and gives -0 the same key as 0.
func (n *Number) Key(column ecs.Column, row int) (uint64, bool) {
	bits, ok := n.Bits(column, row)
	key := n.Format.Key(bits)
	if n.Format.Class == kernel.Float {
		least, greatest := n.Format.Limits()
		ok = ok && least <= key && key <= greatest
		key += kernel.OneIf(key == n.Format.ZeroKey()-1)
	}
	return key, ok
}
