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
	switch values, n = From(values, done*64), n-done*64; {
	case n == 0:
	case size == 1:
		countBitsGo[uint8](values, n, rows[done:], counts)
	case size == 2:
		countBitsGo[uint16](values, n, rows[done:], counts)
	default:
		countBitsGo[uint32](values, n, rows[done:], counts)
	}
}

// countBitsGo is Harley and Seal's count. Bit b of planes[k] is digit k of the count of bit b, in two
// halves, so a few logical operations add 64 bits to their 64 counts at once.
func countBitsGo[T uint8 | uint16 | uint32](values ecs.Column, n int, rows []uint64, counts *[32]int) {
	var planes [12]uint64 // a half counts up to BlockRows/2
	var pairs [32]uint64
	for start := 0; start < n; start += 64 {
		loadPairs[T](From(values, start), min(64, n-start), rows[start/64], &pairs)
		ones, twos, fours := planes[0], planes[1], planes[2]
		var eights [4]uint64
		for i := range eights {
			x := pairs[8*i : 8*i+8 : 8*i+8]
			var a, b, c, d uint64
			a, ones = add3(ones, x[0], x[1])
			b, ones = add3(ones, x[2], x[3])
			c, twos = add3(twos, a, b)
			a, ones = add3(ones, x[4], x[5])
			b, ones = add3(ones, x[6], x[7])
			d, twos = add3(twos, a, b)
			eights[i], fours = add3(fours, c, d)
		}
		planes[0], planes[1], planes[2] = ones, twos, fours
		var a, b, carry uint64
		a, planes[3] = add3(planes[3], eights[0], eights[1])
		b, planes[3] = add3(planes[3], eights[2], eights[3])
		carry, planes[4] = add3(planes[4], a, b)
		for k := 5; k < len(planes); k++ {
			carry, planes[k] = planes[k]&carry, planes[k]^carry
		}
	}
	for k, plane := range planes {
		for ; plane != 0; plane &= plane - 1 {
			counts[bits.TrailingZeros64(plane)%32] += 1 << k
		}
	}
}

// add3 adds three bits in each position.
func add3(a, b, c uint64) (carry, sum uint64) { return a&b | (a^b)&c, a ^ b ^ c }

// loadPairs puts up to 64 values in the halves of words, with 0 for those not among the rows.
func loadPairs[T uint8 | uint16 | uint32](values ecs.Column, n int, rows uint64, pairs *[32]uint64) {
	if n < 64 || bits.OnesCount64(rows) < 32 {
		for *pairs = [32]uint64{}; rows != 0; rows &= rows - 1 {
			row := bits.TrailingZeros64(rows)
			pairs[row%32] |= uint64(*At[T](values, row)) << (row & 32)
		}
		return
	}
	upper := From(values, 32)
	for i := range pairs {
		pairs[i] = uint64(*At[T](values, i)) | uint64(*At[T](upper, i))<<32
	}
	for others := ^rows; others != 0; others &= others - 1 {
		row := bits.TrailingZeros64(others)
		pairs[row%32] &^= (1<<32 - 1) << (row & 32)
	}
}
