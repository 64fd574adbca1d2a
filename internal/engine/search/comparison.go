package search

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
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
	left, right, err = c.readAsEachOther(e, left, right)
	if err != nil {
		return nil, err
	}
	test := c.compare(left, e.Op, right)
	if test != nil {
		return test, nil
	}
	hint := cmp.Or(right.howToCompare(left), left.howToCompare(right))
	return nil, c.operatorErrorf(e, "%s cannot compare %s with %s%s", e.Op, left.describe(), right.describe(), hint)
}

// howToCompare returns a hint for the end of an error, or "".
func (o operand) howToCompare(other operand) string {
	switch {
	case o.time != nil:
		return `; write a time in quotes, as in "2026-01-31T12:00:00Z"`
	case o.vector != nil:
		return "; compare its len"
	case o.isWritten():
		return "; it takes == and != with its text in quotes"
	case o.textHash != nil && other.kind() == textKind:
		return "; the previous text takes only == and !="
	case o.kind() != otherKind || o.isEntity():
		return ""
	case o.storedVector() != nil:
		return "; compare a coordinate, or len(" + o.field.String() + ")"
	}
	if names := types.Names(o.field.Type); len(names) > 0 {
		return "; compare a field, such as " + types.Join(o.field.String(), names[0])
	}
	return ""
}

// compare returns nil if the operands do not go together.
func (c *compiler) compare(left operand, op token.Token, right operand) condition {
	if left.constant != nil || left.kind() == nilKind {
		left, op, right = right, mirrored[op], left
	}
	kind, equality := left.kind(), op == token.EQL || op == token.NEQ
	switch {
	case right.kind() == nilKind && equality && left.field != nil:
		return c.compareWithNil(left, op)
	case left.isEntity() && right.isEntity() && equality:
		return c.compareNumbers(handleBits(left), op, handleBits(right))
	case kind == timeKind && right.kind() == timeKind:
		c.scalar = true
		return &timeComparison{*left.time, op, *right.time}
	case left.isWritten() && (right.isWritten() || right.constant != nil && right.kind() == textKind) && equality:
		return c.compareTexts(left, op, right)
	case left.isBig() && right.kind() == numberKind && (right.isBig() || right.constant != nil):
		c.scalar = true
		return newBigComparison(left, op, right)
	case left.axes() != nil && right.axes() != nil:
		return c.compareVectors(left, op, right)
	case kind != right.kind() || kind == otherKind || kind == nilKind || kind == boolKind && !equality:
		return nil
	case left.constant != nil:
		return always(constant.Compare(left.constant, op, right.constant))
	case kind == textKind:
		return c.compareTexts(left, op, right)
	case right.constant == nil:
		return c.compareNumbers(left.number, op, right.number)
	case kind == boolKind && constant.BoolVal(right.constant):
		return c.compareWithConstant(left.number, op, one)
	case kind == boolKind:
		return c.compareWithConstant(left.number, op, zero)
	}
	return c.compareWithConstant(left.number, op, right.constant)
}

func (o operand) isEntity() bool {
	return o.field != nil && o.field.Followed().Type.Role == types.Entity
}

// handleBits reads an entity field as the 8 bytes that it is.
func handleBits(o operand) number {
	path := o.field.Followed()
	return newStored(&snapshot.Number{Component: o.field.Component, Number: types.Number{Path: path, Format: path.Type.Format()}})
}

func (c *compiler) compareWithNil(o operand, op token.Token) condition {
	for _, f := range []*snapshot.Field{o.named, o.field} {
		switch f.Type.Kind {
		case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
			c.scalar = true
			return &nilTest{*f, op == token.EQL}
		}
	}
	if o.isEntity() {
		return c.compareWithConstant(handleBits(o), op, zero)
	}
	return nil
}

func (c *compiler) compareWithConstant(n number, op token.Token, value constant.Value) condition {
	if length, ok := n.(magnitude); ok {
		if test := c.compareLength(length, op, value); test != nil {
			return test
		}
	}
	if _, isField := n.(*stored); !isField && n.format() == kernel.Float64 {
		if x, _ := constant.Float64Val(value); isFinite(x) {
			return c.compareNumbers(n, op, newFixed(x))
		}
	}
	r, possible := keysEqualTo(value, n.format()).rangeFor(op, n.format())
	if !possible {
		return always(false)
	}
	if source, ok := n.(*stored); ok {
		r.Mask &= source.mask
		c.scalar = c.scalar || !source.Direct()
		return &simple{Component: source.Component, Number: source.Number, Range: r}
	}
	c.scalar = true
	return numberInRange{n, r}
}

func (c *compiler) compareNumbers(left number, op token.Token, right number) condition {
	c.scalar = true
	if op == token.GTR || op == token.GEQ {
		left, op, right = right, mirrored[op], left
	}
	a, b := left.format(), right.format()
	if a.Class != b.Class && fitsFloat(a) && fitsFloat(b) {
		left, right = asFloat(left), asFloat(right)
	}
	if pair := newFieldComparison(left, op, right); pair != nil {
		return pair
	}
	return &numberComparison{left, op, right, kernel.Format{Class: left.format().Class, Size: 8}.Comparer()}
}

// fitsFloat reports whether a float64 holds every value exactly.
func fitsFloat(f kernel.Format) bool { return f.Class == kernel.Float || f.Size < 8 }

type nilTest struct {
	field snapshot.Field
	want  bool
}

func (c *nilTest) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.field.Component)
	always(column.Present()).narrow(e, rows)
	rows.Keep(func(row int) bool { // narrowByRow's call would cost a sixth of so short a test
		value := c.field.At(column, row)
		return value.Exists() && value.IsNil() == c.want
	})
}
