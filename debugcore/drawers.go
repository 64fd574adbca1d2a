package debugcore

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/pipeline"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// Marker draws a ball a metre wide, in a colour that stands for the entity's set of components.
func Marker() Drawer {
	return typed(false, func(p *pipeline.Pen, _ *pipeline.Columns) {
		pen, color := (*Pen)(p), colorOf(p.Signature())
		if space := pen.Space(); space.Flat {
			pen.Circle(pen.Position(), space.Unit/2, color)
		} else {
			pen.Sphere(pen.Position(), space.Unit/2, color)
		}
	})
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

// Circle draws a circle on the ground, with the radius in a number field.
func Circle(radiusPath string, color drawq.Color) Drawer {
	return fromField(radiusPath, func(_ *view.World, _ *vocabulary, f schema.Field) (drawField, error) {
		radius, err := field.AsNumber(f.Path)
		return func(p *Pen, component unsafe.Pointer) {
			if r, ok := radius.Float(component); ok {
				p.Circle(p.Position(), float32(r), color)
			}
		}, err
	})
}

// Arrow draws a vector field, times scale, from the entity's position.
func Arrow(vectorPath string, scale float32, color drawq.Color) Drawer {
	return fromField(vectorPath, func(_ *view.World, _ *vocabulary, f schema.Field) (drawField, error) {
		if scale == 0 || !(drawq.Vec3{X: scale}).Finite() {
			return nil, fmt.Errorf("an arrow's scale is finite and not 0, unlike %v", scale)
		}
		vector, err := view.NewPosition(f)
		return func(p *Pen, component unsafe.Pointer) {
			if v, ok := vector.Read(component); ok {
				p.Arrow(p.Position(), p.Position().Add(v.Scale(scale)), color)
			}
		}, err
	})
}

// Label draws the value of a field, or of a whole component, at the entity's position.
func Label(path string, color drawq.Color) Drawer {
	return fromField(path, func(w *view.World, v *vocabulary, f schema.Field) (drawField, error) {
		printer := w.Schema.Printer(f)
		v.printers = append(v.printers, printer)
		return func(p *Pen, component unsafe.Pointer) {
			p.TextBytes(p.Position(), printer.Append(p.inner().Scratch(), f.At(component), maxValueBytes), color)
		}, nil
	})
}

// Link draws a line to the entity in a field, or to the target of a relation. It draws nothing
// for a lost link; see [PositionOf].
func Link(path string, color drawq.Color) Drawer {
	return fromField(path, func(w *view.World, _ *vocabulary, f schema.Field) (drawField, error) {
		link, err := w.NewLink(f)
		return func(p *Pen, component unsafe.Pointer) {
			if to, ok := p.follow(w.Follow(link, p.inner().Table(), component)); ok {
				p.Line(p.Position(), to, color)
			}
		}, err
	})
}

// Sector draws a field of view on the ground, opening by angle radians. The heading is a number
// field with a yaw in radians, or a vector field such as a velocity; a zero vector draws nothing.
func Sector(radiusPath, headingPath string, angle float32, color drawq.Color) Drawer {
	return Drawer{compile: func(w *view.World, _ *vocabulary) (*pipeline.Layer, error) {
		if !(angle > 0 && angle <= 2*math.Pi) {
			return nil, fmt.Errorf("a sector's angle is in radians, above 0 and at most 2π, unlike %v", angle)
		}
		radius, err := resolve(w, radiusPath, view.NewOrdinal)
		if err != nil {
			return nil, err
		}
		heading, err := resolve(w, headingPath, newHeading)
		if err != nil {
			return nil, err
		}
		return &pipeline.Layer{
			Needs: []*schema.Fragment{radius.Field.Fragment, heading.fragment},
			Draw: func(p *pipeline.Pen, c *pipeline.Columns) {
				r, hasRadius := radius.Number.Float(c[0].At(p.Row()))
				if yaw, hasYaw := heading.yaw(c[1].At(p.Row()), w.Space); hasRadius && hasYaw {
					p.Out().Sector(p.Position(), float32(r), float32(yaw), angle, color)
				}
			},
		}, nil
	}}
}

// heading is a yaw, or else a vector.
type heading struct {
	fragment *schema.Fragment
	number   field.Number
	vector   *view.Position
}

func newHeading(f schema.Field) (*heading, error) {
	if number, err := field.AsNumber(f.Path); err == nil {
		return &heading{fragment: f.Fragment, number: number}, nil
	}
	if vector, err := view.NewPosition(f); err == nil {
		return &heading{fragment: f.Fragment, vector: vector}, nil
	}
	return nil, fmt.Errorf("%s is a %s; a heading is a number or a vector", f, f.Type)
}

func (h *heading) yaw(component unsafe.Pointer, space drawq.Space) (float64, bool) {
	if h.vector == nil {
		return h.number.Float(component)
	}
	direction, ok := h.vector.Read(component)
	u, v := space.Ground()
	x, y := float64(direction.Dot(u)), float64(direction.Dot(v))
	return math.Atan2(y, x), ok && (x != 0 || y != 0)
}

// drawField draws an entity from the one component that holds a field.
type drawField func(p *Pen, component unsafe.Pointer)

func fromField(path string, compile func(*view.World, *vocabulary, schema.Field) (drawField, error)) Drawer {
	return Drawer{compile: func(w *view.World, v *vocabulary) (*pipeline.Layer, error) {
		return resolve(w, path, func(f schema.Field) (*pipeline.Layer, error) {
			draw, err := compile(w, v, f)
			return &pipeline.Layer{
				Needs: []*schema.Fragment{f.Fragment},
				Draw:  func(p *pipeline.Pen, c *pipeline.Columns) { draw((*Pen)(p), c[0].At(p.Row())) },
			}, err
		})
	}}
}
