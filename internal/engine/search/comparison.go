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

// mirrored maps each comparison operator to the one that means the same with the sides swapped.
var mirrored = map[token.Token]token.Token{
	token.EQL: token.EQL, token.NEQ: token.NEQ,
	token.LSS: token.GTR, token.GTR: token.LSS,
	token.LEQ: token.GEQ, token.GEQ: token.LEQ,
}

func isComparison(op token.Token) bool { return mirrored[op] != token.ILLEGAL }

func isEquality(op token.Token) bool { return op == token.EQL || op == token.NEQ }

func (c *compiler) comparison(e *ast.BinaryExpr) (condition, error) {
	left, right, err := c.operands(e)
	if err != nil {
		return nil, err
	}
	left, right, err = c.parseQuotedOperands(e, left, right)
	if err != nil {
		return nil, err
	}
	left, right, err = c.asEntities(e, left, right)
	if err != nil {
		return nil, err
	}
	if test := c.compareWithName(left, e.Op, right); test != nil {
		return test, nil
	}
	if test := c.compare(left, e.Op, right); test != nil {
		return test, nil
	}
	hint := cmp.Or(right.howToCompare(left), left.howToCompare(right))
	if inner, ok := e.X.(*ast.BinaryExpr); ok && isComparison(inner.Op) {
		return nil, c.operatorErrorf(inner, "comparisons cannot be chained; join conditions with &&, as in a < b && b < c")
	}
	return nil, c.operatorErrorf(e, "%s cannot compare %s with %s%s", e.Op, left.describe(), right.describe(), hint)
}

// asEntities applies asEntity to both sides of a comparison, if either is a link.
func (c *compiler) asEntities(e *ast.BinaryExpr, left, right operand) (_, _ operand, err error) {
	isLink := func(o operand) bool { return o.isEntity() || o.field != nil && c.isRelation(*o.field) }
	if !isLink(left) && !isLink(right) {
		return left, right, nil
	}
	left, err = c.asEntity(left, e.X)
	if err != nil {
		return left, right, err
	}
	right, err = c.asEntity(right, e.Y)
	return left, right, err
}

// howToCompare returns advice to append to the error of a failed comparison, or "".
func (o operand) howToCompare(other operand) string {
	switch {
	case o.time != nil:
		return `; write a time in quotes, as in "2026-01-31T12:00:00Z"`
	case o.vector != nil:
		return "; compare its len"
	case o.comparesAsPrinted():
		return "; it takes == and != with its text in quotes"
	case o.textHash != nil && other.kind() == textKind:
		return "; the previous text takes only == and !="
	case o.isEntity():
		return "; a link takes == and != with none, another link, or an entity such as #42 or 7.0"
	case o.kind() != otherKind:
		return ""
	case o.storedVector() != nil:
		return "; compare a coordinate, or len(" + o.field.String() + ")"
	}
	if names := types.Names(o.field.Type); len(names) > 0 {
		return "; compare a field, such as " + types.Join(o.field.String(), names[0])
	}
	return ""
}

// compare compiles "left op right". It returns nil if the operator cannot compare these operands.
func (c *compiler) compare(left operand, op token.Token, right operand) condition {
	if left.constant != nil || left.kind() == nilKind {
		left, right = right, left
		op = mirrored[op]
	}
	kind := left.kind()
	equality := isEquality(op)
	switch {
	case right.kind() == nilKind && equality && left.field != nil:
		return c.compareWithNil(left, op)
	case left.isEntity() && right.isEntity() && equality:
		return c.compareNumbers(handleBits(left), op, handleBits(right))
	case kind == timeKind && right.kind() == timeKind:
		c.scalar = true
		return &timeComparison{left: *left.time, op: op, right: *right.time}
	case left.comparesAsPrinted() && (right.comparesAsPrinted() || right.isConstant(constant.String)) && equality:
		return c.compareTexts(left, op, right)
	case left.isBig() && right.kind() == numberKind && (right.isBig() || right.constant != nil):
		c.scalar = true
		return newBigComparison(left, op, right)
	case left.axes() != nil && right.axes() != nil:
		return c.compareVectors(left, op, right)
	case kind != right.kind(), kind == otherKind, kind == nilKind, kind == boolKind && !equality:
		return nil
	case left.constant != nil:
		return always(constant.Compare(left.constant, op, right.constant))
	case kind == textKind:
		return c.compareTexts(left, op, right)
	case right.constant == nil:
		return exactly(c.compareNumbers(left.number, op, right.number), left.number, op, right)
	case kind == boolKind && constant.BoolVal(right.constant):
		return c.compareWithConstant(left.number, op, one)
	case kind == boolKind:
		return c.compareWithConstant(left.number, op, zero)
	}
	return exactly(c.compareWithConstant(left.number, op, right.constant), left.number, op, right)
}

