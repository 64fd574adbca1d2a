package kernel

// The multipliers of Scramble: the fractions of the golden ratio and of the square root of 2.
const (
	scrambleFirst  = 0x9e3779b9
	scrambleSecond = 0x6a09e667
)

// Scramble permutes the 32-bit numbers, so that the order of the results owes nothing to that of x.
func Scramble(x uint32) uint32 {
	x *= scrambleFirst
	return (x ^ x>>15) * scrambleSecond
}

// Fold makes 32 bits of 64. It leaves a number that has no more as it is.
func Fold(x uint64) uint32 { return uint32(x) + uint32(x>>32)*scrambleSecond }
