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

// Condition is a test of one entity. The entity must have Component and, if Number is set, that number
// must pass Range, or Name if that is set. Activity tests, states and the simple terms of a search all
// take this form. A nil Condition always holds.
type Condition struct {
	Component *Component
	Number    *Number
	Range     kernel.Range
	Name      *types.NameTest
	Negate    bool
}

// Holds tests one row of the component's column.
func (c *Condition) Holds(column ecs.Column, row int) bool {
	switch {
	case c == nil:
		return true
	case c.Number == nil:
		return column.Present() != c.Negate
	case c.Name != nil:
		bits, ok := c.Number.Bits(column, row)
		return (ok && c.Name.Passes(c.Number.Format.Widen(bits))) != c.Negate
	case c.Number.Direct() && column.Present():
		// This fast path saves a call of Number.Bits for each entity that is drawn.
		size := c.Number.Format.Size
		bits := kernel.Load(kernel.Field(column, c.Number.Offset()), row, size)
		return c.Range.Passes(bits, size) != c.Negate
	}
	bits, ok := c.Number.Bits(column, row)
	return (ok && c.Range.Passes(bits, c.Number.Format.Size)) != c.Negate
}

// Doubt says why the name that a condition tests for looks misspelt, or returns "".
func (c *Condition) Doubt() string {
	if c == nil || c.Name == nil {
		return ""
	}
	return c.Name.Answers().Doubt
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
		return newNameCondition(n, c)
	default:
		test.Lo, err = bitsOfConstant(n, c.Value)
	}
	return &Condition{Component: n.Component, Number: n, Range: test, Negate: c.Negate}, err
}

// newTextCondition makes a condition on a string field. It treats the string as an enum whose values
// are their own names.
func (s *Schema) newTextCondition(f Field, c spec.Condition) (*Condition, error) {
	text, ok := s.textToMatch(c)
	if !ok {
		return nil, fmt.Errorf("%s is not a number but text, which a condition compares with a string", f)
	}
	return &Condition{
		Component: f.Component,
		Number:    &Number{f.Component, types.TextTest(f.Path, text)},
		Range:     kernel.Range{Mask: 1, Lo: 1},
		Negate:    c.Negate,
	}, nil
}

// textToMatch returns the string that a condition compares a string field with. The condition gives
// either that string, or its index among the names that a set of states implied for the field.
func (s *Schema) textToMatch(c spec.Condition) (string, bool) {
	if c.Test == spec.IsName {
		return c.Value, true
	}
	i, err := strconv.Atoi(c.Value)
	if c.Test != spec.IsValue || err != nil || i < 0 {
		return "", false
	}
	for _, enum := range s.Spec.Enums {
		if enum.Implied && enum.Path == c.Path && i < len(enum.Names) {
			return enum.Names[i], true
		}
	}
	return "", false
}

// newNameCondition makes a condition on the name of an integer's value.
func newNameCondition(n *Number, c spec.Condition) (*Condition, error) {
	enum := n.Type.Enum
	switch {
	case n.IsBool():
		return nil, fmt.Errorf("%s is a %s, which is never %q", n, n.Type, c.Value)
	case enum == nil:
		return nil, fmt.Errorf("%s has no value named %q; WithEnum gives its values names", n, c.Value)
	}
	condition := &Condition{Component: n.Component, Number: n, Negate: c.Negate}
	value, declared := enum.DeclaredValue(c.Value)
	switch {
	case declared:
		condition.Range = kernel.Range{Mask: n.Format.AllBits(), Lo: value}
	case enum.HasString():
		condition.Name = types.NewNameTest(enum, c.Value)
	default:
		return nil, fmt.Errorf("%s has no value named %q%s", n, c.Value, suggest.Hint(c.Value, enum.DeclaredNames()))
	}
	return condition, nil
}

// bitsOfConstant parses a constant. It returns an error if the field cannot hold that value.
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
