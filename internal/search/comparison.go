package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"

	"github.com/massdebug/massdebug/internal/field"
)

// mirrored gives, for each comparison, the one that holds with its sides swapped.
var mirrored = map[token.Token]token.Token{
	token.EQL: token.EQL, token.NEQ: token.NEQ,
	token.LSS: token.GTR, token.GTR: token.LSS,
	token.LEQ: token.GEQ, token.GEQ: token.LEQ,
}

func isComparison(op token.Token) bool { return mirrored[op] != token.ILLEGAL }

func (c *compiler) comparison(e *ast.BinaryExpr) (condition, error) {
	left, right, err := c.operands(e)
	if err != nil {
		return nil, err
	}
	test := c.compare(left, e.Op, right)
	if test != nil {
		return test, nil
	}
	hint := ""
	for _, side := range []operand{left, right} {
		if side.kind() != otherKind {
			continue
		}
		if _, err := field.AsVector(side.field.Path); err == nil {
			hint = "; compare a coordinate, or len(" + side.field.String() + ")"
		} else if names := field.Names(side.field.Type); len(names) > 0 && !c.isEntity(side) {
			hint = "; compare a field, such as " + field.Join(side.field.String(), names[0])
		}
	}
	return nil, c.operatorErrorf(e, "%s cannot compare %s with %s%s", e.Op, left.describe(), right.describe(), hint)
}

// compare returns nil if the operands do not go together.
func (c *compiler) compare(left operand, op token.Token, right operand) condition {
	if left.field == nil && left.number == nil {
		left, op, right = right, mirrored[op], left
	}
	kind, equality := left.kind(), op == token.EQL || op == token.NEQ
	switch {
	case right.kind() == nilKind && equality && left.field != nil:
		return c.compareWithNil(left, op)
	case c.isEntity(left) && c.isEntity(right) && equality:
		return c.compareNumbers(handleBits(left), op, handleBits(right))
	case kind != right.kind() || kind == otherKind || kind == nilKind || kind == boolKind && !equality:
		return nil
	case left.constant != nil:
		return always(constant.Compare(left.constant, op, right.constant))
	case kind == textKind:
		c.scalar = true
		return &textComparison{newText(left), op, newText(right)}
	case right.constant == nil:
		return c.compareNumbers(left.number, op, right.number)
	case kind == boolKind && constant.BoolVal(right.constant):
		return c.compareWithConstant(left.number, op, one)
	case kind == boolKind:
		return c.compareWithConstant(left.number, op, constant.MakeInt64(0))
	}
	return c.compareWithConstant(left.number, op, right.constant)
}

func (c *compiler) isEntity(o operand) bool {
	return o.field != nil && o.field.Followed().Type == c.world.Schema.HandleType()
}

// handleBits reads an entity field as the 8 bytes that it is.
func handleBits(o operand) number {
	return newStored(o.field.Fragment, field.Number{Path: o.field.Followed(), Kind: reflect.Uint64, Size: 8})
}

func (c *compiler) compareWithNil(o operand, op token.Token) condition {
	switch o.field.Type.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
		c.scalar = true
		return &nilTest{*o.field, op == token.EQL}
	}
	if c.isEntity(o) {
		return c.compareWithConstant(handleBits(o), op, constant.MakeInt64(0))
	}
	return nil
}

func (c *compiler) compareWithConstant(n number, op token.Token, value constant.Value) condition {
	below, above := n.domain().around(value)
	if length, ok := n.(magnitude); ok {
		n = length.square
		below, above = aroundSquare(value)
	}
	r, possible := n.domain().rangeFor(op, below, above)
	if !possible {
		return always(false)
	}
	if source, ok := n.(*stored); ok {
		r.Mask &= source.mask
		c.scalar = c.scalar || !source.direct
		return &fieldInRange{source, r}
	}
	c.scalar = true
	return numberInRange{n, r}
}

func (c *compiler) compareNumbers(left number, op token.Token, right number) condition {
	c.scalar = true
	if op == token.GTR || op == token.GEQ {
		left, op, right = right, mirrored[op], left
	}
	a, b := left.domain(), right.domain()
	if a.class != b.class && a.fitsFloat() && b.fitsFloat() {
		left, right = asFloat(left), asFloat(right)
	}
	if pair := newFieldComparison(left, op, right); pair != nil {
		return pair
	}
	return &numberComparison{left, op, right, comparers[domain{left.domain().class, 8}]}
}
