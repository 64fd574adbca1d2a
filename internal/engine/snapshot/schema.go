package snapshot

import (
	"hash/crc32"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Schema is a world's types, and what was declared about them. It never changes: a new type makes
// a new schema. So whatever is compiled from one holds for as long as snapshots have that schema.
type Schema struct {
	// Components and Resources list those that are registered, by ID.
	Components, Resources []*Component

	// Catalog has their types as they were before any declaration.
	Catalog Catalog

	Spec       *spec.Spec
	Anchor     *Link // nil: nothing is attached to anything
	Categories []*Category
	States     []*State
	Rows       []StatsRow
	Layers     []*Layer

	all        []*Component // the components, the resources, and those that are only announced
	announced  []*Component
	relations  ecs.Mask
	byGoType   map[reflect.Type]*Component
	byFullName map[string]*Component
	spellings  map[string][]spelling // by lower case
	scope      spec.Known            // the types that names refer to
	declared   Basics
	positions  []*Position // as in Spec.Positions
}

// Component is a type of component or of resource.
type Component struct {
	// Name is the shortest usual spelling that no other type answers to.
	Name string
	// Type has the enum names that were declared for its fields.
	Type *types.Type
	// ID is the component's ID or the resource's index. It means nothing unless Registered.
	ID                             ecs.ID
	Registered, Resource, Relation bool
	// Derived numbers, from 1, a column that a search makes for itself. It is 0 for the world's own.
	Derived int

	announced bool
	nameHash  uint32
	stride    uintptr
	storage   ecs.Storage // that has its columns, if not the snapshot's
}

// In reports whether the entities with some set of components have c. All have every resource.
func (c *Component) In(mask *ecs.Mask) bool { return c.Registered && (c.Resource || mask.Has(c.ID)) }

// Catalog lists a world's types. Components, Relations and Resources go by ID.
type Catalog struct {
	Components, Resources, Announced []*types.Type
	Relations                        []bool
	// Recording is nil for a live world.
	Recording *Recording
}

// NewSchema resolves declarations against a world's types.
func NewSchema(catalog Catalog, declared *spec.Spec, positions []PositionFunc) (*Schema, error) {
	s := &Schema{Catalog: catalog, Spec: declared, byGoType: map[reflect.Type]*Component{}, byFullName: map[string]*Component{}, scope: declared.Known}
	for id, t := range catalog.Components {
		s.Components = append(s.Components, &Component{Type: t, ID: ecs.ID(id), Registered: true, Relation: catalog.Relations[id]})
		if catalog.Relations[id] {
			s.relations.Set(ecs.ID(id))
		}
	}
	for id, t := range catalog.Resources {
		s.Resources = append(s.Resources, &Component{Type: t, ID: ecs.ID(id), Registered: true, Resource: true})
	}
	s.all = slices.Concat(s.Components, s.Resources)
	for _, t := range catalog.Announced {
		// A type can be both a component and a resource. It stays what it was when it was announced.
		at := slices.IndexFunc(s.all, func(c *Component) bool { return c.Type.Same(t) && s.wasRegistered(c) })
		if at < 0 {
			at = slices.IndexFunc(s.all, func(c *Component) bool { return c.Type.Same(t) })
		}
		if at < 0 {
			at, s.all = len(s.all), append(s.all, &Component{Type: t})
		}
		s.all[at].announced, s.announced = true, append(s.announced, s.all[at])
	}
	for _, c := range slices.Backward(s.all) { // so that a component beats a resource
		s.byGoType[c.Type.GoType()], s.byFullName[c.Type.FullName()] = c, c
		if c.nameHash, c.stride = crc32.ChecksumIEEE([]byte(c.Type.Text)), c.Type.Size; catalog.Recording != nil {
			c.stride = c.Type.StoredSize()
		}
	}
	s.chooseNames()

	err := s.declare(positions)
	s.scope = s.Known()
	return s, err
}

// Known stands for all of the schema's types.
func (s *Schema) Known() spec.Known {
	return spec.Known{Components: len(s.Components), Resources: len(s.Resources)}
}

// AsOf returns a schema whose names mean what they did when only some of the types were known.
func (s *Schema) AsOf(known spec.Known) *Schema {
	earlier := *s
	earlier.scope = known
	return &earlier
}

// wasRegistered reports whether the world had registered a type at the time that names refer to.
func (s *Schema) wasRegistered(c *Component) bool {
	if c.Resource {
		return int(c.ID) < s.scope.Resources
	}
	return c.Registered && int(c.ID) < s.scope.Components
}

func (s *Schema) wasResource(c *Component) bool { return c.Resource && s.wasRegistered(c) }
