package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"math"
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Arithmetic on integers is exact. There are three ways to compute it, from the fastest:
//
//   - If the operands are so small that the result fits 53 bits, the kernels compute it in floats.
//   - Otherwise a loop computes it in int64s, and checks each step.
//   - The rows in which a step overflows are computed again with go/constant, which has no limit.
//
// A result that itself needs more than an int64 fits no lane, so load drops its row and counts an overflow. A
// comparison or a conversion to a float then takes the third way, and anything else reports the omission.

// floatBits is how many bits of an integer a float64 holds.
const floatBits = 53

// absOperator stands for abs() in wholeArithmetic, which then ignores its left side.
const absOperator = token.OR

// wholeArithmetic is "left op right" for two integers, where op is one of + - * % and absOperator.
type wholeArithmetic struct {
	op          token.Token
	left, right number
	// bits bounds the size of the result.
	bits int
	// asFloats computes the same in floats. It is nil unless that is exact.
	asFloats number
}

// isWhole reports whether an operand is an integer, or a constant that fits one.
func (o operand) isWhole() bool {
	if o.kind() != numberKind {
		return false
	}
	if o.constant == nil {
		return o.number.format().Class != kernel.Float
	}
	_, isSigned := constant.Int64Val(constant.ToInt(o.constant))
	_, isUnsigned := constant.Uint64Val(constant.ToInt(o.constant))
	return isSigned || isUnsigned
}

// whole returns an operand that isWhole as a number.
func (o operand) whole() number {
	if o.constant != nil {
		return newWholeConstant(o.constant)
	}
	return o.number
}

// bitsOf returns how many bits the size of an integer can have.
func bitsOf(n number) int {
	switch n := n.(type) {
	case *wholeArithmetic:
		return n.bits
	case *wholeConstant:
		return constant.BitLen(n.value)
	}
	return 8 * int(n.format().Size)
}

func newWholeArithmetic(left number, op token.Token, right number) *wholeArithmetic {
	n := &wholeArithmetic{op: op, left: left, right: right}
	a, b := bitsOf(left), bitsOf(right)
	switch op {
	case token.MUL:
		n.bits = a + b
	case token.REM:
		n.bits = min(a, b)
	case absOperator:
		n.bits = b
	default:
		n.bits = max(a, b) + 1
	}
	switch {
	case n.bits > floatBits || op == token.REM:
	case op == absOperator:
		n.asFloats = absolute(asFloat(right))
	case op == token.MUL: // adding 0 turns -0 into 0, as an integer has no other
		product := computed{op: op, left: asFloat(left), right: asFloat(right)}
		n.asFloats = computed{op: token.ADD, left: product, right: newConstantNumber(0)}
	default:
		n.asFloats = computed{op: op, left: asFloat(left), right: asFloat(right)}
	}
	return n
}

func (*wholeArithmetic) format() kernel.Format { return types.Int64.Format() }

func (n *wholeArithmetic) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	given := *rows
	overflows := e.overflows
	right := e.borrowLanes()
	n.left.load(e, first, rows, out)
	n.right.load(e, first, rows, right)
	var again kernel.LaneSet
	if e.undoOverflows(overflows) {
		*rows = given
		again = given
	} else {
		again = n.compute(out, right, rows)
	}
	e.returnLanes(1)
	for lane := range again.All() {
		value := exactValue(e, n, first+lane)
		if value == nil {
			rows.Remove(lane)
			continue
		}
		result, fits := constant.Int64Val(value)
		out[lane] = uint64(result)
		if !fits {
			rows.Remove(lane)
			e.overflows++
		}
	}
}

