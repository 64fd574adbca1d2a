package debugcore_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// between returns the view of all that has an X from lo to hi.
func between(lo, hi float32) []drawq.Plane {
	return []drawq.Plane{{Normal: drawq.Vec3{X: 1}, Offset: -lo}, {Normal: drawq.Vec3{X: -2}, Offset: 2 * hi}}
}

func sampleOf(count int, view []drawq.Plane) debugcore.DrawSettings {
	s := budget(count)
	s.Rank, s.View = debugcore.Sample, view
	return s
}

// missing counts the elements of a that b lacks.
func missing(a, b []string) int {
	return len(slices.DeleteFunc(slices.Clone(a), func(uid string) bool { return slices.Contains(b, uid) }))
}

func TestTheBudgetGoesToWhatIsInView(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		s.soldiers(upTo(1000)...)
		d, shapes, labels := attachWith(), budget(2), watch(debugcore.Overlay{Category: "Soldier"})
		shapes.View, labels.View = between(500, 502), between(500, 502)
		require.Equal(t, []string{"500", "501"}, uidsOf(draw(t, d, shapes)))
		require.Equal(t, []string{"500", "501", "502"}, uidsOf(label(t, d, labels)))

		all := draw(t, d, sampleOf(200, between(301, 500)))
		require.Len(t, all.Items, 200)
		require.False(t, all.Categories[0].Cut)

		shapes.View = make([]drawq.Plane, 7)
		_, err := d.DrawWorld(shapes)
		require.ErrorContains(t, err, "View has 7 planes")
		labels.View[1].Offset = float32(math.NaN())
		_, err = d.DrawTextOverlays(labels)
		require.ErrorContains(t, err, "View[1]")
	})
}

func TestASampleIsEvenAndSteady(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		entities := s.soldiers(upTo(10_000)...)
		d := attachWith()
		first := uidsOf(draw(t, d, sampleOf(400, nil)))
		var fifths [5]int
		for _, uid := range first {
			n, _ := strconv.Atoi(uid)
			fifths[(n-1)/2000]++
		}
		for _, n := range fifths {
			require.InDelta(t, 80, n, 25)
		}

		before, after := uidsOf(draw(t, d, sampleOf(400, between(0, 5000)))), uidsOf(draw(t, d, sampleOf(400, between(50, 5050))))
		require.Less(t, missing(before, after), 12, "after a pan of 1%")
		require.Zero(t, missing(first[:fifths[0]], before), "zooming in takes nothing away")

		// Deaths move rows about, and a new component moves an entity to another table.
		for i, e := range entities {
			if !slices.Contains(first, strconv.Itoa(len(entities)-i)) && i%3 == 0 {
				s.RemoveEntity(e)
			} else if i%2 == 0 {
				add(s, e, follows{})
			}
		}
		require.Equal(t, first, uidsOf(draw(t, d, sampleOf(400, nil))))
	})
}

func TestASampleLeavesOutNoArchetype(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		s.soldiers(upTo(20_000)...)
		tags := []arche.ID{
			arche.ComponentID[redTag](&s.World), arche.ComponentID[blueTag](&s.World), arche.ComponentID[follows](&s.World),
			arche.ComponentID[longID](&s.World), arche.ComponentID[pairID](&s.World), arche.ComponentID[status](&s.World),
		}
		d := attachWith()
		drawnOfEach := func(archetypes, count int) []int {
			drawn := make([]int, archetypes+1)
			for _, uid := range uidsOf(draw(t, d, sampleOf(count, nil))) {
				n, _ := strconv.Atoi(uid)
				drawn[n/100_000]++
			}
			return drawn
		}
		for archetype := int64(1); archetype < 64; archetype++ {
			for _, e := range s.soldiers(archetype*100_000, archetype*100_000+1, archetype*100_000+2) {
				for bit, tag := range tags {
					if archetype>>bit&1 != 0 {
						s.Add(e, tag)
					}
				}
			}
			if archetype == 2 {
				require.Equal(t, []int{194, 3, 3}, drawnOfEach(2, 200))
			}
		}
		require.Equal(t, slices.Repeat([]int{1}, 64), drawnOfEach(63, 64))
		drawn := drawnOfEach(63, 200)
		require.NotContains(t, drawn, 0)
		require.Greater(t, drawn[0], 130)
	})
}

func TestEntitiesShareAPlaceIfTheyHaveOneUIDAndRankAlike(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		entities := s.soldiers(1, 1, 1, 1, 1, 2, 2, 2, 2, 2)
		d, settings := attachWith(), budget(2)
		settings.RankField = "vitals.Health"
		drawn := func(rank debugcore.Rank) int {
			settings.Rank = rank
			return draw(t, d, settings).Categories[0].Drawn
		}
		require.Equal(t, 10, drawn(debugcore.Lowest))
		for i, e := range entities {
			get[vitals](s, e).Health = float32(i)
		}
		require.Equal(t, 2, drawn(debugcore.Lowest))
		require.Equal(t, 10, drawn(debugcore.LowestUID))
		require.Equal(t, 10, drawn(debugcore.Sample))
	})
}
