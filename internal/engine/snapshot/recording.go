package snapshot

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Recording holds what a schema of recorded types uses in place of Go types and functions.
//
// A recording may lack some components. So in its schema, a state or an enum that cannot be resolved
// is left out, and a layer that cannot be resolved is marked as Missing.
type Recording struct {
	Converter *types.Converter
	// EntityType is the full name of the ECS's entity value.
	EntityType string
	// GainsTypes says that a later moment of the recording has another schema.
	GainsTypes bool
	// Positioned is the set of components that position functions take. For each of them, Positions
	// has a column of the points that the function returned. Point is the type of those points.
	Positions  ecs.Storage
	Positioned ecs.Mask
	Point      *types.Type
}

// recordedPosition returns a Position that reads the recorded results of a component's function.
func (r *Recording) recordedPosition(of *Component) (*Position, error) {
	points := *of
	points.Type = r.Point
	points.stride = r.Point.Size
	points.storage = r.Positions
	points.Registered = of.Registered && !of.Resource && r.Positioned.Has(of.ID)
	return NewPosition(Field{&points, types.Path{Type: r.Point}})
}

// OfGoType returns the component or resource of a Go type, or nil. Recorded types are matched by name.
func (s *Schema) OfGoType(t reflect.Type) *Component {
	if s.Catalog.Recording != nil {
		return s.byFullName[types.FullNameOf(t)]
	}
	return s.byGoType[t]
}

// IsGoType reports whether a component's columns can be read directly as t, a Go type of the same
// name. If not, each row must be converted with AsGo.
func (s *Schema) IsGoType(c *Component, t reflect.Type) bool {
	return s.Catalog.Recording == nil || c.Type.IsLaidOutAs(t)
}

// AsGo converts a row of a recorded column to a Go value, and returns a column that has that value in
// every row. The result is not present if the component was not recorded.
func (s *Schema) AsGo(c *Component, t reflect.Type, column ecs.Column, row int) ecs.Column {
	if !column.Present() || c.Type.Role == types.LeftOut {
		return ecs.Column{}
	}
	return s.Catalog.Recording.Converter.Convert(c.Type.At(column, row), t)
}

// EntityType reports whether a Go type is the ECS's entity type. If not, name is that type's name.
func (s *Snapshot) EntityType(t reflect.Type) (name string, is bool) {
	if r := s.Catalog.Recording; r != nil {
		return r.EntityType, t.Size() == 8 && r.EntityType == types.FullNameOf(t)
	}
	if want := s.Storage.HandleType(); want != t {
		return want.String(), false
	}
	return "", true
}
