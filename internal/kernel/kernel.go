// Package kernel holds the loops that touch every row: each in AVX2, and in portable Go that
// gives the same result.
//
// A kernel reads one block of a column, given as the address of its first value and the stride
// between values, and relies on all n values being readable. It reads no byte past the last. The
// assembly takes whole words of 64 rows, and the Go twin finishes the tail.
package kernel

// Set selects the AVX2 or the portable kernels. The zero value is portable.
type Set struct{ avx2 bool }

// Best returns the fastest kernels that this CPU and build can run.
func Best() Set { return Set{avx2: hasAVX2()} }

// Name returns "avx2" or "go".
func (s Set) Name() string {
	if s.avx2 {
		return "avx2"
	}
	return "go"
}

// maxGatherStride keeps the offsets of a gather's lanes within 32 bits.
const maxGatherStride = 1 << 24
