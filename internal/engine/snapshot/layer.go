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
	// Needs lists the components that an entity must have: the component of the drawer's Path and then
	// the component of its Heading, or the components that a typed layer takes.
	Needs []*Component
	// Missing says that a recording lacks the data that the layer reads.
	Missing bool

	// The fields that the drawer's kind does not use are zero. A heading is either Yaw or Vector.
	Radius, Yaw types.Number
	Vector      *types.Vector
	Label       types.Path
	Link        *Link
}

// LayerIndex returns the index of the layer with a name, ignoring letter case, or -1 if there is none.
func (s *Schema) LayerIndex(name string) int {
	for i, layer := range s.Layers {
		if strings.EqualFold(layer.Name, name) {
			return i
		}
	}
	return -1
}

// addLayers adds the declared layers, and the default markers. With declared categories and no declared
// layers, each category gets a marker layer. With automatic categories, all entities get one, unless a
// declared layer has taken its name.
func (b *rowBuilder) addLayers() error {
	const markerName = "Marker"
	marker := spec.Drawer{Kind: spec.Marker}
	hasMarkerName := func(l spec.Layer) bool { return strings.EqualFold(l.Name, markerName) }
	layers := b.Spec.Layers
	switch {
	case !b.automatic() && len(layers) == 0:
		for _, c := range b.Categories {
			layers = append(layers, spec.Layer{Name: c.Key + markerName, Category: c.Key, Drawer: marker})
		}
	case b.automatic() && !slices.ContainsFunc(layers, hasMarkerName):
		layers = append([]spec.Layer{{Name: markerName, Drawer: marker}}, layers...)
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
	notRecorded := func(c *Component) bool { return c.Type.Reason == types.NotRecorded }
	lacksComponent := layer.Link == nil && slices.ContainsFunc(layer.Needs, notRecorded)
	layer.Missing = err != nil || lacksComponent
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
	l.Needs = []*Component{f.Component}
	switch d.Kind {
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
	l.Yaw, err = types.AsNumber(f.Path)
	if err == nil {
		return nil
	}
	l.Vector, err = types.AsVector(f.Path)
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s is a %s; a heading is a number or a vector", f, f.Type)
}
