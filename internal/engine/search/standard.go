package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"math"
	"math/big"
	"math/bits"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compares the values that have a [types.Standard].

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
		return operand{constant: constant.MakeInt64(int64(d))}, nil
	case other.time != nil:
		t, ok := parseTime(text)
		if !ok {
			return o, c.errorf(at, `%.80q is no time; write "2026-01-31T12:00:00Z" or "2026-01-31"`, text)
		}
		return operand{time: &instant{constant: t}}, nil
	case other.isWritten():
		t := other.field.Followed().Type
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

// isWritten reports whether an operand is a field that is compared as it is printed.
func (o operand) isWritten() bool {
	return o.field != nil && o.number == nil && o.field.Followed().Type.Standard != types.NotStandard
}

type writtenComparison struct {
	left  text
	equal bool
	right text
}

func (c *writtenComparison) narrow(e *evaluator, rows *kernel.Bits) {
	left, right := c.left.column(e), c.right.column(e)
	for row := range rows.All() {
		a, hasA := c.left.appendWritten(e.written[:0], left, row)
		both, hasB := c.right.appendWritten(a, right, row)
		if e.written = both; !hasA || !hasB || (string(both[:len(a)]) == string(both[len(a):])) != c.equal {
			rows.Remove(row)
		}
	}
}

func (t *text) appendWritten(dst []byte, column ecs.Column, row int) ([]byte, bool) {
	if t.field.Component == nil {
		return append(dst, t.constant...), true
	}
	if value := t.field.At(column, row); value.Exists() {
		return types.AppendStandard(dst, value), true
	}
	return dst, false
}

// bigNumber is one of math/big, as the nearest float64.
type bigNumber struct{ snapshot.Field }

func (o operand) isBig() bool {
	_, is := o.number.(*bigNumber)
	return is
}

func (*bigNumber) format() kernel.Format { return kernel.Float64 }

func (n *bigNumber) load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64 {
	column := e.Column(n.Component)
	for rest := rows; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		if value := n.At(column, first+i); !value.Exists() {
			rows &^= 1 << i
		} else if exact, sign := value.Big(); exact == nil {
			out.Floats()[i] = math.Inf(sign)
		} else {
			out.Floats()[i], _ = exact.Float64()
		}
	}
	return rows
}

// bigComparison compares a big number exactly, with another or else with a constant.
type bigComparison struct {
	left, right *bigNumber
	op          token.Token
	constant    *big.Rat
}

func newBigComparison(left operand, op token.Token, right operand) condition {
	c := &bigComparison{op: op}
	c.left, _ = left.number.(*bigNumber)
	if c.right, _ = right.number.(*bigNumber); c.right == nil {
		c.constant, _ = new(big.Rat).SetString(right.constant.ExactString())
	}
	return c
}

func (c *bigComparison) narrow(e *evaluator, rows *kernel.Bits) {
	read := func(n *bigNumber, row int) (exact *big.Rat, infinity int, ok bool) {
		if n == nil {
			return c.constant, 0, c.constant != nil
		}
		value := n.At(e.Column(n.Component), row)
		if !value.Exists() {
			return nil, 0, false
		}
		if exact, infinity = value.Big(); exact != nil {
			infinity = 0
		}
		return exact, infinity, true
	}
	for row := range rows.All() {
		a, infinityA, hasA := read(c.left, row)
		b, infinityB, hasB := read(c.right, row)
		order := infinityA - infinityB
		if a != nil && b != nil {
			order = a.Cmp(b)
		}
		if !hasA || !hasB || !satisfies(order, c.op) {
			rows.Remove(row)
		}
	}
}
