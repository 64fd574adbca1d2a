package conformance

import (
	"image/color"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func lineEnds(frame *drawq.Frame) (ends []drawq.Vec3) {
	for i := range frame.Items {
		if item := &frame.Items[i]; item.Shape == drawq.Line || item.Shape == drawq.Arrow {
			ends = append(ends, item.End())
		}
	}
	return ends
}

// layer replaces the default marker.
func layer(drawer debugcore.Drawer) debugcore.Option {
	return debugcore.WithLayers(debugcore.Layer{Name: "Marker", Draw: drawer})
}

func TestStatesFromTagsEnumsAndFlags(t *testing.T) {
	type Brain struct {
		Mood  uint8
		Flags uint16
		Awake bool
	}
	onEach(t, func(t *testing.T, w world) {
		for i := range 12 {
			e := w.spawn(Position{}, Enemy{}, Brain{Mood: uint8(i % 3), Flags: uint16(i % 4), Awake: i < 10})
			if i%5 == 0 {
				w.set(e, Asleep{})
			}
		}
		w.spawn(Position{}, Brain{Awake: true})
		d := attach(t, w,
			debugcore.WithCategories(debugcore.Category{Key: "Foe", With: []string{"Enemy"}, Active: debugcore.Is("Brain.Awake", true)}),
			debugcore.WithStates(debugcore.TagStates("Foe", "Asleep")...),
			debugcore.WithStates(debugcore.EnumStates("Foe", "Brain.Mood", "Calm", "Wary", "Angry", "Gone")...),
			debugcore.WithStates(debugcore.FlagStates("Foe", "Brain.Flags", "Wet", "Burning")...),
			debugcore.WithStates(debugcore.State{Key: "Sleepers", When: debugcore.Has("Asleep")}),
		)

		foe := row(t, d, "Foe")
		assert.Equal(t, []int{12, 10, 2}, []int{foe.Total, foe.Active, foe.Pooled})
		for key, want := range map[string]int{"Asleep": 2, "Calm": 4, "Wary": 3, "Angry": 3, "Gone": 0, "Wet": 5, "Burning": 4} {
			assert.Equal(t, want, row(t, d, "Foe."+key).Active, key)
		}
		assert.Equal(t, 3, row(t, d, "Sleepers").Active, "in All, nobody is pooled")
		assert.Equal(t, 4, count(t, d, "Brain.Mood == Wary"))
		labels := texts(watch(t, d, "Brain", "Mood"))
		assert.Regexp(t, `^#\d+ Wary$`, labels[1])
	})
}

func TestLayersFromFieldPaths(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Position{1, 2}, Velocity{0, 3}, Health{5, 9})
		w.spawn(Position{7, 7}) // has none of the fields
		one := func(drawer debugcore.Drawer) (*drawq.Item, *drawq.Frame) {
			frame := draw(t, attach(t, w, layer(drawer)))
			require.Len(t, frame.Items, 1)
			return &frame.Items[0], frame
		}

		circle, _ := one(debugcore.Circle("Health.Max", drawq.Red))
		assert.Equal(t, []any{drawq.Circle, float32(9), drawq.Red}, []any{circle.Shape, circle.Radius, circle.Color})
		arrow, _ := one(debugcore.Arrow("Velocity", 2, drawq.Red))
		assert.Equal(t, drawq.Vec3{X: 1, Y: 8}, arrow.End())
		sector, _ := one(debugcore.Sector("Health.Current", "Velocity", 1, drawq.Red))
		assert.InDeltaSlice(t, []float32{5, math.Pi / 2, 1}, []float32{sector.Radius, sector.Yaw(), sector.Angle()}, 1e-6)
		_, frame := one(debugcore.Label("Health.Current", drawq.Red))
		assert.Equal(t, []string{"5"}, texts(frame))
		typed, _ := one(debugcore.Draw2(func(p *debugcore.Pen, h *Health, v *Velocity) {
			p.Sphere(p.Position(), h.Max+float32(v.Y), drawq.Red)
		}))
		assert.Equal(t, float32(12), typed.Radius)
	})
}

func TestAWrongDeclarationNamesItsNeighbours(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		crowd(w, 3)
		before := stateOf(w)
		for want, option := range map[string]debugcore.Option{
			`"Identity"`: debugcore.WithUID("Identty.ID"),
			`"Position"`: debugcore.WithPosition("Positron"),
			`"Health"`:   debugcore.WithCategories(debugcore.Category{Key: "A", With: []string{"Helth"}}),
			`"Current"`:  layer(debugcore.Circle("Health.Currant", drawq.Red)),
			"Health.Max": layer(debugcore.Link("Health.Max", drawq.Red)),
			"float32":    debugcore.WithUID("Health.Max"),
		} {
			_, err := w.attach(option)
			assert.ErrorContains(t, err, want)
		}
		assert.Equal(t, before, stateOf(w))
	})
}

