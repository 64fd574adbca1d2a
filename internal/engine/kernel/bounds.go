package kernel

import (
	"math"
	"slices"
)

// Box is the points from Lo to Hi.
type Box struct{ Lo, Hi [3]float32 }

// Bounds grows a box around the points that are within a fence, and counts them.
type Bounds struct {
	Inside, NonFinite int

	fence Box
	// Each lane has a box of its own, until Box joins them.
	lo, hi [3][8]float32
}

// Reset starts again, with a fence that must be finite.
func (b *Bounds) Reset(fence Box) {
	*b = Bounds{fence: fence}
	for axis := range 3 {
		for lane := range 8 {
			b.lo[axis][lane], b.hi[axis][lane] = float32(math.Inf(1)), float32(math.Inf(-1))
		}
	}
}

// Add takes in bounds that had the same fence.
func (b *Bounds) Add(other *Bounds) {
	b.Inside, b.NonFinite = b.Inside+other.Inside, b.NonFinite+other.NonFinite
	box := other.Box()
	for axis := range 3 {
		b.lo[axis][0], b.hi[axis][0] = min(b.lo[axis][0], box.Lo[axis]), max(b.hi[axis][0], box.Hi[axis])
	}
}

// Box returns the smallest around the points inside, if there are any. It has no -0, since which of
// two zeros is kept depends on the order of the points.
func (b *Bounds) Box() (box Box) {
	for axis := range 3 {
		box.Lo[axis], box.Hi[axis] = slices.Min(b.lo[axis][:])+0, slices.Max(b.hi[axis][:])+0
	}
	return box
}

// Bound adds points to bounds.
func (s Set) Bound(b *Bounds, points *Points) {
	done := 0
	if s.avx2 && points.n >= 8 {
		done = points.n &^ 7
		boundAVX2(b, points, done)
	}
	for i := b.skipInside(points, done); i < points.n; i = b.skipInside(points, i+1) {
		switch x, y, z := points.at(i); {
		case b.fence.contains(x, y, z):
			b.Inside++
			for axis, value := range [...]float32{x, y, z} {
				b.lo[axis][0], b.hi[axis][0] = min(b.lo[axis][0], value), max(b.hi[axis][0], value)
			}
		case !isFinite(x, y, z):
			b.NonFinite++
		}
	}
}

// skipInside counts the points that the first lane's box holds already, as it soon does nearly all,
// and returns the first other one.
func (b *Bounds) skipInside(points *Points, from int) int {
	x0, y0, z0, x1, y1, z1 := b.lo[0][0], b.lo[1][0], b.lo[2][0], b.hi[0][0], b.hi[1][0], b.hi[2][0]
	xs, ys, zs, i := points.axis(0), points.axis(1), points.axis(2), from
	for end := points.n; i < end; i++ {
		x, y, z := *At[float32](xs, i), *At[float32](ys, i), *At[float32](zs, i)
		if inside := x >= x0 && x <= x1 && y >= y0 && y <= y1 && z >= z0 && z <= z1; !inside {
			break
		}
	}
	b.Inside += i - from
	return i
}

func (b *Box) contains(x, y, z float32) bool {
	return x >= b.Lo[0] && x <= b.Hi[0] && y >= b.Lo[1] && y <= b.Hi[1] && z >= b.Lo[2] && z <= b.Hi[2]
}
