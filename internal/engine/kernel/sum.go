package kernel

import "math"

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

// AddLanes adds the first n lanes, as floats. n must be a positive multiple of LaneGroup. The assembly and the
// Go twin add in the same order.
func (s Set) AddLanes(sums *LaneSums, l *Lanes, n int) {
	if s.avx2 {
		addLanesAVX2(sums, l, n)
		return
	}
	for i := range LaneGroup {
		sum := Sum{sums.rounded[i], sums.lost[i]}
		for lane := i; lane < n; lane += LaneGroup {
			sum.Add(l.Floats()[lane])
		}
		sums.rounded[i] = sum.rounded
		sums.lost[i] = sum.lost
	}
}

// AddTo adds all the lanes' sums to one.
func (sums *LaneSums) AddTo(total *Sum) {
	for i := range LaneGroup {
		total.AddSum(Sum{sums.rounded[i], sums.lost[i]})
	}
}
