package render

import "github.com/massdebug/massdebug/drawq"

// theme holds the colours that are not an item's own.
type theme struct {
	paper, grid, axis, faint, ink, warning drawq.Color
	// brightest is the highest luma that shows on the paper.
	brightest float64
}

func themeOf(view View) theme {
	if view.Light {
		return theme{rgb(0xffffff), rgb(0xe8ebef), rgb(0xc2c8d0), rgb(0x6b7480), rgb(0x1c2128), rgb(0xb3480a), 135}
	}
	return theme{rgb(0x0f1216), rgb(0x1d232b), rgb(0x333c48), rgb(0x808b99), rgb(0xdde3ea), rgb(0xffa657), 256}
}

func rgb(hex uint32) drawq.Color {
	return drawq.Color{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// legible darkens a colour, keeping its hue, until it shows on the paper.
func (t *theme) legible(c drawq.Color) drawq.Color {
	r, g, b := float64(c.R), float64(c.G), float64(c.B)
	luma := 0.299*r + 0.587*g + 0.114*b
	if luma <= t.brightest {
		return c
	}
	k := t.brightest / luma
	return drawq.Color{R: uint8(r * k), G: uint8(g * k), B: uint8(b * k), A: c.A}
}
