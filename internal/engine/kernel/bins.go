package kernel

import "math"

// Extremes and Spread take the first n lanes as floats, where n is a positive multiple of LaneGroup.

// Extremes returns the least and the greatest lane. They mean nothing unless all are finite.
func (s Set) Extremes(l *Lanes, n int) (lo, hi float64, finite bool) {
	if s.avx2 {
		return extremesAVX2(l, n)
	}
	lo, hi = l.Floats()[0], l.Floats()[0]
	for _, x := range l.Floats()[:n] {
		if !(lo <= x && x <= hi) {
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	return lo, hi, math.Abs(lo) <= math.MaxFloat64 && math.Abs(hi) <= math.MaxFloat64
}

// Bins is a row of up to 256 bins of equal width. A value is (value - Lo) * PerUnit bins from its start.
type Bins struct {
	Lo, PerUnit float64
	Count       int32
}

// A value's distance from the start of its Bins is taken in fixed point, with binShift bits after the point.
const (
	binShift = 20
	// BinMargin is how near to an edge, in bins, Spread leaves it to its caller to decide.
	BinMargin = 2.0 / (1 << binShift)
)

// Spread finds the bins of lanes that lie within the row, and returns their sum. It fills in which
// of them are unsure: those within BinMargin of an edge between two bins. Both sets add in the same order.
func (s Set) Spread(l *Lanes, n int, b *Bins, out *[LaneCount]int32, unsure *LaneSet) (sum float64) {
	const half, fraction = 1 << (binShift - 1), 1<<binShift - 1
	unsure.Clear()
	scale, most := b.PerUnit*(1<<binShift), b.Count<<binShift-half
	if s.avx2 {
		return spreadAVX2(l, n, b.Lo, scale, most, out, unsure)
	}
	var sums [LaneGroup]float64
	for i, x := range l.Floats()[:n] {
		at := min(max(int32((x-b.Lo)*scale), half), most) + 2
		out[i], sums[i%LaneGroup] = at>>binShift, sums[i%LaneGroup]+x
		unsure[i/64] |= OneIf(at&fraction < 4) << (i % 64)
	}
	return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}
