package search

import (
	"go/constant"
	"go/token"
	"math"

	"github.com/massdebug/massdebug/internal/kernel"
)

type class uint8

const (
	unsignedClass class = iota
	signedClass
	floatClass
)

// A domain is the values that a number can take. Each has a key, an integer that sorts as the
// value does: for an integer the value itself, for a float its bits as [kernel.Range] flips them.
type domain struct {
	class class
	size  uintptr
}

var (
	float64Domain = domain{floatClass, 8}
	one           = constant.MakeInt64(1)
)

// fitsFloat reports whether a float64 holds every value exactly.
func (d domain) fitsFloat() bool { return d.class == floatClass || d.size < 8 }

func (d domain) allBits() uint64 { return math.MaxUint64 >> (64 - 8*d.size) }

// limits returns the least and the greatest key, NaNs aside.
func (d domain) limits() (lowest, highest constant.Value) {
	switch d.class {
	case floatClass:
		return d.floatKey(math.Inf(-1)), d.floatKey(math.Inf(1))
	case signedClass:
		return constant.MakeInt64(^int64(d.allBits() >> 1)), constant.MakeUint64(d.allBits() >> 1)
	}
	return constant.MakeInt64(0), constant.MakeUint64(d.allBits())
}

func (d domain) floatKey(value float64) constant.Value {
	key := int64(math.Float64bits(math.Abs(value)))
	if d.size == 4 {
		key = int64(math.Float32bits(float32(math.Abs(value))))
	}
	if math.Signbit(value) {
		key = ^key
	}
	return constant.MakeInt64(key)
}

// around returns the greatest key whose value is below a constant, and the least above it. Either
// may lie outside the limits.
func (d domain) around(c constant.Value) (below, above constant.Value) {
	if d.class == floatClass {
		return d.aroundFloat(c)
	}
	lowest, highest := d.limits()
	switch {
	case constant.Compare(c, token.LSS, lowest):
		return step(lowest, token.SUB), lowest
	case constant.Compare(c, token.GTR, highest):
		return highest, step(highest, token.ADD)
	}
	whole := constant.MakeInt64(0) // c rounded towards 0; a tiny c has no numerator to ask for
	if numerator := constant.Num(c); numerator.Kind() == constant.Int {
		whole = constant.BinaryOp(numerator, token.QUO_ASSIGN, constant.Denom(c))
	}
	below, above = whole, whole
	if !constant.Compare(whole, token.LSS, c) {
		below = step(whole, token.SUB)
	}
	if !constant.Compare(whole, token.GTR, c) {
		above = step(whole, token.ADD)
	}
	return below, above
}

// aroundFloat first rounds the constant to the float's own precision, as Go does, so that a
// float32 which prints as 0.1 equals 0.1.
func (d domain) aroundFloat(c constant.Value) (below, above constant.Value) {
	value, _ := constant.Float64Val(c)
	if d.size == 4 {
		single, _ := constant.Float32Val(c)
		value = float64(single)
	}
	key := d.floatKey(value)
	switch {
	case math.IsInf(value, 1): // too large for the type, but still finite
		return step(key, token.SUB), key
	case math.IsInf(value, -1):
		return key, step(key, token.ADD)
	case value == 0:
		return constant.MakeInt64(-2), one // around -0 and +0
	}
	return step(key, token.SUB), step(key, token.ADD)
}

// rangeFor returns the test for "value op constant", given the keys around the constant. It is
// false if no value passes.
func (d domain) rangeFor(op token.Token, below, above constant.Value) (kernel.Range, bool) {
	lo, hi := d.limits()
	switch op {
	case token.LSS:
		hi = below
	case token.LEQ:
		hi = step(above, token.SUB)
	case token.GTR:
		lo = above
	case token.GEQ:
		lo = step(below, token.ADD)
	default:
		lo, hi = step(below, token.ADD), step(above, token.SUB)
	}
	r := kernel.Between(lowBits(lo), lowBits(hi))
	empty := constant.Compare(lo, token.GTR, hi)
	switch {
	case op == token.NEQ && empty:
		r, empty = kernel.Between(0, math.MaxUint64), false
	case op == token.NEQ: // the rest of the circle, which takes in the NaNs
		r = kernel.Between(lowBits(hi)+1, lowBits(lo)-1)
	}
	if d.class == floatClass {
		r.Flip = d.allBits() >> 1
	}
	return r, !empty
}

// nonFiniteRange passes the floats whose exponent bits are all set.
func nonFiniteRange(size uintptr) kernel.Range {
	exponent := math.Float64bits(math.Inf(1))
	if size == 4 {
		exponent = uint64(math.Float32bits(float32(math.Inf(1))))
	}
	return kernel.Range{Mask: exponent, Lo: exponent}
}

// passes is what a kernel computes for one number.
func passes(r kernel.Range, x uint64, size uintptr) bool {
	all := domain{size: size}.allBits()
	if x&all > all>>1 {
		x ^= r.Flip
	}
	return (x&r.Mask-r.Lo)&all <= r.Span&all
}

func step(key constant.Value, op token.Token) constant.Value { return constant.BinaryOp(key, op, one) }

// lowBits returns a whole number modulo 2^64.
func lowBits(c constant.Value) uint64 {
	bits, _ := constant.Uint64Val(constant.BinaryOp(c, token.AND, constant.MakeUint64(math.MaxUint64)))
	return bits
}
