package kernel

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// Ball is a centre and a squared radius.
type Ball struct{ X, Y, Z, Radius2 float32 }

// Distance2 returns the squared distance from the centre to a point. Each product is rounded, because
// otherwise arm64 would fuse it with the addition, and disagree about points on the boundary.
func (b *Ball) Distance2(x, y, z float32) float32 {
	x -= b.X
	y -= b.Y
	z -= b.Z
	return float32(x*x) + float32(y*y) + float32(z*z)
}

// Contains reports whether a point is in or on the ball. A point with a NaN is in no ball.
func (b *Ball) Contains(p drawq.Vec3) bool { return b.Distance2(p.X, p.Y, p.Z) <= b.Radius2 }

// Within sets out to the rows whose point is in or on the ball. The column holds n points of three float32s.
func (s Set) Within(points ecs.Column, n int, ball Ball, out *Bits) {
	done := 0
	if s.avx2 && points.Stride == 12 && n >= 64 {
		done = n / 64
		withinAVX2(At[[3]float32](points, 0), done, &ball, out)
	}
	clear(out[done:])
	for start := done * 64; start < n; start += 64 {
		var word uint64
		for i := min(start+64, n) - 1; i >= start; i-- {
			p := At[[3]float32](points, i)
			word = word<<1 | OneIf(ball.Distance2(p[0], p[1], p[2]) <= ball.Radius2)
		}
		out[start/64] = word
	}
}
