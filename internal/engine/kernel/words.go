package kernel

import (
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// AddMultiples adds factor times the value in row i to sums[i]. The values have 1, 2, 4 or 8 bytes.
func AddMultiples(sums []uint64, values ecs.Column, size uintptr, factor uint64) {
	switch size {
	case 8:
		addMultiples[uint64](sums, values, factor)
	case 4:
		addMultiples[uint32](sums, values, factor)
	case 2:
		addMultiples[uint16](sums, values, factor)
	default:
		addMultiples[uint8](sums, values, factor)
	}
}

func addMultiples[T constraints.Unsigned](sums []uint64, values ecs.Column, factor uint64) {
	for i := range sums {
		sums[i] += uint64(*At[T](values, i)) * factor
	}
}

// EqualWords compares up to 64 words, and returns a mask in which bit i is set if a[i] == b[i].
func EqualWords(a, b []uint64) (equal uint64) {
	b = b[:len(a)]
	if len(a) == 64 && *(*[64]uint64)(a) == *(*[64]uint64)(b) {
		return ^uint64(0)
	}
	for i := range a {
		equal = 2*equal + OneIf(a[i] == b[i])
	}
	return bits.Reverse64(equal) >> (64 - len(a))
}

// NarrowToDifferent removes the rows whose first size bytes are the same in two columns.
func NarrowToDifferent(a, b ecs.Column, size uintptr, rows *Bits) {
	for i, word := range rows {
		if word == 0 {
			continue
		}
		first := 64 * i
		length := uintptr(bits.Len64(word)) * size // in bytes, through the word's last row
		packed := a.Stride == size && b.Stride == size
		if packed && string(Bytes(a, first, length)) == string(Bytes(b, first, length)) {
			rows[i] = 0
			continue
		}
		for ; word != 0; word &= word - 1 {
			row := first + bits.TrailingZeros64(word)
			same := string(Bytes(a, row, size)) == string(Bytes(b, row, size))
			rows[i] &^= OneIf(same) << (row % 64)
		}
	}
}
