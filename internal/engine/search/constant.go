package search

import (
	"go/constant"
	"go/token"
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Comparing a number with a constant is a test on a range of its keys; see [kernel.Format]. This
// file finds that range exactly, however large or fractional the constant is.

var zero, one = constant.MakeInt64(0), constant.MakeInt64(1)

// equalKeys is the keys of the values that equal a constant, from first to last. If none does,
// first is last+1, and they are the keys on either side of it.
type equalKeys struct {
	first, last uint64
	// beyond is -1 if the constant is below all values, and +1 if it is above.
	beyond int
}

func keysEqualTo(c constant.Value, f kernel.Format) equalKeys {
	if f.Class == kernel.Float {
		return floatKeysEqualTo(c, f)
	}
	switch least, greatest := integerLimits(f); {
	case constant.Compare(c, token.LSS, least):
		return equalKeys{beyond: -1}
	case constant.Compare(c, token.GTR, greatest):
		return equalKeys{beyond: +1}
	}
	whole := zero // c rounded towards 0; a tiny c has no numerator to ask for
	if numerator := constant.Num(c); numerator.Kind() == constant.Int {
		whole = constant.BinaryOp(numerator, token.QUO_ASSIGN, constant.Denom(c))
	}
	key := lowBits(whole) ^ f.ZeroKey()
	return equalKeys{
		first: key + kernel.OneIf(constant.Compare(whole, token.LSS, c)),
		last:  key - kernel.OneIf(constant.Compare(whole, token.GTR, c)),
	}
}

// floatKeysEqualTo first rounds the constant to the float's own precision, as Go does, so that a
// float32 which prints as 0.1 equals 0.1.
func floatKeysEqualTo(c constant.Value, f kernel.Format) equalKeys {
	value, _ := constant.Float64Val(c)
	if f.Size == 4 {
		single, _ := constant.Float32Val(c)
		value = float64(single)
	}
	switch key := f.FloatKey(value); {
	case math.IsInf(value, 1): // too large for the type, but still finite
		return equalKeys{first: key, last: key - 1}
	case math.IsInf(value, -1):
		return equalKeys{first: key + 1, last: key}
	case value == 0:
		return equalKeys{first: f.ZeroKey() - 1, last: f.ZeroKey()} // -0 and +0
	default:
		return equalKeys{first: key, last: key}
	}
}

// rangeFor returns the test for "value op constant", or false if no value passes.
func (k equalKeys) rangeFor(op token.Token, f kernel.Format) (kernel.Range, bool) {
	const most = math.MaxUint64
	switch {
	case k.beyond != 0:
		everything, _ := f.Between(0, most)
		return everything, satisfies(-k.beyond, op)
	case op == token.LSS && k.first == 0, op == token.GTR && k.last == most:
		return kernel.Range{}, false
	case op == token.LSS:
		return f.Between(0, k.first-1)
	case op == token.LEQ:
		return f.Between(0, k.last)
	case op == token.GTR:
		return f.Between(k.last+1, most)
	case op == token.GEQ:
		return f.Between(k.first, most)
	}
	switch equal, possible := f.Between(k.first, k.last); {
	case op == token.EQL:
		return equal, possible
	case possible:
		return equal.Complement(), true
	default:
		return kernel.Range{}, true // which passes anything, NaNs too
	}
}

// integerLimits returns the least and the greatest value of an integer.
func integerLimits(f kernel.Format) (least, greatest constant.Value) {
	if f.Class == kernel.Signed {
		return constant.MakeInt64(^int64(f.AllBits() >> 1)), constant.MakeUint64(f.AllBits() >> 1)
	}
	return zero, constant.MakeUint64(f.AllBits())
}

// lowBits returns a whole number modulo 2^64.
func lowBits(c constant.Value) uint64 {
	bits, _ := constant.Uint64Val(constant.BinaryOp(c, token.AND, constant.MakeUint64(math.MaxUint64)))
	return bits
}
