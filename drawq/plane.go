package drawq

// Plane bounds a view. The points p with Normal·p + Offset ≥ 0 are inside, so Normal points inwards.
// Normal may have any length.
type Plane struct {
	Normal Vec3
	Offset float32
}

// Contains reports whether a point is on the plane or inside it. A point with a NaN is neither.
func (p Plane) Contains(point Vec3) bool { return p.Normal.Dot(point) >= -p.Offset }
