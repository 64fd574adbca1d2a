package debugcore_test

import (
	"fmt"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestASearchTakesEveryPathThroughAnEmbeddedField(t *testing.T) {
	type (
		Source  any
		Row     []int
		Prices  map[string]int
		Pair    struct{ Low, Source int }
		Echo    struct{ Echo int }
		Dice    struct{ Source }
		Wrapped struct {
			Dice   Dice
			Nested struct{ *Dice }
			List   struct{ Row }
			Map    struct{ Prices }
			Plain  struct{ Pair }
			Twice  struct{ Echo }
		}
	)
	w := &Wrapped{Dice: Dice{&Pair{1, 2}}}
	w.Nested.Dice = &Dice{Pair{3, 4}}
	w.List.Row = Row{5}
	w.Map.Prices = Prices{"tea": 6}
	w.Plain.Pair = Pair{7, 8}
	w.Twice.Echo = Echo{9}
	world := new(arche.NewWorld())
	arche.AddResource(world, w)
	d, err := debugcore.Attach(world)
	require.NoError(t, err)
	defer d.Close()

	var conditions []string
	var collect func(path string, value debugcore.Value)
	collect = func(path string, value debugcore.Value) {
		if len(value.Fields) == 0 {
			conditions = append(conditions, fmt.Sprintf("%s == %s", path, value.Text))
		}
		for _, field := range value.Fields {
			collect(strings.ReplaceAll(path+"."+field.Name, ".[", "["), field)
		}
	}
	resources, err := d.Resources()
	require.NoError(t, err)
	collect("Wrapped", resources[0])
	require.Len(t, conditions, 9)

	// The text of a value leaves the embedded field out.
	conditions = append(conditions,
		"Wrapped.Dice.Low == 1", "Wrapped.Nested.Low == 3", "Wrapped.List[0] == 5", `Wrapped.Map["tea"] == 6`)
	for _, condition := range conditions {
		found, err := d.Find(condition, 1)
		require.NoError(t, err, condition)
		assert.Equal(t, 1, found.Matched, condition)
	}
}
