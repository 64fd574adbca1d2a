package conformance

import (
	"encoding/json"
	"image"
	"reflect"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type vec struct{ X, Y float32 }

// positionShapes make a component for the point (x, 2x), or (x, 2x, 3x) where the name says 3D.
var positionShapes = map[string]func(x int) any{
	"float64": func(x int) any { return Position{float64(x), float64(2 * x)} },
	"float32 3D": func(x int) any {
		type Position struct{ X, Y, Z float32 }
		return Position{float32(x), float32(2 * x), float32(3 * x)}
	},
	"ints": func(x int) any {
		type Pos struct{ X, Y int }
		return Pos{x, 2 * x}
	},
	"unexported": func(x int) any {
		type position struct{ x, y int16 }
		return position{int16(x), int16(2 * x)}
	},
	"embedded vector": func(x int) any {
		type Position struct{ vec }
		return Position{vec{float32(x), float32(2 * x)}}
	},
	"image.Point": func(x int) any {
		type Location struct{ image.Point }
		return Location{image.Pt(x, 2*x)}
	},
	"defined type": func(x int) any {
		type Position vec
		return Position{float32(x), float32(2 * x)}
	},
	"array 3D": func(x int) any {
		type Position [3]float32
		return Position{float32(x), float32(2 * x), float32(3 * x)}
	},
	"transform 3D": func(x int) any {
		type Transform struct{ Scale, Translation, Rotation drawq.Vec3 }
		return Transform{Scale: drawq.Vec3{X: 1, Y: 1, Z: 1}, Translation: drawq.Vec3{X: 1, Y: 2, Z: 3}.Scale(float32(x))}
	},
}

func TestThePositionIsFoundAmongLookalikes(t *testing.T) {
	type Target struct{ X, Y float64 }
	for name, shape := range positionShapes {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				for x := range 10 {
					w.spawn(Velocity{-1, -1}, Target{-2, -2}, shape(x))
				}
				frame := draw(t, attach(t, w))
				require.Len(t, frame.Items, 10)
				want, solid := drawq.Vec3{X: 7, Y: 14}, name[len(name)-2:] == "3D"
				if solid {
					want.Z = 21
				}
				assert.Equal(t, want, frame.Items[7].Pos)
				assert.Equal(t, !solid, frame.Space.Flat)
			})
		})
	}
}

func TestALookalikeAloneIsNoPosition(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Velocity{1, 2})
		assert.Empty(t, attach(t, w).Describe().Position)
	})
}

type Body struct{ state *vec }

func (b *Body) Center() drawq.Vec3 { return drawq.Vec3{X: b.state.X, Y: b.state.Y} }

func TestAHiddenPositionTakesOneLine(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Body{&vec{3, 4}})
		w.spawn(Body{}) // no position by path, and a panic by method
		for name, option := range map[string]debugcore.Option{
			"pointer": debugcore.WithPosition("Body.state"),
			"method":  debugcore.WithPositionFunc((*Body).Center),
		} {
			frame := draw(t, attach(t, w, option))
			require.Len(t, frame.Items, 1, name)
			assert.Equal(t, drawq.Vec3{X: 3, Y: 4}, frame.Items[0].Pos, name)
			assert.Equal(t, name == "method", len(frame.Warnings) > 0, "%s: %v", name, frame.Warnings)
		}
	})
}

func TestMarkersAndTextAreSizedToTheWorld(t *testing.T) {
	type Location struct{ X, Y, Z float32 }
	for name, c := range map[string]struct {
		size, height float32
		options      []debugcore.Option
		up           drawq.Vec3
	}{
		"pixels":  {1920, 0, nil, drawq.Vec3{Y: -1}},
		"metres":  {40, 40, []debugcore.Option{debugcore.WithUpAxis(drawq.YUp)}, drawq.Vec3{Y: 1}},
		"grid":    {256, 0, nil, drawq.Vec3{Y: -1}},
		"unit":    {1, 1, nil, drawq.Vec3{Z: 1}},
		"planets": {1e12, 1e12, nil, drawq.Vec3{Z: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				for i := range 100 {
					if x, y := c.size*float32(i%10)/9, c.size*float32(i/10)/9; c.height == 0 {
						w.spawn(Position{float64(x), float64(y)})
					} else {
						w.spawn(Location{x, y, c.height * float32(i%7) / 6})
					}
				}
				d := attach(t, w, c.options...)
				marker := draw(t, d).Items[0]
				assert.Greater(t, marker.Radius, c.size/2000)
				assert.Less(t, marker.Radius, c.size/20)

				overlay := debugcore.Overlay{Category: "All"}
				labels, err := d.DrawTextOverlays(overlaySettings(overlay, overlay))
				require.NoError(t, err)
				assert.Equal(t, c.up, labels.Space.UpVector())
				lift := labels.Items[0].Pos.Sub(marker.Pos).Dot(c.up)
				assert.GreaterOrEqual(t, lift, float32(0))
				assert.Less(t, lift, c.size/5)
				assert.Positive(t, labels.Items[0].Pos.Sub(labels.Items[1].Pos).Dot(c.up), "the second row is lower")
			})
		})
	}
}

