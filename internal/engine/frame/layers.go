package frame

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Layers is a schema's layers, ready to draw.
type Layers struct {
	schema       *snapshot.Schema
	all          []*Layer
	on, switched []bool // by layer
	groups       []Group
	// missing is the warning about the layers that cannot be drawn, when those of warnedOf are on.
	missing  []drawq.Warning
	warnedOf []bool
}

// Typed is a typed layer's function, and the Go types that it takes.
type Typed struct {
	Draw  DrawFunc
	Takes []reflect.Type
}

// NewLayers compiles a schema's layers. The functions of the typed ones go by the layer's name.
func NewLayers(schema *snapshot.Schema, typed map[string]Typed) *Layers {
	n := len(schema.Layers)
	l := &Layers{schema: schema, on: make([]bool, n), switched: make([]bool, n), groups: emptyGroups(schema)}
	for _, layer := range schema.Layers {
		var compiled *Layer // nil if it is missing
		switch code := typed[layer.Name]; {
		case layer.Missing:
		case layer.Drawer.Kind != spec.Typed:
			compiled = &Layer{layer.Needs, builtIn(layer), blockForm(layer)}
		case code.Draw != nil && len(code.Takes) == len(layer.Needs):
			compiled = &Layer{Needs: layer.Needs, Draw: withGoValues(schema, layer.Needs, code)}
		}
		l.all = append(l.all, compiled)
	}
	return l
}

func emptyGroups(schema *snapshot.Schema) []Group {
	groups := make([]Group, len(schema.Categories))
	for i, c := range schema.Categories {
		groups[i].Category = c
	}
	return groups
}

// Switch returns the layers that are on, by default or by name, until its next call.
func (l *Layers) Switch(switches map[string]bool) ([]Group, []drawq.Warning, error) {
	for i, layer := range l.schema.Layers {
		l.on[i], l.switched[i] = layer.On, false
	}
	for name, on := range switches {
		i := l.schema.LayerIndex(name)
		if i < 0 {
			return nil, nil, l.unknownLayer(switches)
		}
		// Of two spellings of one layer, on wins, whatever the order of the map.
		l.on[i], l.switched[i] = on || l.switched[i] && l.on[i], true
	}
	for i := range l.groups {
		l.groups[i].Layers = l.groups[i].Layers[:0]
	}
	for i, layer := range l.schema.Layers {
		if group := &l.groups[layer.Category.Index]; l.on[i] && l.all[i] != nil {
			group.Layers = append(group.Layers, l.all[i])
		}
	}
	if l.schema.Catalog.Recording != nil {
		l.standIn()
	}
	return l.groups, l.missing, nil
}

func (l *Layers) unknownLayer(switches map[string]bool) error {
	var names []string
	for _, layer := range l.schema.Layers {
		names = append(names, layer.Name)
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(switches)), func(name string) bool { return l.schema.LayerIndex(name) >= 0 })[0]
	return fmt.Errorf("there is no layer %q%s", unknown, suggest.Hint(unknown, names))
}

// builtIn returns the function of a declared layer. block.go has some of them again, for many entities.
func builtIn(l *snapshot.Layer) DrawFunc {
	color := l.Drawer.Color
	switch l.Drawer.Kind {
	case spec.Circle:
		return func(p *Pen, c *Columns, row int) {
			if radius, ok := l.Radius.Float(c[0], row); ok {
				p.Circle(p.position, float32(radius), color)
			}
		}
	case spec.Arrow:
		return func(p *Pen, c *Columns, row int) {
			if v, ok := l.Vector.Point(c[0], row); ok {
				p.out.Arrow(p.position, p.position.Add(v.Scale(l.Drawer.Scale)), color)
			}
		}
	case spec.Label:
		return func(p *Pen, c *Columns, row int) {
			p.out.TextBytes(p.position, p.appendValue(p.scratch[:0], l.Label.At(c[0], row)), color)
		}
	case spec.Link:
		return func(p *Pen, c *Columns, row int) {
			p.snapshot.FollowEach(l.Link, p.table, c[0], row, func(target ecs.Handle) {
				if to, ok := p.Follow(target); ok {
					p.out.Line(p.position, to, color)
				}
			})
		}
	case spec.Sector:
		return func(p *Pen, c *Columns, row int) {
			radius, hasRadius := l.Radius.Float(c[0], row)
			if yaw, hasYaw := p.heading(l, c[1], row); hasRadius && hasYaw {
				p.out.Sector(p.position, float32(radius), float32(yaw), l.Drawer.Angle, color)
			}
		}
	}
	return drawMarker
}

// Circle draws a circle in the ground plane.
func (p *Pen) Circle(center drawq.Vec3, radius float32, c drawq.Color) {
	u, v := p.snapshot.Space.Ground()
	p.out.CircleIn(center, u, v, radius, c)
}

// heading returns a sector's yaw. A zero vector has none.
func (p *Pen) heading(l *snapshot.Layer, column ecs.Column, row int) (float64, bool) {
	if l.Vector == nil {
		return l.Yaw.Float(column, row)
	}
	direction, ok := l.Vector.Point(column, row)
	u, v := p.snapshot.Space.Ground()
	x, y := float64(direction.Dot(u)), float64(direction.Dot(v))
	return math.Atan2(y, x), ok && (x != 0 || y != 0)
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

// colorOf picks a hue, at a brightness that shows on both dark and light.
func colorOf(signature uint32) drawq.Color {
	const lo, hi = 60, 235
	hue := uint64(signature*0x9e3779b9) * 6 * (hi - lo) >> 32
	rising := uint8(lo + hue%(hi-lo))
	falling := uint8(hi - hue%(hi-lo))
	rgb := [6][3]uint8{{hi, rising, lo}, {falling, hi, lo}, {lo, hi, rising}, {lo, falling, hi}, {rising, lo, hi}, {hi, lo, falling}}[hue/(hi-lo)]
	return drawq.Color{R: rgb[0], G: rgb[1], B: rgb[2], A: 255}
}
