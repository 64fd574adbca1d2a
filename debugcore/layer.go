package debugcore

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/pipeline"
	"github.com/massdebug/massdebug/internal/view"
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
	types   []reflect.Type
	compile func(w *view.World, v *vocabulary) (*pipeline.Layer, error)
}

// WithLayers declares layers. An entity's items are in the order of its layers.
//
// A world that declares no categories also has the layer "Marker". One that declares categories
// but no layers has a marker for each, such as "AgentMarker".
func WithLayers(layers ...Layer) Option {
	return option(func(c *config) {
		c.layers = append(c.layers, layers...)
		for _, layer := range layers {
			c.types = append(c.types, layer.Draw.types...)
		}
	})
}

// Draw runs a function for every entity of the category that has a position.
func Draw(draw func(*Pen)) Drawer {
	return typed(draw == nil, func(p *pipeline.Pen, _ *pipeline.Columns) { draw((*Pen)(p)) })
}

// Draw1 is [Draw] for the entities that have a component, which it passes on.
func Draw1[A any](draw func(*Pen, *A)) Drawer {
	return typed(draw == nil, func(p *pipeline.Pen, c *pipeline.Columns) {
		draw((*Pen)(p), (*A)(c[0].At(p.Row())))
	}, reflect.TypeFor[A]())
}

// Draw2 is [Draw1] for two components.
func Draw2[A, B any](draw func(*Pen, *A, *B)) Drawer {
	return typed(draw == nil, func(p *pipeline.Pen, c *pipeline.Columns) {
		row := p.Row()
		draw((*Pen)(p), (*A)(c[0].At(row)), (*B)(c[1].At(row)))
	}, reflect.TypeFor[A](), reflect.TypeFor[B]())
}

// Draw3 is [Draw1] for three components.
func Draw3[A, B, C any](draw func(*Pen, *A, *B, *C)) Drawer {
	return typed(draw == nil, func(p *pipeline.Pen, c *pipeline.Columns) {
		row := p.Row()
		draw((*Pen)(p), (*A)(c[0].At(row)), (*B)(c[1].At(row)), (*C)(c[2].At(row)))
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C]())
}

// Draw4 is [Draw1] for four components. For more, or for optional ones, call [Get].
func Draw4[A, B, C, D any](draw func(*Pen, *A, *B, *C, *D)) Drawer {
	return typed(draw == nil, func(p *pipeline.Pen, c *pipeline.Columns) {
		row := p.Row()
		draw((*Pen)(p), (*A)(c[0].At(row)), (*B)(c[1].At(row)), (*C)(c[2].At(row)), (*D)(c[3].At(row)))
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C](), reflect.TypeFor[D]())
}

// typed needs a column of each type, which is what makes the casts above sound.
func typed(isNil bool, draw func(*pipeline.Pen, *pipeline.Columns), types ...reflect.Type) Drawer {
	if isNil {
		return Drawer{}
	}
	return Drawer{types, func(w *view.World, _ *vocabulary) (*pipeline.Layer, error) {
		layer := &pipeline.Layer{Draw: draw}
		for _, t := range types {
			layer.Needs = append(layer.Needs, w.Schema.Announce(t))
		}
		return layer, nil
	}}
}

func (v *vocabulary) declareLayers(w *view.World, layers []Layer) error {
	const marker = "Marker"
	switch {
	case v.perComponent == nil && len(layers) == 0:
		for _, c := range w.Categories {
			layers = append(layers, Layer{Name: c.Key + marker, Category: c.Key, Draw: Marker()})
		}
	case v.perComponent != nil && !slices.ContainsFunc(layers, func(l Layer) bool { return strings.EqualFold(l.Name, marker) }):
		layers = append([]Layer{{Name: marker, Draw: Marker()}}, layers...)
	}
	for _, layer := range layers {
		if err := v.declareLayer(w, layer); err != nil {
			return fmt.Errorf("layer %q: %w", layer.Name, err)
		}
	}
	return nil
}

func (v *vocabulary) declareLayer(w *view.World, layer Layer) error {
	switch {
	case layer.Name == "":
		return errors.New("the name is empty")
	case v.layerIndex(layer.Name) >= 0:
		return errors.New("another layer has that name")
	case layer.Draw.compile == nil:
		return errors.New("it has nothing to draw: set Draw")
	}
	category, err := v.demand(w, layer.Category)
	if err != nil {
		return err
	}
	compiled, err := layer.Draw.compile(w, v)
	if err != nil {
		return err
	}
	v.layers = append(v.layers, layerSpec{LayerInfo{Name: layer.Name, On: !layer.Off}, category, compiled})
	return nil
}

// layerIndex finds a layer, ignoring letter case, or returns -1.
func (v *vocabulary) layerIndex(name string) int {
	for i := range v.layers {
		if strings.EqualFold(v.layers[i].Name, name) {
			return i
		}
	}
	return -1
}
