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

// The rasteriser's cost goes with the area that it covers, so lines are filled in tiles of about
// this many pixels a side: a long diagonal then costs its length, not its square.
const tileSide = 48

// PNG writes the frames, one over the other, as an anti-aliased PNG picture. Its font has Latin,
// Greek and Cyrillic letters, and shows a box for others. It skips nil frames. If the view is
// wrong, it writes nothing.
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
		image: image.NewRGBA(image.Rect(0, 0, view.Width, view.Height)),
		paper: uniform(themeOf(view).paper),
		face:  face,
	}
	draw.Draw(c.image, c.image.Rect, c.paper, image.Point{}, draw.Src)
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
	image *image.RGBA
	paper *image.Uniform
	face  font.Face

	// quads wait to be filled together, and tile bounds them.
	quads  [][4]point
	tile   image.Rectangle
	raster vector.Rasterizer
}

func (c *pngCanvas) lines(segments []segment, color drawq.Color, width float64) {
	ink := uniform(color)
	for _, s := range segments {
		length := math.Hypot(s.to.x-s.from.x, s.to.y-s.from.y)
		dx, dy := 1.0, 0.0
		if length > 0 {
			dx, dy = (s.to.x-s.from.x)/length, (s.to.y-s.from.y)/length
		}
		// Running past each end closes the joints, and gives a line of no length a dot.
		overrun := max(width/4, (width-length)/2)
		nx, ny := -dy*width/2, dx*width/2
		for start := -overrun; start < length+overrun; start += tileSide {
			end := min(start+tileSide, length+overrun)
			a, b := s.from.plus(dx*start, dy*start), s.from.plus(dx*end, dy*end)
			c.add([4]point{a.plus(nx, ny), b.plus(nx, ny), b.plus(-nx, -ny), a.plus(-nx, -ny)}, ink)
		}
	}
	c.fill(ink)
}

func (c *pngCanvas) ring(center point, radius float64, color drawq.Color, width float64) {
	ink := uniform(color)
	inner, outer := max(radius-width/2, 0), radius+width/2
	sides := 12 + int(outer)
	at := func(side int, radius float64) point {
		sin, cos := math.Sincos(2 * math.Pi * float64(side) / float64(sides))
		return center.plus(radius*cos, radius*sin)
	}
	for i := range sides {
		c.add([4]point{at(i, inner), at(i, outer), at(i+1, outer), at(i+1, inner)}, ink)
	}
	c.fill(ink)
}

func (c *pngCanvas) add(quad [4]point, ink image.Image) {
	var bounds image.Rectangle
	for _, p := range quad {
		x, y := int(math.Floor(p.x)), int(math.Floor(p.y))
		bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
	}
	if size := c.tile.Union(bounds).Size(); size.X*size.Y > 4*tileSide*tileSide {
		c.fill(ink)
	}
	c.quads, c.tile = append(c.quads, quad), c.tile.Union(bounds)
}

func (c *pngCanvas) fill(ink image.Image) {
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
		c.raster.Draw(c.image, tile, ink, image.Point{})
	}
	c.quads, c.tile = c.quads[:0], image.Rectangle{}
}

func (c *pngCanvas) text(at point, text string, color drawq.Color, centered bool) {
	width := font.MeasureString(c.face, text).Ceil()
	origin := image.Pt(int(math.Round(at.x)), int(math.Round(at.y)))
	if centered {
		origin.X -= width / 2
	}
	mask := image.NewAlpha(image.Rect(-1, -lineHeight, width+1, lineHeight/2).Add(origin).Intersect(c.image.Rect))
	pen := font.Drawer{Dst: mask, Src: image.Opaque, Face: c.face, Dot: fixed.P(origin.X, origin.Y)}
	pen.DrawString(text)

	// A halo of paper keeps the text readable over lines.
	for _, shift := range [...]image.Point{{X: -1}, {X: 1}, {Y: -1}, {Y: 1}} {
		draw.DrawMask(c.image, mask.Rect.Add(shift), c.paper, image.Point{}, mask, mask.Rect.Min, draw.Over)
	}
	draw.DrawMask(c.image, mask.Rect, uniform(color), image.Point{}, mask, mask.Rect.Min, draw.Over)
}
