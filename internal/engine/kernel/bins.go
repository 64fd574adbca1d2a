package kernel

import "math"

// Extremes and Spread read the first n lanes as floats. n must be a positive multiple of LaneGroup.

// Extremes returns the least and the greatest lane, and reports whether all lanes are finite. If any
// is not, lo and hi are meaningless.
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

// Bins describes up to 256 histogram bins of equal width. A value's position, in bins from the start
// of the first, is (value - Lo) * PerUnit.
type Bins struct {
	Lo, PerUnit float64
	Count       int32
}

// Spread computes positions in fixed point, with binShift fractional bits.
const (
	binShift = 20
	// BinMargin is a distance in bins. Spread leaves it to the caller to decide the bin of a value that
	// is this close to an edge.
	BinMargin = 2.0 / (1 << binShift)
)

// Spread writes each lane's bin to out, and returns the sum of the lanes. The values must lie within
// the range of the bins. Spread sets unsure to the lanes within BinMargin of an edge between two bins.
// The assembly and the Go twin add in the same order, so their sums are equal.
func (s Set) Spread(l *Lanes, n int, b *Bins, out *[LaneCount]int32, unsure *LaneSet) (sum float64) {
	const (
		halfBin      = 1 << (binShift - 1)
		fractionMask = 1<<binShift - 1
		margin       = 2 // BinMargin, in fixed point
	)
	unsure.Clear()
	scale := b.PerUnit * (1 << binShift)
	lastMiddle := b.Count<<binShift - halfBin
	if s.avx2 {
		return spreadAVX2(l, n, b.Lo, scale, lastMiddle, out, unsure)
	}
	var sums [LaneGroup]float64
	for i, x := range l.Floats()[:n] {
		// Clamping to the middles of the outer bins keeps the two outer edges from counting as unsure.
		position := min(max(int32((x-b.Lo)*scale), halfBin), lastMiddle) + margin
		sums[i%LaneGroup] += x
		out[i] = position >> binShift
		unsure[i/64] |= OneIf(position&fractionMask < 2*margin) << (i % 64)
	}
	return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}
