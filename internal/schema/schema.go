// Package schema knows a world's component and resource types by name.
//
//   - To find a type or a field, call [Schema.Lookup] or [Schema.Field].
//   - To notice types that were registered since, call [Schema.Refresh].
//   - To print a field, call [Schema.Printer].
//
// A Schema is for the goroutine that owns the world. Workers may read what it has returned.
package schema

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
)

// Fragment is a component or resource type. A pointer to one stays valid, and sees its updates.
type Fragment struct {
	// Name is the shortest usual spelling that no other type answers to.
	Name string
	Type reflect.Type
	// ID is the component's ID or the resource's index. It means nothing until Registered.
	ID                             ecs.ID
	Registered, Resource, Relation bool

	paths    []string            // of its fields, once a hint has needed them
	enums    map[string][]string // declared names, by route
	printers map[printerKey]*field.Printer
}

// A route alone does not tell a pointer from its target.
type printerKey struct {
	route string
	typ   reflect.Type
}

// Schema holds the types of one world.
type Schema struct {
	storage    ecs.Storage
	all        []*Fragment // in the order first seen
	components []*Fragment
	resources  []*Fragment
	version    int
	bySpelling map[string][]spelling // by lower case
}

// New reads the types that a world has registered so far.
func New(storage ecs.Storage) *Schema {
	s := &Schema{storage: storage}
	s.Refresh()
	return s
}

// Refresh takes in the types that were registered since the last call. It allocates only if there are any.
func (s *Schema) Refresh() {
	before := len(s.components) + len(s.resources)
	components := s.storage.Components()
	for id := len(s.components); id < len(components); id++ {
		f := s.register(components[id].Type, id)
		f.Relation = components[id].Relation
		s.components = append(s.components, f)
	}
	resources := s.storage.Resources()
	for id := len(s.resources); id < len(resources); id++ {
		f := s.register(resources[id], id)
		f.Resource = true
		s.resources = append(s.resources, f)
	}
	if len(s.components)+len(s.resources) != before {
		s.changed()
	}
}

// register completes the fragment that was announced for a type, or else adds one.
func (s *Schema) register(t reflect.Type, id int) *Fragment {
	for _, f := range s.all {
		if f.Type == t && !f.Registered {
			f.ID, f.Registered = ecs.ID(id), true
			return f
		}
	}
	f := &Fragment{Type: t, ID: ecs.ID(id), Registered: true}
	s.all = append(s.all, f)
	return f
}

// Announce returns the fragment of a type, whether or not the world has registered it yet. From
// then on the type can be looked up by name.
func (s *Schema) Announce(t reflect.Type) *Fragment {
	var found *Fragment
	for _, f := range s.all {
		if f.Type == t && (found == nil || found.Resource) {
			found = f
		}
	}
	if found == nil {
		found = &Fragment{Type: t}
		s.all = append(s.all, found)
		s.changed()
	}
	return found
}

func (s *Schema) changed() {
	s.version++
	s.index()
}

// Version changes whenever a name may resolve differently from before.
func (s *Schema) Version() int { return s.version }

// Components lists the registered components by ID. The caller must not change the list.
func (s *Schema) Components() []*Fragment { return s.components }

// Resources lists the registered resources by index. The caller must not change the list.
func (s *Schema) Resources() []*Fragment { return s.resources }

// HandleType returns the type of the world's entity values.
func (s *Schema) HandleType() reflect.Type { return s.storage.HandleType() }
