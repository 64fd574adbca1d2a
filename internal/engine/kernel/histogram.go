package kernel

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
)

// CountBits adds to counts[b] the number of the given rows whose value has bit b set. The n
// values have 1, 2 or 4 bytes each. Count an 8-byte value as two halves.
func (s Set) CountBits(values ecs.Column, size uintptr, n int, rows *Bits, counts *[32]int) {
	// A word of 64 rows adds at most 8 to each of the sums, which are single bytes.
	const wordsPerSum = 255 / 8
	done := 0
	for s.hasAssembly() && size == 4 && values.Stride < maxGatherStride && done < n/64 {
		words := min(wordsPerSum, n/64-done)
		var sums [8][8][4]uint8 // indexed by bit within a byte, then by lane, then by byte of the value
		countBits(From(values, done*64), words, &rows[done], &sums)
		for bit := range sums {
			var byte0, byte1, byte2, byte3 int
			for i := range sums[bit] {
				lane := &sums[bit][i]
				byte0 += int(lane[0])
				byte1 += int(lane[1])
				byte2 += int(lane[2])
				byte3 += int(lane[3])
			}
			counts[bit] += byte0
			counts[bit+8] += byte1
			counts[bit+16] += byte2
			counts[bit+24] += byte3
		}
		done += words
	}
	values = From(values, done*64)
	n -= done * 64
	switch {
	case n == 0:
	case size == 1:
		countBitsGo[uint8](values, n, rows[done:], counts)
	case size == 2:
		countBitsGo[uint16](values, n, rows[done:], counts)
	default:
		countBitsGo[uint32](values, n, rows[done:], counts)
	}
}

// countBitsGo is the Harley-Seal population count. It keeps 64 counters in bit-sliced form: bit b of
// planes[k] is binary digit k of counter b. A few logical operations then add a word to all 64 counters
// at once. Each word holds two 32-bit values, so counters b and b+32 both count bit b.
func countBitsGo[T uint8 | uint16 | uint32](values ecs.Column, n int, rows []uint64, counts *[32]int) {
	var planes [12]uint64 // a counter goes up to BlockRows/2
	var pairs [32]uint64
	for start := 0; start < n; start += 64 {
		loadPairs[T](From(values, start), min(64, n-start), rows[start/64], &pairs)
		ones := planes[0]
		twos := planes[1]
		fours := planes[2]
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
		planes[0] = ones
		planes[1] = twos
		planes[2] = fours
		var a, b, carry uint64
		a, planes[3] = add3(planes[3], eights[0], eights[1])
		b, planes[3] = add3(planes[3], eights[2], eights[3])
		carry, planes[4] = add3(planes[4], a, b)
		for k := 5; k < len(planes); k++ {
			plane := planes[k]
			planes[k] = plane ^ carry
			carry &= plane
		}
	}
	for k, plane := range planes {
		for ; plane != 0; plane &= plane - 1 {
			counts[bits.TrailingZeros64(plane)%32] += 1 << k
		}
	}
}

// add3 is a carry-save adder: it adds the three bits in each position separately.
func add3(a, b, c uint64) (carry, sum uint64) { return a&b | (a^b)&c, a ^ b ^ c }

// loadPairs packs up to 64 values into 32 words: row i in the low half of word i, and row i+32 in the
// high half. Rows that are not in the set become 0.
func loadPairs[T uint8 | uint16 | uint32](values ecs.Column, n int, rows uint64, pairs *[32]uint64) {
	if n < 64 || bits.OnesCount64(rows) < 32 {
		*pairs = [32]uint64{}
		for ; rows != 0; rows &= rows - 1 {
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
