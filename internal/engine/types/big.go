package types

import (
	"encoding/binary"
	"math/big"
)

// maxBigBytes limits the size of the big numbers that are read, since printing takes quadratic time.
const maxBigBytes = 4 << 10

// IsBig reports whether the type is one of the numbers of math/big.
func (t *Type) IsBig() bool { return t.Standard >= BigInt && t.Standard <= BigFloat }

// Big returns the exact value of a big number. If the number is infinite or too long to read, exact
// is nil and only the sign is known.
func (v Value) Big() (exact *big.Rat, sign int) {
	switch v.Type.Standard {
	case BigRat:
		numerator, sign := v.memberNamed("a").Big()
		denominator, _ := v.memberNamed("b").Big()
		if numerator == nil || denominator == nil {
			return nil, sign
		}
		if denominator.Sign() == 0 { // in a big.Rat, this stands for 1
			return numerator, sign
		}
		return numerator.Quo(numerator, denominator), sign
	case BigFloat:
		if f := v.bigFloat(); f != nil {
			exact, _ = f.Rat(nil)
		}
	default:
		if n := magnitude(v.memberNamed("abs")); n != nil {
			if v.memberNamed("neg").Bits() != 0 {
				n.Neg(n)
			}
			exact = new(big.Rat).SetInt(n)
		}
	}
	if v.memberNamed("neg").Bits()&1 != 0 {
		return exact, -1
	}
	return exact, 1
}

// magnitude reads a slice of words, least significant first. It returns nil if the slice is too long.
func magnitude(words Value) *big.Int {
	size := int(words.Type.Elem.Size)
	if words.Len() > maxBigBytes/size {
		return nil
	}
	var digits []byte
	for i := words.Len() - 1; i >= 0; i-- {
		word := binary.BigEndian.AppendUint64(nil, words.Index(i).Bits())
		digits = append(digits, word[8-size:]...)
	}
	return new(big.Int).SetBytes(digits)
}

// bigFloat returns a copy of a big.Float, or nil if its mantissa or its exponent is too large to read.
func (v Value) bigFloat() *big.Float {
	const finite, infinite = 1, 2 // values of the field form
	f := new(big.Float)
	mantissa := magnitude(v.memberNamed("mant"))
	negative := v.memberNamed("neg").Bits() != 0
	switch form := v.memberNamed("form").Bits(); {
	case form == infinite:
		return f.SetInf(negative)
	case form == finite && mantissa == nil:
		return nil
	case form == finite:
		exponent := int(int32(v.memberNamed("exp").Bits()))
		f.SetMantExp(new(big.Float).SetInt(mantissa), exponent-mantissa.BitLen())
		f.SetPrec(v.precision())
	}
	if exponent := f.MantExp(nil); exponent < -8*maxBigBytes || exponent > 8*maxBigBytes {
		return nil
	}
	if negative {
		f.Neg(f)
	}
	return f
}

// RoundToBig rounds a constant to the precision of v, so that a big.Float that prints as 0.1 equals
// the constant 0.1. If v is another kind of big number, it returns the constant unchanged.
func (v Value) RoundToBig(constant *big.Rat) *big.Rat {
	if v.Type.Standard != BigFloat || v.memberNamed("prec").Bits() == 0 {
		return constant
	}
	rounded, _ := new(big.Float).SetPrec(v.precision()).SetRat(constant).Rat(nil)
	return rounded
}

// precision returns the precision of a big.Float in bits, clamped to the range that is read.
func (v Value) precision() uint {
	bits := v.memberNamed("prec").Bits()
	return uint(min(max(bits, 1), 8*maxBigBytes))
}
