package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"math"
)

// maxShift keeps constants small enough to fold quickly.
const maxShift = 64

var (
	leastConstant    = constant.MakeFromLiteral("1e-1000", token.FLOAT, 0)
	greatestConstant = constant.MakeFromLiteral("1e1000", token.FLOAT, 0)
)

// signed compiles a unary + or -.
func (c *compiler) signed(e *ast.UnaryExpr) (operand, error) {
	if e.Op != token.SUB && e.Op != token.ADD {
		return operand{}, c.errorf(e, "%s cannot stand before a value; to negate a comparison, write !(a < b)", e.Op)
	}
	value, err := c.operand(e.X)
	switch {
	case err != nil:
		return value, err
	case value.axes() != nil && e.Op == token.SUB:
		product := &ast.BinaryExpr{X: e.X, OpPos: e.OpPos, Op: token.MUL, Y: e.X}
		return c.combineVectors(product, value, operand{constant: constant.MakeInt64(-1)})
	case value.kind() != numberKind:
		return value, c.errorf(e, "%s needs a number, and %s is %s", e.Op, c.textOf(e.X), value.describe())
	case value.constant != nil:
		return operand{constant: constant.UnaryOp(e.Op, value.constant, 0), duration: value.duration}, nil
	case value.isWhole():
		result := newWholeArithmetic(newWholeConstant(zero), e.Op, value.number)
		return operand{number: result, duration: value.isDuration()}, nil
	}
	// Compute -0 ± x. Unlike 0 ± x, that gives a zero result the same sign as Go's unary operators do.
	negativeZero := newConstantNumber(math.Copysign(0, -1))
	result := computed{op: e.Op, left: negativeZero, right: value.float()}
	return operand{number: result, duration: value.isDuration()}, nil
}

func (c *compiler) arithmetic(e *ast.BinaryExpr) (operand, error) {
	// Only nested scalings add up, so count this operand's from 0, apart from those of its siblings.
	siblingScalings := c.scalings
	c.scalings = 0
	defer func() { c.scalings = max(c.scalings, siblingScalings) }()
	left, right, err := c.operands(e)
	if err != nil {
		return operand{}, err
	}
	return c.combine(e, left, right)
}

// isArithmetic reports whether an operator is one of + - * /.
func isArithmetic(op token.Token) bool {
	return op == token.ADD || op == token.SUB || op == token.MUL || op == token.QUO
}

// combine applies the operator of e to its two compiled operands.
func (c *compiler) combine(e *ast.BinaryExpr, left, right operand) (operand, error) {
	if left.isDuration() || right.isDuration() {
		var err error
		left, right, err = c.parseQuotedOperands(e, left, right)
		if err != nil {
			return operand{}, err
		}
	}
	switch {
	case left.kind() == timeKind || right.kind() == timeKind:
		return c.combineTimes(e, left, right)
	case left.axes() != nil || right.axes() != nil:
		return c.combineVectors(e, left, right)
	case left.kind() != numberKind || right.kind() != numberKind:
		return operand{}, c.operatorErrorf(e, "%s needs two numbers, not %s and %s",
			e.Op, left.describe(), right.describe())
	case left.constant != nil && right.constant != nil:
		folded, err := c.fold(e, left.constant, right.constant)
		folded.duration = givesDuration(left, e.Op, right)
		return folded, err
	case e.Op == token.AND && left.constant != nil:
		return c.mask(e, right, left)
	case e.Op == token.AND:
		return c.mask(e, left, right)
	case e.Op == token.REM && right.constant != nil && constant.Sign(right.constant) == 0:
		return operand{}, c.operatorErrorf(e, "division by zero")
	case isArithmetic(e.Op) || e.Op == token.REM:
		return operand{number: calculation(left, e.Op, right), duration: givesDuration(left, e.Op, right)}, nil
	}
	return operand{}, c.operatorErrorf(e, "%s does not work on fields; they take + - * / %% and &", e.Op)
}

// calculation returns "left op right". It is exact for integers, except that a quotient is always a float.
func calculation(left operand, op token.Token, right operand) number {
	switch {
	case left.isWhole() && right.isWhole() && op != token.QUO:
		return newWholeArithmetic(left.whole(), op, right.whole())
	case op == token.REM:
		return floatRemainder{left: left.float(), right: right.float()}
	}
	return computed{op: op, left: left.float(), right: right.float()}
}

// fold applies an operator to two constants, exactly. Unlike in Go, 1/2 is 0.5, as it is for fields.
func (c *compiler) fold(e *ast.BinaryExpr, left, right constant.Value) (operand, error) {
	whole := left.Kind() == constant.Int && right.Kind() == constant.Int
	var result constant.Value
	switch {
	case (e.Op == token.QUO || e.Op == token.REM) && constant.Sign(right) == 0:
		return operand{}, c.operatorErrorf(e, "division by zero")
	case isArithmetic(e.Op), whole && (e.Op == token.AND || e.Op == token.OR || e.Op == token.REM):
		result = constant.BinaryOp(left, e.Op, right)
	case whole && e.Op == token.SHL:
		shift, ok := constant.Uint64Val(right)
		if !ok || shift > maxShift {
			return operand{}, c.operatorErrorf(e, "a shift must be from 0 to %d", maxShift)
		}
		result = constant.Shift(left, e.Op, uint(shift))
	default:
		return operand{}, c.operatorErrorf(e,
			"%s does not work here; constants take + - * /, and whole ones also %% & | <<", e.Op)
	}
	return c.bounded(e, result)
}

// bounded returns a constant as an operand. It rejects one that is far beyond any field's range, because
// arithmetic on it is slow: adding 1 to 1e600000000 takes seconds.
func (c *compiler) bounded(e ast.Expr, value constant.Value) (operand, error) {
	if constant.Sign(value) == 0 {
		return operand{constant: value}, nil
	}
	size := value
	if constant.Sign(value) < 0 {
		size = constant.UnaryOp(token.SUB, value, 0)
	}
	if constant.Compare(size, token.GEQ, leastConstant) && constant.Compare(size, token.LEQ, greatestConstant) {
		return operand{constant: value}, nil
	}
	return operand{}, c.errorf(e, "the size of a constant must be 0, or within the limits of 1e-1000 and 1e1000")
}

// mask compiles "value & mask", for an integer field and a constant.
func (c *compiler) mask(e *ast.BinaryExpr, value, mask operand) (operand, error) {
	source, ok := value.number.(*storedNumber)
	if !ok || source.Type.IsFloat() || !mask.isConstant(constant.Int) {
		return operand{}, c.operatorErrorf(e, "& needs an integer field and a whole constant")
	}
	mask.constant = c.withoutUnseenFlags(mask.constant)
	lowest, highest := integerLimits(source.Format)
	if constant.Compare(mask.constant, token.LSS, lowest) || constant.Compare(mask.constant, token.GTR, highest) {
		return operand{}, c.operatorErrorf(e, "the mask does not fit a field of type %s", source.Type)
	}
	masked := *source
	masked.mask &= lowBits(mask.constant)
	return operand{number: &masked}, nil
}

// float returns a number operand as a float64.
func (o operand) float() number {
	if o.constant != nil {
		value, _ := constant.Float64Val(o.constant)
		return newConstantNumber(value)
	}
	return asFloat(o.number)
}
