package debugcore_test

import (
	"math"
	"sync/atomic"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

var nan = float32(math.NaN())

func TestTheBudgetCutsAtOneMoreUID(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		d := attachWith()
		s.soldiers(upTo(30)...)
		require.Equal(t, []drawq.CategoryCount{{Key: "Soldier", Drawn: 30, Total: 30}, {Key: "Drone"}}, draw(t, d, budget(30)).Categories)

		s.soldiers(0)
		frame := draw(t, d, budget(30))
		require.Equal(t, drawq.CategoryCount{Key: "Soldier", Drawn: 30, Total: 31, Cut: true}, frame.Categories[0])
		require.Equal(t, "0", uidsOf(frame)[0])
		require.Equal(t, "29", uidsOf(frame)[29])
		require.Len(t, draw(t, d, budget(0)).Items, 31)
	})
}

func TestItemsGoByUIDThenCategoryThenIndexThenEmission(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		two := debugcore.Draw(func(p *debugcore.Pen) {
			p.Sphere(drawq.Vec3{}, 2, drawq.Red)
			p.Sphere(drawq.Vec3{}, 1, drawq.Red)
		})
		d := attachWith(debugcore.WithLayers(
			debugcore.Layer{Name: "D", Category: "Drone", Draw: debugcore.Marker()},
			debugcore.Layer{Name: "S", Category: "Soldier", Draw: two},
		))
		entities := s.soldiers(math.MaxInt64, 7, math.MinInt64, 7, 0)
		add(s, entities[1], drone{})
		s.Remove(entities[4], arche.ComponentID[badge](&s.World)) // goes by its index, 5

		type seen struct {
			uid              string
			category, entity int
			radius           float32
		}
		var got []seen
		for _, it := range draw(t, d, budget(0)).Items {
			got = append(got, seen{it.UID().String(), int(it.Category), int(it.Entity), it.Radius})
		}
		require.Equal(t, []seen{
			{"-9223372036854775808", 0, 3, 2}, {"-9223372036854775808", 0, 3, 1},
			{"5", 0, 5, 2}, {"5", 0, 5, 1},
			{"7", 0, 2, 2}, {"7", 0, 2, 1}, {"7", 0, 4, 2}, {"7", 0, 4, 1}, {"7", 1, 2, 50},
			{"9223372036854775807", 0, 1, 2}, {"9223372036854775807", 0, 1, 1},
		}, got)
	})
}

func TestSharedUIDsShareAPlaceAndWarnPastTwiceTheBudget(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		d := attachWith()
		s.soldiers(1, 1, 2, 2, 3)
		frame := draw(t, d, budget(2))
		require.Equal(t, []string{"1", "1", "2", "2"}, uidsOf(frame))
		require.Empty(t, frame.Warnings)
		s.soldiers(2)
		require.Equal(t, []drawq.Warning{{Kind: drawq.SharedUIDs, Category: "Soldier", Count: 5}}, draw(t, d, budget(2)).Warnings)
	})
}

func TestFiltersComeBeforeTheBudget(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		d := attachWith()
		entities := s.soldiers(1, 2, 3, 4, 5)
		*get[spot](s, entities[0]) = spot{X: 3, Y: 4, Z: 0.01}
		*get[spot](s, entities[1]) = spot{Y: 3, Z: 4}
		get[vitals](s, entities[2]).Flags = 0

		settings := budget(2)
		settings.MaxDrawDistance = 5
		require.Equal(t, []string{"1", "2"}, uidsOf(draw(t, d, settings)), "no camera, no limit")
		settings.Camera.Position.X = 1
		require.Equal(t, drawq.InvalidCamera, draw(t, d, settings).Warnings[0].Kind)
		settings.Camera = drawq.Camera{Up: drawq.Vec3{Z: 1}}
		frame := draw(t, d, settings)
		require.Equal(t, []string{"2", "3"}, uidsOf(frame), "the boundary is inside")
		require.Equal(t, drawq.DarkGrey, frame.Items[1].Color)
		settings.DrawPooledDimmed = false
		require.Equal(t, []string{"2", "4"}, uidsOf(draw(t, d, settings)))
		settings.Where = "badge.Number != 2"
		require.Equal(t, []string{"4", "5"}, uidsOf(draw(t, d, settings)))
		settings.UIDFilter = []drawq.UID{drawq.IntUID(5), drawq.UintUID(math.MaxUint64)}
		require.Equal(t, []string{"5"}, uidsOf(draw(t, d, settings)))
	})
}