// compute sets a to "a op b". It returns the rows for which an int64 was not enough, or that divide by zero.
func (n *wholeArithmetic) compute(a, b *kernel.Lanes, rows *kernel.LaneSet) (again kernel.LaneSet) {
	// An unsigned operand with its top bit set is not an int64.
	topOfA := kernel.OneIf(n.left.format().Class == kernel.Unsigned) << 63
	topOfB := kernel.OneIf(n.right.format().Class == kernel.Unsigned) << 63
	for i := range rows.End() {
		x, y := a[i], b[i]
		failed := x&topOfA | y&topOfB // its top bit says that the result is wrong
		switch n.op {
		case token.ADD:
			a[i] = x + y
			failed |= (x ^ a[i]) & (y ^ a[i])
		case token.SUB:
			a[i] = x - y
			failed |= (x ^ y) & (x ^ a[i])
		case token.MUL:
			high, low := bits.Mul64(x, y)
			high -= signMask(x)&y + signMask(y)&x
			a[i] = low
			failed |= kernel.OneIf(high != signMask(low)) << 63
		case absOperator:
			a[i] = y ^ signMask(y) - signMask(y)
			failed |= a[i]
		default:
			a[i], failed = remainder(x, y, x&topOfA != 0, failed)
		}
		if int64(failed) < 0 && rows.Has(i) {
			again[i/64] |= 1 << (i % 64)
		}
	}
	return again
}

// signMask returns all ones for a negative int64, and otherwise 0.
func signMask(x uint64) uint64 { return uint64(int64(x) >> 63) }

// remainder is one lane of compute. isHuge says that x is unsigned and no int64, as half of all hashes are.
func remainder(x, y uint64, isHuge bool, failed uint64) (result, stillFailed uint64) {
	switch {
	case y == 0:
		return 0, math.MaxUint64
	case isHuge && int64(y) > 0:
		return x % y, 0
	}
	return uint64(int64(x) % int64(y)), failed
}

// exactValue computes a number for one row, with no limit on the size of integers. It returns nil if the row has no
// value, and a value of the kind Unknown for a NaN or an infinity.
func exactValue(e *evaluator, n number, row int) constant.Value {
	if !e.hasTimeFor(types.EntryCost) {
		return nil
	}
	whole, isComputed := n.(*wholeArithmetic)
	if !isComputed {
		bits, exists := loadRow(e, n, row)
		if !exists {
			return nil
		}
		return laneConstant(bits, n.format().Class)
	}
	a := exactValue(e, whole.left, row)
	b := exactValue(e, whole.right, row)
	switch {
	case a == nil || b == nil || whole.op == token.REM && constant.Sign(b) == 0:
		return nil
	case whole.op != absOperator:
		return constant.BinaryOp(a, whole.op, b)
	case constant.Sign(b) < 0:
		return constant.UnaryOp(token.SUB, b, 0)
	}
	return b
}

// loadRow returns the lane of one row of the current frame.
func loadRow(e *evaluator, n number, row int) (bits uint64, exists bool) {
	lane := row % kernel.LaneCount
	rows := e.borrowBits()
	values := e.borrowLanes()
	rows.Fill(0)
	rows.Add(lane)
	n.load(e, row-lane, rows.Stretch(0), values)
	e.returnLanes(1)
	e.returnBits(1)
	return values[lane], rows.Has(lane)
}

func laneConstant(bits uint64, class kernel.Class) constant.Value {
	switch class {
	case kernel.Signed:
		return constant.MakeInt64(int64(bits))
	case kernel.Unsigned:
		return constant.MakeUint64(bits)
	}
	return constant.MakeFloat64(math.Float64frombits(bits))
}

// mayOverflow reports whether a number's load may drop a row that has a value.
func mayOverflow(n number) bool {
	whole, ok := n.(*wholeArithmetic)
	return ok && whole.bits > 63
}

// roundedWhole is a wholeArithmetic of any size as the nearest float64.
type roundedWhole struct{ inner number }

func (roundedWhole) format() kernel.Format { return kernel.Float64 }

func (n roundedWhole) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	given := *rows
	overflows := e.overflows
	n.inner.load(e, first, rows, out)
	out.ToFloats(kernel.Signed, rows.End())
	if !e.undoOverflows(overflows) {
		return
	}
	loaded := *rows
	*rows = given
	rows.Keep(func(lane int) bool {
		if loaded.Has(lane) {
			return true
		}
		value := exactValue(e, n.inner, first+lane)
		if value != nil {
			out.Floats()[lane], _ = constant.Float64Val(value)
		}
		return value != nil
	})
}

// exactComparison is a comparison of which a side may overflow. It then compares the block again, exactly.
type exactComparison struct {
	fast  condition
	left  number
	op    token.Token
	right operand // a constant or a number
}

// exactly makes a comparison exact, if a side needs that.
func exactly(fast condition, left number, op token.Token, right operand) condition {
	if mayOverflow(left) || mayOverflow(right.number) {
		return &exactComparison{fast: fast, left: left, op: op, right: right}
	}
	return fast
}

