package kernel

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// MaxPlanes is the most planes that can bound a view: as many as a frustum has.
const MaxPlanes = 6

// Volume is a convex region: the points that are inside every one of its planes.
type Volume []drawq.Plane

// Contains reports whether a point is in or on the volume.
func (v Volume) Contains(p drawq.Vec3) bool {
	for _, plane := range v {
		if !plane.Contains(p) {
			return false
		}
	}
	return true
}

// Inside sets out to the rows whose point is in or on a volume. The column holds n points of three
// float32s, and the volume must have at least one plane.
func (s Set) Inside(points ecs.Column, n int, v Volume, out *Bits) {
	done := 0
	if s.avx2 && points.Stride == 12 && n >= 64 {
		done = n / 64
		insideAVX2(At[[3]float32](points, 0), done, &v[0], len(v), out)
	}
	clear(out[done:])
	for start := done * 64; start < n; start += 64 {
		word := ^uint64(0)
		for k := 0; k < len(v) && word != 0; k++ {
			var inside uint64
			for i := min(start+64, n) - 1; i >= start; i-- {
				inside = inside<<1 | OneIf(v[k].Contains(*At[drawq.Vec3](points, i)))
			}
			word &= inside
		}
		out[start/64] = word
	}
}

// InsidePoints is like Inside, for a batch from LoadPoints. It sets one word of out for every 64 points.
func (s Set) InsidePoints(points *Points, v Volume, out []uint64) {
	out = out[:(points.n+63)/64]
	if !s.avx2 || len(out) == 0 {
		clear(out)
		for i := range points.n {
			x, y, z := points.at(i)
			out[i/64] |= OneIf(v.Contains(drawq.Vec3{X: x, Y: y, Z: z})) << (i % 64)
		}
		return
	}
	insidePointsAVX2(&points.axes, len(out), &v[0], len(v), &out[0])
	unusedBits := -points.n & 63
	out[len(out)-1] &= ^uint64(0) >> unusedBits
}
