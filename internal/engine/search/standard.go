package search

import (
	"go/ast"
	"go/constant"
	"time"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// readAs reads quoted text as a value of the kind that it is compared with: a duration, a time, a
// UUID or an address. It returns any other operand as it is.
func (c *compiler) readAs(other, o operand, at ast.Expr) (operand, error) {
	if o.constant == nil || o.kind() != textKind {
		return o, nil
	}
	switch text := constant.StringVal(o.constant); {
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
	case other.isWritten():
		t := other.storedType()
		canonical, ok := t.Canonical(text)
		if !ok && t.Standard == types.UUID {
			return o, c.errorf(at, "%.80q is no UUID, which has 32 hexadecimal digits", text)
		} else if !ok {
			return o, c.errorf(at, "%.80q is no %s", text, t)
		}
		return operand{constant: constant.MakeString(canonical)}, nil
	}
	return o, nil
}

func (c *compiler) readAsEachOther(e *ast.BinaryExpr, left, right operand) (_, _ operand, err error) {
	if right, err = c.readAs(left, right, e.Y); err == nil {
		left, err = c.readAs(right, left, e.X)
	}
	return left, right, err
}

// isWritten reports whether an operand is compared as it is printed: a UUID or an address.
func (o operand) isWritten() bool {
	t := o.storedType()
	return t != nil && o.number == nil && t.Standard != types.NotStandard
}

// storedType returns the type of a field or of a previous text, or nil.
func (o operand) storedType() *types.Type {
	if o.field != nil {
		return o.field.Type
	}
	return o.hashed
}
