package search

import (
	"go/ast"
	"go/constant"
	"time"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// parseQuoted parses the quoted text o as the same kind of value as the other operand: a duration, a time,
// a UUID or an address. In all other cases it returns o unchanged.
func (c *compiler) parseQuoted(other, o operand, at ast.Expr) (operand, error) {
	if !o.isConstant(constant.String) {
		return o, nil
	}
	text := constant.StringVal(o.constant)
	switch {
	case other.isDuration():
		d, err := time.ParseDuration(text)
		if err != nil {
			return o, c.errorf(at, `%.80q is no duration; write "1m30s" or 90*time.Second`, text)
		}
		return operand{constant: constant.MakeInt64(int64(d)), duration: true}, nil
	case other.time != nil:
		t, ok := parseTime(text)
		if !ok {
			return o, c.errorf(at, `%.80q is no time; write "2026-01-31T12:00:00Z" or "2026-01-31"`, text)
		}
		return operand{time: &instant{constant: t}}, nil
	case other.comparesAsPrinted():
		t := other.storedType()
		if canonical, ok := t.Canonical(text); ok {
			return operand{constant: constant.MakeString(canonical)}, nil
		}
		if t.Standard == types.UUID {
			return o, c.errorf(at, "%.80q is no UUID, which has 32 hexadecimal digits", text)
		}
		return o, c.errorf(at, "%.80q is no %s", text, t)
	}
	return o, nil
}

// parseQuotedOperands applies parseQuoted to both sides of an operator.
func (c *compiler) parseQuotedOperands(e *ast.BinaryExpr, left, right operand) (operand, operand, error) {
	right, err := c.parseQuoted(left, right, e.Y)
	if err != nil {
		return left, right, err
	}
	left, err = c.parseQuoted(right, left, e.X)
	return left, right, err
}

// comparesAsPrinted reports whether an operand is a UUID or an address, which are compared by their
// printed text.
func (o operand) comparesAsPrinted() bool {
	t := o.storedType()
	return t != nil && o.number == nil && t.Standard != types.NotStandard
}

// storedType returns the type of a field, or of the value behind a previous text's hash. Otherwise it
// returns nil.
func (o operand) storedType() *types.Type {
	if o.field != nil {
		return o.field.Type
	}
	return o.hashedType
}