func TestLostLinksTakeNoPlace(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		typed := debugcore.Draw1(func(p *debugcore.Pen, f *follows) {
			if to, ok := debugcore.PositionOf(p, f.Leader); ok {
				p.Line(p.Position(), to, drawq.Cyan)
			}
		})
		leaders := s.soldiers(100, 101, 102, 103)
		s.RemoveEntity(leaders[1])
		s.soldiers(104) // takes over the index
		get[vitals](s, leaders[2]).Flags = 0
		s.Remove(leaders[3], arche.ComponentID[spot](&s.World))
		var farOff arche.Entity
		require.NoError(t, farOff.UnmarshalJSON([]byte("[99999,0]")))
		for i, leader := range []arche.Entity{{}, leaders[1], leaders[2], leaders[3], farOff, leaders[0], leaders[0]} {
			add(s, s.soldiers(int64(i))[0], follows{leader})
		}

		for _, drawer := range []debugcore.Drawer{typed, debugcore.Link("follows.Leader", drawq.Cyan)} {
			frame := draw(t, attachWith(soldierLayer(drawer)), budget(1))
			require.Equal(t, []string{"5"}, uidsOf(frame))
			require.Equal(t, drawq.Vec3{X: 100}, frame.Items[0].End())
			require.True(t, frame.Categories[0].Cut)
			require.Empty(t, frame.Warnings)
		}
	})
}

func TestFaultsAreCountedUpToTheLastKeptUID(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		d := attachWith(soldierLayer(debugcore.Draw1(func(p *debugcore.Pen, v *vitals) {
			if p.Sphere(p.Position(), v.Health, drawq.Red); v.Name != "" {
				panic(v.Name)
			}
		})))
		entities := s.soldiers(1, 2, 3, 4, 5, 6, 7)
		get[vitals](s, entities[0]).Health, get[vitals](s, entities[4]).Health = nan, nan
		get[vitals](s, entities[1]).Name, get[vitals](s, entities[5]).Name = "bad\x1b", "worse"

		frame := draw(t, d, budget(2))
		require.Equal(t, []string{"3", "4"}, uidsOf(frame))
		require.Equal(t, drawq.CategoryCount{Key: "Soldier", Drawn: 2, Total: 7, Cut: true, Dropped: 1, Panics: 1}, frame.Categories[0])
		require.Equal(t, "Soldier: dropped 1 item with a non-finite number", frame.Warnings[0].String())
		require.Equal(t, `Soldier: dropped 1 entity after a panic: #2: bad\x1b`, frame.Warnings[1].String())

		s.RemoveEntity(entities[6])
		require.Equal(t, drawq.CategoryCount{Key: "Soldier", Drawn: 2, Total: 6, Dropped: 2, Panics: 2}, draw(t, d, budget(2)).Categories[0])
		require.False(t, s.IsLocked())
	})
}

func TestRanksChooseWhoIsDrawn(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		d := attachWith()
		for i, e := range s.soldiers(1, 2, 3, 4, 5, 6) {
			get[vitals](s, e).Health = []float32{nan, 50, -1, 50, 70, 50}[i]
		}
		settings := budget(2)
		settings.RankField, settings.Camera = "vitals.Health", drawq.Camera{Position: drawq.Vec3{X: 5}, Up: drawq.Vec3{Z: 1}}
		for rank, want := range map[debugcore.Rank][]string{
			debugcore.LowestUID: {"1", "2"}, debugcore.Nearest: {"4", "5"}, debugcore.Highest: {"2", "5"}, debugcore.Lowest: {"2", "3"},
		} {
			settings.Rank = rank
			require.Equal(t, want, uidsOf(draw(t, d, settings)), "rank %d", rank)
		}
		settings.Rank, settings.MaxCountPerCategory = debugcore.Highest, 5
		require.Equal(t, []string{"2", "3", "4", "5", "6"}, uidsOf(draw(t, d, settings)), "NaN comes last")
	})
}

