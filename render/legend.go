package render

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// Sizes in pixels.
const (
	margin     = 12
	axisLength = 22
	// axesBoxSide is the side of the square, in the bottom right corner, that holds the axes.
	axesBoxSide = 2*(axisLength+lineHeight) + 2*margin
)

// drawScale draws a bar as long as a grid cell is at the target. The bar is labelled in world units,
// not in metres, because the space's unit may be a guess.
func (p *picture) drawScale(g grid) {
	left := point{margin, p.area.hi.y - 2*lineHeight}
	right := left.plus(g.step*p.camera.zoom, 0)
	p.pending = append(p.pending,
		segment{left.plus(0, -4), left},
		segment{left, right},
		segment{right, right.plus(0, -4)},
	)
	p.stroke(p.theme.foreground, 1)

	text := formatNumber(g.step) + " units"
	if g.step == 1 {
		text = "1 unit"
	}
	p.text(left.plus(0, -9), text, p.theme.foreground, false)
}

// drawAxes shows which way the world's axes point. It skips an axis that is seen end on, and Z in a
// flat world.
func (p *picture) drawAxes() {
	origin := p.area.hi.plus(-axesBoxSide/2, -axesBoxSide/2-margin)
	for i, axis := range [...]vec{{x: 1}, {y: 1}, {z: 1}} {
		dx := axis.dot(p.camera.right)
		dy := -axis.dot(p.camera.up)
		length := math.Hypot(dx, dy)
		if length < 0.1 || (i == 2 && p.space.Flat) {
			continue
		}
		tip := origin.plus(dx*axisLength, dy*axisLength)
		p.pending = append(p.pending, segment{origin, tip})
		p.stroke(p.theme.faint, 1.5)
		p.text(tip.plus(8*dx/length, 8*dy/length+fontSize/3), "XYZ"[i:i+1], p.theme.foreground, true)
	}
}

// drawLegend writes the caption, the warnings and the counts, as far as there is room.
func (p *picture) drawLegend(caption string, frames []*drawq.Frame, hiddenLabels, strays int) {
	at := point{margin, margin + fontSize}
	write := func(text string, color drawq.Color) {
		if at.y < p.area.hi.y {
			p.text(at, printable.CleanWithin(text, maxTextBytes), color, false)
			at.y += lineHeight + 2
		}
	}
	if caption != "" {
		write(caption, p.theme.foreground)
	}
	items := 0
	for _, frame := range frames {
		items += len(frame.Items)
		for _, warning := range frame.Warnings {
			write(warning.String(), p.theme.warning)
		}
	}
	if strays > 0 {
		write("entities far outside the picture: "+human.Count(strays), p.theme.warning)
	}
	if hiddenLabels > 0 {
		write("labels hidden behind others: "+human.Count(hiddenLabels), p.theme.warning)
	}
	if items == 0 {
		write("nothing drawn", p.theme.faint)
	}
	for _, frame := range frames {
		verb := "labelled"
		for i := range frame.Items {
			if frame.Items[i].Shape != drawq.String {
				verb = "drawn"
				break
			}
		}
		for _, count := range frame.Categories {
			if count.Drawn > 0 {
				drawn := human.Count(count.Drawn)
				total := human.Count(count.Total)
				write(fmt.Sprintf("%s: %s of %s %s", count.Key, drawn, total, verb), p.theme.faint)
			}
		}
	}
}
