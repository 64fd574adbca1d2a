package battle

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
)

// Quat is a rotation as a quaternion of any length. Quat{W: 1} faces along X. The zero value is not
// a valid rotation: shapes that depend on it are dropped and counted.
type Quat struct{ X, Y, Z, W float32 }

// axes returns the rotated X, Y and Z axes. It works in float64, where no square can overflow, and
// rounds each product so that arm64 cannot fuse it into a sum.
func (q *Quat) axes() (forward, right, up drawq.Vec3) {
	x, y := float64(q.X), float64(q.Y)
	z, w := float64(q.Z), float64(q.W)
	zz := float64(z * z)
	ww := float64(w * w)
	if x == 0 && y == 0 && zz+ww > 0 && zz+ww <= math.MaxFloat64 {
		// Fast path: an entity that stands on the ground only turns about Z.
		k := 2 / (zz + ww)
		cos := 1 - float32(k*zz)
		sin := float32(k * float64(w*z))
		return drawq.Vec3{X: cos, Y: sin}, drawq.Vec3{X: -sin, Y: cos}, drawq.Vec3{Z: 1}
	}
	xx := float64(x * x)
	yy := float64(y * y)
	xy := float64(x * y)
	xz := float64(x * z)
	yz := float64(y * z)
	wx := float64(w * x)
	wy := float64(w * y)
	wz := float64(w * z)
	k := 2 / (xx + yy + zz + ww) // k normalises the quaternion. If the length is 0, every axis is NaN.
	forward = drawq.Vec3{X: 1 - float32(k*(yy+zz)), Y: float32(k * (xy + wz)), Z: float32(k * (xz - wy))}
	right = drawq.Vec3{X: float32(k * (xy - wz)), Y: 1 - float32(k*(xx+zz)), Z: float32(k * (yz + wx))}
	up = drawq.Vec3{X: float32(k * (xz + wy)), Y: float32(k * (yz - wx)), Z: 1 - float32(k*(xx+yy))}
	return forward, right, up
}

// upAxis returns the rotated Z axis. For an invalid rotation it returns the world's Z axis, so that
// the body is still drawn.
func (q *Quat) upAxis() drawq.Vec3 {
	if q.X != 0 || q.Y != 0 {
		if _, _, up := q.axes(); up.Finite() {
			return up
		}
	}
	return drawq.Vec3{Z: 1}
}

// yaw returns the heading in the ground plane, from X towards Y.
func (q *Quat) yaw() float32 {
	forward, _, _ := q.axes()
	return float32(atan2(float64(forward.Y), float64(forward.X)))
}

// atan2 approximates math.Atan2 to within 1e-7. Unlike math.Atan2, it gives the same bits on every
// platform.
func atan2(y, x float64) float64 {
	absX, absY := math.Abs(x), math.Abs(y)
	if absX == 0 && absY == 0 {
		return 0
	}
	t := min(absX, absY) / max(absX, absY)
	angle := 0.0
	if t > math.Sqrt2-1 {
		// Rotate back by 45°, into the range where the Taylor series converges quickly.
		t = (t - 1) / (t + 1)
		angle = math.Pi / 4
	}
	square := float64(t * t)
	sum := 0.0
	for _, term := range [...]float64{-1. / 15, 1. / 13, -1. / 11, 1. / 9, -1. / 7, 1. / 5, -1. / 3, 1} {
		sum = term + float64(sum*square)
	}
	angle += float64(sum * t)
	if absY > absX {
		angle = math.Pi/2 - angle
	}
	if x < 0 {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}