func (o operand) isEntity() bool {
	return o.field != nil && o.field.Followed().Type.Role == types.Entity
}

// handleBits reads an entity field as an 8-byte integer.
func handleBits(o operand) number {
	path := o.field.Followed()
	bits := types.Number{Path: path, Format: path.Type.Format()}
	return newStoredNumber(&snapshot.Number{Component: o.field.Component, Number: bits})
}

// compareWithNil compiles == nil or != nil. It returns nil unless the field is a reference or an entity.
func (c *compiler) compareWithNil(o operand, op token.Token) condition {
	for _, f := range []*snapshot.Field{o.named, o.field} {
		switch f.Type.Kind {
		case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
			c.scalar = true
			return &nilTest{field: *f, wantNil: op == token.EQL}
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
	if whole, ok := n.(*wholeArithmetic); ok && whole.asFloats != nil {
		if x, isExact := constant.Float64Val(value); isExact {
			return c.compareNumbers(whole.asFloats, op, newConstantNumber(x))
		}
	}
	if _, isField := n.(*storedNumber); !isField && n.format() == kernel.Float64 {
		if x, _ := constant.Float64Val(value); isFinite(x) {
			return c.compareNumbers(n, op, newConstantNumber(x))
		}
	}
	equal := keysEqualTo(value, n.format())
	r, possible := equal.rangeFor(op, n.format())
	if !possible && mayOverflow(n) { // one that overflows may pass, so they must be computed
		return allOf{numberInRange{source: n}, always(false)}
	}
	if !possible {
		return always(false)
	}
	if source, ok := n.(*storedNumber); ok {
		r.Mask &= source.mask
		if source.mask == 0 && !r.Passes(0, source.Format.Size) { // as for a flag that no value has had
			return always(false)
		}
		c.scalar = c.scalar || !source.Direct()
		return &simpleCondition{Component: source.Component, Number: source.Number, Range: r}
	}
	c.scalar = true
	return numberInRange{n, r}
}

func (c *compiler) compareNumbers(left number, op token.Token, right number) condition {
	c.scalar = true
	if op == token.GTR || op == token.GEQ { // the kernels have only <, <=, == and !=
		left, right = right, left
		op = mirrored[op]
	}
	_, isLeftField := left.(*storedNumber)
	_, isRightField := right.(*storedNumber)
	alike := isLeftField && isRightField && left.format().Class == right.format().Class
	if !alike && fitsFloat(left) && fitsFloat(right) {
		left, right = asFloat(left), asFloat(right)
	}
	if test := newFieldComparison(left, op, right); test != nil {
		return test
	}
	laneFormat := kernel.Format{Class: left.format().Class, Size: 8}
	return &numberComparison{left: left, op: op, right: right, compare: laneFormat.Comparer()}
}

// fitsFloat reports whether a float64 holds every value of a number exactly.
func fitsFloat(n number) bool { return n.format().Class == kernel.Float || bitsOf(n) <= floatBits }

type nilTest struct {
	field   snapshot.Field
	wantNil bool
}

func (c *nilTest) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.field.Component)
	always(column.Present()).narrow(e, rows)
	// Keep inlines the test. The call for each row that narrowByRow makes would add a sixth to its cost.
	rows.Keep(func(row int) bool {
		value := c.field.At(column, row)
		return value.Exists() && value.IsNil() == c.wantNil
	})
}
