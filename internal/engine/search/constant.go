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

// equalKeys is the range of keys, from first to last, whose values equal a constant. If no value
// equals it, first is last+1: last is the key just below the constant, and first the key just above.
type equalKeys struct {
	first, last uint64
	// beyond is -1 if the constant is below all values of the format, +1 if it is above them, and otherwise 0.
	beyond int
}

func keysEqualTo(c constant.Value, f kernel.Format) equalKeys {
	if f.Class == kernel.Float {
		return floatKeysEqualTo(c, f)
	}
	least, greatest := integerLimits(f)
	if constant.Compare(c, token.LSS, least) {
		return equalKeys{beyond: -1}
	}
	if constant.Compare(c, token.GTR, greatest) {
		return equalKeys{beyond: +1}
	}
	// Round c towards 0. For a tiny c, Num returns an unknown value, and the answer is 0.
	whole := zero
	if numerator := constant.Num(c); numerator.Kind() == constant.Int {
		whole = constant.BinaryOp(numerator, token.QUO_ASSIGN, constant.Denom(c)) // integer division
	}
	key := lowBits(whole) ^ f.ZeroKey()
	switch {
	case constant.Compare(whole, token.LSS, c):
		return equalKeys{first: key + 1, last: key}
	case constant.Compare(whole, token.GTR, c):
		return equalKeys{first: key, last: key - 1}
	}
	return equalKeys{first: key, last: key}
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
	case math.IsInf(value, 1): // the constant is finite, but too large for the type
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
	equal, possible := f.Between(k.first, k.last)
	switch {
	case op == token.EQL:
		return equal, possible
	case possible:
		return equal.Complement(), true
	default:
		return kernel.Range{}, true // the zero Range passes everything, including NaNs
	}
}

// integerLimits returns the least and the greatest value of an integer format.
func integerLimits(f kernel.Format) (least, greatest constant.Value) {
	if f.Class == kernel.Signed {
		maxSigned := f.AllBits() >> 1
		return constant.MakeInt64(^int64(maxSigned)), constant.MakeUint64(maxSigned)
	}
	return zero, constant.MakeUint64(f.AllBits())
}

// lowBits returns a whole number modulo 2^64.
func lowBits(c constant.Value) uint64 {
	bits, _ := constant.Uint64Val(constant.BinaryOp(c, token.AND, constant.MakeUint64(math.MaxUint64)))
	return bits
}
