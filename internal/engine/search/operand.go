package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// An operand is a value in an expression: a constant, a field, something computed, or else nil.
type operand struct {
	constant constant.Value
	field    *snapshot.Field // see [snapshot.Field.Inner]
	named    *snapshot.Field // the same as it was named, which may be a pointer to it
	number   number          // also set for a field that is a number or a bool
	vector   *vector
	textHash number      // of a previous value
	hashed   *types.Type // of that value
	time     *instant
	duration bool // of a number that is not a field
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
	switch {
	case t == reflect.Bool || o.constant != nil && o.constant.Kind() == constant.Bool:
		return boolKind
	case o.vector != nil:
		return vectorKind
	case o.time != nil:
		return timeKind
	case o.isWritten():
		return otherKind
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
	if o.field == nil {
		return "a " + o.hashed.String()
	}
	return "a " + o.named.Type.String()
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
			return operand{constant: constant.MakeInt64(int64(unit)), duration: true}, nil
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

func operandOf(named snapshot.Field) operand {
	f := named.Inner()
	o := operand{field: &f, named: &named}
	if n, err := snapshot.NewNumber(f); err == nil {
		o.number = newStored(n)
	} else if f.Type.IsBig() {
		o.number = &bigNumber{f}
	} else if f.Type.Role == types.Time {
		o.time = &instant{field: f}
	}
	return o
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
		return operand{number: absolute(value.float()), duration: value.isDuration()}, nil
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
