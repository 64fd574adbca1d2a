package snapshot

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Recording is what a schema of recorded types has in place of Go's types and functions.
//
// Not all need have been recorded. So there, a state or an enum that cannot be resolved is left out,
// and such a layer is Missing.
type Recording struct {
	Converter *types.Converter
	// EntityType is the full name of the ECS's entity value.
	EntityType string
	// Positions has, as the column of a component in Positioned, the Points that a function gave.
	Positions  ecs.Storage
	Positioned ecs.Mask
	Point      *types.Type
}

// recordedPosition reads what a function gave for a component.
func (r *Recording) recordedPosition(of *Component) (*Position, error) {
	points := *of
	points.Type, points.stride, points.storage = r.Point, r.Point.Size, r.Positions
	points.Registered = of.Registered && !of.Resource && r.Positioned.Has(of.ID)
	return NewPosition(Field{&points, types.Path{Type: r.Point}})
}

// OfGoType returns the component or resource of a Go type, or nil. Recorded ones go by name.
func (s *Schema) OfGoType(t reflect.Type) *Component {
	if s.Catalog.Recording != nil {
		return s.byFullName[types.FullNameOf(t)]
	}
	return s.byGoType[t]
}

// IsGoType reports whether a component's columns can be read as a Go type of its name. If not, each
// row must go through AsGo.
func (s *Schema) IsGoType(c *Component, t reflect.Type) bool {
	return s.Catalog.Recording == nil || c.Type.IsLaidOutAs(t)
}

// AsGo returns a row of a recorded column as a Go value, in every row of a column. It is not present
// if the component was not recorded.
func (s *Schema) AsGo(c *Component, t reflect.Type, column ecs.Column, row int) ecs.Column {
	if !column.Present() || c.Type.Role == types.LeftOut {
		return ecs.Column{}
	}
	return s.Catalog.Recording.Converter.Convert(c.Type.At(column, row), t)
}

// EntityType reports whether a Go type is the ECS's entity value. If not, it says which is.
func (s *Snapshot) EntityType(t reflect.Type) (name string, is bool) {
	if r := s.Catalog.Recording; r != nil {
		return r.EntityType, t.Size() == 8 && r.EntityType == types.FullNameOf(t)
	}
	if want := s.Storage.HandleType(); want != t {
		return want.String(), false
	}
	return "", true
}
