package snapshot

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Condition is a test of one entity: that it has a component and, if Number is set, that this
// number in it passes Range. Activity, states and the plain terms of a search all take this form.
// A nil Condition always holds.
type Condition struct {
	Component *Component
	Number    *Number
	Range     kernel.Range
	Negate    bool
}

// Holds tests one row of the component's column.
func (c *Condition) Holds(column ecs.Column, row int) bool {
	switch {
	case c == nil:
		return true
	case c.Number == nil:
		return column.Present() != c.Negate
	case c.Number.Direct() && column.Present(): // spares a call for each entity that is drawn
		size := c.Number.Format.Size
		return c.Range.Passes(kernel.Load(kernel.Field(column, c.Number.Offset()), row, size), size) != c.Negate
	}
	bits, ok := c.Number.Bits(column, row)
	return (ok && c.Range.Passes(bits, c.Number.Format.Size)) != c.Negate
}

// Column returns the column of a table that a condition reads.
func (c *Condition) Column(s *Snapshot, table int) ecs.Column {
	if c == nil {
		return ecs.Column{}
	}
	return s.Column(table, c.Component)
}

func (s *Schema) newCondition(c spec.Condition) (*Condition, error) {
	switch {
	case c.Test == spec.Always && c.Negate:
		return nil, errors.New("the negation of the zero Condition never holds")
	case c.Test == spec.Always:
		return nil, nil
	case c.Test == spec.Has:
		component, err := s.Lookup(c.Path)
		return &Condition{Component: component, Negate: c.Negate}, WithAdvice(err)
	}

	if f, err := s.Field(c.Path); err == nil && f.Followed().Type.Kind == reflect.String {
		return s.newTextCondition(f, c)
	}
	n, err := resolve(s, c.Path, NewNumber)
	if err != nil {
		return nil, err
	}
	test := kernel.Range{Mask: n.Format.AllBits()}
	switch {
	case n.Type.IsFloat():
		err = fmt.Errorf("%s is a %s; a condition needs an integer or a bool", n, n.Type)
	case c.Test == spec.HasFlags && (c.Bits == 0 || c.Bits > test.Mask):
		err = fmt.Errorf("%#x is not a set of the %d bits of %s", c.Bits, 8*n.Format.Size, n)
	case c.Test == spec.HasFlags:
		test = kernel.Range{Mask: c.Bits, Lo: c.Bits}
	case c.Test == spec.IsName:
		test.Lo, err = bitsOfName(n, c.Value)
	default:
		test.Lo, err = bitsOfConstant(n, c.Value)
	}
	return &Condition{n.Component, n, test, c.Negate}, err
}

// newTextCondition takes a string for an enum whose values are their own names.
func (s *Schema) newTextCondition(f Field, c spec.Condition) (*Condition, error) {
	text, named := c.Value, c.Test == spec.IsName
	for _, enum := range s.Spec.Enums {
		if i, err := strconv.Atoi(c.Value); !named && err == nil && c.Test == spec.IsValue && enum.Implied && enum.Path == c.Path && uint(i) < uint(len(enum.Names)) {
			text, named = enum.Names[i], true
		}
	}
	if !named {
		return nil, fmt.Errorf("%s is not a number but text, which a condition compares with a string", f)
	}
	return &Condition{f.Component, &Number{f.Component, types.TextTest(f.Path, text)}, kernel.Range{Mask: 1, Lo: 1}, c.Negate}, nil
}

func bitsOfName(n *Number, name string) (uint64, error) {
	enum := n.Type.Enum
	switch {
	case n.IsBool():
		return 0, fmt.Errorf("%s is a %s, which is never %q", n, n.Type, name)
	case enum == nil:
		return 0, fmt.Errorf("%s has no value named %q; WithEnum gives its values names", n, name)
	}
	if bits, ok := enum.Value(name); ok {
		return bits, nil
	}
	names, _ := enum.List()
	return 0, fmt.Errorf("%s has no value named %q%s", n, name, suggest.Hint(name, names))
}

// bitsOfConstant fails unless the field can hold the constant.
func bitsOfConstant(n *Number, text string) (uint64, error) {
	switch width := int(8 * n.Format.Size); {
	case n.IsBool():
		if text == "true" || text == "false" {
			return kernel.OneIf(text == "true"), nil
		}
	case n.Type.IsSigned():
		if value, err := strconv.ParseInt(text, 10, width); err == nil {
			return uint64(value), nil
		}
	default:
		if value, err := strconv.ParseUint(text, 10, width); err == nil {
			return value, nil
		}
	}
	return 0, fmt.Errorf("%s is a %s, which is never %s", n, n.Type, text)
}
