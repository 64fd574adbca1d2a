package kernel

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
)

// The kernels that matter most have a NEON routine as well as an AVX2 one. A build has at most one of the two, and
// the functions here call that one. Use them only for a Set that has assembly.

func matchBytes(values ecs.Column, words int, r *Range, out *Bits) {
	if hasNEON {
		matchBytesNEON(values, words, r, out)
	} else {
		matchBytesAVX2(values, words, r, out)
	}
}

// match32 ignores ahead on arm64, where the routines leave prefetching to the CPU.
func match32(values ecs.Column, words int, r *Range, out *Bits, ahead uintptr) {
	if hasNEON {
		match32NEON(values, words, r, out)
	} else {
		match32AVX2(values, words, r, out, ahead)
	}
}

func match64(values ecs.Column, words int, r *Range, out *Bits) {
	if hasNEON {
		match64NEON(values, words, r, out)
	} else {
		match64AVX2(values, words, r, out)
	}
}

func countBits(values ecs.Column, words int, rows *uint64, sums *[8][8][4]uint8) {
	if hasNEON {
		countBitsNEON(values, words, rows, sums)
	} else {
		countBitsAVX2(values, words, rows, sums)
	}
}

func unpack(dst *byte, masks, words []byte) (done, used int) {
	if hasNEON {
		return unpackNEON(dst, masks, words, &unpackShuffles)
	}
	return unpackAVX2(dst, masks, words, &unpackOrder)
}

// packBatch is how many groups packNEON takes at a time. It must be given a multiple of that.
const packBatch = 4

// byteShuffles is [laneOrders] for NEON, whose vectors have four words and are shuffled byte by byte. It is indexed
// by half a mask.
type byteShuffles struct {
	// sources has the source byte of each result byte. A negative one gives 0. It must be the first field.
	sources [16][16]int8
	// wordBytes has the size of the words that are present.
	wordBytes [16]uint8
}

var packShuffles, unpackShuffles = shufflesOf(&packOrder), shufflesOf(&unpackOrder)

func shufflesOf(orders *laneOrders) byteShuffles {
	var s byteShuffles
	for mask := range s.sources {
		for i := range int8(16) {
			s.sources[mask][i] = deltaWord*orders[mask][i/deltaWord] + i%deltaWord
		}
		s.wordBytes[mask] = uint8(deltaWord * bits.OnesCount(uint(mask)))
	}
	return s
}
