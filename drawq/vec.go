package drawq

import "math"

// Vec3 is a point or a direction in world units.
//
// Its methods round every product before adding. That stops the compiler from fusing the two on
// arm64, so every platform computes the same bits.
type Vec3 struct{ X, Y, Z float32 }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{X: v.X + w.X, Y: v.Y + w.Y, Z: v.Z + w.Z} }

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{X: v.X - w.X, Y: v.Y - w.Y, Z: v.Z - w.Z} }

// Scale returns v times s.
func (v Vec3) Scale(s float32) Vec3 {
	return Vec3{X: float32(v.X * s), Y: float32(v.Y * s), Z: float32(v.Z * s)}
}

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) float32 {
	return float32(v.X*w.X) + float32(v.Y*w.Y) + float32(v.Z*w.Z)
}

// Cross returns the cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		X: float32(v.Y*w.Z) - float32(v.Z*w.Y),
		Y: float32(v.Z*w.X) - float32(v.X*w.Z),
		Z: float32(v.X*w.Y) - float32(v.Y*w.X),
	}
}

// Length returns the Euclidean length.
func (v Vec3) Length() float32 { return float32(v.length64()) }

// Normalize returns v at length 1. The zero vector has no direction and gives NaN, so a shape
// built on it is dropped and counted.
func (v Vec3) Normalize() Vec3 {
	k := 1 / v.length64()
	return Vec3{X: float32(float64(v.X) * k), Y: float32(float64(v.Y) * k), Z: float32(float64(v.Z) * k)}
}

// Finite reports whether no coordinate is NaN or infinite.
func (v Vec3) Finite() bool { return v.poison() == 0 }

// length64 returns the length as a float64, in which it cannot overflow or underflow. The products are
// exact, so it does not matter whether the compiler fuses them with the additions.
func (v Vec3) length64() float64 {
	x := float64(v.X)
	y := float64(v.Y)
	z := float64(v.Z)
	return math.Sqrt(x*x + y*y + z*z)
}

// poison returns 0 for a finite vector and NaN otherwise, as x*0 does for a single number. NaN survives
// addition, so one branch on a sum of such values tests many numbers.
func (v Vec3) poison() float32 { return v.X*0 + v.Y*0 + v.Z*0 }
