package debugcore_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// The reference and the tuned path share the pen, which paints an entity and works out its rank. So
// the frames here are worked out from the ECS alone, by code that shares nothing with either.

// plainEntity is what an entity of one category would draw, and what it is ranked by.
type plainEntity struct {
	uid      int64
	index    uint32
	category uint16
	unranked bool
	rank     float64
	items    []plainItem
}

type plainItem struct {
	UID      string
	Entity   uint32
	Category uint16
	Pos      drawq.Vec3
	Radius   float32
	Color    drawq.Color
}

func component[T any](w *randomWorld, e arche.Entity) *T {
	return (*T)(w.Get(e, arche.ComponentID[T](&w.World)))
}

// drawBalls draws a ball of each radius from 1 up, in colours that dimming would change.
func drawBalls(p *debugcore.Pen, s *script) {
	for i := range s.Shapes {
		p.Sphere(p.Position(), float32(i+1), drawq.Color{R: i, A: 255})
	}
	if s.Panics {
		panic("scripted")
	}
}

func oracleVocabulary() debugcore.Option {
	return debugcore.Options(
		debugcore.WithPosition("packed"), debugcore.WithUID("narrowID.ID"), debugcore.WithUnit(1), debugcore.WithUpAxis(drawq.ZUp),
		debugcore.WithCategories(
			debugcore.Category{Key: "Red", With: []string{"redTag"}, Active: debugcore.Flag("status.Small", 2)},
			debugcore.Category{Key: "Plain", Without: []string{"blueTag"}},
		),
		debugcore.WithLayers(
			debugcore.Layer{Name: "RedBalls", Category: "Red", Draw: debugcore.Draw1(drawBalls)},
			debugcore.Layer{Name: "RedRing", Category: "Red", Draw: debugcore.Circle("status.Held", drawq.Blue)},
			debugcore.Layer{Name: "PlainBalls", Category: "Plain", Draw: debugcore.Draw1(drawBalls)},
		),
	)
}

func (w *randomWorld) plainEntity(e arche.Entity, category uint16, s debugcore.DrawSettings) (p plainEntity) {
	place, script, state := component[packed](w, e), component[script](w, e), component[status](w, e)
	pooled := category == 0 && (state == nil || state.Small&2 == 0)
	if place == nil || !drawq.Vec3(*place).Finite() || script != nil && script.Panics || pooled && !s.DrawPooledDimmed {
		return p
	}
	// The coordinates are small whole numbers, so this is exact.
	offset := drawq.Vec3(*place).Sub(s.Camera.Position)
	distance := math.Sqrt(float64(offset.X*offset.X + offset.Y*offset.Y + offset.Z*offset.Z))
	if s.MaxDrawDistance > 0 && distance > float64(s.MaxDrawDistance) {
		return p
	}

	for _, plane := range s.View {
		if plane.Normal.X*place.X+plane.Normal.Y*place.Y+plane.Normal.Z*place.Z+plane.Offset < 0 {
			return p
		}
	}

	p = plainEntity{uid: int64(e.ID()), index: e.ID(), category: category}
	if id := component[narrowID](w, e); id != nil {
		p.uid = int64(id.ID)
	}
	switch {
	case s.Rank == debugcore.LowestUID:
	case s.Rank == debugcore.Nearest:
		p.rank = distance
	case state == nil || math.IsNaN(state.Level):
		p.unranked = true
	case s.Rank == debugcore.Lowest:
		p.rank = state.Level
	default:
		p.rank = -state.Level
	}

	add := func(radius float32, color drawq.Color) {
		if pooled {
			color = drawq.DarkGrey
		}
		p.items = append(p.items, plainItem{fmt.Sprint(p.uid), e.ID(), category, drawq.Vec3(*place), radius, color})
	}
	for i := uint8(0); script != nil && i < script.Shapes; i++ {
		add(float32(i+1), drawq.Color{R: i, A: 255})
	}
	if category == 0 && state != nil {
		add(float32(state.Held), drawq.Blue)
	}
	return p
}

func byRank(a, b plainEntity) int {
	switch {
	case a.unranked == b.unranked:
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.uid, b.uid))
	case a.unranked:
		return 1
	}
	return -1
}

func (w *randomWorld) plainFrame(s debugcore.DrawSettings) (items []plainItem) {
	var kept []plainEntity
	for category, includes := range []func(arche.Entity) bool{
		func(e arche.Entity) bool { return w.Has(e, arche.ComponentID[redTag](&w.World)) },
		func(e arche.Entity) bool { return !w.Has(e, arche.ComponentID[blueTag](&w.World)) },
	} {
		var drawing []plainEntity
		for _, e := range w.entities {
			if p := w.plainEntity(e, uint16(category), s); includes(e) && len(p.items) > 0 {
				drawing = append(drawing, p)
			}
		}
		slices.SortFunc(drawing, byRank)
		spent := 0
		for i, p := range drawing {
			if i == 0 || byRank(drawing[i-1], p) != 0 {
				spent++
			}
			if s.MaxCountPerCategory == 0 || spent <= s.MaxCountPerCategory {
				kept = append(kept, p)
			}
		}
	}
	slices.SortFunc(kept, func(a, b plainEntity) int {
		return cmp.Or(cmp.Compare(a.uid, b.uid), cmp.Compare(a.category, b.category), cmp.Compare(a.index, b.index))
	})
	for _, p := range kept {
		items = append(items, p.items...)
	}
	return items
}

func TestFramesAreWhatTheWorldSays(t *testing.T) {
	for seed := range uint64(10) {
		w := newRandomWorld(seed)
		debuggers := []*debugcore.Debugger{attach(t, &w.World, oracleVocabulary()), attach(t, &w.World, oracleVocabulary(), debugcore.WithReferencePipeline())}
		for _, rank := range []debugcore.Rank{debugcore.LowestUID, debugcore.Nearest, debugcore.Highest, debugcore.Lowest} {
			s := budget(pick(w.rng, 0, 1, 7, 40, 900))
			s.Rank, s.RankField, s.Camera = rank, pick(w.rng, "status.Level", "2 * status.Level + 1"), drawq.Camera{Position: drawq.Vec3{X: 3, Y: -4, Z: 1}, Up: drawq.Vec3{Z: 1}}
			s.MaxDrawDistance, s.DrawPooledDimmed = pick[float32](w.rng, 0, 0, 25), !w.oneIn(4)
			s.View = w.view()
			want := w.plainFrame(s)
			for _, d := range debuggers {
				var got []plainItem
				for _, it := range draw(t, d, s).Items {
					got = append(got, plainItem{it.UID().String(), it.Entity, it.Category, it.Pos, it.Radius, it.Color})
				}
				require.True(t, slices.Equal(want, got), "seed %d, %+v: %d items, want %d", seed, s, len(got), len(want))
			}
		}
	}
}

func TestDeclarationsCanBeWrittenDown(t *testing.T) {
	for seed := range uint64(6) {
		w := newRandomWorld(seed)
		vocabulary := w.vocabulary()
		given, read := attach(t, &w.World, vocabulary), attach(t, &w.World, vocabulary, debugcore.WrittenDown())
		shapes, overlays := w.settings()
		shapes.Layers = map[string]bool{"RedFriend": true, "BlueScore": true, "PlainMarker": true}
		requireSameFrame(t, draw(t, given, shapes), draw(t, read, shapes), shapes)
		requireSameFrame(t, label(t, given, overlays), label(t, read, overlays), overlays)
		require.Equal(t, given.CollectStats(nil), read.CollectStats(nil))
		require.Equal(t, given.Describe(), read.Describe())
	}
}