func TestLostLinks(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		stale := crowd(w, 5000)[4999]
		w.reset()
		all := crowd(w, 5)
		dead, recycled := all[3], all[4]
		w.despawn(recycled)
		w.spawn(Position{-1, -1})
		nowhere := w.spawn(Health{})
		for i, target := range []entity{nil, stale, dead, recycled, nowhere, all[2]} {
			w.spawn(Position{}, Identity{int32(i)}, w.follows(target))
		}
		w.despawn(dead)
		d := attach(t, w, byIdentity, layer(debugcore.Link("Follows.Target", drawq.Cyan)))

		settings := shapeSettings()
		settings.MaxCountPerCategory = 1
		frame, err := d.DrawWorld(settings)
		require.NoError(t, err)
		assert.Equal(t, []drawq.Vec3{{X: 2, Y: 4}}, lineEnds(&frame), "the budget goes to the one live link")
		assert.Empty(t, frame.Warnings)
	})
}

func TestATypeThatAppearsLater(t *testing.T) {
	type Heat struct{ Degrees float32 }
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 3)
		d := attach(t, w, byIdentity)
		typed := attach(t, w, layer(debugcore.Draw1(func(p *debugcore.Pen, h *Heat) { p.Sphere(p.Position(), h.Degrees, drawq.Red) })))
		for range 500 {
			d.Tick()
		}
		_, err := d.Find("Heat.Degrees > 1", 1)
		assert.ErrorContains(t, err, "not registered yet")
		assert.ErrorContains(t, err, "Health")
		early := watch(t, d, "Heat", "Degrees")
		assert.Equal(t, []string{"#1001", "#1002", "#1003"}, texts(early))
		require.Len(t, early.Warnings, 1)
		assert.Contains(t, early.Warnings[0].String(), "not registered yet")
		assert.Empty(t, draw(t, typed).Items)

		w.set(all[1], Heat{37})
		assert.Equal(t, []string{"#1002 37"}, texts(watch(t, d, "Heat", "Degrees")))
		assert.Equal(t, 1, count(t, d, "Heat.Degrees > 1"))
		assert.Equal(t, 1, row(t, d, "Heat").Total)
		assert.Contains(t, d.WatchableFragmentNames(), "Heat")
		assert.Len(t, draw(t, typed).Items, 1)
	})
}

type (
	Gray       struct{ Y uint8 }
	Box[T any] struct{ Value T }
)

func TestClashingAndGenericNames(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Position{}, Identity{1}, Gray{1}, color.Gray{Y: 2}, Box[Velocity]{Velocity{X: 3}}, Box[int]{4})
		d := attach(t, w, byIdentity)

		_, err := d.Find("Gray.Y == 1", 1)
		assert.ErrorContains(t, err, "conformance.Gray")
		assert.ErrorContains(t, err, "color.Gray")
		for _, where := range []string{
			"conformance.Gray.Y == 1", "color.Gray.Y == 2", "Box[conformance.Velocity].Value.X == 3", "Box[int].Value == 4",
		} {
			assert.Equal(t, 1, count(t, d, where), where)
		}
		assert.Equal(t, []string{"#1 3"}, texts(watch(t, d, "Box[conformance.Velocity]", "Value.X")))
		for _, name := range d.WatchableFragmentNames() {
			properties := d.WatchablePropertyNames(name)
			require.NotEmpty(t, properties, name)
			assert.Empty(t, watch(t, d, name, properties[0]).Warnings, "the picker's %s must resolve", name)
		}
	})
}

func TestTenThousandRelationTables(t *testing.T) {
	n := 10_000
	if testing.Short() {
		n = 1000
	}
	onEach(t, func(t *testing.T, w world) {
		for i, parent := range crowd(w, n) {
			w.setParent(w.spawn(Position{}, Identity{int32(-i)}), parent)
		}
		d := attach(t, w, byIdentity, layer(debugcore.Link("ChildOf", drawq.Cyan)))

		assert.Equal(t, n, row(t, d, "ChildOf").Total)
		ends := lineEnds(draw(t, d))
		require.Len(t, ends, 200)
		assert.Equal(t, drawq.Vec3{X: float32(n - 1), Y: float32(2*n - 2)}, ends[0])
		archetypes, err := d.Archetypes()
		require.NoError(t, err)
		require.Len(t, archetypes, 2)
		assert.ElementsMatch(t, []int{1, n}, []int{archetypes[0].Tables, archetypes[1].Tables})
	})
}

func TestResetWhileAttached(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.addResource(&Gray{1})
		last := crowd(w, 300)[299]
		d := attach(t, w, byIdentity)
		assert.Len(t, draw(t, d).Items, 200)
		selected := inspect(t, d, last).Entity

		w.reset()
		assert.Empty(t, draw(t, d).Items)
		assert.Zero(t, row(t, d, "All").Total)
		_, err := d.Inspect(selected)
		assert.ErrorIs(t, err, debugcore.ErrGone)

		crowd(w, 2)
		assert.Equal(t, []string{"1001", "1002"}, uids(draw(t, d)))
		assert.Zero(t, count(t, d, "Gray.Y == 1"), "the resource went too")
	})
}

func TestAWorldPerGoroutine(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		var group sync.WaitGroup
		for n := 1; n <= 6; n++ {
			group.Go(func() {
				w := newWorld()
				crowd(w, n)
				d, err := w.attach()
				assert.NoError(t, err)
				defer d.Close()
				for range 50 {
					frame, err := d.DrawWorld(shapeSettings())
					assert.NoError(t, err)
					assert.Len(t, frame.Items, n)
				}
			})
		}
		group.Wait()
	})
}
