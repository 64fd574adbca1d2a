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

// Has holds for entities that have a component.
func Has(component string) Condition {
	return Condition{spec: spec.Condition{Test: spec.Has, Path: component}}
}

// Is holds where a bool, integer or string field equals value. For an integer that may also be one
// of its enum names.
func Is(path string, value any) Condition {
	c := spec.Condition{Test: spec.IsValue, Path: path}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		c.Test, c.Value = spec.IsName, v.String()
	case v.Kind() == reflect.Bool:
		c.Value = strconv.FormatBool(v.Bool())
	case v.CanInt() || v.CanUint():
		c.Value = fmt.Sprintf("%d", value)
	case value == nil:
		c.Value = "nil"
	default:
		c.Value = fmt.Sprintf("%T(%[1]v)", value) // which no field is
	}
	return Condition{spec: c}
}

// Flag holds where an integer field has all of the given bits set.
func Flag(path string, bits uint64) Condition {
	return Condition{spec: spec.Condition{Test: spec.HasFlags, Path: path, Bits: bits}}
}

// Not holds wherever c does not, so also for an entity that lacks the component that c reads.
func Not(c Condition) Condition {
	c.spec.Negate = !c.spec.Negate
	return c
}
