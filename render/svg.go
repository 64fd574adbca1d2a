package render

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
)

// SVG writes the frames, one over the other, as an SVG picture with no script and no link.
// It skips nil frames. If the view is invalid, it writes nothing.
func SVG(w io.Writer, view View, frames ...*drawq.Frame) error {
	view, err := view.resolve()
	if err != nil {
		return err
	}
	c := svgCanvas{out: bufio.NewWriter(w)}
	background := hex(themeOf(view).background)
	fmt.Fprintf(c.out, svgHead, view.Width, view.Height, fontSize, background)
	paint(&c, view, frames)
	fmt.Fprintln(c.out, "</svg>")
	// The writer keeps its first error, so this is the one check needed.
	if err := c.out.Flush(); err != nil {
		return fmt.Errorf("render: writing the SVG: %w", err)
	}
	return nil
}

// svgHead opens the picture. It has no style sheet, because a page's content security policy could
// forbid one. Text inherits the stroke, which gives it a halo in the background colour.
const svgHead = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d"` +
	` font-family="monospace" font-size="%[3]d" xml:space="preserve" fill="none"` +
	` stroke="%[4]s" stroke-width="3" stroke-linecap="round" stroke-linejoin="round" paint-order="stroke">
<rect width="%[1]d" height="%[2]d" fill="%[4]s"/>
`

type svgCanvas struct {
	out  *bufio.Writer
	path []byte
}

func (c *svgCanvas) lines(segments []segment, color drawq.Color, width float64) {
	c.path = c.path[:0]
	for i, s := range segments {
		if i == 0 || s.from != segments[i-1].to {
			c.path = appendCommand(c.path, 'M', s.from)
		}
		c.path = appendCommand(c.path, 'L', s.to)
	}
	fmt.Fprintf(c.out, `<path d="%s" %s stroke-width="%.3g"/>`+"\n", c.path, colored("stroke", color), width)
}

func (c *svgCanvas) ring(center point, radius float64, color drawq.Color, width float64) {
	fmt.Fprintf(c.out, `<circle cx="%.1f" cy="%.1f" r="%.1f" %s stroke-width="%.3g"/>`+"\n",
		center.x, center.y, radius, colored("stroke", color), width)
}

func (c *svgCanvas) text(at point, text string, color drawq.Color, centered bool) {
	anchor := ""
	if centered {
		anchor = ` text-anchor="middle"`
	}
	fmt.Fprintf(c.out, `<text x="%.1f" y="%.1f" %s%s>`, at.x, at.y, colored("fill", color), anchor)
	_ = xml.EscapeText(c.out, []byte(text))
	fmt.Fprintln(c.out, "</text>")
}

// appendCommand appends a path command and its point, rounded to a tenth of a pixel.
func appendCommand(dst []byte, command byte, p point) []byte {
	dst = append(dst, command)
	dst = strconv.AppendFloat(dst, math.Round(p.x*10)/10, 'f', -1, 64)
	dst = append(dst, ' ')
	return strconv.AppendFloat(dst, math.Round(p.y*10)/10, 'f', -1, 64)
}

// colored returns the attributes that give a stroke or a fill its colour.
func colored(attribute string, c drawq.Color) string {
	if c.A == 255 {
		return attribute + `="` + hex(c) + `"`
	}
	return fmt.Sprintf(`%s="%s" opacity="%.2f"`, attribute, hex(c), float64(c.A)/255)
}

func hex(c drawq.Color) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
