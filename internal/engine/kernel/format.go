package kernel

import (
	"math"

	"github.com/massdebug/massdebug/ecs"
)

// Class says how the bits of a number are to be read. A bool is Unsigned.
type Class uint8

// The classes.
const (
	Unsigned Class = iota
	Signed
	Float
)

// Format is how a number is stored. It maps each value to a key: a uint64 that sorts in the same order
// as the value. A test on a UID, a rank or a field of any type is then a range of keys. The keys are:
//
//	unsigned   the value
//	signed     the value, with the top bit of 64 flipped
//	float      as signed, once a negative value's other bits are flipped too
//
// So -0 has the key just below that of +0, and the keys of NaNs lie beyond the infinities.
type Format struct {
	Class Class
	Size  uintptr // 1, 2, 4 or 8
}

// Float64 is the format of computed numbers.
var Float64 = Format{Float, 8}

const topBit = 1 << 63

// AllBits returns a mask of the format's width.
func (f Format) AllBits() uint64 { return math.MaxUint64 >> f.spareBits() }

func (f Format) spareBits() uintptr { return (64 - 8*f.Size) & 63 }

// ZeroKey returns the key of 0. An integer's key is its value, widened to 64 bits, XOR this.
func (f Format) ZeroKey() uint64 { return OneIf(f.Class != Unsigned) << 63 }

// Widen extends an integer's bits to 64, by its sign if it has one.
func (f Format) Widen(bits uint64) uint64 {
	if f.Class == Unsigned {
		return bits
	}
	return uint64(int64(bits<<f.spareBits()) >> f.spareBits())
}

// IntegerKey is like Key, for integer formats only. It is small enough to be inlined.
func (f Format) IntegerKey(bits uint64) uint64 { return f.Widen(bits) ^ f.ZeroKey() }

// GatherKeys fills dst with the keys of the given rows of an integer column.
func (f Format) GatherKeys(values ecs.Column, rows []uint32, dst []uint64) {
	dst = dst[:len(rows)]
	zero := f.ZeroKey()
	switch {
	case f.Size == 8:
		gatherKeys[uint64](values, rows, dst, zero)
	case f == Format{Signed, 4}:
		gatherKeys[int32](values, rows, dst, zero)
	case f.Size == 4:
		gatherKeys[uint32](values, rows, dst, zero)
	default:
		for i, row := range rows {
			dst[i] = f.IntegerKey(Load(values, int(row), f.Size))
		}
	}
}

func gatherKeys[T int32 | uint32 | uint64](values ecs.Column, rows []uint32, dst []uint64, zero uint64) {
	for i, row := range rows {
		dst[i] = uint64(*At[T](values, int(row))) ^ zero
	}
}

// Key returns the key of a value, given its bits.
func (f Format) Key(bits uint64) uint64 {
	key := f.IntegerKey(bits)
	if f.Class == Float && key < topBit {
		key ^= f.AllBits() >> 1
	}
	return key
}

// FloatKey returns the key of a float, rounded to the format's size.
func (f Format) FloatKey(value float64) uint64 { return f.Key(f.floatBits(value)) }

func (f Format) floatBits(value float64) uint64 {
	if f.Size == 4 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// Float returns a value as the nearest float64, given its bits.
func (f Format) Float(bits uint64) float64 {
	switch {
	case f.Class == Unsigned:
		return float64(bits)
	case f.Class == Signed:
		return float64(int64(f.Widen(bits)))
	case f.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Limits returns the least and the greatest key, ignoring NaNs.
func (f Format) Limits() (lo, hi uint64) {
	switch f.Class {
	case Unsigned:
		return 0, f.AllBits()
	case Signed:
		hi = f.AllBits()>>1 ^ topBit
	default:
		hi = f.floatBits(math.Inf(1)) ^ topBit
	}
	return ^hi, hi
}

// Between returns the test for the keys from lo to hi inclusive. It reports false if no value of the
// format has such a key.
func (f Format) Between(lo, hi uint64) (Range, bool) {
	least, greatest := f.Limits()
	lo, hi = max(lo, least), min(hi, greatest)
	r := Range{Mask: math.MaxUint64, Lo: lo ^ f.ZeroKey(), Span: hi - lo}
	if f.Class == Float {
		r.Flip = f.AllBits() >> 1
	}
	return r, lo <= hi
}

// NonFinite returns the test for infinities and NaNs: the floats whose exponent bits are all set.
func (f Format) NonFinite() Range {
	exponent := f.floatBits(math.Inf(1))
	return Range{Mask: exponent, Lo: exponent}
}
