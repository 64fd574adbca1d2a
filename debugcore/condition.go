package debugcore

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/suggest"
	"github.com/massdebug/massdebug/internal/view"
)

// Condition is a test of one entity, made by [Has], [Is], [Flag] or [Not]. The zero Condition
// always holds.
type Condition struct {
	kind      conditionKind
	path      string
	value     any
	bits      uint64
	negate    bool
	enumNames []string
}

type conditionKind uint8

const (
	always conditionKind = iota
	hasComponent
	isValue
	hasFlags
)

// Has holds for entities that have a component.
func Has(component string) Condition { return Condition{kind: hasComponent, path: component} }

// Is holds where a bool or integer field equals value, which may also be one of its enum names.
func Is(path string, value any) Condition { return Condition{kind: isValue, path: path, value: value} }

// Flag holds where an integer field has all of the given bits set.
func Flag(path string, bits uint64) Condition {
	return Condition{kind: hasFlags, path: path, bits: bits}
}

// Not holds wherever c does not, so also for an entity that lacks the component that c reads.
func Not(c Condition) Condition {
	c.negate = !c.negate
	return c
}

// compile returns nil for a condition that always holds.
func (c Condition) compile(w *view.World) (*view.Condition, error) {
	switch {
	case c.kind == always && c.negate:
		return nil, fmt.Errorf("the negation of the zero Condition never holds")
	case c.kind == always:
		return nil, nil
	case c.kind == hasComponent:
		f, err := w.Schema.Lookup(c.path)
		return &view.Condition{Fragment: f, Negate: c.negate}, withAdvice(err)
	}

	value, err := resolve(w, c.path, view.NewOrdinal)
	if err != nil {
		return nil, err
	}
	f := value.Field
	if value.Number.IsFloat() {
		return nil, fmt.Errorf("%s is a %s; a condition needs an integer or a bool", f, f.Type)
	}
	all := ^uint64(0) >> (64 - 8*value.Number.Size)
	compiled := &view.Condition{Fragment: f.Fragment, Value: value, Mask: c.bits, Want: c.bits, Negate: c.negate}
	if c.kind == hasFlags {
		if c.bits == 0 || c.bits > all {
			return nil, fmt.Errorf("%#x is not a set of the %d bits of %s", c.bits, 8*value.Number.Size, f)
		}
		return compiled, nil
	}
	if c.enumNames != nil && w.Schema.Enum(f) == nil {
		if err := w.Schema.NameEnum(f, c.enumNames); err != nil {
			return nil, err
		}
	}
	want, err := constantFor(w, value, c.value)
	compiled.Mask, compiled.Want = all, want&all
	return compiled, err
}

// constantFor returns the bits of a constant, if the field can hold it.
func constantFor(w *view.World, o *view.Ordinal, constant any) (uint64, error) {
	f, t, v := o.Field, o.Number.Type, reflect.ValueOf(constant)
	switch kind := v.Kind(); {
	case kind == reflect.Bool && t.Kind() == reflect.Bool:
		if v.Bool() {
			return 1, nil
		}
		return 0, nil
	case t.Kind() == reflect.Bool:
	case kind == reflect.String:
		if bits, ok := w.Schema.EnumValue(f, v.String()); ok {
			return bits, nil
		}
		if enum := w.Schema.Enum(f); enum != nil {
			names, _ := enum.Known()
			return 0, fmt.Errorf("%s has no value named %q%s", f, v.String(), suggest.Hint(v.String(), names))
		}
		return 0, fmt.Errorf("%s has no value named %q; WithEnum gives its values names", f, v.String())
	case field.IsSigned(kind) && v.Int() < 0:
		if o.Number.Signed() && !t.OverflowInt(v.Int()) {
			return uint64(v.Int()), nil
		}
	case field.IsInteger(kind):
		n, width := v.Convert(reflect.TypeFor[uint64]()).Uint(), t.Bits()
		if o.Number.Signed() {
			width--
		}
		if n>>width == 0 {
			return n, nil
		}
	}
	return 0, fmt.Errorf("%s is a %s, which is never %#v", f, f.Type, constant)
}
