package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/suggest"
)

// An operand is a value in an expression: a constant, a field, something computed, or else nil.
type operand struct {
	constant constant.Value
	field    *snapshot.Field
	number   number // also set for a field that is a number or a bool
	vector   *vector
	textHash number // of a previous value
	time     *instant
	duration bool // of a number that is computed
}

// kind says what an operand can be compared with. It reads as a noun in an error.
type kind string

const (
	numberKind kind = "a number"
	boolKind   kind = "a bool"
	textKind   kind = "text"
	nilKind    kind = "nil"
	timeKind   kind = "a time"
	vectorKind kind = "a vector" // that is computed
	otherKind  kind = ""
)

func (o operand) kind() kind {
	var t reflect.Kind
	if o.field != nil {
		t = o.field.Followed().Type.Kind
	}
	if n, ok := o.number.(*stored); ok && n.IsBool() {
		t = reflect.Bool
	}
	switch {
	case t == reflect.Bool || o.constant != nil && o.constant.Kind() == constant.Bool:
		return boolKind
	case o.vector != nil:
		return vectorKind
	case o.time != nil:
		return timeKind
	case t == reflect.String || o.textHash != nil || o.constant != nil && o.constant.Kind() == constant.String:
		return textKind
	case o.number != nil || o.constant != nil:
		return numberKind
	case o.field == nil:
		return nilKind
	}
	return otherKind
}

func (o operand) describe() string {
	if k := o.kind(); k != otherKind {
		return string(k)
	}
	return "a " + o.field.Type.String()
}

func (c *compiler) operand(e ast.Expr) (operand, error) {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		value := constant.MakeFromLiteral(e.Value, e.Kind, 0)
		switch e.Kind {
		case token.IMAG:
			return operand{}, c.errorf(e, "%.40s is not a number that can be compared", e.Value)
		case token.STRING:
			return operand{constant: value}, nil
		}
		return c.bounded(e, value)
	case *ast.UnaryExpr:
		return c.signed(e)
	case *ast.BinaryExpr:
		return c.arithmetic(e)
	case *ast.CallExpr:
		return c.call(e)
	}
	e = ast.Unparen(e)
	switch name := c.textOf(e); {
	case c.prevCall(e) != nil:
		return c.prev(c.prevCall(e), e)
	case name == "true" || name == "false":
		return operand{constant: constant.MakeBool(name == "true")}, nil
	case name == "nil":
		return operand{}, nil
	case isName(e):
		value, err := c.fieldOperand(e)
		if unit, isUnit := durationUnits[name]; err != nil && isUnit {
			return operand{constant: constant.MakeInt64(int64(unit))}, nil
		} else if err != nil && (name == "none" || name == "null") {
			return operand{}, nil
		}
		return value, err
	}
	return operand{}, c.errorf(e, "a search cannot use %.40q", c.textOf(e))
}

func (c *compiler) fieldOperand(e ast.Expr) (operand, error) {
	f, err := c.resolve(e)
	if err != nil {
		return operand{}, err
	}
	c.noteField(f)
	return operandOf(f), nil
}

func operandOf(f snapshot.Field) operand {
	o := operand{field: &f}
	if n, err := snapshot.NewNumber(f); err == nil {
		o.number = newStored(n)
	} else if to := (snapshot.Field{Component: f.Component, Path: f.Followed()}); to.Type.IsBig() {
		o.number = &bigNumber{to}
	} else if to.Type.Role == types.Time {
		o.time = &instant{field: to}
	}
	return o
}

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
	quoted := literal != nil && literal.Kind == token.STRING
	if !bare && !quoted {
		return c.operand(e)
	}
	f, enum := c.enumIn(other)
	if enum == nil {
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
	return f, f.Enum()
}

func (c *compiler) call(e *ast.CallExpr) (operand, error) {
	name := c.textOf(e.Fun)
	switch name {
	case "prev":
		return c.prev(e, e)
	case "count":
		return c.count(e)
	case "field", "len", "abs":
	default:
		return operand{}, c.unknownFunction(e)
	}
	argument, err := c.argument(e)
	if err != nil {
		return operand{}, err
	}
	if name == "field" {
		return c.fieldOperand(argument)
	}
	value, err := c.operand(argument)
	switch {
	case err != nil:
		return operand{}, err
	case name == "abs" && value.kind() == numberKind:
		return operand{number: absolute{value.float()}, duration: value.isDuration()}, nil
	case name == "abs":
		return operand{}, c.errorf(argument, "abs needs a number, and %s is %s", c.textOf(argument), value.describe())
	case value.vector != nil:
		return operand{number: value.vector.length()}, nil
	case value.textHash != nil:
		return operand{}, c.errorf(argument, "only a hash of the previous text is kept; write prev(len(…))")
	case value.field != nil:
		if length := lengthOf(*value.field); length != nil {
			return operand{number: length}, nil
		}
	}
	return operand{}, c.errorf(argument, "len needs a field that is a vector, text, a list or a map, and %s is %s",
		c.textOf(argument), value.describe())
}
