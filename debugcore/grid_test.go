package debugcore_test

import (
	"math"
	"math/rand/v2"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

type (
	terrainTile struct {
		Name   string
		Height int16
		Owner  arche.Entity
	}
	terrain struct {
		Ragged [][]float32
		Height int
		Width  int
		Tiles  []*terrainTile
		Square [9]bool
		Names  []string
	}
)

func attachTerrain(t *testing.T, world *arche.World, land *terrain) *debugcore.Debugger {
	arche.AddResource(world, land)
	d, err := debugcore.Attach(world)
	require.NoError(t, err)
	t.Cleanup(func() { d.Close() })
	return d
}

func TestAGridHasTheCellsOfAList(t *testing.T) {
	world := new(arche.NewWorld())
	alive, dead := world.NewEntity(), world.NewEntity()
	world.RemoveEntity(dead)
	d := attachTerrain(t, world, &terrain{
		Ragged: [][]float32{{1, 2}, {3}},
		Height: 2,
		Width:  3,
		Tiles:  []*terrainTile{{Height: -4, Owner: alive}, nil, {Owner: dead}, {}, {}, {Height: 9}},
		Square: [9]bool{4: true},
	})
	const hole = -99
	for _, c := range []struct {
		path, field string
		columns     int
		want        []float64
	}{
		{"terrain.Ragged", "", 2, []float64{1, 2, 3, hole}},
		{"terrain.Tiles", "", 3, []float64{-4, hole, 0, 0, 0, 9}},
		{"terrain.Tiles", "Owner", 3, []float64{1, hole, -1, hole, hole, hole}},
		{"terrain.Square", "", 3, []float64{0, 0, 0, 0, 1, 0, 0, 0, 0}},
	} {
		grid, err := d.Grid(c.path, c.field)
		require.NoError(t, err)
		for i, present := range grid.Present {
			if !present {
				grid.Values[i] = hole
			}
		}
		assert.Equal(t, c.columns, grid.Columns, c.path)
		assert.Equal(t, c.want, grid.Values, c.path)
	}
	for path, cause := range map[string]string{
		"terrain.Width": "is no list", "terrain.Names": "has no number", "terrain.Tile": `"Tiles"`,
	} {
		_, err := d.Grid(path, "")
		assert.ErrorContains(t, err, cause)
	}
	_, err := d.Grid("terrain.Tiles", "Name")
	assert.ErrorContains(t, err, `no number or link named "Name"`)
}

func TestALargeGridKeepsTheOddestCellOfEachBlock(t *testing.T) {
	const rows, columns, block = 601, 310, 3
	random := rand.New(rand.NewPCG(1, 2))
	land := &terrain{}
	sum := 0.0
	for range rows {
		row := make([]float32, columns)
		for column := range row {
			row[column] = float32(random.NormFloat64())
			sum += float64(row[column])
		}
		land.Ragged = append(land.Ragged, row)
	}
	sum -= float64(land.Ragged[0][1])
	land.Ragged[0][1] = float32(math.NaN())
	mean := sum / (rows*columns - 1)

	grid, err := attachTerrain(t, new(arche.NewWorld()), land).Grid("terrain.Ragged", "")
	require.NoError(t, err)
	require.Equal(t, block, grid.Block)
	const across = (columns + block - 1) / block
	want := map[int]float64{}
	for row, cells := range land.Ragged {
		for column, cell := range cells {
			i := row/block*across + column/block
			if oddest, seen := want[i]; !seen || math.Abs(float64(cell)-mean) > math.Abs(oddest-mean) {
				want[i] = float64(cell)
			}
		}
	}
	require.Len(t, grid.Values, len(want))
	assert.True(t, math.IsNaN(grid.Values[0]))
	for i := 1; i < len(want); i++ {
		require.Equal(t, want[i], grid.Values[i], i)
	}
}

func TestComplexNumbersAreNoGrid(t *testing.T) {
	type wave struct{ Cells []complex64 }
	world := new(arche.NewWorld())
	arche.AddResource(world, &wave{Cells: []complex64{1, 2i, 3, 4i}})
	_, err := attach(t, world).Grid("wave.Cells", "")
	assert.ErrorContains(t, err, "complex64, which has no number")
}
