package types

import (
	"encoding/binary"
	"math/big"
)

// maxBigBytes bounds a big number that is read, since printing one takes quadratic time.
const maxBigBytes = 4 << 10

// IsBig reports whether the type is one of the numbers of math/big.
func (t *Type) IsBig() bool { return t.Standard >= BigInt && t.Standard <= BigFloat }

// Big returns a big number exactly. If it is infinite or too long to read, exact is nil, and only
// its sign is known.
func (v Value) Big() (exact *big.Rat, sign int) {
	switch v.Type.Standard {
	case BigRat:
		a, sign := v.named("a").Big()
		b, _ := v.named("b").Big()
		if a == nil || b == nil {
			return nil, sign
		}
		if b.Sign() != 0 { // a denominator of 0 stands for 1
			a.Quo(a, b)
		}
		return a, sign
	case BigFloat:
		if f := v.bigFloat(); f != nil {
			exact, _ = f.Rat(nil)
		}
	default:
		if n := magnitude(v.named("abs")); n != nil && v.named("neg").Bits() != 0 {
			exact = new(big.Rat).SetInt(n.Neg(n))
		} else if n != nil {
			exact = new(big.Rat).SetInt(n)
		}
	}
	return exact, 1 - 2*int(v.named("neg").Bits()&1)
}

// magnitude reads words that start with the lowest.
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

// bigFloat returns nil for a number that is too long to read, by its mantissa or its exponent.
func (v Value) bigFloat() *big.Float {
	const finite, infinite = 1, 2
	f, mantissa, negative := new(big.Float), magnitude(v.named("mant")), v.named("neg").Bits() != 0
	switch form := v.named("form").Bits(); {
	case form == infinite:
		return f.SetInf(negative)
	case form == finite && mantissa == nil:
		return nil
	case form == finite:
		f.SetMantExp(new(big.Float).SetInt(mantissa), int(int32(v.named("exp").Bits()))-mantissa.BitLen())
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

// RoundToBig rounds a constant to the precision of a big.Float, so that one which prints as 0.1 equals
// 0.1. For any other big number it returns the constant.
func (v Value) RoundToBig(constant *big.Rat) *big.Rat {
	if v.Type.Standard != BigFloat || v.named("prec").Bits() == 0 {
		return constant
	}
	rounded, _ := new(big.Float).SetPrec(v.precision()).SetRat(constant).Rat(nil)
	return rounded
}

func (v Value) precision() uint { return uint(min(max(v.named("prec").Bits(), 1), 8*maxBigBytes)) }
