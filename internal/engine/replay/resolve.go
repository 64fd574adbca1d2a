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

// resolved is what a world has made of the definitions, for its state.
type resolved struct {
	defined   tape.Definitions
	types     []*types.Type
	converter types.Converter

	schema                    *snapshot.Schema
	basics                    snapshot.Basics
	guesses                   spec.Guesses
	schemaNumber, guessNumber int
}

// Check returns what would keep the newest definitions of a tape from being replayed.
func Check(recorded tape.Tape) error {
	w := &world{player: &Player{Tape: recorded}, options: &Options{}}
	if err := w.loadTypes(); err != nil {
		return err
	}
	return w.resolve(view{len(w.defined.Schemas) - 1, len(w.defined.Guesses) - 1})
}

// loadTypes takes up what has been defined since the last call.
func (w *world) loadTypes() error {
	defined := w.player.Tape.Definitions()
	if w.defined.World == nil || len(defined.Types) != len(w.defined.Types) || len(defined.EnumNames) != len(w.defined.EnumNames) {
		loaded, err := types.Load(defined.Types, defined.EnumNames, types.Recorded{WordBytes: defined.World.WordBytes, Heap: w.heap, Storage: w})
		if err != nil {
			return fmt.Errorf("%w: %w", tape.ErrDamaged, err)
		}
		w.types, w.schema = loaded, nil
		if w.converter.Know(w.options.Code.Announced...); w.player.GoTypes != nil {
			w.converter.Know(w.player.GoTypes()...)
		}
	}
	w.defined = defined
	return nil
}

// resolve makes the schema and the basics of a view, unless it has them.
func (w *world) resolve(v view) error {
	if w.schema != nil && w.schemaNumber == v.schema && w.guessNumber == v.guesses {
		return nil
	}
	schema := w.schema
	if w.schema = nil; schema == nil || w.schemaNumber != v.schema {
		var err error
		if schema, err = w.newSchema(&w.defined.Schemas[v.schema]); err != nil {
			return fmt.Errorf("a declaration does not suit the recording: %w", err)
		}
	}
	w.guesses = overridden(w.defined.Guesses[v.guesses], &w.options.Spec)
	for _, guess := range append([]spec.Field{w.guesses.Position, w.guesses.UID}, w.guesses.OtherPositions[:]...) {
		if guess.Found && int(guess.Component) >= len(schema.Components) {
			return fmt.Errorf("%w: there is no component %d", tape.ErrDamaged, guess.Component)
		}
	}
	basics, err := schema.BasicsWith(&w.guesses)
	if space := basics.Space; err == nil && (basics.UID != nil && !basics.UID.Type.IsInteger() || space.Up > drawq.YDown || !(space.Unit > 0)) {
		err = fmt.Errorf("%w: its UID or its space makes no sense", tape.ErrDamaged)
	}
	if err == nil {
		w.schema, w.basics, w.schemaNumber, w.guessNumber = schema, basics, v.schema, v.guesses
	}
	return err
}

func (w *world) newSchema(stored *tape.Schema) (*snapshot.Schema, error) {
	typesOf := func(numbers []int) (list []*types.Type) {
		for _, number := range numbers {
			list = append(list, w.types[number])
		}
		return list
	}
	goTypes := types.NewSet(w, types.Rule{})
	catalog := snapshot.Catalog{
		Components: typesOf(stored.Components), Resources: typesOf(stored.Resources), Announced: typesOf(stored.Announced),
		Recording: &snapshot.Recording{
			Converter: &w.converter, EntityType: w.defined.World.EntityType,
			Positions: positions{w}, Positioned: stored.Positioned, Point: goTypes.Of(reflect.TypeFor[drawq.Vec3]()),
		},
	}
	for id := range stored.Components {
		catalog.Relations = append(catalog.Relations, stored.Relations.Has(ecs.ID(id)))
	}
	recorded := slices.Concat(catalog.Components, catalog.Resources, catalog.Announced)
	for _, goType := range w.options.Code.Announced {
		if at := slices.IndexFunc(recorded, func(t *types.Type) bool { return t.FullName() == types.FullNameOf(goType) }); at >= 0 {
			catalog.Announced = append(catalog.Announced, recorded[at])
		} else {
			catalog.Announced = append(catalog.Announced, goTypes.Of(goType))
		}
	}
	given, saved := &w.options.Spec, &w.defined.World.Spec
	if given.Position.Computed && !saved.Position.Computed {
		return nil, errors.New("WithPositionFunc must be given where the world is recorded")
	}
	computed := func(p spec.Position) bool { return p.Computed }
	if slices.ContainsFunc(given.ExtraPositions, computed) && !slices.ContainsFunc(saved.ExtraPositions, computed) {
		return nil, errors.New("WithExtraPositionFunc must be given where the world is recorded")
	}
	return snapshot.NewSchema(catalog, merged(*saved, given, stored), nil)
}

