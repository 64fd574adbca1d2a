package snapshot

import (
	htmltemplate "html/template"
	"image"
	"reflect"
	"strings"
	"testing"
	texttemplate "text/template"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

type (
	Health         struct{ Current, Max float32 }
	FxConfig       struct{ State uint8 }
	Point          struct{ X, Y float64 }
	Slots          [4]int16
	Box[T any]     struct{ Value T }
	Pair[A, B any] struct {
		First  A
		Second B
	}
	Clock   struct{ Tick int }
	ChildOf struct{ arche.Relation }
	Late    struct{ Target arche.Entity }
)

func newWorld() *arche.World {
	world := arche.NewWorld()
	for _, value := range []any{
		Health{}, FxConfig{}, Point{}, image.Point{}, Slots{}, Box[image.Point]{}, Box[int]{}, Pair[Health, int]{},
		ChildOf{}, htmltemplate.Template{}, texttemplate.Template{}, int64(0),
	} {
		arche.TypeID(&world, reflect.TypeOf(value))
	}
	arche.AddResource(&world, &Clock{})
	arche.AddResource(&world, &Health{})
	return &world
}

func newSource(t *testing.T, world *arche.World, declared spec.Spec, announced ...reflect.Type) *Source {
	source, err := NewSource(ecs.FromArche(world), declared, Code{Announced: announced})
	require.NoError(t, err)
	return source
}

func schemaOf(t *testing.T, source *Source) *Schema {
	s, err := source.Schema()
	require.NoError(t, err)
	return s
}

func TestFieldSpellings(t *testing.T) {
	s := schemaOf(t, newSource(t, newWorld(), spec.Spec{}))
	for typed, want := range map[string]string{
		" health ":                    "Health",
		"FHealth.current":             "Health.Current",
		"snapshot.Health.Max":         "Health.Max",
		"FxConfig":                    "FxConfig",
		"FFxConfig.State":             "FxConfig.State",
		"image.Point.X":               "image.Point.X",
		"snapshot.Point":              "snapshot.Point",
		"Slots[3]":                    "Slots[3]",
		"Box[image.Point].Value.Y":    "Box[image.Point].Value.Y",
		"box[point]":                  "Box[image.Point]",
		"Pair[Health, int].First.Max": "Pair[snapshot.Health,int].First.Max",
		"Pair.Second":                 "Pair[snapshot.Health,int].Second",
		"html/template.Template":      "html/template.Template",
		"int64":                       "int64",
		"int64.value":                 "int64",
		"Clock.Tick":                  "Clock.Tick",
	} {
		f, err := s.Field(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, f.String())
	}
}

func TestFieldErrors(t *testing.T) {
	s := schemaOf(t, newSource(t, newWorld(), spec.Spec{}))
	for typed, want := range map[string]string{
		"Helth.Current":                         `component "Helth" is not registered yet; did you mean "Health"`,
		"snapshot.Helth.Max":                    `component "snapshot.Helth" is not registered yet`,
		"tick":                                  `did you mean "Clock.Tick"?`,
		"First.Max":                             `did you mean "Pair[snapshot.Health,int].First"?`,
		"FFHealth":                              "not registered yet",
		"Health.Currnt":                         `did you mean "Current"?`,
		"Health.":                               "a field name must follow",
		"Point.X":                               `ambiguous; write "snapshot.Point" or "image.Point"`,
		"Box":                                   `ambiguous; write "Box[image.Point]" or "Box[int]"`,
		"template.Template":                     `write "html/template.Template" or "text/template.Template"`,
		" ":                                     "empty",
		strings.Repeat("a", types.MaxPathBytes): "not registered yet",
		strings.Repeat("a", types.MaxPathBytes+1): "over the limit",
	} {
		_, err := s.Field(typed)
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryNameLeadsToItsComponent(t *testing.T) {
	world := newWorld()
	func() { type Twin struct{}; arche.ComponentID[Twin](world) }()
	func() { type Twin struct{}; arche.ComponentID[Twin](world) }()
	s := schemaOf(t, newSource(t, world, spec.Spec{}))
	for _, list := range [][]*Component{s.Components, s.Resources} {
		for _, want := range list {
			got, err := s.Lookup(want.Name)
			require.NoError(t, err)
			assert.Same(t, want, got, want.Name)
		}
	}
	health, _ := s.Lookup("Health")
	assert.False(t, health.Resource, "a component beats a resource")
	childOf, _ := s.Lookup("ChildOf")
	assert.True(t, childOf.Relation)
}

func TestLateTypes(t *testing.T) {
	world := newWorld()
	_, err := schemaOf(t, newSource(t, world, spec.Spec{})).Lookup("Late")
	require.ErrorIs(t, err, ErrNotRegistered)

	source := newSource(t, world, spec.Spec{}, reflect.TypeFor[Late]())
	before := schemaOf(t, source)
	announced, err := before.Lookup("late")
	require.NoError(t, err)
	assert.Len(t, arche.ComponentIDs(world), len(before.Components), "announcing registers nothing")
	assert.Same(t, before, schemaOf(t, source))

	arche.ComponentID[Late](world)
	after := schemaOf(t, source)
	registered, err := after.Lookup("late")
	require.NoError(t, err)
	assert.Same(t, registered, after.Components[registered.ID])
	assert.Equal(t, []bool{false, true}, []bool{announced.Registered, registered.Registered}, "the old schema is as it was")
}

func TestALaterTypeTakesNoDeclaredName(t *testing.T) {
	world := new(arche.NewWorld())
	arche.ComponentID[Point](world)
	source := newSource(t, world, spec.Spec{
		Position: spec.Position{Path: "Point"}, Anchor: "Late",
		Layers: []spec.Layer{{Name: "X", Category: "Point", Drawer: spec.Drawer{Kind: spec.Circle, Path: "point.X"}}},
	}, reflect.TypeFor[Late]())
	arche.ComponentID[image.Point](world)
	arche.AddResource(world, &Late{})

	s := schemaOf(t, source)
	assert.Equal(t, "snapshot.Point", s.declared.Position.Name)
	assert.Equal(t, []string{"All", "snapshot.Point", "image.Point"}, s.CategoryKeys())
	assert.Same(t, s.Components[0], s.Layers[1].Needs[0])
	_, err := s.Lookup("Point")
	assert.ErrorContains(t, err, "ambiguous", "unlike a name that is typed now")
}

func TestALaterNamesakeChangesNoDeclaration(t *testing.T) {
	world := new(arche.NewWorld())
	func() { type Twin struct{}; arche.ComponentID[Twin](world) }()
	type Twin struct{ B int }
	arche.AddResource(world, &Clock{})
	source := newSource(t, world, spec.Spec{UID: "Twin#2.B", Enums: []spec.Enum{{Path: "Clock.Tick", Names: []string{"Start"}}}},
		reflect.TypeFor[Twin](), reflect.TypeFor[Clock]())
	func() { type Twin struct{}; arche.ComponentID[Twin](world) }()
	arche.ComponentID[Clock](world)

	s := schemaOf(t, source)
	assert.Equal(t, reflect.TypeFor[Twin](), s.declared.UID.Component.Type.GoType())
	assert.NotNil(t, s.Resources[0].Type.Fields[0].Type.Enum)
}

func TestEnumNames(t *testing.T) {
	declare := func(enums ...spec.Enum) (*Source, error) {
		return NewSource(ecs.FromArche(newWorld()), spec.Spec{Enums: enums}, Code{})
	}
	_, err := declare(spec.Enum{Path: "FxConfig.State", Names: make([]string, 256)})
	require.NoError(t, err)
	_, err = declare(spec.Enum{Path: "FxConfig.State", Names: make([]string, 257)})
	require.ErrorContains(t, err, "too small")
	_, err = declare(spec.Enum{Path: "FxConfig", Names: []string{"A"}})
	require.ErrorContains(t, err, "not an integer")

	source, err := declare(
		spec.Enum{Path: "FxConfig.State", Names: []string{"Off", "Stopped"}, Implied: true},
		spec.Enum{Path: "FxConfig.State", Names: []string{"Idle", "Playing"}})
	require.NoError(t, err)
	state, _ := schemaOf(t, source).Field("FxConfig.State")
	value, ok := state.Enum().DeclaredValue("playing")
	assert.True(t, ok)
	assert.EqualValues(t, 1, value)
	_, ok = state.Enum().DeclaredValue("Stopped")
	assert.False(t, ok)
	assert.Equal(t, "{State:Playing}", string(new(types.Printer).Append(nil, state.Component.Type.At(kernel.ColumnOf([]FxConfig{{1}}), 0), 99)))
}
