package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// resolved holds what a world has built from the tape's definitions in order to read its moment.
type resolved struct {
	defined   tape.Definitions
	types     []*types.Type
	converter types.Converter

	// The schema, basics and guesses are those of resolvedView. They are invalid while schema is nil.
	resolvedView view
	stored       tape.Schema
	schema       *snapshot.Schema
	basics       snapshot.Basics
	guesses      spec.Guesses
}

// Check returns an error if the newest definitions of a tape could not be replayed.
func Check(recorded tape.Tape) error {
	w := &world{player: &Player{Tape: recorded}, options: &Options{}}
	if err := w.loadDefinitions(); err != nil {
		return err
	}
	newest := len(w.defined.Guesses) - 1
	schema := len(w.defined.Schemas) - 1
	return w.resolve(view{schema: schema, base: schema, guesses: newest, uid: newest})
}

// NewestSchema returns the schema that a tape ends with. It reads no moment, so no value can be read with it.
func NewestSchema(recorded tape.Tape) (*snapshot.Schema, error) {
	w := &world{player: &Player{Tape: recorded}, options: &Options{}}
	if err := w.loadDefinitions(); err != nil {
		return nil, err
	}
	if len(w.defined.Schemas) == 0 {
		return nil, fmt.Errorf("%w: it has no schema", tape.ErrDamaged)
	}
	return w.newSchema(&w.defined.Schemas[len(w.defined.Schemas)-1], false)
}

// loadDefinitions fetches the tape's current definitions, and reloads the types if they have grown.
func (w *world) loadDefinitions() error {
	defined := w.player.Tape.Definitions()
	grown := len(defined.Types) != len(w.defined.Types) || len(defined.EnumNames) != len(w.defined.EnumNames)
	if w.defined.World == nil || grown {
		recorded := types.Recorded{
			WordBytes:  defined.World.WordBytes,
			Heap:       w.heap,
			HeapNumber: func() uint64 { return w.state.HeapNumber },
			Storage:    w,
			Constants:  w.player.Constants,
		}
		loaded, err := types.Load(defined.Types, defined.EnumNames, recorded)
		if err != nil {
			return fmt.Errorf("%w: %w", tape.ErrDamaged, err)
		}
		w.types = loaded
		w.schema = nil
		w.converter.Know(w.options.Code.Announced...)
		if w.player.GoTypes != nil {
			w.converter.Know(w.player.GoTypes()...)
		}
	}
	w.defined = defined
	return nil
}

// resolve builds the schema and the basics of a view, unless the world has them already.
func (w *world) resolve(v view) error {
	if w.schema != nil && w.resolvedView == v {
		return nil
	}
	schema := w.schema
	w.schema = nil // until everything has succeeded
	if schema == nil || w.resolvedView.schema != v.schema || w.resolvedView.base != v.base {
		w.stored = withLaterTypes(w.defined.Schemas[v.base], &w.defined.Schemas[v.schema])
		var err error
		schema, err = w.newSchema(&w.stored, v.schema < len(w.defined.Schemas)-1)
		if err != nil {
			return fmt.Errorf("a declaration does not suit the recording: %w", err)
		}
	}
	guesses := withUIDOf(w.defined.Guesses[v.guesses], &w.defined.Guesses[v.uid], schema)
	w.guesses = overrideGuesses(guesses, &w.options.Spec)
	guessedFields := append([]spec.Field{w.guesses.Position, w.guesses.UID}, w.guesses.OtherPositions[:]...)
	for _, guess := range guessedFields {
		if guess.Found && int(guess.Component) >= len(schema.Components) {
			return fmt.Errorf("%w: there is no component %d", tape.ErrDamaged, guess.Component)
		}
	}
	basics, err := schema.BasicsWith(&w.guesses)
	if err != nil {
		return err
	}
	validUID := basics.UID == nil || basics.UID.Type.IsInteger()
	validSpace := basics.Space.Up <= drawq.YDown && basics.Space.Unit > 0
	if !validUID || !validSpace {
		return fmt.Errorf("%w: its UID or its space makes no sense", tape.ErrDamaged)
	}
	w.resolvedView = v
	w.schema = schema
	w.basics = basics
	return nil
}