// merged returns the recording's declarations with others added. Those of the same name are replaced.
func merged(s spec.Spec, given *spec.Spec, stored *tape.Schema) *spec.Spec {
	before := len(s.Rows) + len(s.Layers) + len(s.ExtraPositions)
	s.Rows, s.Layers, s.Enums = slices.Clone(s.Rows), slices.Clone(s.Layers), slices.Concat(s.Enums, given.Enums)
	for _, row := range given.Rows {
		s.Rows = put(s.Rows, row, func(other spec.Row) bool { return other.Key == row.Key })
	}
	for _, layer := range given.Layers {
		layer.Drawer.Needs = slices.Clone(layer.Drawer.Needs)
		for i := range layer.Drawer.Needs {
			layer.Drawer.Needs[i] += spec.Announced(len(stored.Announced))
		}
		s.Layers = put(s.Layers, layer, func(other spec.Layer) bool { return strings.EqualFold(other.Name, layer.Name) })
	}
	for _, position := range given.ExtraPositions {
		if !position.Computed && !slices.Contains(s.ExtraPositions, position) {
			s.ExtraPositions = append(slices.Clip(s.ExtraPositions), position)
		}
	}
	if given.Space.HasOrigin {
		s.Space.Origin = given.Space.Origin
	}
	names := map[string]string{}
	maps.Copy(names, s.DisplayNames)
	maps.Copy(names, given.DisplayNames)

	old := s
	if s.DisplayNames, s.Anchor = names, cmp.Or(given.Anchor, s.Anchor); given.Position.Path != "" {
		s.Position = given.Position
	}
	if given.UID != "" || given.NoUID {
		s.UID, s.NoUID = given.UID, given.NoUID
	}
	if len(s.Rows)+len(s.Layers)+len(s.ExtraPositions) > before || s.Position != old.Position || s.UID != old.UID || s.Anchor != old.Anchor {
		// What is new may name any type that the world has.
		s.Known = spec.Known{Components: len(stored.Components), Resources: len(stored.Resources)}
	}
	return &s
}

func put[T any](list []T, value T, replaces func(T) bool) []T {
	if at := slices.IndexFunc(list, replaces); at >= 0 {
		list[at] = value
		return list
	}
	return append(list, value)
}

// overridden drops the guesses of what is declared where the recording is opened. A file's
// warnings go into frames, so they are made safe to print.
func overridden(g spec.Guesses, given *spec.Spec) spec.Guesses {
	g.Warnings = spec.Warnings{LostDetail: printable.Clean(g.Warnings.LostDetail), RepeatedUID: printable.Clean(g.Warnings.RepeatedUID)}
	if given.Position.Path != "" {
		g.Position, g.Reasons.Position = spec.Field{}, ""
		clear(g.OtherPositions[:])
	}
	if given.UID != "" || given.NoUID {
		g.UID, g.Reasons.UID, g.Warnings.RepeatedUID = spec.Field{}, "", ""
	}
	if given.Space.Dimensions != 0 {
		g.Space.Flat, g.Reasons.Dimensions = given.Space.Dimensions == 2, ""
	}
	if given.Space.HasUp {
		g.Space.Up, g.Reasons.Up = given.Space.Up, ""
	}
	if given.Space.Unit != 0 {
		g.Space.Unit, g.Reasons.Unit = given.Space.Unit, ""
	}
	if origin := given.Space.Origin; given.Space.HasOrigin && origin != g.Space.Origin {
		g.Space.Origin, g.Warnings.LostDetail = origin, ""
	}
	g.Space.LeftHanded = g.Space.LeftHanded || given.Space.LeftHanded
	return g
}
