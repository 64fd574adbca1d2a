package snapshot

import (
	"hash/crc32"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Schema holds a world's types, and what was declared about them. A schema never changes: when the
// world registers a type, a new schema is made. So anything compiled from a schema stays valid for as
// long as snapshots have that schema.
type Schema struct {
	// Components and Resources list the registered types, by ID.
	Components, Resources []*Component

	// Catalog has the types as they were before any declaration was applied.
	Catalog Catalog

	Spec       *spec.Spec
	Anchor     *Link // leads to the entity that an entity is attached to; nil if none was declared
	Categories []*Category
	States     []*State
	Rows       []StatsRow
	Layers     []*Layer

	all        []*Component // the components, the resources, and the types that are only announced
	announced  []*Component
	relations  ecs.Mask
	byGoType   map[reflect.Type]*Component
	byFullName map[string]*Component
	spellings  map[string][]spelling // by their text in lower case
	scope      spec.Known            // the types that a name can refer to
	declared   Basics
	positions  []*Position // as in Spec.Positions
}

// Component is a component type or a resource type.
type Component struct {
	// Name is the shortest usual spelling that refers to no other type.
	Name string
	// Type includes the enum names that were declared for the component's fields.
	Type *types.Type
	// ID is the component's ID or the resource's index. It means nothing unless Registered.
	ID                             ecs.ID
	Registered, Resource, Relation bool
	// Derived numbers the columns that a search computes for itself, from 1. It is 0 for a world's types.
	Derived int

	announced bool
	nameHash  uint32
	stride    uintptr
	storage   ecs.Storage // holds the component's columns, if the snapshot's Storage does not
}

// In reports whether the entities with a set of components have c. Every entity has every resource.
func (c *Component) In(mask *ecs.Mask) bool { return c.Registered && (c.Resource || mask.Has(c.ID)) }

// Catalog lists a world's types. Components, Relations and Resources are indexed by ID.
type Catalog struct {
	Components, Resources, Announced []*types.Type
	Relations                        []bool
	// Set holds a live world's types, and Recording is for a recorded world. The other is nil.
	Set       *types.Set
	Recording *Recording
}

// NewSchema resolves declarations against a world's types.
func NewSchema(catalog Catalog, declared *spec.Spec, positions []PositionFunc) (*Schema, error) {
	s := &Schema{
		Catalog:    catalog,
		Spec:       declared,
		byGoType:   map[reflect.Type]*Component{},
		byFullName: map[string]*Component{},
		scope:      declared.Known,
	}
	for id, t := range catalog.Components {
		c := &Component{Type: t, ID: ecs.ID(id), Registered: true, Relation: catalog.Relations[id]}
		s.Components = append(s.Components, c)
		if c.Relation {
			s.relations.Set(c.ID)
		}
	}
	for id, t := range catalog.Resources {
		s.Resources = append(s.Resources, &Component{Type: t, ID: ecs.ID(id), Registered: true, Resource: true})
	}
	s.all = slices.Concat(s.Components, s.Resources)
	for _, t := range catalog.Announced {
		s.announce(t)
	}
	// The loop runs backwards so that a component overwrites a resource of the same type.
	for _, c := range slices.Backward(s.all) {
		s.byGoType[c.Type.GoType()] = c
		s.byFullName[c.Type.FullName()] = c
		c.nameHash = crc32.ChecksumIEEE([]byte(c.Type.Text))
		c.stride = c.Type.Size
		if catalog.Recording != nil {
			c.stride = c.Type.StoredSize()
		}
	}
	s.chooseNames()

	err := s.declare(positions)
	s.scope = s.Known()
	return s, err
}

// announce marks a type as announced, and adds it to the schema if the world has not registered it.
func (s *Schema) announce(t *types.Type) {
	// A type can be both a component and a resource. It keeps the meaning that it had when it was
	// announced.
	i := slices.IndexFunc(s.all, func(c *Component) bool { return c.Type.Same(t) && s.wasRegistered(c) })
	if i < 0 {
		i = slices.IndexFunc(s.all, func(c *Component) bool { return c.Type.Same(t) })
	}
	if i < 0 {
		i = len(s.all)
		s.all = append(s.all, &Component{Type: t})
	}
	s.all[i].announced = true
	s.announced = append(s.announced, s.all[i])
}

// Known returns the spec.Known that covers all of the schema's types.
func (s *Schema) Known() spec.Known {
	return spec.Known{Components: len(s.Components), Resources: len(s.Resources)}
}

// AsOf returns a copy of the schema in which names resolve as they did when the world had only the
// known types.
func (s *Schema) AsOf(known spec.Known) *Schema {
	earlier := *s
	earlier.scope = known
	return &earlier
}

// wasRegistered reports whether the world had registered a type at the time that s.scope stands for.
func (s *Schema) wasRegistered(c *Component) bool {
	if c.Resource {
		return int(c.ID) < s.scope.Resources
	}
	return c.Registered && int(c.ID) < s.scope.Components
}

func (s *Schema) wasResource(c *Component) bool { return c.Resource && s.wasRegistered(c) }
