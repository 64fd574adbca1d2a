package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"
	"strconv"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// operands compiles the two sides of an operator. If one side is an enum, a name on the other side is
// first tried as one of the enum's values, and so is each name in A|B.
func (c *compiler) operands(e *ast.BinaryExpr) (left, right operand, err error) {
	left, err = c.operandBeside(e.X, e.Y)
	if err != nil {
		return operand{}, operand{}, err
	}
	right, err = c.operandBeside(e.Y, e.X)
	return left, right, err
}

// operandBeside compiles e, which is one side of an operator whose other side is other.
func (c *compiler) operandBeside(e, other ast.Expr) (operand, error) {
	e = ast.Unparen(e)
	if flags, ok := e.(*ast.BinaryExpr); ok && flags.Op == token.OR {
		left, err := c.operandBeside(flags.X, other)
		if err != nil {
			return left, err
		}
		right, err := c.operandBeside(flags.Y, other)
		if err != nil {
			return right, err
		}
		return c.combine(flags, left, right)
	}
	_, isIdent := e.(*ast.Ident)
	literal, _ := e.(*ast.BasicLit)
	isText := literal != nil && literal.Kind == token.STRING
	if !isIdent && !isText {
		return c.operand(e)
	}
	f, enum := c.enumIn(other)
	if enum == nil || f.Followed().Type.Kind == reflect.String {
		return c.operandBesideNonEnum(e, f, isIdent)
	}
	name := c.nameIn(e)
	if bits, ok := enum.Value(name); ok {
		if f.Followed().Type.IsSigned() {
			return operand{constant: constant.MakeInt64(int64(bits))}, nil
		}
		return operand{constant: constant.MakeUint64(bits)}, nil
	}
	value, err := c.operand(e)
	if err == nil && isIdent && value.kind() != otherKind {
		return value, nil
	}
	names, _ := enum.List()
	hint := suggest.Hint(name, names)
	if hint == "" && len(names) > 0 {
		hint = "; try " + suggest.Either(names[:min(len(names), 8)])
	}
	return operand{}, c.errorf(e, "%s has no value named %s%s", f, strconv.Quote(name), hint)
}

// operandBesideNonEnum compiles a name or quoted text that stands beside the field f, which is not an
// enum. If the other side is not a field at all, f has no Component. For an unknown name, the error
// says how to write a value of f, unless the name looks like a field or a misspelt type.
func (c *compiler) operandBesideNonEnum(e ast.Expr, f snapshot.Field, isIdent bool) (operand, error) {
	value, err := c.operand(e)
	if err == nil || !isIdent || f.Component == nil {
		return value, err
	}
	name := c.textOf(e)
	if len(c.schema.FieldsNamed(name)) > 0 || len(suggest.Nearest(name, c.schema.Names())) > 0 {
		return value, err
	}
	switch t := f.Followed().Type; {
	case t.Kind == reflect.String:
		return value, c.errorf(e, "%s is text; write %q in quotes", f, name)
	case t.IsInteger() && t.Role == types.Ordinary:
		return value, c.errorf(e, "%s has no names for its values, so %s means nothing; "+
			"write the number, or declare the names with WithEnum", f, name)
	}
	return value, err
}

// enumIn returns the field that an expression reads, and the field's enum if it has one. It looks
// through a mask, field() and prev().
func (c *compiler) enumIn(e ast.Expr) (snapshot.Field, *types.Enum) {
	switch inner := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		if inner.Op == token.AND {
			return c.enumIn(inner.X)
		}
	case *ast.CallExpr:
		if c.textOf(inner.Fun) == "field" && len(inner.Args) == 1 {
			return c.enumAt(c.nameIn(inner.Args[0]))
		}
		if c.prevCall(inner) != nil && len(inner.Args) == 1 {
			return c.enumIn(inner.Args[0])
		}
	default:
		if isName(inner) {
			return c.enumAt(c.textOf(inner))
		}
		if call := c.prevCall(inner); call != nil && len(call.Args) == 1 {
			return c.enumAt(c.nameIn(call.Args[0]) + c.pathAfter(call, inner))
		}
	}
	return snapshot.Field{}, nil
}

func (c *compiler) enumAt(path string) (snapshot.Field, *types.Enum) {
	f, err := c.field(path)
	if err != nil {
		return snapshot.Field{}, nil
	}
	return f.Inner(), f.Inner().Enum()
}
