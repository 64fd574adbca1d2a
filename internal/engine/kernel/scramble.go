package kernel

import "github.com/massdebug/massdebug/ecs"

// The multipliers of Scramble: the fractional parts of the golden ratio and of the square root of 2.
const (
	scrambleFirst  = 0x9e3779b9
	scrambleSecond = 0x6a09e667
)

// Scramble is a one-to-one hash of 32 bits. The order of its results is unrelated to that of its inputs.
func Scramble(x uint32) uint32 {
	x *= scrambleFirst
	return (x ^ x>>15) * scrambleSecond
}

// Fold hashes 64 bits to 32. A number that already fits in 32 bits is unchanged.
func Fold(x uint64) uint32 { return uint32(x) + uint32(x>>32)*scrambleSecond }

// MatchScrambled sets out to the rows whose value x has Scramble(Fold(x)) <= limit. The values have 4
// or 8 bytes.
func (s Set) MatchScrambled(values ecs.Column, size uintptr, n int, limit uint32, out *Bits) {
	done := 0
	if s.avx2 && size == 4 && n >= 64 && values.Stride < maxGatherStride {
		done = n / 64
		matchScrambledAVX2(values, done, limit, out)
	}
	clear(out[done:])
	if size == 4 {
		matchScrambledGo[uint32](values, done*64, n, limit, out)
	} else {
		matchScrambledGo[uint64](values, done*64, n, limit, out)
	}
}

func matchScrambledGo[T uint32 | uint64](values ecs.Column, first, n int, limit uint32, out *Bits) {
	for start := first; start < n; start += 64 {
		var word uint64
		for i := start; i < min(start+64, n); i++ {
			hash := Scramble(Fold(uint64(*At[T](values, i))))
			word |= OneIf(hash <= limit) << (i & 63)
		}
		out[start/64] = word
	}
}
