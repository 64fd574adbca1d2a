package render

import (
	"math"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
)

const (
	// Grid lines are at least this many pixels apart, at the target.
	minCell = 64
	// The grid reaches this many lines each way in perspective.
	perspectiveLines = 12
)

// grid is a square lattice on the ground.
type grid struct {
	step float64
	// height is along the zenith: 0 if the items reach it, or else their nearest side.
	height float64
	// lines is how many lie on each side of the middle one.
	lines int
	// origin is what the frame's points are measured from. Lines are at round world coordinates.
	origin vec
}

func (p *picture) newGrid(bounds box) grid {
	c := &p.camera
	a, b := bounds.lo.dot(c.zenith), bounds.hi.dot(c.zenith)
	g := grid{step: roundUp(minCell / c.zoom), height: min(max(0, min(a, b)), max(a, b)), lines: perspectiveLines}
	if o := p.space.Origin; (drawq.Vec3{X: float32(o[0]), Y: float32(o[1]), Z: float32(o[2])}).Finite() {
		g.origin = vec{o[0], o[1], o[2]}
	}
	if c.distance == 0 {
		g.lines = int(max(c.middle.x, c.middle.y)/minCell) + 2
	}
	return g
}

// roundUp returns the first of 1, 2, 5, 10, 20… times a power of ten that is at least x.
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

// nearest returns the number of the line, across an axis, that is nearest to the target.
func (g grid) nearest(c *camera, axis vec) float64 {
	return math.Round(c.target.add(g.origin).dot(axis) / g.step)
}

// offset returns the way to a line, along the axis that it crosses.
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
	// coordinate is the world's own number: the plan's north may be a negative axis.
	line := func(axis vec, i int) (at point, coordinate string) {
		number := g.nearest(c, axis) + float64(i)
		return c.pixel(c.local(g.offset(axis, number))), formatNumber(number * g.step * (axis.x + axis.y + axis.z))
	}
	free := margin * 1.0
	for i := -g.lines; i <= g.lines; i++ {
		at, text := line(c.east, i)
		if half := textWidth(text) / 2; at.x-half > free && at.x+half < p.area.hi.x-margin {
			p.text(point{at.x, p.area.hi.y - 5}, text, p.theme.faint, true)
			free = at.x + half + charWidth
		}
		if at, text = line(c.north, i); at.y > lineHeight && at.y < p.area.hi.y-axesRoom-margin {
			p.text(point{p.area.hi.x - 5 - textWidth(text), at.y + fontSize/3}, text, p.theme.faint, false)
		}
	}
}

// formatNumber has enough digits for a millimetre on the Earth, and too few to show float64's rounding.
func formatNumber(x float64) string {
	if x == 0 {
		return "0" // never -0
	}
	return strconv.FormatFloat(x, 'g', 12, 64)
}
