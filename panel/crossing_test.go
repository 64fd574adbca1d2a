package panel

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func TestShapesFromOutsideTheViewCostNoMoreThanAViewOfEverything(t *testing.T) {
	type (
		Position struct{ X, Y float32 }
		Lamp     struct{}
		Stone    struct{}
	)
	// Lamps stand in a row, a unit apart, and shine 10.5 units far. Stones have no layer.
	const lamps = 30_000
	world := ecs.NewWorld()
	newLamp := generic.NewMap2[Position, Lamp](&world)
	for i := range lamps {
		newLamp.NewWith(&Position{X: float32(i)}, &Lamp{})
	}
	newStone := generic.NewMap2[Position, Stone](&world)
	newStone.NewBatch(10)
	var painted atomic.Int64
	shine := debugcore.Draw(func(pen *debugcore.Pen) {
		painted.Add(1)
		pen.Circle(pen.Position(), 10.5, drawq.White)
	})
	d, err := debugcore.Attach(&world,
		debugcore.WithCategories(
			debugcore.Category{Key: "Lamps", With: []string{"Lamp"}},
			debugcore.Category{Key: "Stones", With: []string{"Stone"}}),
		debugcore.WithLayers(debugcore.Layer{Name: "RangeMarker", Category: "Lamps", Draw: shine}))
	require.NoError(t, err)
	defer d.Close()

	// look draws the lamps from 1 to last, and returns their count and how often the layer ran.
	look := func(last int, crossing bool) (drawq.CategoryCount, int64) {
		v := view{draw: debugcore.DefaultDrawSettings(), autoBudget: true, crossing: crossing}
		v.draw.Enable = true
		v.draw.Camera = drawq.Camera{Position: drawq.Vec3{X: float32(last) / 2}, Up: drawq.Vec3{Y: 1}}
		v.draw.View = []drawq.Plane{
			{Normal: drawq.Vec3{X: 1}, Offset: -1},
			{Normal: drawq.Vec3{X: -1}, Offset: float32(last)},
		}
		var f frames
		require.NoError(t, f.draw(d, v)) // which settles the budget
		painted.Store(0)
		require.NoError(t, f.draw(d, v))
		return f.shapes.Categories[0], painted.Load()
	}

	_, ofEverything := look(lamps, false)
	for last, drawn := range map[int]int{20: 31, 2000: 2011, 4000: 4000, lamps: autoEntities} {
		t.Run(fmt.Sprint(last), func(t *testing.T) {
			count, cost := look(last, true)
			assert.Equal(t, drawn, count.Drawn)
			assert.Equal(t, last == lamps, count.Cut)
			assert.LessOrEqual(t, cost, ofEverything*11/10)
		})
	}
}

func TestShapesFromOutsideTheViewAreCutByWholeEntitiesWithAWarning(t *testing.T) {
	type Position struct{ X, Y float32 }
	// All stand outside the view, and reach into it.
	const entities, rings = 900, 100
	world := ecs.NewWorld()
	positions := generic.NewMap1[Position](&world)
	positions.NewBatch(entities)
	ripple := debugcore.Draw(func(pen *debugcore.Pen) {
		for i := range rings {
			pen.Circle(pen.Position(), float32(10+i), drawq.White)
		}
	})
	d, err := debugcore.Attach(&world,
		debugcore.WithCategories(debugcore.Category{Key: "Drops", With: []string{"Position"}}),
		debugcore.WithLayers(debugcore.Layer{Name: "Ripple", Category: "Drops", Draw: ripple}))
	require.NoError(t, err)
	defer d.Close()

	v := view{draw: debugcore.DefaultDrawSettings(), autoBudget: true, crossing: true}
	v.draw.Enable = true
	v.draw.Camera = drawq.Camera{Position: drawq.Vec3{X: 6}, Up: drawq.Vec3{Y: 1}}
	v.draw.View = []drawq.Plane{{Normal: drawq.Vec3{X: 1}, Offset: -5}}
	var f frames
	require.NoError(t, f.draw(d, v))

	const fitting = maxItems / rings
	assert.Equal(t, fitting*rings, len(f.shapes.Items))
	assert.Equal(t, fitting, f.shapes.Categories[0].Drawn)
	assert.True(t, f.shapes.Categories[0].Cut)
	assert.Contains(t, f.warnings(), limitNotice)
}