func (c *exactComparison) narrow(e *evaluator, rows *kernel.Bits) {
	given := e.borrowBits()
	*given = *rows
	overflows := e.overflows
	c.fast.narrow(e, rows)
	if e.undoOverflows(overflows) {
		*rows = *given
		rows.Keep(func(row int) bool { return c.holds(e, row) })
	}
	e.returnBits(1)
}

func (c *exactComparison) holds(e *evaluator, row int) bool {
	a := exactValue(e, c.left, row)
	b := c.right.constant
	if b == nil {
		b = exactValue(e, c.right.number, row)
	}
	switch {
	case a == nil || b == nil:
		return false
	case a.Kind() == constant.Unknown:
		bits, _ := loadRow(e, c.left, row)
		return comparesWithZero(bits, c.op)
	case b.Kind() == constant.Unknown:
		bits, _ := loadRow(e, c.right.number, row)
		return comparesWithZero(bits, mirrored[c.op])
	}
	return constant.Compare(a, c.op, b)
}

// comparesWithZero reports whether "x op 0" holds for a float. A NaN or an infinity compares so with any integer.
func comparesWithZero(x uint64, op token.Token) bool {
	order, ordered := compareExactly(x, kernel.Float, 0, kernel.Signed)
	if !ordered {
		return op == token.NEQ
	}
	return satisfies(order, op)
}

// wholeConstant is an integer constant, repeated in every lane.
type wholeConstant struct{ value constant.Value }

func newWholeConstant(value constant.Value) *wholeConstant {
	return &wholeConstant{constant.ToInt(value)}
}

func (n *wholeConstant) format() kernel.Format {
	if _, isSigned := constant.Int64Val(n.value); isSigned {
		return types.Int64.Format()
	}
	return types.Uint64.Format()
}

func (n *wholeConstant) load(_ *evaluator, _ int, rows *kernel.LaneSet, out *kernel.Lanes) {
	lane, isUnsigned := constant.Uint64Val(n.value)
	if !isUnsigned {
		signed, _ := constant.Int64Val(n.value)
		lane = uint64(signed)
	}
	for i := range rows.End() {
		out[i] = lane
	}
}

// int compiles int(x), which cuts off a number's fraction as Go does.
func (c *compiler) int(argument ast.Expr) (operand, error) {
	value, err := c.operand(argument)
	switch {
	case err != nil:
		return operand{}, err
	case value.kind() != numberKind:
		return operand{}, c.errorf(argument, "int needs a number, and %s is %s", c.textOf(argument), value.describe())
	case value.constant != nil:
		x, _ := constant.Float64Val(value.constant)
		if !value.isWhole() && isFinite(x) {
			value.constant = constant.MakeFloat64(math.Trunc(x))
		}
		return value, nil
	case value.isWhole():
		return operand{number: value.number}, nil
	}
	return operand{number: truncated{value.float()}}, nil
}

// truncated is a float without its fraction. A NaN, or one beyond an int64, counts as an overflow.
type truncated struct{ inner number }

func (truncated) format() kernel.Format { return types.Int64.Format() }

func (n truncated) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	n.inner.load(e, first, rows, out)
	for lane := range rows.All() {
		x := out.Floats()[lane]
		if -0x1p63 <= x && x < 0x1p63 {
			out[lane] = uint64(int64(x))
		} else {
			rows.Remove(lane)
			e.overflows++
		}
	}
}

// floatRemainder is "left % right" for floats.
type floatRemainder struct{ left, right number }

func (floatRemainder) format() kernel.Format { return kernel.Float64 }

func (n floatRemainder) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	n.left.load(e, first, rows, out)
	divisors := lanesOf(n.right, e, first, rows, e.borrowLanes()).Floats()
	for lane := range rows.All() {
		out.Floats()[lane] = math.Mod(out.Floats()[lane], divisors[lane])
	}
	e.returnLanes(1)
}

// undoOverflows reports whether there have been overflows since the count was as given, and forgets them. The caller
// must then bring back the rows that they dropped.
func (e *evaluator) undoOverflows(count int) bool {
	if e.overflows == count {
		return false
	}
	e.overflows = count
	e.numberFrame() // a computed column may lack the rows that are back
	return true
}