func TestTheItemLimitCutsWholeEntities(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		s.soldiers(upTo(100)...)
		three := soldierLayer(debugcore.Draw(func(p *debugcore.Pen) {
			for range 3 {
				p.Sphere(p.Position(), 1, drawq.Red)
			}
		}))
		require.Empty(t, draw(t, attachWith(three, debugcore.WithMaxItems(300)), budget(0)).Warnings)
		frame := draw(t, attachWith(three, debugcore.WithMaxItems(299)), budget(0))
		require.Len(t, frame.Items, 297)
		require.Equal(t, drawq.CategoryCount{Key: "Soldier", Drawn: 99, Total: 100}, frame.Categories[0])
		require.Equal(t, []drawq.Warning{{Kind: drawq.ItemLimit, Count: 1}}, frame.Warnings)
	})
}

func TestReadyMadeLayers(t *testing.T) {
	type sight struct {
		Range   uint8
		Yaw     float64
		Heading [2]float32
	}
	s := newSquad()
	add(s, s.soldiers(10)[0], sight{Range: 7, Yaw: 1.5, Heading: [2]float32{0, -2}})
	var layers []debugcore.Layer
	for i, drawer := range []debugcore.Drawer{
		debugcore.Circle("sight.Range", drawq.Red),
		debugcore.Arrow("sight.Heading", 3, drawq.Red),
		debugcore.Sector("vitals.Health", "sight.Yaw", 2, drawq.Red),
		debugcore.Sector("sight.Range", "sight.Heading", 2*math.Pi, drawq.Red),
		debugcore.Label("vitals.Stance", drawq.Red),
	} {
		layers = append(layers, debugcore.Layer{Name: string(rune('a' + i)), Category: "Soldier", Draw: drawer})
	}
	frame := draw(t, attach(t, &s.World, squadVocabulary(), debugcore.WithLayers(layers...), debugcore.WithEnum("vitals.Stance", "Prone")), budget(1))
	items := frame.Items
	require.Len(t, items, 5)
	require.Equal(t, []any{drawq.Circle, float32(7)}, []any{items[0].Shape, items[0].Radius})
	require.Equal(t, drawq.Vec3{X: 10, Y: -6}, items[1].End())
	require.Equal(t, []float32{100, 1.5, 2}, []float32{items[2].Radius, items[2].Yaw(), items[2].Angle()})
	require.Equal(t, float32(-math.Pi/2), items[3].Yaw())
	require.Equal(t, "Prone", string(frame.Text(&items[4])))
}

func TestTypedLayersGetTheirComponentsInOrder(t *testing.T) {
	s := newSquad()
	entities := s.soldiers(7, 8)
	add(s, entities[1], mood(3))
	three := debugcore.Draw3(func(p *debugcore.Pen, v *vitals, b *badge, at *spot) {
		p.Sphere(drawq.Vec3{X: v.Health, Y: float32(b.Number), Z: at.X}, 0, drawq.Red)
	})
	four := debugcore.Draw4(func(p *debugcore.Pen, at *spot, v *vitals, b *badge, m *mood) {
		p.Sphere(drawq.Vec3{X: at.X, Y: v.Health, Z: float32(b.Number)}, float32(*m), drawq.Red)
	})
	require.Equal(t, drawq.Vec3{X: 100, Y: 7, Z: 7}, draw(t, attach(t, &s.World, squadVocabulary(), soldierLayer(three)), budget(1)).Items[0].Pos)
	item := draw(t, attach(t, &s.World, squadVocabulary(), soldierLayer(four)), budget(1)).Items[0]
	require.Equal(t, []any{drawq.Vec3{X: 8, Y: 100, Z: 8}, float32(3)}, []any{item.Pos, item.Radius}, "only an entity with all four is drawn")
}

