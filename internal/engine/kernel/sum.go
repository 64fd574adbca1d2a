package kernel

import (
	"math"

	"github.com/massdebug/massdebug/ecs"
)

// Sum adds up floats, and keeps the rounding errors beside the total. Its value is therefore almost always the
// exact sum, rounded once, whatever the order of the terms. That matters to a test that a total is conserved,
// since an ECS reorders its rows. The zero value is an empty sum.
type Sum struct{ rounded, lost float64 }

// Add adds one term, by Knuth's TwoSum.
func (s *Sum) Add(x float64) {
	next := s.rounded + x
	taken := next - s.rounded
	s.lost += (s.rounded - (next - taken)) + (x - taken)
	s.rounded = next
}

// AddSum adds the terms of another sum.
func (s *Sum) AddSum(other Sum) {
	s.Add(other.rounded)
	s.lost += other.lost
}

// Value returns the sum. It is a NaN or an infinity if plain addition would give one.
func (s Sum) Value() float64 {
	if math.IsNaN(s.lost) || math.IsInf(s.lost, 0) {
		return s.rounded
	}
	return s.rounded + s.lost
}

// LaneSums is a [Sum] for each lane of a group, so that the additions can overlap. The zero value is empty.
type LaneSums struct{ rounded, lost [LaneGroup]float64 }

// AddFloats adds n rows of float64s. n must be a positive multiple of LaneGroup. The assembly and the Go twin add in
// the same order.
func (s Set) AddFloats(sums *LaneSums, values ecs.Column, n int) {
	if s.avx2 {
		addFloatsAVX2(sums, values, n)
		return
	}
	for row := range n {
		lane := row % LaneGroup
		sum := Sum{sums.rounded[lane], sums.lost[lane]}
		sum.Add(*At[float64](values, row))
		sums.rounded[lane] = sum.rounded
		sums.lost[lane] = sum.lost
	}
}

// TrySum sets sums to what AddFloats would make of n rows of any format, without loading them into lanes first. It
// reports false, and leaves the sums empty, if it has no such short cut.
//
// Floats of 32 bits seldom lose anything in a float64. So it adds those without keeping the errors, and then asks the
// processor whether it had to round.
func (s Set) TrySum(sums *LaneSums, values ecs.Column, f Format, n int) bool {
	*sums = LaneSums{}
	switch {
	case f == Float64:
		s.AddFloats(sums, values, n)
		return true
	case s.avx2 && f == Format{Float, 4}:
		return sumSinglesAVX2(sums, values, n)
	case s.avx2 && f == Format{Signed, 4}:
		return sumInt32sAVX2(sums, values, n)
	}
	return false
}

// SumHalves returns the sums of the low and of the high 32 bits of n rows of 8 bytes, after flipping some bits of
// each row. No addition can carry, for up to a block of rows.
func (s Set) SumHalves(values ecs.Column, flip uint64, n int) (lows, highs uint64) {
	done := s.wholeGroups(n)
	if done > 0 {
		lows, highs = sumHalvesAVX2(values, flip, done)
	}
	for row := done; row < n; row++ {
		x := *At[uint64](values, row) ^ flip
		lows += uint64(uint32(x))
		highs += x >> 32
	}
	return lows, highs
}

// AddTo adds all the lanes' sums to one.
func (sums *LaneSums) AddTo(total *Sum) {
	for i := range LaneGroup {
		total.AddSum(Sum{sums.rounded[i], sums.lost[i]})
	}
}
