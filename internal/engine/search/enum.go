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

// operands compiles the two sides of an operator. Beside an enum, a name is first tried as one of
// its values, and so is each in A|B.
func (c *compiler) operands(e *ast.BinaryExpr) (left, right operand, err error) {
	if left, err = c.operandBeside(e.X, e.Y); err == nil {
		right, err = c.operandBeside(e.Y, e.X)
	}
	return left, right, err
}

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
	_, bare := e.(*ast.Ident)
	literal, _ := e.(*ast.BasicLit)
	isText := literal != nil && literal.Kind == token.STRING
	if !bare && !isText {
		return c.operand(e)
	}
	f, enum := c.enumIn(other)
	if enum == nil || f.Followed().Type.Kind == reflect.String {
		return c.operandBesidePlain(e, f, bare)
	}
	name := c.nameIn(e)
	if bits, ok := enum.Value(name); ok {
		if f.Followed().Type.IsSigned() {
			return operand{constant: constant.MakeInt64(int64(bits))}, nil
		}
		return operand{constant: constant.MakeUint64(bits)}, nil
	}
	if value, err := c.operand(e); err == nil && bare && value.kind() != otherKind {
		return value, nil
	}
	names, _ := enum.List()
	hint := suggest.Hint(name, names)
	if hint == "" && len(names) > 0 {
		hint = "; try " + suggest.Either(names[:min(len(names), 8)])
	}
	return operand{}, c.errorf(e, "%s has no value named %s%s", f, strconv.Quote(name), hint)
}

// operandBesidePlain compiles a name or quoted text beside something without enum names, which is the
// field f unless that has no component.
func (c *compiler) operandBesidePlain(e ast.Expr, f snapshot.Field, bare bool) (operand, error) {
	value, err := c.operand(e)
	if err == nil || !bare || f.Component == nil || len(c.schema.FieldsNamed(c.textOf(e))) > 0 || len(suggest.Nearest(c.textOf(e), c.schema.Names())) > 0 {
		return value, err
	}
	switch t := f.Followed().Type; {
	case t.Kind == reflect.String:
		return value, c.errorf(e, "%s is text; write %q in quotes", f, c.textOf(e))
	case t.IsInteger() && t.Role == types.Ordinary:
		return value, c.errorf(e, "%s has no names for its values, so %s means nothing; write the number, or declare the names with WithEnum", f, c.textOf(e))
	}
	return value, err
}

// enumIn returns the names of the values of a field, or of a field under a mask.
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
			return c.enumAt(c.nameIn(call.Args[0]) + c.text[c.offset(call.End()):c.offset(inner.End())])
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
