package drawq

import "fmt"

// Axis says which way is up.
type Axis uint8

// The up directions. YDown is the convention of screen pixels.
const (
	ZUp Axis = iota
	YUp
	YDown
)

// String returns "Z up", "Y up" or "Y down".
func (a Axis) String() string {
	if a > YDown {
		return fmt.Sprintf("Axis(%d)", uint8(a))
	}
	return [...]string{"Z up", "Y up", "Y down"}[a]
}

// Space describes a world's coordinates.
type Space struct {
	// Up is against gravity in three dimensions, and towards the top of the screen in two.
	Up Axis `json:"up"`
	// Flat marks a world that lies in the XY plane.
	Flat bool `json:"flat"`
	// LeftHanded marks a 3D world such as X forward, Y right, Z up.
	LeftHanded bool `json:"left_handed"`
	// Unit is the number of world units in a metre.
	Unit float32 `json:"unit"`
	// Origin is zero unless an origin was requested. A frame's points are relative to it, so add Origin
	// to a point to get the world's own coordinates.
	Origin [3]float64 `json:"origin,omitzero"`
}

// UpVector returns the unit vector that points up.
func (s Space) UpVector() Vec3 {
	switch {
	case s.Up == YDown:
		return Vec3{Y: -1}
	case s.Up == YUp || s.Flat:
		return Vec3{Y: 1}
	default:
		return Vec3{Z: 1}
	}
}

// Ground returns the axes of the ground plane. Yaw 0 points along u and grows towards v.
func (s Space) Ground() (u, v Vec3) {
	if s.Flat || s.Up == ZUp {
		return Vec3{X: 1}, Vec3{Y: 1}
	}
	return Vec3{X: 1}, Vec3{Z: 1}
}

// TopDown returns the world directions that point right and up in an unmirrored top-down view.
func (s Space) TopDown() (right, up Vec3) {
	right = Vec3{X: 1}
	switch {
	case s.Flat:
		return right, s.UpVector()
	case s.LeftHanded:
		return right, right.Cross(s.UpVector())
	default:
		return right, s.UpVector().Cross(right)
	}
}

// Camera is where a frame is seen from. The zero value is no camera.
type Camera struct {
	// Position is what distances are measured from.
	Position Vec3
	// Up points to the top of the screen; labels stack in the opposite direction. Any length will do.
	Up Vec3
}

// Valid reports whether the camera is finite and has an up direction.
func (c Camera) Valid() bool { return c.Position.Finite() && c.Up.Finite() && c.Up != Vec3{} }
