package render

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
)

const (
	fieldOfView = 45 * math.Pi / 180
	// A fitted view fills this share of the picture, which leaves room for labels.
	fitShare = 0.86
	// Around a single point, a fitted view shows this many metres.
	emptySpan = 10
	// Lines are cut at this share of the distance from the eye to the target.
	nearShare = 1e-4
)

// camera maps the world to the picture.
type camera struct {
	target             vec
	right, up, forward vec
	// east and north span the ground as a plan view shows it, and zenith points out of it.
	east, north, zenith vec
	// zoom is the pixels in a world unit, at the target.
	zoom float64
	// distance is from the eye to the target, or 0 in a plan view.
	distance float64
	middle   point
}

func newCamera(view View, space drawq.Space, bounds box) camera {
	east, north := space.TopDown()
	c := camera{
		target: widen(view.Target),
		east:   widen(east), north: widen(north), zenith: widen(space.UpVector()),
		middle: point{float64(view.Width) / 2, float64(view.Height) / 2},
	}
	if space.Flat {
		c.zenith = c.east.cross(c.north)
	}
	fallback := float64(emptySpan)
	if hasUnit(space) {
		fallback *= float64(space.Unit)
	}
	if view.Perspective {
		c.aimPerspective(view, bounds, fallback)
	} else {
		c.aimPlan(view, bounds, fallback)
	}
	return c
}

func hasUnit(space drawq.Space) bool { return space.Unit > 0 && space.Unit <= math.MaxFloat32 }

func (c *camera) aimPlan(view View, bounds box, fallback float64) {
	c.right, c.up, c.forward = c.east, c.north, c.zenith.scale(-1)
	span := float64(view.Span)
	if span == 0 {
		if view.Target == (drawq.Vec3{}) {
			c.target = bounds.middle()
		}
		for _, corner := range bounds.corners() {
			span = max(span, 2*c.reachAcross(corner.sub(c.target)))
		}
	}
	if span == 0 {
		span = fallback
	}
	c.zoom = 2 * c.middle.x / span
}

func (c *camera) aimPerspective(view View, bounds box, fallback float64) {
	focal := c.middle.y / math.Tan(fieldOfView/2)
	if view.Eye != view.Target {
		sight := c.target.sub(widen(view.Eye))
		c.face(sight.unit())
		c.distance = sight.length()
	} else {
		// From the south, raised and a little to the west, so that no axis hides another.
		c.face(c.north.add(c.east.scale(0.35)).sub(c.zenith.scale(0.75)).unit())
		c.target = bounds.middle()
		for _, corner := range bounds.corners() {
			offset := corner.sub(c.target)
			c.distance = max(c.distance, c.reachAcross(offset)*focal/c.middle.x-offset.dot(c.forward))
		}
		if c.distance == 0 {
			c.distance = fallback
		}
	}
	c.zoom = focal / c.distance
}

// face turns the camera, keeping the horizon level.
func (c *camera) face(forward vec) {
	// The plan view's axes carry the handedness: this is 1 or -1.
	hand := c.east.cross(c.north).dot(c.zenith)
	c.forward, c.right = forward, c.east
	if side := forward.cross(c.zenith); side.length() > 1e-9 {
		c.right = side.unit().scale(hand)
	}
	c.up = c.right.cross(forward).scale(hand)
}

// reachAcross returns half the width of the smallest view around the target that fits offset.
func (c *camera) reachAcross(offset vec) float64 {
	return max(math.Abs(offset.dot(c.right)), math.Abs(offset.dot(c.up))*c.middle.x/c.middle.y) / fitShare
}

// local returns a world point as its distances right of, above and beyond the target.
func (c *camera) local(p vec) vec {
	p = p.sub(c.target)
	return vec{p.dot(c.right), p.dot(c.up), p.dot(c.forward)}
}

// near is the least depth that a perspective view shows.
func (c *camera) near() float64 { return c.distance * (nearShare - 1) }

func (c *camera) behind(local vec) bool { return c.distance > 0 && local.z < c.near() }

// zoomAt returns the pixels in a world unit at a local point.
func (c *camera) zoomAt(local vec) float64 {
	if c.distance == 0 {
		return c.zoom
	}
	return c.zoom * c.distance / (c.distance + local.z)
}

func (c *camera) pixel(local vec) point {
	zoom := c.zoomAt(local)
	return c.middle.plus(local.x*zoom, -local.y*zoom)
}

// project returns the picture of the part of a world line that is in front of the eye.
func (c *camera) project(from, to vec) (segment, bool) {
	a, b := c.local(from), c.local(to)
	if c.behind(a) {
		a, b = b, a
	}
	if c.behind(a) {
		return segment{}, false
	}
	if c.behind(b) {
		b = a.add(b.sub(a).scale((c.near() - a.z) / (b.z - a.z)))
		b.z = c.near()
	}
	return segment{c.pixel(a), c.pixel(b)}, true
}