// withLaterTypes returns a schema with the components and resources that a later one has added.
func withLaterTypes(s tape.Schema, later *tape.Schema) tape.Schema {
	for id := len(s.Components); id < len(later.Components); id++ {
		s.Components = append(slices.Clip(s.Components), later.Components[id])
		if later.Relations.Has(ecs.ID(id)) {
			s.Relations.Set(ecs.ID(id))
		}
		if later.Positioned.Has(ecs.ID(id)) {
			s.Positioned.Set(ecs.ID(id))
		}
	}
	known := min(len(s.Resources), len(later.Resources))
	s.Resources = slices.Concat(s.Resources, later.Resources[known:])
	return s
}

// withUIDOf returns guesses with the UID of other guesses. If the schema does not hold the values of that UID,
// the result has none.
func withUIDOf(guesses spec.Guesses, other *spec.Guesses, schema *snapshot.Schema) spec.Guesses {
	if guesses.UID == other.UID {
		return guesses
	}
	guesses.UID = other.UID
	guesses.Reasons.UID = other.Reasons.UID
	guesses.Warnings.RepeatedUID = ""
	id := int(other.UID.Component)
	if id >= len(schema.Components) || schema.Components[id].Type.Role == types.LeftOut {
		guesses.UID = spec.Field{}
	}
	return guesses
}

// newSchema builds a schema from the recorded types and declarations, and from the world's options.
func (w *world) newSchema(stored *tape.Schema, gainsTypes bool) (*snapshot.Schema, error) {
	goTypes := types.NewSet(w, types.Rule{})
	catalog := snapshot.Catalog{
		Components: w.typesOf(stored.Components),
		Resources:  w.typesOf(stored.Resources),
		Announced:  w.typesOf(stored.Announced),
		Recording: &snapshot.Recording{
			Converter:  &w.converter,
			EntityType: w.defined.World.EntityType,
			GainsTypes: gainsTypes,
			Positions:  positions{w},
			Positioned: stored.Positioned,
			Point:      goTypes.Of(reflect.TypeFor[drawq.Vec3]()),
		},
	}
	for id := range stored.Components {
		catalog.Relations = append(catalog.Relations, stored.Relations.Has(ecs.ID(id)))
	}

	// A Go type that the options announce stands for the recorded type of the same name, if there is one.
	recorded := slices.Concat(catalog.Components, catalog.Resources, catalog.Announced)
	for _, goType := range w.options.Code.Announced {
		sameName := func(t *types.Type) bool { return t.FullName() == types.FullNameOf(goType) }
		if at := slices.IndexFunc(recorded, sameName); at >= 0 {
			catalog.Announced = append(catalog.Announced, recorded[at])
		} else {
			catalog.Announced = append(catalog.Announced, goTypes.Of(goType))
		}
	}

	given := &w.options.Spec
	saved := &w.defined.World.Spec
	if given.Position.Computed && !saved.Position.Computed {
		return nil, errors.New("WithPositionFunc must be given where the world is recorded")
	}
	computed := func(p spec.Position) bool { return p.Computed }
	if slices.ContainsFunc(given.ExtraPositions, computed) && !slices.ContainsFunc(saved.ExtraPositions, computed) {
		return nil, errors.New("WithExtraPositionFunc must be given where the world is recorded")
	}
	return snapshot.NewSchema(catalog, mergeSpecs(saved, given, stored), nil)
}

func (w *world) typesOf(numbers []int) []*types.Type {
	var list []*types.Type
	for _, number := range numbers {
		list = append(list, w.types[number])
	}
	return list
}

