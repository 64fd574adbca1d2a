// Package kernel holds the loops that touch every row, and all of the engine's assembly. Each
// assembly routine has a Go twin that gives the same result.
//
//   - To test a field of each row, call [Set.Match] with a [Range], such as one from [Format.Between].
//   - To test points against a ball, call [Set.Within]; against planes, [Set.Inside].
//   - To count flags, call [Set.CountBits]; to sample rows by a hash, [Set.MatchScrambled].
//   - To compute with numbers, load them into [Lanes], one stretch of rows at a time; see [Bits.Stretches].
//   - To bound points or count them by cell, call [Set.LoadPoints], then [Set.Bound] or [Set.CountCells].
//   - To hash a column, call [Set.AddTerm].
//   - To take the difference of two ticks, call [Set.Pack]; to apply it, [Set.Unpack].
//
// A kernel reads the first n rows of a column, all of which must be readable. It never reads past
// the last row. The assembly handles whole words (64 rows) or whole groups of rows, and the Go twin
// handles the remainder.
package kernel

// Set selects the AVX2, the NEON or the portable kernels. The zero value is portable.
type Set struct {
	avx2  bool
	neon  bool    // only Match, CountBits, Pack and Unpack have NEON routines
	ahead uintptr // added to the address that Match prefetches; see PrefetchingNext
}

// Best returns the fastest kernels that this CPU and build can run.
func Best() Set { return Set{avx2: hasAVX2(), neon: hasNEON} }

func (s Set) hasAssembly() bool { return s.avx2 || s.neon }

// Name returns "avx2", "neon" or "go".
func (s Set) Name() string {
	if s.avx2 {
		return "avx2"
	}
	if s.neon {
		return "neon"
	}
	return "go"
}

// maxGatherStride keeps the offsets of a gather's lanes within 32 bits.
const maxGatherStride = 1 << 24
