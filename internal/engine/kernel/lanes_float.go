package kernel

import (
	"go/token"
	"math"

	"github.com/massdebug/massdebug/ecs"
)

// These work on all 64 lanes as floats. Both sets round alike, and add in the same order.

// Load is [Lanes.Load].
func (s Set) Load(out *Lanes, values ecs.Column, f Format, n int) {
	switch {
	case !s.avx2 || n < LaneCount || f.Class != Float:
		out.Load(values, f, n)
	case f.Size == 4:
		loadSinglesAVX2(out, values)
	default:
		loadDoublesAVX2(out, values)
	}
}

// LoadFloats is Load and then [Lanes.ToFloats].
func (s Set) LoadFloats(out *Lanes, values ecs.Column, f Format, n int) {
	switch floats := out.Floats()[:n]; {
	case f == Format{Signed, 4} && s.avx2 && n == LaneCount:
		loadInt32sAVX2(out, values)
	case f == Format{Signed, 8}:
		convert[int64](values, floats)
	default:
		s.Load(out, values, f, n)
		out.ToFloats(f.Class)
	}
}

// LoadSquares is [Lanes.LoadSquares].
func (s Set) LoadSquares(out *Lanes, rows ecs.Column, offsets []uintptr, size uintptr, n int) {
	if s.avx2 && n == LaneCount && size == 4 && rows.Stride == 12 && len(offsets) == 3 && [3]uintptr(offsets) == [3]uintptr{0, 4, 8} {
		squaredDistancesAVX2(out, At[float32](rows, 0), &origins[0])
	} else {
		out.LoadSquares(rows, offsets, size, n)
	}
}

var origins [3 * LaneCount]float32

// Compute sets each lane of out to a op b, for one of + - * / and, on their bits, &. Out may be either of them.
func (s Set) Compute(out, a *Lanes, op token.Token, b *Lanes) {
	if s.avx2 {
		computeAVX2(out, a, b, int(op-token.ADD))
		return
	}
	result, x, y := out.Floats(), a.Floats(), b.Floats()
	switch op {
	case token.ADD:
		for i := range result {
			result[i] = x[i] + y[i]
		}
	case token.SUB:
		for i := range result {
			result[i] = x[i] - y[i]
		}
	case token.MUL:
		for i := range result {
			result[i] = x[i] * y[i]
		}
	case token.AND:
		for i := range out {
			out[i] = a[i] & b[i]
		}
	default:
		for i := range result {
			result[i] = x[i] / y[i]
		}
	}
}

// CompareFloats returns a bit for each lane in which a op b, for one of <, <=, == and !=.
func (s Set) CompareFloats(a *Lanes, op token.Token, b *Lanes) uint64 {
	if !s.avx2 {
		return compare[float64](a.Column(), op, b.Column(), LaneCount)
	}
	switch op {
	case token.LSS:
		return compareAVX2(a, b, 0)
	case token.LEQ:
		return compareAVX2(a, b, 1)
	case token.EQL:
		return compareAVX2(a, b, 2)
	}
	return ^compareAVX2(a, b, 2)
}

// Extremes returns the least and the greatest lane. They mean nothing unless all are finite.
func (s Set) Extremes(l *Lanes) (lo, hi float64, finite bool) {
	if s.avx2 {
		return extremesAVX2(l)
	}
	lo, hi = l.Floats()[0], l.Floats()[0]
	for _, x := range l.Floats() {
		if !(lo <= x && x <= hi) {
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	return lo, hi, math.Abs(lo) <= math.MaxFloat64 && math.Abs(hi) <= math.MaxFloat64
}

// Bins is a row of bins of equal width.
type Bins struct {
	// A value is (value - Lo) * PerUnit bins from the start. That is kept from 0.5 to Most.
	Lo, PerUnit, Most float64
	// Margin is how near to an edge, in bins, rounding could decide.
	Margin float64
}

// Spread finds the bins of finite lanes, and returns their sum and a bit for each that is within
// the margin of an edge.
func (s Set) Spread(l *Lanes, b *Bins, out *[LaneCount]int32) (sum float64, unsure uint64) {
	if s.avx2 {
		return spreadAVX2(l, b, out)
	}
	var sums [4]float64
	for i, x := range l.Floats() {
		at := float64((x - b.Lo) * b.PerUnit)
		if at < 0.5 {
			at = 0.5
		} else if at > b.Most {
			at = b.Most
		}
		out[i], sums[i%4] = int32(at-b.Margin), sums[i%4]+x
		unsure |= OneIf(out[i] != int32(at+b.Margin)) << i
	}
	return (sums[0] + sums[2]) + (sums[1] + sums[3]), unsure
}
