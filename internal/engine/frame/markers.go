package frame

import (
	"math/bits"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// paintMarkers is a faster paintEach for a table whose only layer is a marker, as in every world that declares no
// layers. It appends exactly one item for each entity. If it cannot, it appends nothing and reports false.
func (p *Pen) paintMarkers(e entities) bool {
	out := p.out
	first := len(out.Items())
	packed := p.positions.Packed
	group := uint16(p.group)
	space := p.snapshot.Space
	radius := space.Unit / 2
	u, v := space.Ground()
	color := p.markerColor()
	uids := e.uids[:len(e.rows)]
	ties := e.ties[:len(e.rows)]
	for i, row := range e.rows {
		out.Begin(p.snapshot.UIDOfKey(uids[i]), group, uint32(ties[i]))
		var at drawq.Vec3
		located := packed.Present()
		if located {
			at = *kernel.At[drawq.Vec3](packed, int(row))
		} else {
			at, located = p.positions.At(int(row))
		}
		switch {
		case !located:
		case space.Flat:
			out.CircleIn(at, u, v, radius, color)
		default:
			out.Sphere(at, radius, color)
		}
	}
	items := out.Items()[first:]
	if len(items) != len(e.rows) {
		out.Truncate(first)
		return false
	}
	if p.request.Pooled == DimPooled {
		for pooled := p.pooledAmong(e.rows); pooled != 0; pooled &= pooled - 1 {
			dim(items[bits.TrailingZeros64(pooled):][:1])
		}
	}
	return true
}

func drawMarker(p *Pen, _ *Columns, _ int) {
	if space := &p.snapshot.Space; space.Flat {
		p.Circle(p.position, space.Unit/2, p.markerColor())
	} else {
		p.out.Sphere(p.position, space.Unit/2, p.markerColor())
	}
}

func (p *Pen) markerColor() drawq.Color {
	if p.tableColor == (drawq.Color{}) {
		p.tableColor = colorOf(p.snapshot.Signature(p.table))
	}
	return p.tableColor
}

// colorOf picks a hue for an archetype, at a brightness that shows on both dark and light backgrounds.
func colorOf(signature uint32) drawq.Color {
	const (
		lo, hi = 60, 235
		steps  = hi - lo // in each sixth of the color wheel
	)
	hash := signature * 0x9e3779b9
	hue := (uint64(hash) * 6 * steps) >> 32
	rising := uint8(lo + hue%steps)
	falling := uint8(hi - hue%steps)
	wheel := [6][3]uint8{
		{hi, rising, lo},
		{falling, hi, lo},
		{lo, hi, rising},
		{lo, falling, hi},
		{rising, lo, hi},
		{hi, lo, falling},
	}
	rgb := wheel[hue/steps]
	return drawq.Color{R: rgb[0], G: rgb[1], B: rgb[2], A: 255}
}
