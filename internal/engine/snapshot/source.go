package snapshot

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Source takes snapshots of a live world, on the goroutine that owns it.
type Source struct {
	storage ecs.Storage
	spec    *spec.Spec
	code    Code

	rule   types.Rule
	types  *types.Set
	schema *Schema
	tables []ecs.Table
	runs   []TableRun
}

// Code holds the declarations that are Go types and functions, which a spec cannot hold.
type Code struct {
	Announced, Open, Closed []reflect.Type
	// Positions has an entry for each of the spec's Positions: its function, or nil for a field path.
	Positions []PositionFunc
}

// NewSource resolves the declarations against the world's current types and the announced types.
func NewSource(storage ecs.Storage, declared spec.Spec, code Code) (*Source, error) {
	s := &Source{
		storage: storage,
		spec:    &declared,
		code:    code,
		rule:    types.Rule{Open: code.Open, Closed: code.Closed},
	}
	declared.Known = s.registered()
	var err error
	s.schema, err = s.newSchema()
	return s, err
}

func (s *Source) registered() spec.Known {
	return spec.Known{Components: len(s.storage.Components()), Resources: len(s.storage.Resources())}
}

// Schema returns the same schema as last time, unless the world has registered a type since.
func (s *Source) Schema() (*Schema, error) {
	if s.registered() != s.schema.Known() {
		schema, err := s.newSchema()
		if err != nil {
			return nil, fmt.Errorf("a declaration does not suit the world's new types: %w", err)
		}
		s.schema = schema
	}
	return s.schema, nil
}

func (s *Source) newSchema() (*Schema, error) {
	var packages []string
	for _, c := range s.storage.Components() {
		if !types.IsOpaqueValue(c.Type) {
			packages = append(packages, c.Type.PkgPath())
		}
	}
	if own := types.OwnModules(packages); s.types == nil || !slices.Equal(own, s.rule.Modules) {
		s.rule.Modules = own
		s.types = types.NewSet(s.storage, s.rule)
	}

	all := Catalog{Set: s.types}
	for _, c := range s.storage.Components() {
		all.Components = append(all.Components, s.types.Of(c.Type))
		all.Relations = append(all.Relations, c.Relation)
	}
	for _, t := range s.storage.Resources() {
		all.Resources = append(all.Resources, s.types.Of(t))
	}
	for _, t := range s.code.Announced {
		all.Announced = append(all.Announced, s.types.Of(t))
	}
	return NewSchema(all, s.spec, s.code.Positions)
}

// Take lists the world's tables, which invalidates earlier snapshots. The snapshot's Basics hold only
// what was declared. Take allocates only when the world has more tables or types than before.
func (s *Source) Take() (Snapshot, error) {
	schema, err := s.Schema()
	if err != nil {
		return Snapshot{}, err
	}
	taken := Snapshot{
		Schema:    schema,
		Basics:    schema.declared,
		Storage:   s.storage,
		Tables:    s.storage.Tables(s.tables[:0]),
		TableRuns: s.runs,
	}
	taken.FindTableRuns()
	s.tables = taken.Tables
	s.runs = taken.TableRuns
	return taken, nil
}
