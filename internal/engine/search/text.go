package search

import (
	"bytes"
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// text is a string field, a field that is compared as it is printed, or a constant. No kernel handles
// text, so it is tested one row at a time.
type text struct {
	field    snapshot.Field
	constant []byte
}

func newText(o operand) text {
	if o.field == nil {
		return text{constant: []byte(constant.StringVal(o.constant))}
	}
	return text{field: *o.field}
}

func (t *text) column(e *evaluator) ecs.Column { return e.columnUnlessConstant(t.field.Component) }

// availableIn reports whether any row of a column can have the text. A constant needs no column.
func (t *text) availableIn(column ecs.Column) bool {
	return column.Present() || t.field.Component == nil
}

// at returns the text of a row, or false if it has none. A string's bytes are the world's own memory.
// Other values are printed into the buffer.
func (t *text) at(column ecs.Column, row int, buffer *[]byte) ([]byte, bool) {
	if t.field.Component == nil {
		return t.constant, true
	}
	if value := t.field.At(column, row); value.Exists() {
		return textOf(value, buffer), true
	}
	return nil, false
}

func textOf(v types.Value, buffer *[]byte) []byte {
	if v.Type.Standard == types.NotStandard {
		return v.Contents()
	}
	*buffer = types.AppendStandard((*buffer)[:0], v)
	return *buffer
}

// compareTexts compiles a comparison of two texts. If either is a previous value, it returns nil for all
// operators but == and !=, because only a hash of that value is kept.
func (c *compiler) compareTexts(left operand, op token.Token, right operand) condition {
	c.scalar = true
	switch {
	case left.textHash == nil && right.textHash == nil:
		return &textComparison{left: newText(left), op: op, right: newText(right)}
	case isEquality(op):
		return c.compareNumbers(left.hashOfText(), op, right.hashOfText())
	}
	return nil
}

func (o operand) hashOfText() number {
	if o.textHash != nil {
		return o.textHash
	}
	return &hashedText{newText(o)}
}

// hashedText is the hash of a current text, for comparing with a previous one.
type hashedText struct{ text }

func (*hashedText) format() kernel.Format { return types.Uint64.Format() }

func (n *hashedText) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	column := n.column(e)
	for i := range rows.All() {
		value, ok := n.at(column, first+i, &e.printBuffers[0])
		if ok && e.hasTimeFor(len(value)) {
			out[i] = compare.HashText(value)
		} else {
			rows.Remove(i)
		}
	}
}

type textComparison struct {
	left  text
	op    token.Token
	right text
}

func (c *textComparison) narrow(e *evaluator, rows *kernel.Bits) {
	left, right := c.left.column(e), c.right.column(e)
	always(c.left.availableIn(left) && c.right.availableIn(right)).narrow(e, rows)
	rows.Keep(func(row int) bool {
		a, hasA := c.left.at(left, row, &e.printBuffers[0])
		b, hasB := c.right.at(right, row, &e.printBuffers[1])
		return hasA && hasB && e.hasTimeFor(len(a)) && c.holds(a, b)
	})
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
		isText := value.kind() == textKind || value.comparesAsPrinted()
		if !isText || value.textHash != nil {
			return nil, c.errorf(argument,
				"contains needs present text, and %s is %s; for a list, write any(list, it == value)",
				c.textOf(argument), value.describe())
		}
		sides[i] = newText(value)
	}
	c.scalar = true
	return &textComparison{left: sides[0], op: containsOperator, right: sides[1]}, nil
}

// containsOperator stands for contains() in a textComparison.
const containsOperator = token.TILDE

func (c *textComparison) holds(a, b []byte) bool {
	if c.op == containsOperator {
		return bytes.Contains(a, b)
	}
	return satisfies(bytes.Compare(a, b), c.op)
}
