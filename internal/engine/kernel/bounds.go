package kernel

import (
	"math"
	"slices"
)

// Box is an axis-aligned box, which includes its corners Lo and Hi.
type Box struct{ Lo, Hi [3]float32 }

// Bounds accumulates the bounding box of the points that lie within a fence, and counts those points.
type Bounds struct {
	Inside, NonFinite int

	fence Box
	// lo and hi are indexed by axis and then by SIMD lane. Each lane grows its own box, and Box merges them.
	lo, hi [3][8]float32
}

// Reset empties the bounds and sets the fence, which must be finite.
func (b *Bounds) Reset(fence Box) {
	*b = Bounds{fence: fence}
	for axis := range 3 {
		for lane := range 8 {
			b.lo[axis][lane] = float32(math.Inf(1))
			b.hi[axis][lane] = float32(math.Inf(-1))
		}
	}
}

// Add merges other into b. Both must have the same fence.
func (b *Bounds) Add(other *Bounds) {
	b.Inside += other.Inside
	b.NonFinite += other.NonFinite
	box := other.Box()
	for axis := range 3 {
		b.lo[axis][0] = min(b.lo[axis][0], box.Lo[axis])
		b.hi[axis][0] = max(b.hi[axis][0], box.Hi[axis])
	}
}

// Box returns the smallest box around the points inside the fence, if there are any. Adding 0 turns
// -0 into +0, since otherwise the sign of a zero would depend on the order of the points.
func (b *Bounds) Box() (box Box) {
	for axis := range 3 {
		box.Lo[axis] = slices.Min(b.lo[axis][:]) + 0
		box.Hi[axis] = slices.Max(b.hi[axis][:]) + 0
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
		x, y, z := points.at(i)
		switch {
		case b.fence.contains(x, y, z):
			b.Inside++
			for axis, value := range [...]float32{x, y, z} {
				b.lo[axis][0] = min(b.lo[axis][0], value)
				b.hi[axis][0] = max(b.hi[axis][0], value)
			}
		case !isFinite(x, y, z):
			b.NonFinite++
		}
	}
}

// skipInside returns the index of the next point that lies outside lane 0's box, and adds the points
// that it skips to b.Inside. The box soon holds nearly every point, so this is the fast path.
func (b *Bounds) skipInside(points *Points, from int) int {
	x0, x1 := b.lo[0][0], b.hi[0][0]
	y0, y1 := b.lo[1][0], b.hi[1][0]
	z0, z1 := b.lo[2][0], b.hi[2][0]
	xs := points.axis(0)
	ys := points.axis(1)
	zs := points.axis(2)
	i := from
	for end := points.n; i < end; i++ {
		x := *At[float32](xs, i)
		y := *At[float32](ys, i)
		z := *At[float32](zs, i)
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
