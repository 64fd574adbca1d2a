package pages

import (
	"iter"
	"math"
	"math/bits"
)

const (
	// PartBytes is the unit in which [Tracker.Written] answers.
	PartBytes = 4 << 10
	// PieceBytes is the most that one call of Written covers. It is also the size of a chunk in a recording, so the
	// file format fixes it.
	PieceBytes = 16 * PartBytes
)

// Parts has a bit for each PartBytes of a piece of memory.
type Parts uint16

// AllParts is the whole of a piece.
const AllParts Parts = math.MaxUint16

// PartsOf returns the parts of a piece that hold its bytes from start up to end.
func PartsOf(start, end int) Parts {
	first := start / PartBytes
	last := (end - 1) / PartBytes
	return Parts(2<<last - 1<<first)
}

// Runs yields the start and the end of each run of parts, in a piece of the given length.
func (p Parts) Runs(length int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for rest := uint32(p); rest != 0; {
			first := bits.TrailingZeros32(rest)
			end := first + bits.TrailingZeros32(^(rest >> first))
			if first*PartBytes >= length || !yield(first*PartBytes, min(end*PartBytes, length)) {
				return
			}
			rest &^= 1<<end - 1
		}
	}
}
