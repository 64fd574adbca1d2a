package drawq

import "math"

const (
	sphereSegments = 12
	circleSegments = 48
	// A barb's length and sideways spread, as fractions of its arrow's length.
	barbLength = 0.2
	barbSpread = 0.08
)

// Segment is a straight line.
type Segment struct{ From, To Vec3 }

// AppendOutline appends the lines that draw the item, for renderers that can only draw lines.
// A String has none. In a flat space, a sphere or capsule is its silhouette.
func (it *Item) AppendOutline(dst []Segment, space Space) []Segment {
	switch it.Shape {
	case Sphere:
		if space.Flat {
			return appendRing(dst, it.Pos, Vec3{X: it.Radius}, Vec3{Y: it.Radius}, circleSegments)
		}
		return appendSphere(dst, it.Pos, space.UpVector(), it.Radius)
	case Line:
		return append(dst, Segment{it.Pos, it.End()})
	case Arrow:
		return appendArrow(dst, it.Pos, it.End(), space)
	case Circle:
		u, v := it.Axes()
		return appendRing(dst, it.Pos, u.Scale(it.Radius), v.Scale(it.Radius), circleSegments)
	case Capsule:
		return it.appendCapsule(dst, space)
	case Sector:
		return it.appendSector(dst, space)
	default:
		return dst
	}
}

// appendSphere draws 5 rings and 12 meridians, 30° apart.
func appendSphere(dst []Segment, center, up Vec3, radius float32) []Segment {
	u, v := perpendiculars(up)
	u, v = u.Scale(radius), v.Scale(radius)
	up = up.Scale(radius)
	for i := range sphereSegments / 2 {
		angle := 2 * math.Pi * float64(i) / sphereSegments
		dst = appendRing(dst, center, onEllipse(Vec3{}, u, v, angle), up, sphereSegments)
		if i > 0 {
			sin, cos := math.Sincos(angle)
			dst = appendRing(dst, center.Add(up.Scale(float32(cos))),
				u.Scale(float32(sin)), v.Scale(float32(sin)), sphereSegments)
		}
	}
	return dst
}

// appendArrow lays the barbs in the ground plane where it can, so that a top-down view shows them.
func appendArrow(dst []Segment, from, to Vec3, space Space) []Segment {
	shaft := to.Sub(from)
	u, v := space.Ground()
	side := shaft.Cross(u.Cross(v)).Normalize()
	if !side.Finite() {
		side = u
	}
	side = side.Scale(shaft.Length() * barbSpread)
	base := to.Sub(shaft.Scale(barbLength))
	return append(dst, Segment{from, to}, Segment{to, base.Add(side)}, Segment{to, base.Sub(side)})
}

// appendCapsule flattens the caps of a capsule that is shorter than it is wide.
func (it *Item) appendCapsule(dst []Segment, space Space) []Segment {
	axis := it.Axis()
	radius := abs(it.Radius)
	capHeight := min(radius, it.HalfHeight())
	dome := axis.Scale(capHeight)
	shaft := axis.Scale(it.HalfHeight() - capHeight)
	top, bottom := it.Pos.Add(shaft), it.Pos.Sub(shaft)
	u, v := perpendiculars(axis)
	u, v = u.Scale(radius), v.Scale(radius)

	profile := func(side Vec3) {
		dst = appendArc(dst, top, side, dome, 0, math.Pi, sphereSegments/2)
		dst = appendArc(dst, bottom, side, dome, math.Pi, math.Pi, sphereSegments/2)
		dst = append(dst, Segment{top.Add(side), bottom.Add(side)}, Segment{top.Sub(side), bottom.Sub(side)})
	}
	profile(u)
	if space.Flat && axis.Z == 0 {
		return dst
	}
	profile(v)
	dst = appendRing(dst, top, u, v, sphereSegments)
	return appendRing(dst, bottom, u, v, sphereSegments)
}

func (it *Item) appendSector(dst []Segment, space Space) []Segment {
	u, v := space.Ground()
	u, v = u.Scale(it.Radius), v.Scale(it.Radius)
	if it.Angle() >= fullTurn {
		return appendRing(dst, it.Pos, u, v, circleSegments)
	}
	sweep := float64(it.Angle())
	segments := max(1, int(math.Round(sweep/(2*math.Pi)*circleSegments)))
	first := len(dst)
	dst = appendArc(dst, it.Pos, u, v, float64(it.Yaw())-sweep/2, sweep, segments)
	return append(dst, Segment{it.Pos, dst[first].From}, Segment{it.Pos, dst[len(dst)-1].To})
}

func appendRing(dst []Segment, center, u, v Vec3, segments int) []Segment {
	dst = appendArc(dst, center, u, v, 0, 2*math.Pi, segments)
	dst[len(dst)-1].To = dst[len(dst)-segments].From // closed exactly, whatever the rounding
	return dst
}

func appendArc(dst []Segment, center, u, v Vec3, start, sweep float64, segments int) []Segment {
	from := onEllipse(center, u, v, start)
	for i := 1; i <= segments; i++ {
		to := onEllipse(center, u, v, start+sweep*float64(i)/float64(segments))
		dst = append(dst, Segment{from, to})
		from = to
	}
	return dst
}

func onEllipse(center, u, v Vec3, angle float64) Vec3 {
	sin, cos := math.Sincos(angle)
	return center.Add(u.Scale(float32(cos))).Add(v.Scale(float32(sin)))
}

// perpendiculars returns two unit vectors that are perpendicular to a unit axis and to each other. u lies
// in the XY plane.
func perpendiculars(axis Vec3) (u, v Vec3) {
	u = axis.Cross(Vec3{Z: 1}).Normalize()
	if !u.Finite() {
		u = Vec3{X: 1}
	}
	return u, axis.Cross(u)
}
