package battle

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
)

// Quat is a rotation as a quaternion of any length. Quat{W: 1} faces along X. The zero value is no
// rotation at all: shapes that need one are dropped and counted.
type Quat struct{ X, Y, Z, W float32 }

// axes returns where the rotation takes X, Y and Z. It works in float64, where no square can
// overflow, and rounds each product so that arm64 cannot fuse it into a sum.
func (q *Quat) axes() (forward, right, up drawq.Vec3) {
	x, y, z, w := float64(q.X), float64(q.Y), float64(q.Z), float64(q.W)
	if zz, ww := float64(z*z), float64(w*w); x == 0 && y == 0 && zz+ww > 0 && zz+ww <= math.MaxFloat64 {
		// What stands on the ground only turns about Z.
		k := 2 / (zz + ww)
		cos, sin := 1-float32(k*zz), float32(k*float64(w*z))
		return drawq.Vec3{X: cos, Y: sin}, drawq.Vec3{X: -sin, Y: cos}, drawq.Vec3{Z: 1}
	}
	xx, yy, zz := float64(x*x), float64(y*y), float64(z*z)
	xy, xz, yz := float64(x*y), float64(x*z), float64(y*z)
	wx, wy, wz := float64(w*x), float64(w*y), float64(w*z)
	k := 2 / (xx + yy + zz + float64(w*w)) // normalises; at length 0 it makes every axis NaN
	forward = drawq.Vec3{X: 1 - float32(k*(yy+zz)), Y: float32(k * (xy + wz)), Z: float32(k * (xz - wy))}
	right = drawq.Vec3{X: float32(k * (xy - wz)), Y: 1 - float32(k*(xx+zz)), Z: float32(k * (yz + wx))}
	up = drawq.Vec3{X: float32(k * (xz + wy)), Y: float32(k * (yz - wx)), Z: 1 - float32(k*(xx+yy))}
	return forward, right, up
}

// upright returns the up axis, or the world's for a broken rotation, so that the body still shows.
func (q *Quat) upright() drawq.Vec3 {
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

// atan2 is within 1e-7 of math.Atan2, whose last bits differ between platforms.
func atan2(y, x float64) float64 {
	absX, absY := math.Abs(x), math.Abs(y)
	if absX == 0 && absY == 0 {
		return 0
	}
	t, angle := min(absX, absY)/max(absX, absY), 0.0
	if t > math.Sqrt2-1 { // turn back by 45°, to where the Taylor series converges quickly
		t, angle = (t-1)/(t+1), math.Pi/4
	}
	square, sum := float64(t*t), 0.0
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
