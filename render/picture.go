package render

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
)

// Sizes in pixels.
const (
	fontSize   = 12
	charWidth  = 0.6 * fontSize // holds for every common monospaced font
	lineHeight = 14
	maxStroke  = 64
	// A shape smaller than dotRadius is drawn as a dot of that radius, so that it never vanishes.
	dotRadius = 1.5
	// A sphere smaller than wireRadius is drawn as its silhouette, because its wireframe would be a blot.
	wireRadius = 14
)

// canvas draws in one picture format. Its callers pass only finite points in or near the picture, and
// only text whose control characters are escaped.
type canvas interface {
	lines(segments []segment, color drawq.Color, width float64)
	ring(center point, radius float64, color drawq.Color, width float64)
	// text draws text whose baseline passes through at. The text starts there, or is centred there.
	text(at point, text string, color drawq.Color, centered bool)
}

// picture lays out a picture and draws it on a canvas of any format.
type picture struct {
	canvas
	theme  theme
	camera camera
	space  drawq.Space
	area   rect

	outline []drawq.Segment // scratch space for one item
	pending []segment       // the lines that the next stroke draws
}

func paint(dst canvas, view View, frames []*drawq.Frame) {
	frames = slices.DeleteFunc(slices.Clone(frames), func(f *drawq.Frame) bool { return f == nil })
	space := spaceOf(frames)
	bounds, strays := fit(frames)
	p := picture{
		canvas: dst,
		theme:  themeOf(view),
		camera: newCamera(view, space, bounds),
		space:  space,
		area:   rect{hi: point{float64(view.Width), float64(view.Height)}},
	}
	grid := p.newGrid(bounds)
	p.drawGrid(grid)
	for _, frame := range frames {
		p.drawShapes(frame)
	}
	hidden := p.drawLabels(frames)
	p.drawScale(grid)
	p.drawAxes()
	p.drawLegend(view.Caption, frames, hidden, p.countOutside(strays))
}

// spaceOf returns the first frame's space. It skips zero frames, which is what a disabled pass returns.
func spaceOf(frames []*drawq.Frame) drawq.Space {
	for _, frame := range frames {
		if len(frame.Items) > 0 || frame.Space != (drawq.Space{}) {
			return frame.Space
		}
	}
	return drawq.Space{}
}

func (p *picture) drawShapes(frame *drawq.Frame) {
	width := 1.0
	if frame.LineThickness > 0 {
		width = min(float64(frame.LineThickness), maxStroke)
	}
	for _, item := range frame.Items {
		color := p.theme.legible(item.Color)
		switch item.Shape {
		case drawq.String: // see drawLabels
		case drawq.Line, drawq.Arrow:
			p.addOutline(&item, vec{})
			p.stroke(color, width)
		default:
			p.drawRound(item, color, width)
		}
	}
}

// drawRound draws a shape that has a centre and a radius.
func (p *picture) drawRound(item drawq.Item, color drawq.Color, width float64) {
	center := toVec(item.Pos)
	extent := math.Abs(float64(item.Radius))
	if item.Shape == drawq.Capsule {
		extent = max(extent, float64(item.HalfHeight()))
	}
	if local := p.camera.local(center); !p.camera.behind(local) {
		radius := extent * p.camera.zoomAt(local)
		isSmallSphere := item.Shape == drawq.Sphere && radius < wireRadius
		if radius < dotRadius || isSmallSphere {
			if at := p.camera.pixel(local); p.area.grown(radius + width).contains(at) {
				p.ring(at, max(radius, dotRadius), color, width)
			}
			return
		}
	}
	// Build the outline at the origin and move it in float64. In float32, a small shape far from the
	// origin would lose its form.
	item.Pos = drawq.Vec3{}
	p.addOutline(&item, center)
	p.stroke(color, width)
}

func (p *picture) addOutline(item *drawq.Item, offset vec) {
	p.outline = item.AppendOutline(p.outline[:0], p.space)
	for _, s := range p.outline {
		p.addLine(toVec(s.From).add(offset), toVec(s.To).add(offset))
	}
}

// addLine adds the visible part of a world line to the next stroke.
func (p *picture) addLine(from, to vec) {
	projected, ok := p.camera.project(from, to)
	if !ok {
		return
	}
	if clipped, ok := p.area.grown(maxStroke / 2).clip(projected); ok {
		p.pending = append(p.pending, clipped)
	}
}

// stroke draws the pending lines and empties the list.
func (p *picture) stroke(color drawq.Color, width float64) {
	if len(p.pending) > 0 {
		p.lines(p.pending, color, width)
		p.pending = p.pending[:0]
	}
}
