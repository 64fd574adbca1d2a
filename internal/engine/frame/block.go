package frame

// A declared layer is data rather than code, so it can run on a block of entities at a time, and work out
// what they have in common only once. The loops in this file cover the usual case, in which a layer draws
// one item for each entity. Any other block is painted again, one entity at a time, by the equivalent
// functions in layers.go. Those functions are also used in a table that has a typed layer, and by the
// reference, against which these loops are tested.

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

// entityBlock is the entities that a pen paints together.
type entityBlock struct {
	n        int
	group    uint16
	entities [paintRows]struct {
		uid         drawq.UID
		row, entity uint32
		position    drawq.Vec3
	}
}

// begin makes entity i the owner of the items that out draws next, and returns the entity's position.
func (b *entityBlock) begin(i int, out *drawq.Buffer) drawq.Vec3 {
	e := &b.entities[i]
	out.Begin(e.uid, b.group, e.entity)
	return e.position
}

// paintBlock appends exactly one item for each layer of each entity. If it cannot, it appends nothing and
// reports false.
func (p *Pen) paintBlock(e entities) bool {
	if located := p.loadBlock(e); !located {
		return false
	}
	first := len(p.out.Items())
	layers := len(p.layers)
	for i := range p.layers {
		p.layers[i].block(p, &p.layers[i].needs)
	}
	items := p.out.Items()[first:]
	if len(items) != layers*len(e.rows) {
		p.out.Truncate(first)
		return false
	}
	if layers > 1 { // the items are grouped by layer, and must be grouped by entity
		p.byLayer = append(p.byLayer[:0], items...)
		for layer := range layers {
			for i := range e.rows {
				items[i*layers+layer] = p.byLayer[layer*len(e.rows)+i]
			}
		}
	}
	if p.request.Pooled == DimPooled {
		for pooled := p.pooledAmong(e.rows); pooled != 0; pooled &= pooled - 1 {
			i := bits.TrailingZeros64(pooled)
			dim(items[i*layers:][:layers])
		}
	}
	return true
}

// loadBlock fills in p.block. It reports false if any of the entities has no position.
func (p *Pen) loadBlock(e entities) bool {
	b := &p.block
	packed := p.positions.Packed
	s := p.snapshot
	b.n = len(e.rows)
	b.group = uint16(p.group)
	for i, row := range e.rows {
		entry := &b.entities[i]
		entry.uid = s.UIDOfKey(e.uids[i])
		entry.row = row
		entry.entity = uint32(e.ties[i])
		if packed.Present() {
			entry.position = *kernel.At[drawq.Vec3](packed, int(row))
			continue
		}
		position, located := p.positions.At(int(row))
		if !located {
			return false
		}
		entry.position = position
	}
	return true
}

// blockForm returns the function that draws a layer for a whole block. It returns nil for a layer that
// draws text, follows links, or spends most of its time computing an angle.
//
// The loops are methods rather than closures. When the compiler inlines blockForm it copies the closures,
// and it inlines no calls inside such a copy.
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
		if radius, ok := l.Radius.Float(radii, int(b.entities[i].row)); ok {
			out.CircleIn(b.begin(i, out), u, v, float32(radius), l.Drawer.Color)
		}
	}
}

func (p *Pen) drawArrows(l *snapshot.Layer, vectors ecs.Column) {
	b, out := &p.block, p.out
	for i := range b.n {
		if v, ok := l.Vector.Point(vectors, int(b.entities[i].row)); ok {
			at := b.begin(i, out)
			out.Arrow(at, at.Add(v.Scale(l.Drawer.Scale)), l.Drawer.Color)
		}
	}
}

func drawMarkers(p *Pen, _ *Columns) {
	b, out := &p.block, p.out
	space := p.snapshot.Space
	color := p.markerColor()
	u, v := space.Ground()
	for i := range b.n {
		at := b.begin(i, out)
		if space.Flat {
			out.CircleIn(at, u, v, space.Unit/2, color)
		} else {
			out.Sphere(at, space.Unit/2, color)
		}
	}
}
