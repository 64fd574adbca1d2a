package debugcore_test

import (
	"slices"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func TestWrongDeclarationsFailAtOnce(t *testing.T) {
	type category = debugcore.Category
	active := func(c debugcore.Condition) debugcore.Option {
		return debugcore.WithCategories(category{Key: "K", Active: c})
	}
	s := newSquad()
	for want, option := range map[string]debugcore.Option{
		"limit is 1 to 64":                  debugcore.WithWorkers(65),
		"WithMaxItems takes":                debugcore.WithMaxItems(0),
		"WithDimensions takes":              debugcore.WithDimensions(4),
		"up axis is YUp or YDown":           debugcore.WithDimensions(2),
		"WithUnit takes":                    debugcore.WithUnit(nan),
		"not nil":                           debugcore.WithComponents(nil),
		`did you mean "spot"`:               debugcore.WithPosition("spott"),
		"is not a vector":                   debugcore.WithPosition("badge"),
		`did you mean "Number"`:             debugcore.WithUID("badge.Numbr"),
		"float32, not an integer":           debugcore.WithUID("spot.X"),
		"not an entity field or a relation": debugcore.WithAnchor("badge.Number"),
		"cannot have enum names":            debugcore.WithEnum("vitals.Name", "A"),
		"WithComponents announces":          debugcore.WithCategories(category{Key: "K", With: []string{"tank"}}),
		"both With and Without":             debugcore.WithCategories(category{Key: "K", With: []string{"spot"}, Without: []string{"spot"}}),
		"the key is empty":                  debugcore.WithCategories(category{}),
		`two rows have the key "Drone"`:     debugcore.WithStates(debugcore.State{Key: "Drone"}),
		"another category has that key":     debugcore.WithCategories(category{Key: "Drone"}),
		"count of hosted objects":           debugcore.WithCategories(category{Key: "K", Hosted: "spot.X"}),
		"declares no Hosted field":          debugcore.WithObjectPool(debugcore.ObjectPool{Key: "P", HeldBy: "Drone"}),
		`did you mean "Drone"`:              debugcore.WithStates(debugcore.TagStates("Dron", "spot")...),
		`no row has the key "Tank"`:         debugcore.WithDisplayNames(map[string]string{"Tank": "T"}),
		"which is never 256":                active(debugcore.Is("vitals.Stance", 256)),
		"which is never -1":                 active(debugcore.Is("vitals.Stance", -1)),
		"which is never 1":                  active(debugcore.Is("vitals.Alive", 1)),
		"WithEnum gives":                    active(debugcore.Is("vitals.Stance", "Prone")),
		"needs an integer or a bool":        active(debugcore.Is("vitals.Health", 1)),
		"not a set of the 16 bits":          active(debugcore.Flag("vitals.Flags", 1<<16)),
		"never holds":                       active(debugcore.Not(debugcore.Condition{})),
		"nothing to draw":                   soldierLayer(debugcore.Draw1[spot](nil)),
		"is not a number":                   soldierLayer(debugcore.Circle("vitals.Name", drawq.Red)),
		"an arrow's scale":                  soldierLayer(debugcore.Arrow("spot", 0, drawq.Red)),
		"in radians":                        soldierLayer(debugcore.Sector("spot.X", "spot", 90, drawq.Red)),
		"a heading is":                      soldierLayer(debugcore.Sector("spot.X", "badge", 1, drawq.Red)),
		"another layer has that name":       debugcore.Options(soldierLayer(debugcore.Marker()), soldierLayer(debugcore.Marker())),
	} {
		d, err := debugcore.Attach(&s.World, squadVocabulary(), option)
		require.ErrorContains(t, err, want)
		require.Nil(t, d, want)
	}
	require.Empty(t, arche.ComponentIDs(&s.World), "attaching registers nothing")

	_, err := debugcore.Attach(nil)
	require.ErrorContains(t, err, "the world is nil")
	_, err = debugcore.Attach(&arche.World{})
	require.ErrorContains(t, err, "the world is not usable")
	require.Equal(t, 64, attach(t, &s.World, debugcore.WithWorkers(64)).Describe().Workers)
}

func TestMarkersAreColouredByComponents(t *testing.T) {
	s := newSquad()
	add(s, s.soldiers(1, 2, 3)[2], drone{})
	items := draw(t, attach(t, &s.World, debugcore.WithPosition("spot")), budget(0)).Items
	require.Equal(t, items[0].Color, items[1].Color)
	require.NotEqual(t, items[0].Color, items[2].Color)
}

func TestARegistryListsLiveWorlds(t *testing.T) {
	var registry debugcore.Registry
	names := func() []string {
		found := []string{}
		for _, d := range registry.Worlds() {
			found = append(found, d.Name())
		}
		return found
	}
	require.Empty(t, names())
	listed := debugcore.WithRegistry(&registry)
	first := attach(t, &newSquad().World, listed)
	attach(t, &newSquad().World, listed)
	arena := attach(t, &newSquad().World, listed, debugcore.WithName("arena"))
	require.Equal(t, []string{"arena", "world", "world 2"}, names())
	require.Same(t, arena, registry.Lookup("arena"))

	_, err := debugcore.Attach(&newSquad().World, listed, debugcore.WithName("arena"))
	require.ErrorContains(t, err, `already has a world named "arena"`)
	require.NoError(t, first.Close())
	require.False(t, slices.Contains(names(), "world"))
}
