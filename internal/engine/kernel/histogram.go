package kernel

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
)

// CountBits adds to counts[b] the number of the given rows whose value has bit b set. The n
// values have size 1, 2 or 4; count a wider one as two.
func (s Set) CountBits(values ecs.Column, size uintptr, n int, rows *Bits, counts *[32]int) {
	// A word adds at most 8 to each byte of the sums.
	const wordsPerSum = 255 / 8
	done := 0
	for s.avx2 && size == 4 && values.Stride < maxGatherStride && done < n/64 {
		words := min(wordsPerSum, n/64-done)
		var sums [8][8][4]uint8 // by bit within its byte, by lane, by byte
		countBitsAVX2(From(values, done*64), words, &rows[done], &sums)
		for bit := range sums {
			var a, b, c, d int
			for i := range sums[bit] {
				lane := &sums[bit][i]
				a, b, c, d = a+int(lane[0]), b+int(lane[1]), c+int(lane[2]), d+int(lane[3])
			}
			counts[bit] += a
			counts[bit+8] += b
			counts[bit+16] += c
			counts[bit+24] += d
		}
		done += words
	}
	for ; done*64 < n; done++ {
		countBitsGo(From(values, done*64), size, rows[done], counts)
	}
}

// countBitsGo counts one word of rows, eight bits to an addition.
func countBitsGo(values ecs.Column, size uintptr, rows uint64, counts *[32]int) {
	var a, b, c, d uint64
	for ; rows != 0; rows &= rows - 1 {
		x := Load(values, bits.TrailingZeros64(rows), size)
		a, b, c, d = a+spread[uint8(x)], b+spread[uint8(x>>8)], c+spread[uint8(x>>16)], d+spread[uint8(x>>24)]
	}
	for i, sum := range [...]uint64{a, b, c, d} {
		for bit := i * 8; sum != 0; bit, sum = bit+1, sum>>8 {
			counts[bit] += int(uint8(sum))
		}
	}
}

// spread moves bit i of its index to byte i.
var spread = func() (table [256]uint64) {
	for x := range table {
		for bit := range 8 {
			table[x] |= uint64(x>>bit&1) << (8 * bit)
		}
	}
	return table
}()
