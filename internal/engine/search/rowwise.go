package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"math/bits"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The conditions in this file have no kernel, and test one row at a time.

// text is a string in a field, or else a constant.
type text struct {
	field    snapshot.Field
	constant string
}

func newText(o operand) text {
	if o.field == nil {
		return text{constant: constant.StringVal(o.constant)}
	}
	return text{field: snapshot.Field{Component: o.field.Component, Path: o.field.Followed()}}
}

func (t *text) column(e *evaluator) ecs.Column {
	if t.field.Component == nil {
		return ecs.Column{}
	}
	return e.Column(t.field.Component)
}

func (t *text) at(column ecs.Column, row int) (string, bool) {
	if t.field.Component == nil {
		return t.constant, true
	}
	if value := t.field.At(column, row); value.Exists() {
		return value.Text(), true
	}
	return "", false
}

// hashOfText returns text as it compares with a previous value.
func (o operand) hashOfText() number {
	if o.textHash != nil {
		return o.textHash
	}
	return &hashedText{newText(o)}
}

type hashedText struct{ text }

func (*hashedText) format() kernel.Format { return types.Uint64.Format() }

func (n *hashedText) load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64 {
	column := n.column(e)
	for rest := rows; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		value, ok := n.at(column, first+i)
		if out[i] = compare.HashText(value); !ok {
			rows &^= 1 << i
		}
	}
	return rows
}

type textComparison struct {
	left  text
	op    token.Token
	right text
}

func (c *textComparison) narrow(e *evaluator, rows *kernel.Bits) {
	left, right := c.left.column(e), c.right.column(e)
	always((left.Present() || c.left.field.Component == nil) && (right.Present() || c.right.field.Component == nil)).narrow(e, rows)
	for row := range rows.All() {
		a, hasA := c.left.at(left, row)
		b, hasB := c.right.at(right, row)
		if !hasA || !hasB || !c.holds(a, b) {
			rows.Remove(row)
		}
	}
}

func (c *compiler) contains(call *ast.CallExpr) (condition, error) {
	if len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return nil, c.errorf(call, `contains takes text and a part of it, as in contains(Name.Text, "fox")`)
	}
	var sides [2]text
	for i, argument := range call.Args {
		value, err := c.operand(argument)
		if err != nil {
			return nil, err
		}
		if value.kind() != textKind || value.textHash != nil {
			return nil, c.errorf(argument, "contains needs present text, and %s is %s; for a list, write any(list, it == value)", c.textOf(argument), value.describe())
		}
		sides[i] = newText(value)
	}
	c.scalar = true
	return &textComparison{sides[0], containsOperator, sides[1]}, nil
}

const containsOperator = token.TILDE

func (c *textComparison) holds(a, b string) bool {
	if c.op == containsOperator {
		return strings.Contains(a, b)
	}
	return satisfies(strings.Compare(a, b), c.op)
}

type nilTest struct {
	field snapshot.Field
	want  bool
}

func (c *nilTest) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.field.Component)
	always(column.Present()).narrow(e, rows)
	for row := range rows.All() {
		value := c.field.At(column, row)
		if !value.Exists() || value.IsNil() != c.want {
			rows.Remove(row)
		}
	}
}