// mergeSpecs returns a copy of the recording's saved declarations, with the given ones added. A given
// declaration replaces a saved one of the same name.
func mergeSpecs(saved, given *spec.Spec, stored *tape.Schema) *spec.Spec {
	s := *saved
	s.Enums = slices.Concat(saved.Enums, given.Enums)

	s.Rows = slices.Clone(saved.Rows)
	for _, row := range given.Rows {
		sameKey := func(other spec.Row) bool { return other.Key == row.Key }
		s.Rows = replaceOrAppend(s.Rows, row, sameKey)
	}

	s.Layers = slices.Clone(saved.Layers)
	for _, layer := range given.Layers {
		// In the catalog, the types that the options announce come after the recorded ones.
		layer.Drawer.Needs = slices.Clone(layer.Drawer.Needs)
		for i := range layer.Drawer.Needs {
			layer.Drawer.Needs[i] += spec.Announced(len(stored.Announced))
		}
		sameName := func(other spec.Layer) bool { return strings.EqualFold(other.Name, layer.Name) }
		s.Layers = replaceOrAppend(s.Layers, layer, sameName)
	}

	for _, position := range given.ExtraPositions {
		if !position.Computed && !slices.Contains(s.ExtraPositions, position) {
			s.ExtraPositions = append(slices.Clip(s.ExtraPositions), position)
		}
	}
	if given.Space.HasOrigin {
		s.Space.Origin = given.Space.Origin
	}

	s.DisplayNames = map[string]string{}
	maps.Copy(s.DisplayNames, saved.DisplayNames)
	maps.Copy(s.DisplayNames, given.DisplayNames)

	s.Anchor = cmp.Or(given.Anchor, saved.Anchor)
	if given.Position.Path != "" {
		s.Position = given.Position
	}
	if given.UID != "" || given.NoUID {
		s.UID = given.UID
		s.NoUID = given.NoUID
	}

	added := len(s.Rows) > len(saved.Rows) ||
		len(s.Layers) > len(saved.Layers) ||
		len(s.ExtraPositions) > len(saved.ExtraPositions)
	changed := s.Position != saved.Position || s.UID != saved.UID || s.Anchor != saved.Anchor
	if added || changed {
		// A new declaration may name any of the world's types, however late it was registered.
		s.Known = spec.Known{Components: len(stored.Components), Resources: len(stored.Resources)}
	}
	return &s
}

// replaceOrAppend puts value in place of the first element that matches, or else at the end.
func replaceOrAppend[T any](list []T, value T, matches func(T) bool) []T {
	if at := slices.IndexFunc(list, matches); at >= 0 {
		list[at] = value
		return list
	}
	return append(list, value)
}

// overrideGuesses returns the recorded guesses, without those that the given declarations override. It
// also makes the warnings safe to print, since they come from a file and end up in frames.
func overrideGuesses(g spec.Guesses, given *spec.Spec) spec.Guesses {
	g.Warnings = spec.Warnings{
		LostDetail:  printable.Clean(g.Warnings.LostDetail),
		RepeatedUID: printable.Clean(g.Warnings.RepeatedUID),
	}
	if given.Position.Path != "" {
		g.Position = spec.Field{}
		g.Reasons.Position = ""
		clear(g.OtherPositions[:])
	}
	if given.UID != "" || given.NoUID {
		g.UID = spec.Field{}
		g.Reasons.UID = ""
		g.Warnings.RepeatedUID = ""
	}
	if given.Space.Dimensions != 0 {
		g.Space.Flat = given.Space.Dimensions == 2
		g.Reasons.Dimensions = ""
	}
	if given.Space.HasUp {
		g.Space.Up = given.Space.Up
		g.Reasons.Up = ""
	}
	if given.Space.Unit != 0 {
		g.Space.Unit = given.Space.Unit
		g.Reasons.Unit = ""
	}
	if given.Space.HasOrigin && given.Space.Origin != g.Space.Origin {
		g.Space.Origin = given.Space.Origin
		g.Warnings.LostDetail = ""
	}
	if given.Space.LeftHanded {
		g.Space.LeftHanded = true
	}
	return g
}
