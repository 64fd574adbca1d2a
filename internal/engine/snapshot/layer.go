package snapshot

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Layer is a declared layer, with the fields that its drawer reads.
type Layer struct {
	Name     string
	Category *Category
	On       bool
	Drawer   spec.Drawer
	// Needs is the components that an entity must have: that of Path and then that of Heading, or
	// those that a typed layer takes.
	Needs []*Component
	// Missing says that a recording lacks what it reads.
	Missing bool

	// Those that the kind of drawer does not use are zero. A heading is Yaw or else Vector.
	Radius, Yaw types.Number
	Vector      *types.Vector
	Label       types.Path
	Link        *Link
}

// LayerIndex finds a layer, ignoring letter case, or returns -1.
func (s *Schema) LayerIndex(name string) int {
	for i, layer := range s.Layers {
		if strings.EqualFold(layer.Name, name) {
			return i
		}
	}
	return -1
}

func (b *rowBuilder) addLayers() error {
	const name = "Marker"
	layers, marker := b.Spec.Layers, spec.Drawer{Kind: spec.Marker}
	switch {
	case !b.automatic() && len(layers) == 0:
		for _, c := range b.Categories {
			layers = append(layers, spec.Layer{Name: c.Key + name, Category: c.Key, Drawer: marker})
		}
	case b.automatic() && !slices.ContainsFunc(layers, func(l spec.Layer) bool { return strings.EqualFold(l.Name, name) }):
		layers = append([]spec.Layer{{Name: name, Drawer: marker}}, layers...)
	}
	for _, layer := range layers {
		if err := b.addLayer(layer); err != nil {
			return fmt.Errorf("layer %q: %w", layer.Name, err)
		}
	}
	return nil
}

func (b *rowBuilder) addLayer(declared spec.Layer) error {
	switch {
	case declared.Name == "":
		return errors.New("the name is empty")
	case b.LayerIndex(declared.Name) >= 0:
		return errors.New("another layer has that name")
	case declared.Drawer.Kind == spec.NoDrawer:
		return errors.New("it has nothing to draw: set Draw")
	}
	category, err := b.findOrAddCategory(declared.Category)
	if err != nil {
		return err
	}
	layer := &Layer{Name: declared.Name, Category: category, On: !declared.Off, Drawer: declared.Drawer}
	b.Layers = append(b.Layers, layer)
	err = b.resolveDrawer(layer)
	if b.Catalog.Recording == nil {
		return err
	}
	layer.Missing = err != nil || slices.ContainsFunc(layer.Needs, func(c *Component) bool { return c.Type.Reason == types.NotRecorded && layer.Link == nil })
	return nil
}

func (s *Schema) resolveDrawer(l *Layer) error {
	d := &l.Drawer
	switch {
	case d.Kind == spec.Marker || d.Kind == spec.Typed:
		for _, need := range d.Needs {
			l.Needs = append(l.Needs, s.announced[need])
		}
		return nil
	case d.Kind == spec.Arrow && (d.Scale == 0 || !drawq.Vec3{X: d.Scale}.Finite()):
		return fmt.Errorf("an arrow's scale is finite and not 0, unlike %v", d.Scale)
	case d.Kind == spec.Sector && !(d.Angle > 0 && d.Angle <= 2*math.Pi):
		return fmt.Errorf("a sector's angle is in radians, above 0 and at most 2π, unlike %v", d.Angle)
	}
	f, err := s.Field(d.Path)
	if err != nil {
		return WithAdvice(err)
	}
	switch l.Needs = []*Component{f.Component}; d.Kind {
	case spec.Circle, spec.Sector:
		l.Radius, err = types.AsNumber(f.Path)
	case spec.Arrow:
		l.Vector, err = types.AsVector(f.Path)
	case spec.Label:
		l.Label = f.Path
	case spec.Link:
		l.Link, err = s.NewLinks(f)
	}
	if err != nil || d.Kind != spec.Sector {
		return err
	}
	return s.resolveHeading(l)
}

func (s *Schema) resolveHeading(l *Layer) error {
	f, err := s.Field(l.Drawer.Heading)
	if err != nil {
		return WithAdvice(err)
	}
	l.Needs = append(l.Needs, f.Component)
	if l.Yaw, err = types.AsNumber(f.Path); err == nil {
		return nil
	}
	if l.Vector, err = types.AsVector(f.Path); err == nil {
		return nil
	}
	return fmt.Errorf("%s is a %s; a heading is a number or a vector", f, f.Type)
}
