package schema

import (
	htmltemplate "html/template"
	"image"
	"reflect"
	"strings"
	"testing"
	texttemplate "text/template"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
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

func newSchema() (*arche.World, *Schema) {
	world := arche.NewWorld()
	for _, value := range []any{
		Health{}, FxConfig{}, Point{}, image.Point{}, Slots{}, Box[image.Point]{}, Box[int]{}, Pair[Health, int]{},
		ChildOf{}, htmltemplate.Template{}, texttemplate.Template{}, int64(0),
	} {
		arche.TypeID(&world, reflect.TypeOf(value))
	}
	arche.AddResource(&world, &Clock{})
	arche.AddResource(&world, &Health{})
	return &world, New(ecs.FromArche(&world))
}

func TestFieldSpellings(t *testing.T) {
	_, s := newSchema()
	for typed, want := range map[string]string{
		" health ":                    "Health",
		"FHealth.current":             "Health.Current",
		"schema.Health.Max":           "Health.Max",
		"FxConfig":                    "FxConfig",
		"FFxConfig.State":             "FxConfig.State",
		"image.Point.X":               "image.Point.X",
		"schema.Point":                "schema.Point",
		"Slots[3]":                    "Slots[3]",
		"Box[image.Point].Value.Y":    "Box[image.Point].Value.Y",
		"box[point]":                  "Box[image.Point]",
		"Pair[Health, int].First.Max": "Pair[schema.Health,int].First.Max",
		"Pair.Second":                 "Pair[schema.Health,int].Second",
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
	_, s := newSchema()
	for typed, want := range map[string]string{
		"Helth.Current":                         `component "Helth" is not registered yet; did you mean "Health"`,
		"schema.Helth.Max":                      `component "schema.Helth" is not registered yet`,
		"tick":                                  `did you mean "Clock.Tick"?`,
		"First.Max":                             `did you mean "Pair[schema.Health,int].First"?`,
		"FFHealth":                              "not registered yet",
		"Health.Currnt":                         `did you mean "Current"?`,
		"Health.":                               "a field name must follow",
		"Point.X":                               `ambiguous; write "schema.Point" or "image.Point"`,
		"Box":                                   `ambiguous; write "Box[image.Point]" or "Box[int]"`,
		"template.Template":                     `write "html/template.Template" or "text/template.Template"`,
		" ":                                     "empty",
		strings.Repeat("a", field.MaxPathBytes): "not registered yet",
		strings.Repeat("a", field.MaxPathBytes+1): "over the limit",
	} {
		_, err := s.Field(typed)
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryNameLeadsToItsFragment(t *testing.T) {
	world, s := newSchema()
	func() { type Twin struct{}; arche.ComponentID[Twin](world) }()
	func() { type Twin struct{}; arche.ComponentID[Twin](world) }()
	s.Refresh()
	for _, list := range [][]*Fragment{s.Components(), s.Resources()} {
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
	world, s := newSchema()
	_, err := s.Lookup("Late")
	require.ErrorIs(t, err, ErrNotRegistered)

	announced := s.Announce(reflect.TypeFor[Late]())
	found, err := s.Lookup("late")
	require.NoError(t, err)
	assert.Same(t, announced, found)
	assert.False(t, found.Registered)
	assert.Len(t, arche.ComponentIDs(world), len(s.Components()), "announcing registers nothing")

	version := s.Version()
	s.Refresh()
	assert.Equal(t, version, s.Version())
	arche.ComponentID[Late](world)
	s.Refresh()
	assert.NotEqual(t, version, s.Version())
	assert.True(t, announced.Registered)
	assert.Same(t, announced, s.Components()[announced.ID])

	arche.AddResource(world, &image.Rectangle{})
	_, err = s.Field("Rectangle.Min")
	assert.NoError(t, err, "a miss refreshes")
}

func TestEnumsAndHandlesPrint(t *testing.T) {
	world, s := newSchema()
	state, _ := s.Field("FxConfig.State")
	require.NoError(t, s.NameEnum(state, make([]string, 256)))
	require.ErrorContains(t, s.NameEnum(state, make([]string, 257)), "too small")
	require.ErrorContains(t, s.NameEnum(state.Fragment.Whole(), []string{"A"}), "not an integer")
	require.NoError(t, s.NameEnum(state, []string{"Idle", "Playing"}))
	value, ok := s.EnumValue(state, "playing")
	assert.True(t, ok)
	assert.EqualValues(t, 1, value)
	_, ok = s.EnumValue(state, "Stopped")
	assert.False(t, ok)
	assert.Equal(t, "{State:Playing}", string(s.Printer(state.Fragment.Whole()).Append(nil, unsafe.Pointer(&FxConfig{1}), 99)))

	late := s.Announce(reflect.TypeFor[Late]()).Whole()
	assert.Equal(t, "{Target:1.0}", string(s.Printer(late).Append(nil, unsafe.Pointer(&Late{world.NewEntity()}), 99)))
}
