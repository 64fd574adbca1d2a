package debugcore

import (
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Layer draws something for each entity of a category, and has a switch in [DrawSettings].
type Layer struct {
	Name string
	// Category is the key of a category. Empty means "All".
	Category string
	// Off leaves the layer off until it is switched on.
	Off  bool
	Draw Drawer
}

// Drawer is what a layer draws: a ready-made shape such as [Circle], or your own function through
// [Draw1] and its kin.
//
// Your function must be pure. For one entity it may run on any worker, several times or never, and
// must not change what it is given. If it panics, the frame drops that entity and says so.
type Drawer struct {
	spec spec.Drawer
	// A typed layer has a function, and the types that it takes.
	draw  frame.DrawFunc
	needs []reflect.Type
}

// WithLayers declares layers. An entity's items are in the order of its layers.
//
// A world that declares no categories also has the layer "Marker". One that declares categories
// but no layers has a marker for each, such as "AgentMarker".
func WithLayers(layers ...Layer) Option {
	return option(func(c *config) {
		for _, layer := range layers {
			drawer := layer.Draw.spec
			for _, t := range layer.Draw.needs {
				drawer.Needs = append(drawer.Needs, c.announce(t))
			}
			c.spec.Layers = append(c.spec.Layers, spec.Layer{Name: layer.Name, Category: layer.Category, Off: layer.Off, Drawer: drawer})
			c.typedLayers[layer.Name] = frame.Typed{Draw: layer.Draw.draw, Takes: layer.Draw.needs}
		}
	})
}

// Draw runs a function for every entity of the category that has a position.
func Draw(draw func(*Pen)) Drawer {
	return typed(draw == nil, func(p *frame.Pen, _ *frame.Columns, _ int) { draw((*Pen)(p)) })
}

// Draw1 to Draw4 are kept from being inlined. Their closures would be copied into the caller, where the
// compiler inlines nothing into them, and each entity would pay for several more calls.

// Draw1 is [Draw] for the entities that have a component, which it passes on.
//
//go:noinline
func Draw1[A any](draw func(*Pen, *A)) Drawer {
	return typed(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row))
	}, reflect.TypeFor[A]())
}

// Draw2 is [Draw1] for two components.
//
//go:noinline
func Draw2[A, B any](draw func(*Pen, *A, *B)) Drawer {
	return typed(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row), kernel.At[B](c[1], row))
	}, reflect.TypeFor[A](), reflect.TypeFor[B]())
}

// Draw3 is [Draw1] for three components.
//
//go:noinline
func Draw3[A, B, C any](draw func(*Pen, *A, *B, *C)) Drawer {
	return typed(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row), kernel.At[B](c[1], row), kernel.At[C](c[2], row))
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C]())
}

// Draw4 is [Draw1] for four components. For more, or for optional ones, call [Get].
//
//go:noinline
func Draw4[A, B, C, D any](draw func(*Pen, *A, *B, *C, *D)) Drawer {
	return typed(draw == nil, func(p *frame.Pen, c *frame.Columns, row int) {
		draw((*Pen)(p), kernel.At[A](c[0], row), kernel.At[B](c[1], row), kernel.At[C](c[2], row), kernel.At[D](c[3], row))
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C](), reflect.TypeFor[D]())
}

// typed needs a column of each type, which is what makes the typed reads above sound.
func typed(isNil bool, draw frame.DrawFunc, needs ...reflect.Type) Drawer {
	if isNil {
		return Drawer{}
	}
	return Drawer{spec.Drawer{Kind: spec.Typed}, draw, needs}
}
