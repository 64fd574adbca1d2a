package render

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"

	"github.com/massdebug/massdebug/drawq"
)

// Lines are filled in tiles of about tileSide pixels a side. The rasteriser's cost grows with the area
// that it covers, so without tiles a long diagonal would cost the square of its length.
const tileSide = 48

// PNG writes the frames, one over the other, as an anti-aliased PNG picture. Its font has Latin,
// Greek and Cyrillic letters, and shows a box for others; use [SVG] for those. It skips nil frames.
// If the view is invalid, it writes nothing.
func PNG(w io.Writer, view View, frames ...*drawq.Frame) error {
	view, err := view.resolve()
	if err != nil {
		return err
	}
	face, err := newFace()
	if err != nil {
		return fmt.Errorf("render: loading the font: %w", err)
	}
	c := pngCanvas{
		image:      image.NewRGBA(image.Rect(0, 0, view.Width, view.Height)),
		background: uniform(themeOf(view).background),
		face:       face,
	}
	draw.Draw(c.image, c.image.Rect, c.background, image.Point{}, draw.Src)
	paint(&c, view, frames)
	if err := png.Encode(w, c.image); err != nil {
		return fmt.Errorf("render: writing the PNG: %w", err)
	}
	return nil
}

func newFace() (font.Face, error) {
	parsed, err := opentype.Parse(gomono.TTF)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
}

func uniform(c drawq.Color) *image.Uniform { return image.NewUniform(color.NRGBA(c)) }

type pngCanvas struct {
	image      *image.RGBA
	background *image.Uniform
	face       font.Face

	// quads are the quadrilaterals that the next fill draws, and tile is their bounding box.
	quads  [][4]point
	tile   image.Rectangle
	raster vector.Rasterizer
}

func (c *pngCanvas) lines(segments []segment, color drawq.Color, width float64) {
	brush := uniform(color)
	for _, s := range segments {
		length := math.Hypot(s.to.x-s.from.x, s.to.y-s.from.y)
		dx, dy := 1.0, 0.0 // the unit direction
		if length > 0 {
			dx = (s.to.x - s.from.x) / length
			dy = (s.to.y - s.from.y) / length
		}
		// Extending both ends closes the joints, and makes a line of zero length a dot.
		overrun := max(width/4, (width-length)/2)
		nx, ny := -dy*width/2, dx*width/2 // from the centre line to one edge
		for start := -overrun; start < length+overrun; start += tileSide {
			end := min(start+tileSide, length+overrun)
			a := s.from.plus(dx*start, dy*start)
			b := s.from.plus(dx*end, dy*end)
			c.add([4]point{a.plus(nx, ny), b.plus(nx, ny), b.plus(-nx, -ny), a.plus(-nx, -ny)}, brush)
		}
	}
	c.fill(brush)
}

func (c *pngCanvas) ring(center point, radius float64, color drawq.Color, width float64) {
	brush := uniform(color)
	inner := max(radius-width/2, 0)
	outer := radius + width/2
	sides := 12 + int(outer)
	at := func(side int, radius float64) point {
		sin, cos := math.Sincos(2 * math.Pi * float64(side) / float64(sides))
		return center.plus(radius*cos, radius*sin)
	}
	for i := range sides {
		c.add([4]point{at(i, inner), at(i, outer), at(i+1, outer), at(i+1, inner)}, brush)
	}
	c.fill(brush)
}

// add queues a quad. If that would make the tile too large, it first fills the earlier quads.
func (c *pngCanvas) add(quad [4]point, brush image.Image) {
	var bounds image.Rectangle
	for _, p := range quad {
		x := int(math.Floor(p.x))
		y := int(math.Floor(p.y))
		bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
	}
	if size := c.tile.Union(bounds).Size(); size.X*size.Y > 4*tileSide*tileSide {
		c.fill(brush)
	}
	c.quads = append(c.quads, quad)
	c.tile = c.tile.Union(bounds)
}

// fill draws the queued quads and empties the queue.
func (c *pngCanvas) fill(brush image.Image) {
	if tile := c.tile.Intersect(c.image.Rect); !tile.Empty() {
		c.raster.Reset(tile.Dx(), tile.Dy())
		local := func(p point) (x, y float32) {
			return float32(p.x - float64(tile.Min.X)), float32(p.y - float64(tile.Min.Y))
		}
		for _, quad := range c.quads {
			c.raster.MoveTo(local(quad[3]))
			for _, p := range quad {
				c.raster.LineTo(local(p))
			}
		}
		c.raster.Draw(c.image, tile, brush, image.Point{})
	}
	c.quads = c.quads[:0]
	c.tile = image.Rectangle{}
}

func (c *pngCanvas) text(at point, text string, color drawq.Color, centered bool) {
	width := font.MeasureString(c.face, text).Ceil()
	origin := image.Pt(int(math.Round(at.x)), int(math.Round(at.y)))
	if centered {
		origin.X -= width / 2
	}
	bounds := image.Rect(-1, -lineHeight, width+1, lineHeight/2).Add(origin)
	mask := image.NewAlpha(bounds.Intersect(c.image.Rect))
	pen := font.Drawer{Dst: mask, Src: image.Opaque, Face: c.face, Dot: fixed.P(origin.X, origin.Y)}
	pen.DrawString(text)

	// A halo in the background colour keeps the text readable over lines.
	for _, shift := range [...]image.Point{{X: -1}, {X: 1}, {Y: -1}, {Y: 1}} {
		draw.DrawMask(c.image, mask.Rect.Add(shift), c.background, image.Point{}, mask, mask.Rect.Min, draw.Over)
	}
	draw.DrawMask(c.image, mask.Rect, uniform(color), image.Point{}, mask, mask.Rect.Min, draw.Over)
}