func TestAWorldOfResourcesAndNoPosition(t *testing.T) {
	type Weather struct{ Rain float64 }
	onEach(t, func(t *testing.T, w world) {
		w.addResource(&Weather{0.75})
		for length := range 36 {
			w.addResource(reflect.New(reflect.ArrayOf(length, reflect.TypeFor[int]())).Interface())
		}
		bee := w.spawn(Health{3, 10})
		w.spawn(Health{9, 10})
		d := attach(t, w)

		assert.Equal(t, 2, row(t, d, "Health").Total)
		assert.Contains(t, inspect(t, d, bee).String(), "Current")
		assert.Equal(t, 1, count(t, d, "Health.Current < 5 && Weather.Rain > 0.5"))
		resources, err := d.Resources()
		require.NoError(t, err)
		assert.Len(t, resources, 37)
		assert.Contains(t, text(t, resources, "Weather", "Rain"), "0.75")

		frame := draw(t, d)
		assert.Empty(t, frame.Items)
		require.Len(t, frame.Warnings, 1)
		assert.Equal(t, drawq.NoPosition, frame.Warnings[0].Kind)
		assert.Contains(t, frame.Warnings[0].String(), "WithPosition")
	})
}

func TestOnlyDistinctValuesAreGuessedAsTheUID(t *testing.T) {
	type Team struct{ ID int }
	for name, c := range map[string]struct {
		id   func(i int) int32
		want string
	}{
		"distinct":       {func(i int) int32 { return int32(500 - i) }, "Identity.ID"},
		"all still zero": {func(int) int32 { return 0 }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				var first entity
				for i := 49; i >= 0; i-- {
					if e := w.spawn(Team{i % 2}, Position{}, Identity{c.id(i)}); first == nil {
						first = e
					}
				}
				d := attach(t, w)
				assert.Equal(t, c.want, d.Describe().UID)
				want := "451"
				if c.want == "" {
					want = strconv.Itoa(int(first.ID()))
				}
				assert.Equal(t, want, uids(draw(t, d))[0])
			})
		})
	}
}

func TestAUIDAbove2To53IsExact(t *testing.T) {
	type Serial struct {
		Label string
		ID    uint64
	}
	const big = "18446744073709551613"
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Position{}, Serial{ID: 1<<64 - 2})
		e := w.spawn(Position{}, Serial{ID: 1<<64 - 3})
		d := attach(t, w, debugcore.WithUID("Serial.ID"))

		assert.Equal(t, []string{big, "18446744073709551614"}, uids(draw(t, d)))
		assert.Equal(t, "#"+big+" "+big, texts(watch(t, d, "Serial", "ID"))[0])
		assert.Equal(t, 1, count(t, d, "Serial.ID == "+big))
		found, err := d.EntityByUID(drawq.UintUID(1<<64 - 3))
		require.NoError(t, err)
		assert.Equal(t, e.ID(), found.Index)
		encoded, err := json.Marshal(inspect(t, d, e))
		require.NoError(t, err)
		assert.Contains(t, string(encoded), `"uid":"`+big+`"`)
	})
}

func TestAnEmptyWorldIsGuessedOnceItFills(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		d := attach(t, w)
		assert.Empty(t, draw(t, d).Items)
		assert.Zero(t, row(t, d, "All").Total)

		crowd(w, 5)
		assert.Len(t, draw(t, d).Items, 5)
		assert.Contains(t, d.Describe().String(), "Position")
	})
}
