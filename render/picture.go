package render

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
)

// Sizes in pixels.
const (
	fontSize   = 12
	charWidth  = 0.6 * fontSize // of every common monospaced font
	lineHeight = 14
	maxStroke  = 64
	// A shape with a smaller radius is drawn as a dot of this one, so that it never vanishes.
	dotRadius = 1.5
	// The wires of a smaller sphere would merge into a blot, so it is drawn as its silhouette.
	wireRadius = 14
)

// canvas is a picture format. It is given only finite places in or near the picture, and clean text.
type canvas interface {
	lines(segments []segment, color drawq.Color, width float64)
	ring(center point, radius float64, color drawq.Color, width float64)
	// text writes with its baseline through at, starting there or centred on it.
	text(at point, text string, color drawq.Color, centered bool)
}

// picture decides what goes where, for every format.
type picture struct {
	canvas
	theme  theme
	camera camera
	space  drawq.Space
	area   rect

	outline []drawq.Segment
	pending []segment
}

func paint(on canvas, view View, frames []*drawq.Frame) {
	frames = slices.DeleteFunc(slices.Clone(frames), func(f *drawq.Frame) bool { return f == nil })
	space := spaceOf(frames)
	bounds, strays := fit(frames)
	p := picture{
		canvas: on,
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
	p.drawLegend(view.Caption, frames, hidden, p.outside(strays))
}

// spaceOf passes over the zero frame that a disabled pass returns.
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
		case drawq.String:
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
	center := widen(item.Pos)
	reach := math.Abs(float64(item.Radius))
	if item.Shape == drawq.Capsule {
		reach = max(reach, float64(item.HalfHeight()))
	}
	if local := p.camera.local(center); !p.camera.behind(local) {
		radius := reach * p.camera.zoomAt(local)
		if radius < dotRadius || item.Shape == drawq.Sphere && radius < wireRadius {
			if at := p.camera.pixel(local); p.area.grown(radius + width).contains(at) {
				p.ring(at, max(radius, dotRadius), color, width)
			}
			return
		}
	}
	// Outlined at the origin, a small shape far from it keeps its form in float32.
	item.Pos = drawq.Vec3{}
	p.addOutline(&item, center)
	p.stroke(color, width)
}

func (p *picture) addOutline(item *drawq.Item, offset vec) {
	p.outline = item.AppendOutline(p.outline[:0], p.space)
	for _, s := range p.outline {
		p.addLine(widen(s.From).add(offset), widen(s.To).add(offset))
	}
}

// addLine adds what shows of a world line to the next stroke.
func (p *picture) addLine(from, to vec) {
	if s, ok := p.camera.project(from, to); ok {
		if s, ok = p.area.grown(maxStroke / 2).clip(s); ok {
			p.pending = append(p.pending, s)
		}
	}
}

func (p *picture) stroke(color drawq.Color, width float64) {
	if len(p.pending) > 0 {
		p.lines(p.pending, color, width)
		p.pending = p.pending[:0]
	}
}
