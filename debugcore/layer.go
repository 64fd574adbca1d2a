package debugcore

import (
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Layer draws something for each entity of a category. [DrawSettings.Layers] switches it on or off.
type Layer struct {
	Name string
	// Category is the key of a category. Empty means "All".
	Category string
	// Off leaves the layer off until it is switched on.
	Off  bool
	Draw Drawer
}

// Drawer is what a layer draws: a ready-made shape such as [Circle], or your own function, wrapped by
// [Draw] or one of [Draw1] to [Draw4].
//
// Your function must be pure, and must not change its arguments. For any one entity it may run on any
// worker, several times or not at all. If it panics, the frame drops that entity and has a warning.
// Such an entity takes no place in the budget, so a function that always panics is run for every entity.
type Drawer struct {
	spec spec.Drawer
	// draw is the function of a typed layer, and needs lists the component types that it takes.
	draw  frame.DrawFunc
	needs []reflect.Type
}

// WithLayers declares layers. An entity's items are in the order of its layers.
//
// If you declare no categories, there is also a layer named "Marker". If you declare categories but
// no layers, each category gets a marker layer, with a name such as "AgentMarker".
func WithLayers(layers ...Layer) Option {
	return option(func(c *config) {
		for _, layer := range layers {
			drawer := layer.Draw.spec
			for _, t := range layer.Draw.needs {
				drawer.Needs = append(drawer.Needs, c.announce(t))
			}
			c.spec.Layers = append(c.spec.Layers, spec.Layer{
				Name:     layer.Name,
				Category: layer.Category,
				Off:      layer.Off,
				Drawer:   drawer,
			})
			c.typedLayers[layer.Name] = frame.Typed{Draw: layer.Draw.draw, Takes: layer.Draw.needs}
		}
	})
}

// Draw runs a function for every entity of the category that has a position.
func Draw(draw func(*Pen)) Drawer {
	return typedDrawer(draw == nil, func(p *frame.Pen, _ *frame.Columns, _ int) { draw((*Pen)(p)) })
}

// Draw1 to Draw4 must not be inlined. Inlining would copy their closures into the caller, and the
// compiler inlines nothing into such a copy, so each entity would cost several more calls.

// Draw1 is like [Draw], but runs only for entities that have a component of type A, and passes that
// component to the function.
//
//go:noinline
func Draw1[A any](draw func(*Pen, *A)) Drawer {
	return typedDrawer(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row))
	}, reflect.TypeFor[A]())
}

// Draw2 is [Draw1] for two components.
//
//go:noinline
func Draw2[A, B any](draw func(*Pen, *A, *B)) Drawer {
	return typedDrawer(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row), kernel.At[B](c[1], row))
	}, reflect.TypeFor[A](), reflect.TypeFor[B]())
}

// Draw3 is [Draw1] for three components.
//
//go:noinline
func Draw3[A, B, C any](draw func(*Pen, *A, *B, *C)) Drawer {
	return typedDrawer(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row), kernel.At[B](c[1], row), kernel.At[C](c[2], row))
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C]())
}

// Draw4 is [Draw1] for four components. For more, or for optional ones, call [Get].
//
//go:noinline
func Draw4[A, B, C, D any](draw func(*Pen, *A, *B, *C, *D)) Drawer {
	return typedDrawer(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row), kernel.At[B](c[1], row),
			kernel.At[C](c[2], row), kernel.At[D](c[3], row))
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C](), reflect.TypeFor[D]())
}

// typedDrawer returns a drawer that runs only on tables with a column of each type in needs. That
// guarantee makes the calls of kernel.At above safe.
func typedDrawer(isNil bool, draw frame.DrawFunc, needs ...reflect.Type) Drawer {
	if isNil {
		return Drawer{}
	}
	return Drawer{spec: spec.Drawer{Kind: spec.Typed}, draw: draw, needs: needs}
}
