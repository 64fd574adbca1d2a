package debugcore

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Condition is a test of one entity, made by [Has], [Is], [Flag] or [Not]. The zero Condition
// always holds.
type Condition struct {
	spec      spec.Condition
	enumNames []string
}

// Has holds for entities that have the named component.
func Has(component string) Condition {
	return Condition{spec: spec.Condition{Test: spec.Has, Path: component}}
}

// Is holds for entities whose bool, integer or string field equals value. For an integer field,
// value may also be one of the field's enum names. A name that only the type's String method gives cannot be
// checked in advance: it holds once a value has that name, and the row's Note points out a likely typo. So pass
// the constant itself where you can.
func Is(path string, value any) Condition {
	c := spec.Condition{Test: spec.IsValue, Path: path}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		c.Test = spec.IsName
		c.Value = v.String()
	case v.Kind() == reflect.Bool:
		c.Value = strconv.FormatBool(v.Bool())
	case v.CanInt():
		c.Value = strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		c.Value = strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		c.Value = fmt.Sprintf("%T(%v)", value, v.Float()) // not a valid value for any field
	case value == nil:
		c.Value = "nil"
	default:
		c.Value = fmt.Sprintf("a %T", value)
	}
	return Condition{spec: c}
}

// Flag holds for entities whose integer field has all of the given bits set.
func Flag(path string, bits uint64) Condition {
	return Condition{spec: spec.Condition{Test: spec.HasFlags, Path: path, Bits: bits}}
}

// Not holds for entities for which c does not. That includes entities that lack the component that
// c reads.
func Not(c Condition) Condition {
	c.spec.Negate = !c.spec.Negate
	return c
}
