package render

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
)

// vec is a point or a direction in the world. It uses float64 so that products of a frame's float32
// coordinates cannot overflow.
type vec struct{ x, y, z float64 }

func toVec(v drawq.Vec3) vec { return vec{float64(v.X), float64(v.Y), float64(v.Z)} }

func (v vec) add(w vec) vec       { return vec{v.x + w.x, v.y + w.y, v.z + w.z} }
func (v vec) sub(w vec) vec       { return vec{v.x - w.x, v.y - w.y, v.z - w.z} }
func (v vec) scale(s float64) vec { return vec{v.x * s, v.y * s, v.z * s} }
func (v vec) dot(w vec) float64   { return v.x*w.x + v.y*w.y + v.z*w.z }
func (v vec) length() float64     { return math.Sqrt(v.dot(v)) }
func (v vec) unit() vec           { return v.scale(1 / v.length()) }

func (v vec) cross(w vec) vec {
	return vec{v.y*w.z - v.z*w.y, v.z*w.x - v.x*w.z, v.x*w.y - v.y*w.x}
}

// box is the axis-aligned bounds of some items.
type box struct{ lo, hi vec }

func (b box) union(c box) box {
	return box{
		vec{min(b.lo.x, c.lo.x), min(b.lo.y, c.lo.y), min(b.lo.z, c.lo.z)},
		vec{max(b.hi.x, c.hi.x), max(b.hi.y, c.hi.y), max(b.hi.z, c.hi.z)},
	}
}

func (b box) center() vec { return b.lo.add(b.hi).scale(0.5) }

func (b box) corners() [8]vec {
	l, h := b.lo, b.hi
	return [8]vec{
		l, {h.x, l.y, l.z}, {l.x, h.y, l.z}, {h.x, h.y, l.z},
		{l.x, l.y, h.z}, {h.x, l.y, h.z}, {l.x, h.y, h.z}, h,
	}
}

// point is a position in the picture, in pixels from its top left corner.
type point struct{ x, y float64 }

func (p point) plus(dx, dy float64) point { return point{p.x + dx, p.y + dy} }

type segment struct{ from, to point }

// transposed swaps x and y.
func (s segment) transposed() segment {
	return segment{point{s.from.y, s.from.x}, point{s.to.y, s.to.x}}
}

// rect is an axis-aligned rectangle, in pixels.
type rect struct{ lo, hi point }

func (r rect) grown(by float64) rect { return rect{r.lo.plus(-by, -by), r.hi.plus(by, by)} }

// contains reports whether p is in or on r. It returns false if a coordinate is NaN.
func (r rect) contains(p point) bool {
	return p.x >= r.lo.x && p.x <= r.hi.x && p.y >= r.lo.y && p.y <= r.hi.y
}

// clip returns the part of s inside r, and false if there is none or s is not finite.
func (r rect) clip(s segment) (segment, bool) {
	if r.contains(s.from) && r.contains(s.to) {
		return s, true
	}
	if !s.clipX(r.lo.x, r.hi.x) {
		return s, false
	}
	// Clip y with the same routine, by swapping the axes.
	s = s.transposed()
	ok := s.clipX(r.lo.y, r.hi.y)
	s = s.transposed()
	r = r.grown(1) // allows for rounding errors
	return s, ok && r.contains(s.from) && r.contains(s.to)
}

// clipX clips s to the range of x from lo to hi, and reports whether any of s is left. A clipped end
// gets the limit itself as its x, because interpolating x would shrink a line 10^30 pixels long to a dot.
func (s *segment) clipX(lo, hi float64) bool {
	if max(s.from.x, s.to.x) < lo || min(s.from.x, s.to.x) > hi {
		return false
	}
	near, far := s.from, s.to
	if math.Abs(far.x) < math.Abs(near.x) {
		near, far = far, near
	}
	for _, end := range [...]*point{&s.from, &s.to} {
		if x := min(max(end.x, lo), hi); x != end.x {
			*end = point{x, near.y + (far.y-near.y)*(x-near.x)/(far.x-near.x)}
		}
	}
	return true
}
