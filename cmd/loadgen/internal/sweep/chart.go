package sweep

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/massdebug/massdebug/internal/base/human"
)

const (
	chartWidth, chartHeight = 860, 500
	plotLeft, plotRight     = 84, 810
	plotTop, plotBottom     = 100, 440

	inkColor, gridColor             = "#24292f", "#d8dee4"
	p50Color, p99Color, targetColor = "#0969da", "#8c959f", "#cf222e"
)

// logAxis maps whole decades to pixels.
type logAxis struct {
	first, last float64 // the exponents of the powers of ten at the two ends
	from, to    float64 // the pixel coordinates of the two ends
}

func newLogAxis(values []float64, from, to float64) logAxis {
	lowest := max(slices.Min(values), 1)
	highest := max(slices.Max(values), 1)
	first := math.Floor(math.Log10(lowest))
	last := max(math.Ceil(math.Log10(highest)), first+1)
	return logAxis{first: first, last: last, from: from, to: to}
}

func (a logAxis) at(value float64) float64 {
	return a.from + (a.to-a.from)*(math.Log10(max(value, 1))-a.first)/(a.last-a.first)
}

type chart struct {
	bytes.Buffer
	x, y logAxis
}

// WriteChart writes an SVG of debugger time against entities, on logarithmic axes.
func (r *Result) WriteChart(w io.Writer, settings string) error {
	points := slices.Clone(r.Points)
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Entities, b.Entities) })
	sizes := []float64{firstSize}
	times := []float64{float64(r.Target)}
	for _, p := range points {
		sizes = append(sizes, float64(p.Entities))
		times = append(times, float64(p.P50), float64(p.P99))
	}
	c := &chart{x: newLogAxis(sizes, plotLeft, plotRight), y: newLogAxis(times, plotBottom, plotTop)}

	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="13"><rect width="100%%" height="100%%" fill="white"/>`+"\n",
		chartWidth, chartHeight)
	c.text(20, 30, `font-size="15" font-weight="bold"`, inkColor, r.Answer())
	c.text(20, 52, "", inkColor, settings)
	c.text(20, 84, "", inkColor, "debugger time in a frame")
	c.text(plotRight-200, 84, "", p50Color, "● p50")
	c.text(plotRight-140, 84, "", p99Color, "● p99")
	c.text(plotRight-80, 84, "", targetColor, "– – target")
	c.grid()

	target := c.y.at(float64(r.Target))
	c.line(plotLeft, target, plotRight, target, targetColor, "6 4")
	if r.Capacity > 0 {
		x := c.x.at(float64(r.Capacity))
		c.line(x, target, x, plotBottom, targetColor, "2 3")
		c.text(x-6, plotBottom-8, `text-anchor="end"`, targetColor, human.Count(r.Capacity))
	}
	c.series(points, p99Color, func(p Point) time.Duration { return p.P99 })
	c.series(points, p50Color, func(p Point) time.Duration { return p.P50 })
	c.WriteString("</svg>\n")
	_, err := c.WriteTo(w)
	return err
}

func (c *chart) grid() {
	for power := c.x.first; power <= c.x.last; power++ {
		size := math.Pow(10, power)
		c.line(c.x.at(size), plotTop, c.x.at(size), plotBottom, gridColor, "none")
		c.text(c.x.at(size), plotBottom+20, `text-anchor="middle"`, inkColor, human.Count(int(size)))
	}
	for power := c.y.first; power <= c.y.last; power++ {
		ns := math.Pow(10, power)
		c.line(plotLeft, c.y.at(ns), plotRight, c.y.at(ns), gridColor, "none")
		c.text(plotLeft-8, c.y.at(ns)+4, `text-anchor="end"`, inkColor, human.Duration(time.Duration(ns)))
	}
	c.text((plotLeft+plotRight)/2, plotBottom+44, `text-anchor="middle"`, inkColor, "entities")
}

func (c *chart) series(points []Point, color string, value func(Point) time.Duration) {
	var lastX, lastY float64
	for i, p := range points {
		x := c.x.at(float64(p.Entities))
		y := c.y.at(float64(value(p)))
		if i > 0 {
			c.line(lastX, lastY, x, y, color, "none")
		}
		fmt.Fprintf(c, `<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"><title>%s entities: %s</title></circle>`+"\n",
			x, y, color, human.Count(p.Entities), human.Duration(value(p)))
		lastX, lastY = x, y
	}
}

func (c *chart) line(x1, y1, x2, y2 float64, color, dashes string) {
	fmt.Fprintf(c, `<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" stroke-width="1.5" stroke-dasharray="%s"/>`+"\n",
		x1, y1, x2, y2, color, dashes)
}

func (c *chart) text(x, y float64, attributes, color, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" fill="%s" %s>`, x, y, color, attributes)
	_ = xml.EscapeText(c, []byte(text)) // a bytes.Buffer does not fail
	c.WriteString("</text>\n")
}
