package kernel

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
)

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
