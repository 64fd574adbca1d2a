package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// An operand is a value in an expression: a constant, a field or something computed. The zero operand
// is the literal nil.
type operand struct {
	constant   constant.Value
	field      *snapshot.Field // the value that the named field stands for; see [snapshot.Field.Inner]
	named      *snapshot.Field // the field as written, which may be a pointer to that value
	number     number          // also set for a field that is a number or a bool
	vector     *vector
	textHash   number      // set for previous text, of which only a hash is kept
	hashedType *types.Type // the type of the value behind textHash
	time       *instant
	duration   bool // marks a duration that is not a field
	unit       Unit // is UnixSeconds for a time that has become a number
	// stringName is set for a constant that was written as a name which String has given.
	stringName *stringName
}

// kind says what an operand can be compared with. Its text is used as a noun in error messages.
type kind string

const (
	numberKind kind = "a number"
	boolKind   kind = "a bool"
	textKind   kind = "text"
	nilKind    kind = "nil"
	timeKind   kind = "a time"
	vectorKind kind = "a vector" // only a computed vector, not a field
	otherKind  kind = ""
)

func (o operand) kind() kind {
	var fieldKind reflect.Kind
	if o.field != nil {
		fieldKind = o.field.Followed().Type.Kind
	}
	switch {
	case fieldKind == reflect.Bool || o.isConstant(constant.Bool):
		return boolKind
	case o.vector != nil:
		return vectorKind
	case o.time != nil:
		return timeKind
	case o.comparesAsPrinted():
		return otherKind
	case fieldKind == reflect.String || o.textHash != nil || o.isConstant(constant.String):
		return textKind
	case o.number != nil || o.constant != nil:
		return numberKind
	case o.field == nil:
		return nilKind
	}
	return otherKind
}

func (o operand) isConstant(k constant.Kind) bool { return o.constant != nil && o.constant.Kind() == k }

// isStructComponent reports whether the operand is a whole component or resource that is a struct.
func (o operand) isStructComponent() bool {
	f := o.field
	return f != nil && f.Text == "" && f.Type.Kind == reflect.Struct && f.Component.Derived == 0
}

// describe names the operand's kind or type, for an error message.
func (o operand) describe() string {
	if k := o.kind(); k != otherKind {
		return string(k)
	}
	if o.field == nil {
		return "a " + o.hashedType.String()
	}
	return "a " + o.named.Type.String()
}

// measured gives an operand the number that it is sorted and summarized by, if it has one. That is the length of a
// vector, and the seconds of a time.
func (o operand) measured() operand {
	switch {
	case o.number != nil:
	case o.time != nil:
		o.number = &unixSeconds{*o.time}
		o.unit = UnixSeconds
	case o.vector != nil:
		return operand{number: o.vector.length()}
	case o.storedVector() != nil:
		o.number = lengthOf(*o.field)
	}
	return o
}

// operand compiles a value. An interface stands for what it holds.
func (c *compiler) operand(e ast.Expr) (operand, error) {
	value, err := c.wholeOperand(e)
	if err != nil {
		return value, err
	}
	return c.unwrapped(value, e)
}

// wholeOperand is like operand, but leaves an interface as it is.
func (c *compiler) wholeOperand(e ast.Expr) (operand, error) {
	if c.isCondition(e) {
		return c.conditionValue(e)
	}
	return c.valueOf(e)
}

// valueOf compiles an expression that is not a condition.
func (c *compiler) valueOf(e ast.Expr) (operand, error) {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if err := c.refuseOctal(e); err != nil {
			return operand{}, err
		}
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
		if e.Op == whereOperator {
			return c.where(e)
		}
		return c.arithmetic(e)
	case *ast.CallExpr:
		return c.call(e)
	}
	e = ast.Unparen(e)
	if call := c.prevCall(e); call != nil && !c.isLink(call.Args) {
		_, steps := splitPath(e)
		return c.prev(call, steps)
	}
	name := c.textOf(e)
	switch name {
	case "true", "false":
		return operand{constant: constant.MakeBool(name == "true")}, nil
	case "nil":
		return operand{}, nil
	}
	value, err := c.pathOperand(e)
	if err == nil {
		return value, nil
	}
	// These names have a built-in meaning only if the world has no such field.
	if unit, isUnit := durationUnits[name]; isUnit {
		return operand{constant: constant.MakeInt64(int64(unit)), duration: true}, nil
	}
	if snapshot.IsNilName(name) {
		return operand{}, nil
	}
	return value, err
}

// quotedField compiles field("…").
func (c *compiler) quotedField(e ast.Expr) (operand, error) {
	f, err := c.field(c.nameIn(e))
	if err != nil {
		return operand{}, c.errorf(e, "%w", err)
	}
	c.noteField(f)
	return operandOf(f), nil
}

func operandOf(named snapshot.Field) operand {
	f := named.Inner()
	o := operand{field: &f, named: &named}
	if n, err := snapshot.NewNumber(f); err == nil {
		o.number = newStoredNumber(n)
	} else if f.Type.IsBig() {
		o.number = &bigNumber{f}
	} else if f.Type.Role == types.Time {
		o.time = &instant{field: f}
	}
	return o
}

// call compiles a call of a function that gives a value.
func (c *compiler) call(e *ast.CallExpr) (operand, error) {
	var compile func(argument ast.Expr) (operand, error)
	switch c.textOf(e.Fun) {
	case "prev":
		return c.prev(e, nil)
	case "count", "sum", "mean", "min", "max":
		return c.aggregate(e)
	case "field":
		compile = c.quotedField
	case "int":
		compile = c.int
	case "abs":
		compile = c.abs
	case "len":
		compile = c.len
	default:
		return operand{}, c.unknownFunction(e)
	}
	argument, err := c.argument(e)
	if err != nil {
		return operand{}, err
	}
	return compile(argument)
}

func (c *compiler) abs(argument ast.Expr) (operand, error) {
	value, err := c.operand(argument)
	if err != nil {
		return operand{}, err
	}
	if value.kind() != numberKind {
		return operand{}, c.errorf(argument, "abs needs a number, and %s is %s", c.textOf(argument), value.describe())
	}
	if value.isWhole() {
		size := newWholeArithmetic(newWholeConstant(zero), absOperator, value.whole())
		return operand{number: size, duration: value.isDuration()}, nil
	}
	return operand{number: absolute(value.float()), duration: value.isDuration()}, nil
}

func (c *compiler) len(argument ast.Expr) (operand, error) {
	value, err := c.operand(argument)
	switch {
	case err != nil:
		return operand{}, err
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
