package debugcore_test

import (
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

type (
	Shelves struct{ Rows [][]int }
	Stocks  struct {
		arche.Relation
		Rows [][]int
	}
)

func countRows(v debugcore.Value) (rows int, last debugcore.Value) {
	rows, last = 1, v
	for _, part := range v.Fields {
		var inner int
		inner, last = countRows(part)
		rows += inner
	}
	return rows, last
}

func TestInspectorRowLimit(t *testing.T) {
	// The component, its field and 22 lists of 92 make 2,048 rows.
	for extra, lastText := range []string{"0", "2 more"} {
		lists := make([][]int, 22)
		for i := range lists {
			lists[i] = make([]int, 92)
		}
		lists[21] = make([]int, 92+extra)
		world := new(arche.NewWorld())
		mapper := generic.NewMap2[Shelves, Stocks](world)
		entity := mapper.NewWith(&Shelves{lists}, &Stocks{Rows: lists})
		arche.AddResource(world, &struct{ Rows [][]int }{lists})
		d := attach(t, world)
		inspection, err := d.Inspect(debugcore.Entity{Index: entity.ID()})
		require.NoError(t, err)
		resources, err := d.Resources()
		require.NoError(t, err)

		for i, want := range []string{lastText, "none", lastText} {
			rows, last := countRows(append(inspection.Components, resources...)[i])
			assert.Equal(t, 2048, rows)
			assert.Equal(t, want, last.Text)
		}
	}
}
