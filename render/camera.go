package render

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
)

const (
	fieldOfView = 45 * math.Pi / 180
	// fitFraction is how much of the picture a fitted view fills. The rest is left for labels.
	fitFraction = 0.86
	// emptySpan is how many metres a fitted view shows when the items are a single point.
	emptySpan = 10
	// nearFraction places the near plane, as a fraction of the distance from the eye to the target.
	nearFraction = 1e-4
)

// camera maps the world to the picture.
type camera struct {
	target             vec
	right, up, forward vec
	// east and north are the ground's axes: right and up in a plan view. zenith points out of the ground.
	east, north, zenith vec
	// zoom is the number of pixels per world unit, at the target.
	zoom float64
	// distance is from the eye to the target, or 0 in a plan view.
	distance float64
	// center is the middle of the picture, so it is also half of the picture's size.
	center point
}

func newCamera(view View, space drawq.Space, bounds box) camera {
	east, north := space.TopDown()
	c := camera{
		target: toVec(view.Target),
		east:   toVec(east),
		north:  toVec(north),
		zenith: toVec(space.UpVector()),
		center: point{float64(view.Width) / 2, float64(view.Height) / 2},
	}
	if space.Flat {
		c.zenith = c.east.cross(c.north)
	}
	fallbackSpan := float64(emptySpan)
	if hasUnit(space) {
		fallbackSpan *= float64(space.Unit)
	}
	if view.Perspective {
		c.aimPerspective(view, bounds, fallbackSpan)
	} else {
		c.aimPlan(view, bounds, fallbackSpan)
	}
	return c
}

func hasUnit(space drawq.Space) bool { return space.Unit > 0 && space.Unit <= math.MaxFloat32 }

func (c *camera) aimPlan(view View, bounds box, fallbackSpan float64) {
	c.right = c.east
	c.up = c.north
	c.forward = c.zenith.scale(-1)
	span := float64(view.Span)
	if span == 0 {
		if view.Target == (drawq.Vec3{}) {
			c.target = bounds.center()
		}
		for _, corner := range bounds.corners() {
			span = max(span, 2*c.halfWidthToFit(corner.sub(c.target)))
		}
	}
	if span == 0 {
		span = fallbackSpan
	}
	c.zoom = 2 * c.center.x / span
}

func (c *camera) aimPerspective(view View, bounds box, fallbackSpan float64) {
	focalLength := c.center.y / math.Tan(fieldOfView/2)
	if view.Eye != view.Target {
		sight := c.target.sub(toVec(view.Eye))
		c.face(sight.unit())
		c.distance = sight.length()
	} else {
		// Look from the south, from above and a little from the west, so that no axis hides another.
		sight := c.north.add(c.east.scale(0.35)).sub(c.zenith.scale(0.75))
		c.face(sight.unit())
		c.target = bounds.center()
		for _, corner := range bounds.corners() {
			offset := corner.sub(c.target)
			depthToFit := c.halfWidthToFit(offset) * focalLength / c.center.x
			c.distance = max(c.distance, depthToFit-offset.dot(c.forward))
		}
		if c.distance == 0 {
			c.distance = fallbackSpan
		}
	}
	c.zoom = focalLength / c.distance
}

// face turns the camera, keeping the horizon level.
func (c *camera) face(forward vec) {
	// The plan view's axes give the world's handedness, as 1 or -1.
	handedness := c.east.cross(c.north).dot(c.zenith)
	c.forward = forward
	c.right = c.east
	if side := forward.cross(c.zenith); side.length() > 1e-9 {
		c.right = side.unit().scale(handedness)
	}
	c.up = c.right.cross(forward).scale(handedness)
}

// halfWidthToFit returns half the width of the smallest view, centred on the target, that shows the
// point at offset from the target.
func (c *camera) halfWidthToFit(offset vec) float64 {
	horizontal := math.Abs(offset.dot(c.right))
	vertical := math.Abs(offset.dot(c.up))
	return max(horizontal, vertical*c.center.x/c.center.y) / fitFraction
}

// local converts a world point to camera coordinates: its distances right of, above and beyond the target.
func (c *camera) local(p vec) vec {
	p = p.sub(c.target)
	return vec{p.dot(c.right), p.dot(c.up), p.dot(c.forward)}
}

// near returns the z of a perspective view's near plane, in camera coordinates.
func (c *camera) near() float64 { return c.distance * (nearFraction - 1) }

// behind reports whether a point is behind the near plane. A plan view has no near plane.
func (c *camera) behind(local vec) bool { return c.distance > 0 && local.z < c.near() }

// zoomAt returns the number of pixels per world unit at a point in camera coordinates.
func (c *camera) zoomAt(local vec) float64 {
	if c.distance == 0 {
		return c.zoom
	}
	return c.zoom * c.distance / (c.distance + local.z)
}

func (c *camera) pixel(local vec) point {
	zoom := c.zoomAt(local)
	return c.center.plus(local.x*zoom, -local.y*zoom)
}

// project clips a world line to the near plane and converts it to pixels. It returns false if the
// whole line is behind that plane.
func (c *camera) project(from, to vec) (segment, bool) {
	a, b := c.local(from), c.local(to)
	if c.behind(a) {
		a, b = b, a
	}
	if c.behind(a) {
		return segment{}, false
	}
	if c.behind(b) {
		visibleFraction := (c.near() - a.z) / (b.z - a.z)
		b = a.add(b.sub(a).scale(visibleFraction))
		b.z = c.near()
	}
	return segment{c.pixel(a), c.pixel(b)}, true
}
