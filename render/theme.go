package render

import "github.com/massdebug/massdebug/drawq"

// theme holds the colours that are not an item's own.
type theme struct {
	background, grid, axis, faint, foreground, warning drawq.Color
	// maxLuma is the highest luma that is legible on the background.
	maxLuma float64
}

func themeOf(view View) theme {
	if view.Light {
		return theme{
			background: rgb(0xffffff),
			grid:       rgb(0xe8ebef),
			axis:       rgb(0xc2c8d0),
			faint:      rgb(0x6b7480),
			foreground: rgb(0x1c2128),
			warning:    rgb(0xb3480a),
			maxLuma:    135,
		}
	}
	return theme{
		background: rgb(0x0f1216),
		grid:       rgb(0x1d232b),
		axis:       rgb(0x333c48),
		faint:      rgb(0x808b99),
		foreground: rgb(0xdde3ea),
		warning:    rgb(0xffa657),
		maxLuma:    256,
	}
}

func rgb(hex uint32) drawq.Color {
	return drawq.Color{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// legible darkens a colour, keeping its hue, until it shows on the background.
func (t *theme) legible(c drawq.Color) drawq.Color {
	r := float64(c.R)
	g := float64(c.G)
	b := float64(c.B)
	luma := 0.299*r + 0.587*g + 0.114*b
	if luma <= t.maxLuma {
		return c
	}
	k := t.maxLuma / luma
	return drawq.Color{R: uint8(r * k), G: uint8(g * k), B: uint8(b * k), A: c.A}
}
