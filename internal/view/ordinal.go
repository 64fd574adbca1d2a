package view

// The pointer arithmetic here relies on an offset from reflection being applied to its own type.

import (
	"math"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
)

const topBit = 1 << 63

// Ordinal reads a number field as a key: a uint64 that sorts as the number does.
type Ordinal struct {
	Field  schema.Field
	Number field.Number

	offset   uintptr
	direct   bool   // no pointer lies between the component and the number
	unused   uint8  // the bits of a uint64 that the number lacks
	bias     uint64 // topBit for a type with negative values
	flip     uint64 // see kernel.Range
	min, max uint64 // the keys of the type's extremes; NaNs lie outside
}

// NewOrdinal returns the reader of a bool, integer or float field.
func NewOrdinal(f schema.Field) (*Ordinal, error) {
	number, err := field.AsNumber(f.Path)
	if err != nil {
		return nil, err
	}
	o := &Ordinal{Field: f, Number: number, unused: uint8(64 - 8*number.Size)}
	o.offset, o.direct = number.Offset()
	all := ^uint64(0) >> o.unused
	lowest, highest := uint64(0), all
	switch {
	case number.IsFloat():
		highest = math.Float64bits(math.Inf(1))
		if number.Size == 4 {
			highest = uint64(math.Float32bits(float32(math.Inf(1))))
		}
		o.bias, o.flip, lowest = topBit, all>>1, highest|(all>>1+1)
	case number.Signed():
		o.bias, lowest, highest = topBit, all>>1+1, all>>1
	}
	o.min, o.max = o.keyOf(lowest), o.keyOf(highest)
	return o, nil
}

// Key returns the key in a component. It is false for a nil component or pointer, and for NaN.
func (o *Ordinal) Key(component unsafe.Pointer) (uint64, bool) {
	value := o.at(component)
	if value == nil {
		return 0, false
	}
	key := o.keyOf(kernel.Load(value, o.Number.Size))
	if o.flip != 0 && key == topBit-1 {
		key = topBit // -0 is 0
	}
	return key, o.min <= key && key <= o.max
}

// Int returns the value of an integer or bool field, or 0 where Key has none.
func (o *Ordinal) Int(component unsafe.Pointer) int {
	if key, ok := o.Key(component); ok {
		return int(key ^ o.bias)
	}
	return 0
}

// Candidates sets out to the rows whose key may lie from lo to hi. The rows whose key does are
// all among them; for an integer field with no pointer in its way, no others are.
func (o *Ordinal) Candidates(kernels kernel.Set, column ecs.Column, start, n int, lo, hi uint64, out *Bits) {
	if o.flip != 0 && lo == topBit {
		lo-- // -0
	}
	lo, hi = max(lo, o.min), min(hi, o.max)
	switch {
	case !column.Present() || lo > hi:
		out.Fill(0)
	case !o.direct:
		out.Fill(n)
	default:
		r := kernel.Between(lo^o.bias, hi^o.bias)
		r.Flip = o.flip
		kernels.Match(unsafe.Add(column.At(start), o.offset), column.Stride, o.Number.Size, n, r, out)
	}
}

func (o *Ordinal) at(component unsafe.Pointer) unsafe.Pointer {
	switch {
	case component == nil:
		return nil
	case o.direct:
		return unsafe.Add(component, o.offset)
	default:
		return o.Number.At(component)
	}
}

func (o *Ordinal) keyOf(bits uint64) uint64 {
	if o.bias == 0 {
		return bits
	}
	signed := int64(bits<<(o.unused&63)) >> (o.unused & 63)
	return uint64(signed) ^ uint64(signed>>63)&o.flip ^ topBit
}
