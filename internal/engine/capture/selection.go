package capture

import (
	"maps"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Selection says which values of a world are recorded. It must be used on the goroutine that owns the world.
//
// A component or a resource that is not selected is left out by its type, and so wherever a value of that
// type occurs. Only the fields that the declarations need are recorded even so.
type Selection struct {
	only, except []string

	schema *snapshot.Schema // the latest
	first  *snapshot.Schema // where each name must be found
	// choices has one for the type of each component and resource. A choice never changes.
	choices map[reflect.Type]choice
	// narrowed is the schema's set of types, without those that are left out.
	narrowed *types.Set
	// columns caches the results of TypeOf, so that a new schema describes the same types as the one before.
	columns map[column]*types.Type
}

// choice says where the values of a type are recorded.
type choice uint8

const (
	everywhere choice = iota
	onlyInsideOthers
	nowhere
)

type column struct {
	goType     reflect.Type
	isResource bool
}

// NewSelection returns the selection of the components and resources that only names, or of all if it is empty,
// apart from those that except names.
func NewSelection(only, except []string) *Selection {
	return &Selection{only: slices.Clone(only), except: slices.Clone(except), choices: map[reflect.Type]choice{}}
}

// SelectsAll reports whether the selection was given no names.
func (s *Selection) SelectsAll() bool { return len(s.only)+len(s.except) == 0 }

// check returns an error if a name means nothing in the first schema, or is ambiguous.
func (s *Selection) check(schema *snapshot.Schema) error {
	s.use(schema)
	for _, name := range slices.Concat(s.only, s.except) {
		if _, err := schema.Lookup(name); err != nil {
			return snapshot.WithAdvice(err)
		}
	}
	return nil
}

// WouldRefuse reports whether a name meant nothing, or was ambiguous, when recording began.
func (s *Selection) WouldRefuse(name string) bool {
	_, err := s.first.Lookup(name)
	return err != nil
}

// use decides about a schema's new types.
func (s *Selection) use(schema *snapshot.Schema) {
	if schema == s.schema {
		return
	}
	if s.schema == nil {
		s.first = schema
	}
	isStale := s.schema == nil || s.schema.Catalog.Set != schema.Catalog.Set
	s.schema = schema
	included := s.typesNamed(s.only)
	excepted := s.typesNamed(s.except)
	for _, t := range slices.Concat(schema.Catalog.Components, schema.Catalog.Resources, schema.Catalog.Announced) {
		goType := t.GoType()
		if _, decided := s.choices[goType]; decided {
			continue
		}
		s.choices[goType] = choose(t, len(s.only) == 0 || included[goType], excepted[goType])
		// Until now, its values may have been recorded inside others.
		isStale = isStale || s.choices[goType] == nowhere && s.narrowed.Has(goType)
	}
	if !isStale {
		return
	}
	s.columns = map[column]*types.Type{}
	s.narrowed = schema.Catalog.Set
	if !s.SelectsAll() {
		s.narrowed = s.narrowed.Except(func(goType reflect.Type) bool { return s.choices[goType] == nowhere })
	}
}

// typesNamed returns the types of all components and resources that have one of the names, or had it at first.
func (s *Selection) typesNamed(names []string) map[reflect.Type]bool {
	named := map[reflect.Type]bool{}
	for _, name := range names {
		for _, c := range slices.Concat(s.schema.AsOf(s.first.Known()).AllNamed(name), s.schema.AllNamed(name)) {
			named[c.Type.GoType()] = true
		}
	}
	return named
}

func choose(t *types.Type, isIncluded, isExcepted bool) choice {
	switch {
	case t.Size == 0, isIncluded && !isExcepted:
		return everywhere
	case !isExcepted && (t.Package == "" || t.Package == "time"):
		return onlyInsideOthers // or a resource of the type float64 would take every float with it
	}
	return nowhere
}

// TypeOf returns the type that a component or a resource is recorded with.
func (s *Selection) TypeOf(schema *snapshot.Schema, c *snapshot.Component) *types.Type {
	s.use(schema)
	key := column{c.Type.GoType(), c.Resource}
	if t := s.columns[key]; t != nil {
		return t
	}
	t := s.narrowed.Of(key.goType)
	if s.choices[key.goType] != everywhere && t.Reason != types.NotRecorded {
		t = t.Unrecorded()
	}
	for _, f := range declaredFields(schema) {
		if f.Component == c {
			t = t.Keeping(f.Path)
		}
	}
	s.columns[key] = t
	return t
}

// declaredFields lists the fields that a replay needs to position, identify and count entities as declared.
func declaredFields(schema *snapshot.Schema) []snapshot.Field {
	var fields []snapshot.Field
	if uid := schema.DeclaredUID(); uid != nil {
		fields = append(fields, uid.Field())
	}
	for p := range schema.DeclaredPosition().All() {
		if p.Computed {
			continue
		}
		for _, axis := range p.Vector.Axes() {
			fields = append(fields, snapshot.Field{Component: p.Component, Path: axis.Path})
		}
	}
	if anchor := schema.Anchor; anchor != nil && anchor.Type.Role == types.Entity {
		fields = append(fields, snapshot.Field(*anchor))
	}
	for _, category := range schema.Categories {
		if category.Active != nil && category.Active.Number != nil {
			fields = append(fields, category.Active.Number.Field())
		}
		if category.Hosted != nil {
			fields = append(fields, category.Hosted.Field())
		}
	}
	return fields
}

// Hides reports whether the selection may have left out any part of a field of a schema.
func (s *Selection) Hides(schema *snapshot.Schema, f snapshot.Field) bool {
	if s.SelectsAll() {
		return false
	}
	t := s.TypeOf(schema, f.Component).SeenAt(f.Followed())
	return t.Role == types.LeftOut || t.IsPartlyRecorded()
}

// declarations returns a schema's declarations, without the enums and the states of fields that are left out.
// Those name the fields' values, and a replay could not use them.
func (s *Selection) declarations(schema *snapshot.Schema) spec.Spec {
	declared := *schema.Spec
	isHidden := func(path string) bool {
		f, err := schema.AsOf(declared.Known).Field(path)
		return err == nil && s.Hides(schema, f)
	}
	declared.Enums = slices.DeleteFunc(slices.Clone(declared.Enums), func(e spec.Enum) bool { return isHidden(e.Path) })
	declared.DisplayNames = maps.Clone(declared.DisplayNames)
	declared.Rows = nil
	for _, row := range schema.Spec.Rows {
		if row.Kind == spec.StateRow && row.Condition.Test > spec.Has && isHidden(row.Condition.Path) {
			delete(declared.DisplayNames, row.Key)
		} else {
			declared.Rows = append(declared.Rows, row)
		}
	}
	return declared
}
