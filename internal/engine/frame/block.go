package frame

// A declared layer is data, so it can run on a block of entities at a time, with all that they have in
// common worked out once. That covers the usual case, in which it draws one item for each. Any block
// that turns out otherwise is painted again, an entity at a time, by the twins in layers.go. Those
// also serve beside typed layers, and the reference, which holds these to them.

import (
	"math/bits"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// blockFunc draws at most one item for each entity of a pen's block.
type blockFunc func(p *Pen, needs *Columns)

// block is the entities that a pen paints together.
type block struct {
	n     int
	group uint16
	of    [paintRows]struct {
		uid         drawq.UID
		row, entity uint32
		position    drawq.Vec3
	}
}

// begin has a buffer draw for one of the entities, and returns its position.
func (b *block) begin(i int, out *drawq.Buffer) drawq.Vec3 {
	e := &b.of[i]
	out.Begin(e.uid, b.group, e.entity)
	return e.position
}

// paintBlock appends an item for each layer of each entity, or else nothing and reports false.
func (p *Pen) paintBlock(e entities) bool {
	if !p.loadBlock(e) {
		return false
	}
	first, layers := len(p.out.Items()), len(p.layers)
	for i := range p.layers {
		p.layers[i].block(p, &p.layers[i].needs)
	}
	items := p.out.Items()[first:]
	if len(items) != layers*len(e.rows) {
		p.out.Truncate(first)
		return false
	}
	if layers > 1 { // they came by layer, and go by entity
		p.byLayer = append(p.byLayer[:0], items...)
		for layer := range layers {
			for i := range e.rows {
				items[i*layers+layer] = p.byLayer[layer*len(e.rows)+i]
			}
		}
	}
	if p.request.Pooled == DimPooled {
		for pooled := p.pooledAmong(e.rows); pooled != 0; pooled &= pooled - 1 {
			dim(items[bits.TrailingZeros64(pooled)*layers:][:layers])
		}
	}
	return true
}

func (p *Pen) loadBlock(e entities) (located bool) {
	b, packed, s := &p.block, p.positions.Packed, p.snapshot
	b.n, b.group, located = len(e.rows), uint16(p.group), true
	for i, row := range e.rows {
		of := &b.of[i]
		of.uid, of.row, of.entity = s.UIDOfKey(e.uids[i]), row, uint32(e.ties[i])
		if packed.Present() {
			of.position = *kernel.At[drawq.Vec3](packed, int(row))
		} else if of.position, located = p.positions.At(int(row)); !located {
			break
		}
	}
	return located
}

// blockForm returns nil for a layer that draws text, follows links, or spends its time on an angle.
// The loops are methods, since the compiler inlines nothing into a closure that it has copied.
func blockForm(l *snapshot.Layer) blockFunc {
	switch l.Drawer.Kind {
	case spec.Marker:
		return drawMarkers
	case spec.Circle:
		return func(p *Pen, c *Columns) { p.drawCircles(l, c[0]) }
	case spec.Arrow:
		return func(p *Pen, c *Columns) { p.drawArrows(l, c[0]) }
	}
	return nil
}

func (p *Pen) drawCircles(l *snapshot.Layer, radii ecs.Column) {
	b, out := &p.block, p.out
	u, v := p.snapshot.Space.Ground()
	for i := range b.n {
		if radius, ok := l.Radius.Float(radii, int(b.of[i].row)); ok {
			out.CircleIn(b.begin(i, out), u, v, float32(radius), l.Drawer.Color)
		}
	}
}

func (p *Pen) drawArrows(l *snapshot.Layer, vectors ecs.Column) {
	b, out := &p.block, p.out
	for i := range b.n {
		if v, ok := l.Vector.Point(vectors, int(b.of[i].row)); ok {
			at := b.begin(i, out)
			out.Arrow(at, at.Add(v.Scale(l.Drawer.Scale)), l.Drawer.Color)
		}
	}
}

func drawMarkers(p *Pen, _ *Columns) {
	b, out, space, color := &p.block, p.out, p.snapshot.Space, p.markerColor()
	u, v := space.Ground()
	for i := range b.n {
		if at := b.begin(i, out); space.Flat {
			out.CircleIn(at, u, v, space.Unit/2, color)
		} else {
			out.Sphere(at, space.Unit/2, color)
		}
	}
}
