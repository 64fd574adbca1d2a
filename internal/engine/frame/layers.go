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
	schema   *snapshot.Schema
	all      []*Layer // by layer; nil for a layer that cannot be drawn
	on       []bool   // by layer
	switched []bool   // by layer: whether the last call of Switch named it
	groups   []Group
	// missing is the warning about the layers that are on but cannot be drawn. It is cached, and
	// warnedOf is the value of on that it was made for.
	missing  []drawq.Warning
	warnedOf []bool
}

// Typed is a typed layer's function, and the Go types that it takes.
type Typed struct {
	Draw  DrawFunc
	Takes []reflect.Type
}

// NewLayers compiles a schema's layers. typed holds the function of each typed layer, by layer name.
func NewLayers(schema *snapshot.Schema, typed map[string]Typed) *Layers {
	n := len(schema.Layers)
	l := &Layers{schema: schema, on: make([]bool, n), switched: make([]bool, n), groups: emptyGroups(schema)}
	for _, layer := range schema.Layers {
		l.all = append(l.all, compileLayer(schema, layer, typed[layer.Name]))
	}
	return l
}

// compileLayer returns nil if the layer's components or its Go code are missing.
func compileLayer(schema *snapshot.Schema, layer *snapshot.Layer, code Typed) *Layer {
	switch {
	case layer.Missing:
		return nil
	case layer.Drawer.Kind != spec.Typed:
		return &Layer{Needs: layer.Needs, Draw: builtIn(layer), isMarker: layer.Drawer.Kind == spec.Marker}
	case code.Draw != nil && len(code.Takes) == len(layer.Needs):
		return &Layer{Needs: layer.Needs, Draw: withGoValues(schema, layer.Needs, code)}
	default:
		return nil
	}
}

func emptyGroups(schema *snapshot.Schema) []Group {
	groups := make([]Group, len(schema.Categories))
	for i, c := range schema.Categories {
		groups[i].Category = c
	}
	return groups
}

// Switch returns the layers that are on. switches overrides the layers' defaults, by name. The result is
// valid until the next call.
func (l *Layers) Switch(switches map[string]bool) ([]Group, []drawq.Warning, error) {
	for i, layer := range l.schema.Layers {
		l.on[i] = layer.On
		l.switched[i] = false
	}
	for name, on := range switches {
		i := l.schema.LayerIndex(name)
		if i < 0 {
			return nil, nil, l.unknownLayer(switches)
		}
		// If two names for the same layer disagree, on wins, whatever the order of the map.
		alreadySwitchedOn := l.switched[i] && l.on[i]
		l.on[i] = on || alreadySwitchedOn
		l.switched[i] = true
	}
	for i := range l.groups {
		l.groups[i].Layers = l.groups[i].Layers[:0]
	}
	for i, layer := range l.schema.Layers {
		if l.on[i] && l.all[i] != nil {
			group := &l.groups[layer.Category.Index]
			group.Layers = append(group.Layers, l.all[i])
		}
	}
	if l.schema.Catalog.Recording != nil {
		l.substituteMarkers()
	}
	return l.groups, l.missing, nil
}

func (l *Layers) unknownLayer(switches map[string]bool) error {
	var names []string
	for _, layer := range l.schema.Layers {
		names = append(names, layer.Name)
	}
	// Report the first unknown name in sorted order, so that the error does not depend on the map's order.
	asked := slices.Sorted(maps.Keys(switches))
	first := slices.IndexFunc(asked, func(name string) bool { return l.schema.LayerIndex(name) < 0 })
	unknown := asked[first]
	return fmt.Errorf("there is no layer %q%s", unknown, suggest.Hint(unknown, names))
}

// builtIn returns the function that draws a declared layer for one entity.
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
			text := p.appendValue(p.scratch[:0], l.Label.At(c[0], row))
			p.out.TextBytes(p.position, text, color)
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
			yaw, hasYaw := p.heading(l, c[1], row)
			if hasRadius && hasYaw {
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
	x := float64(direction.Dot(u))
	y := float64(direction.Dot(v))
	return math.Atan2(y, x), ok && (x != 0 || y != 0)
}
