package kernel

import (
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// AddMultiples adds to each sum a multiple of its row's number, which has 1, 2, 4 or 8 bytes.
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

// EqualWords returns a bit for each of up to 64 words of a that b has in the same place.
func EqualWords(a, b []uint64) (equal uint64) {
	if b = b[:len(a)]; len(a) == 64 && *(*[64]uint64)(a) == *(*[64]uint64)(b) {
		return ^equal
	}
	for i := range a {
		equal = 2*equal + OneIf(a[i] == b[i])
	}
	return bits.Reverse64(equal) >> (64 - len(a))
}

// NarrowToDifferent removes the rows whose first size bytes are the same in two columns.
func NarrowToDifferent(a, b ecs.Column, size uintptr, rows *Bits) {
	for i, word := range rows {
		first, n := 64*i, uintptr(bits.Len64(word))
		if word != 0 && a.Stride == size && b.Stride == size && string(Bytes(a, first, n*size)) == string(Bytes(b, first, n*size)) {
			rows[i] = 0
			continue
		}
		for ; word != 0; word &= word - 1 {
			row := first + bits.TrailingZeros64(word)
			rows[i] &^= OneIf(string(Bytes(a, row, size)) == string(Bytes(b, row, size))) << (row % 64)
		}
	}
}
