package render

import (
	"math"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
)

const (
	// Grid lines are at least this many pixels apart, at the target.
	minCell = 64
	// In perspective, the grid has this many lines on each side of the middle line.
	perspectiveLines = 12
)

// grid is a square lattice on the ground.
type grid struct {
	step float64
	// height is the grid's level along the zenith. It is 0 if the items' bounds include that level.
	// Otherwise it is the side of the bounds that is nearest to 0.
	height float64
	// lines is the number of lines on each side of the middle line.
	lines int
	// origin is the world point that the frame's positions are relative to. The lines are at round
	// world coordinates.
	origin vec
}

func (p *picture) newGrid(bounds box) grid {
	c := &p.camera
	a := bounds.lo.dot(c.zenith)
	b := bounds.hi.dot(c.zenith)
	bottom, top := min(a, b), max(a, b)
	g := grid{
		step:   roundUp(minCell / c.zoom),
		height: min(max(0, bottom), top),
		lines:  perspectiveLines,
	}
	origin := p.space.Origin
	asFloat32 := drawq.Vec3{X: float32(origin[0]), Y: float32(origin[1]), Z: float32(origin[2])}
	if asFloat32.Finite() {
		g.origin = vec{origin[0], origin[1], origin[2]}
	}
	if c.distance == 0 {
		g.lines = int(max(c.center.x, c.center.y)/minCell) + 2
	}
	return g
}

// roundUp rounds x up to 1, 2 or 5 times a power of ten.
func roundUp(x float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, factor := range [...]float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}

func (p *picture) drawGrid(g grid) {
	c := &p.camera
	p.drawGridLines(g, c.east, c.north)
	p.drawGridLines(g, c.north, c.east)
	if c.distance == 0 {
		p.numberGrid(g)
	}
}

// nearest returns the number of the line that crosses axis nearest to the target. Line 0 passes through
// the world's zero.
func (g grid) nearest(c *camera, axis vec) float64 {
	return math.Round(c.target.add(g.origin).dot(axis) / g.step)
}

// offset returns the point at which the line with that number crosses axis, in the frame's coordinates.
func (g grid) offset(axis vec, number float64) vec {
	return axis.scale(number*g.step - g.origin.dot(axis))
}

func (p *picture) drawGridLines(g grid, across, along vec) {
	c := &p.camera
	center := c.zenith.scale(g.height).add(g.offset(along, g.nearest(c, along)))
	half := along.scale(float64(g.lines) * g.step)
	for i := -g.lines; i <= g.lines; i++ {
		number := g.nearest(c, across) + float64(i)
		middle := center.add(g.offset(across, number))
		p.addLine(middle.sub(half), middle.add(half))
		if number == 0 {
			p.stroke(p.theme.axis, 1)
		} else {
			p.stroke(p.theme.grid, 1)
		}
	}
}

// numberGrid writes world coordinates along the bottom and right edges of a plan view.
func (p *picture) numberGrid(g grid) {
	c := &p.camera
	// line returns the pixel and the world coordinate of the ith line from the target.
	line := func(axis vec, i int) (point, string) {
		number := g.nearest(c, axis) + float64(i)
		sign := axis.x + axis.y + axis.z // the plan's north may be a negative world axis
		at := c.pixel(c.local(g.offset(axis, number)))
		return at, formatNumber(number * g.step * sign)
	}
	firstFreeX := float64(margin)
	for i := -g.lines; i <= g.lines; i++ {
		at, text := line(c.east, i)
		halfWidth := textWidth(text) / 2
		if at.x-halfWidth > firstFreeX && at.x+halfWidth < p.area.hi.x-margin {
			p.text(point{at.x, p.area.hi.y - 5}, text, p.theme.faint, true)
			firstFreeX = at.x + halfWidth + charWidth
		}
		at, text = line(c.north, i)
		if at.y > lineHeight && at.y < p.area.hi.y-axesBoxSide-margin {
			p.text(point{p.area.hi.x - 5 - textWidth(text), at.y + fontSize/3}, text, p.theme.faint, false)
		}
	}
}

// formatNumber uses 12 digits, which is enough for a millimetre on the Earth and hides float64's
// rounding errors.
func formatNumber(x float64) string {
	if x == 0 {
		return "0" // never -0
	}
	return strconv.FormatFloat(x, 'g', 12, 64)
}
