package kernel

import (
	"iter"
	"math/bits"
)

// LaneSet is a set of lanes. It shares memory with a [Bits], so removing a lane also removes its row.
type LaneSet [LaneCount / 64]uint64

// Stretches splits the set into stretches of LaneCount rows. It yields the first row and the lanes of
// each stretch that is not empty.
func (b *Bits) Stretches() iter.Seq2[int, *LaneSet] {
	return func(yield func(int, *LaneSet) bool) {
		for first := 0; first < BlockRows; first += LaneCount {
			if lanes := b.Stretch(first); lanes.End() > 0 && !yield(first, lanes) {
				return
			}
		}
	}
}

// Stretch returns the lanes of the stretch that starts at row first, a multiple of LaneCount.
func (b *Bits) Stretch(first int) *LaneSet { return (*LaneSet)(b[first/64:]) }

// End returns the highest lane in the set plus one, or 0 if the set is empty.
func (s *LaneSet) End() int {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i] != 0 {
			return 64*i + bits.Len64(s[i])
		}
	}
	return 0
}

// Count returns the number of lanes in the set.
func (s *LaneSet) Count() int { return countRows(s[:]) }

// Has reports whether a lane is in the set.
func (s *LaneSet) Has(lane int) bool { return s[uint(lane)/64]>>(uint(lane)%64)&1 != 0 }

// Remove takes a lane out.
func (s *LaneSet) Remove(lane int) { s[uint(lane)/64] &^= 1 << (uint(lane) % 64) }

// Keep removes the lanes that fail a test.
func (s *LaneSet) Keep(passes func(lane int) bool) { keepRows(s[:], passes) }

// Clear takes all lanes out.
func (s *LaneSet) Clear() { *s = LaneSet{} }

// All yields the lanes in ascending order. The loop may remove the lane that it is given.
func (s *LaneSet) All() iter.Seq[int] { return eachRow(s[:]) }