func TestALayerKnowsItsWorldsAxesAndScale(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		s.soldiers(7)
		items := draw(t, attachWith(soldierLayer(debugcore.Draw(func(p *debugcore.Pen) {
			p.CircleIn(p.Position(), drawq.Vec3{Y: 5}, p.Space().UpVector(), p.Space().Unit, drawq.Red)
		}))), budget(0)).Items
		require.Len(t, items, 1)
		u, v := items[0].Axes()
		require.Equal(t, []drawq.Vec3{{X: 7}, {Y: 1}, {Z: 1}}, []drawq.Vec3{items[0].Pos, u, v})
		require.EqualValues(t, 100, items[0].Radius)
	})
}

func TestWhatIsOffIsNotRead(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		s.soldiers(1)
		var reads atomic.Int32
		d := attachWith(debugcore.WithPositionFunc(func(*spot) drawq.Vec3 { reads.Add(1); return drawq.Vec3{} }))
		reads.Store(0)
		require.Empty(t, draw(t, d, debugcore.DefaultDrawSettings()))
		require.Empty(t, label(t, d, watch()))
		settings := budget(1)
		settings.Layers = map[string]bool{"soldiermarker": false}
		require.Empty(t, draw(t, d, settings).Items)
		require.Zero(t, reads.Load())
		require.Len(t, draw(t, d, budget(1)).Items, 1)
		require.NotZero(t, reads.Load())
	})
}

func TestWrongSettingsAreNamed(t *testing.T) {
	d := attach(t, &newSquad().World, squadVocabulary())
	for want, change := range map[string]func(*debugcore.DrawSettings){
		"MaxCountPerCategory is -1":    func(s *debugcore.DrawSettings) { s.MaxCountPerCategory = -1 },
		"MaxDrawDistance is NaN":       func(s *debugcore.DrawSettings) { s.MaxDrawDistance = nan },
		"LineThickness is +Inf":        func(s *debugcore.DrawSettings) { s.LineThickness = float32(math.Inf(1)) },
		`did you mean "SoldierMarker"`: func(s *debugcore.DrawSettings) { s.Layers = map[string]bool{"SoldierMarkr": true} },
		"needs a valid Camera":         func(s *debugcore.DrawSettings) { s.Rank = debugcore.Nearest },
		"Rank is 9":                    func(s *debugcore.DrawSettings) { s.Rank = 9 },
		"RankField":                    func(s *debugcore.DrawSettings) { s.Rank, s.RankField = debugcore.Lowest, "vitals.Name" },
		"Where":                        func(s *debugcore.DrawSettings) { s.Where = "vitals.Health <" },
	} {
		settings := budget(1)
		change(&settings)
		_, err := d.DrawWorld(settings)
		require.ErrorContains(t, err, want)
	}
}

func TestALinkLayerDrawsALineToEachOfAList(t *testing.T) {
	type escorts struct{ All []arche.Entity }
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		e := s.soldiers(1, 2, 3, 4)
		add(s, e[0], escorts{e[1:]})
		s.RemoveEntity(e[2])
		items := draw(t, attachWith(soldierLayer(debugcore.Link("escorts.All", drawq.Red))), budget(0)).Items
		require.Len(t, items, 2)
		require.Equal(t, []float32{2, 4}, []float32{items[0].End().X, items[1].End().X})
	})
}

func TestDeclaredLayersGiveEachEntitysItemsInOrder(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		e := s.soldiers(upTo(100)...)
		get[vitals](s, e[50]).Flags = 0
		items := draw(t, attachWith(debugcore.WithLayers(
			debugcore.Layer{Name: "Ring", Category: "Soldier", Draw: debugcore.Circle("vitals.Health", drawq.Red)},
			debugcore.Layer{Name: "Arrow", Category: "Soldier", Draw: debugcore.Arrow("spot", 1, drawq.Red)},
		)), budget(0)).Items
		require.Len(t, items, 200)
		for i, it := range items {
			want := []any{drawq.IntUID(int64(i/2 + 1)), []drawq.Shape{drawq.Circle, drawq.Arrow}[i%2], i/2+1 == 50}
			require.Equal(t, want, []any{it.UID(), it.Shape, it.Color == drawq.DarkGrey})
		}
	})
}
