package debugcore_test

import (
	"math/rand/v2"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type plane struct{ X, Y float64 }

// spawn adds n entities, and gives each the component that value makes of its number.
func spawn[T any](s *squad, n int, value func(i int) T) (entities []arche.Entity) {
	for range n {
		entities = append(entities, s.NewEntity())
	}
	return equip(s, entities, value)
}

func equip[T any](s *squad, entities []arche.Entity, value func(i int) T) []arche.Entity {
	for i, e := range entities {
		if !s.Has(e, arche.ComponentID[T](&s.World)) {
			add(s, e, value(i))
		}
		*get[T](s, e) = value(i)
	}
	return entities
}

func zero[T any](int) (value T) { return value }

func TestGuessesFollowAWorldThatIsFilledAfterAttaching(t *testing.T) {
	type (
		Velocity plane
		Position plane
		Team     struct{ ID int }
		Identity struct{ ID uint64 }
	)
	s := newSquad()
	d := attach(t, &s.World)
	require.Equal(t, drawq.NoPosition, draw(t, d, budget(1)).Warnings[0].Kind)

	entities := spawn(s, 1000, zero[Velocity])
	equip(s, entities, zero[Position])
	equip(s, entities, func(i int) Team { return Team{i / 2} })
	equip(s, entities, zero[Identity])
	about := d.Describe()
	require.Equal(t, []string{"Position", ""}, []string{about.Position, about.UID})
	require.Contains(t, about.String(), "guessed UID: the entity index (sampled values of Identity.ID repeat)")

	spread := func(step float64) debugcore.Description {
		equip(s, entities, func(i int) Position { return Position{step * float64(i), 7} })
		get[Position](s, entities[0]).X = -1e9
		for range 64 {
			d.CollectStats(nil)
		}
		return d.Describe()
	}
	equip(s, entities, func(i int) Identity { return Identity{uint64(i)} })
	about = spread(2)
	require.Equal(t, "Identity.ID", about.UID)
	require.Equal(t, drawq.Space{Up: drawq.YDown, Flat: true, Unit: 20}, about.Space)
	require.Equal(t, about, spread(10), "markers keep their size while the world breathes")
	require.EqualValues(t, 1000, spread(100).Space.Unit)
	require.Len(t, attach(t, &s.World, debugcore.WithoutUID(), debugcore.WithUnit(3)).Describe().Guesses, 3)
}

func TestGuessesOutliveTheScenery(t *testing.T) {
	type (
		Tile     struct{ X, Y int }
		Position plane
		Identity struct{ ID int }
	)
	s := newSquad()
	arche.ComponentID[Position](&s.World)
	arche.ComponentID[Identity](&s.World)
	tiles := func() { spawn(s, 1000, func(i int) Tile { return Tile{i % 30, i / 30} }) }
	tiles()
	d := attach(t, &s.World)
	d.Describe()
	require.Equal(t, "Tile", d.Describe().Position)

	equip(s, spawn(s, 50, func(i int) Position { return Position{X: float64(i)} }), func(i int) Identity { return Identity{i} })
	about := d.Describe()
	require.Equal(t, []string{"Position", "Identity.ID"}, []string{about.Position, about.UID})
	s.Reset()
	tiles()
	require.Equal(t, "Tile", d.Describe().Position)
}

func TestNamesAreWeighedAgainstHolders(t *testing.T) {
	type (
		Transform struct{ Position plane }
		LightPos  plane
		TexCoords plane
		Pos       struct{ Current, Previous plane }
		Ant       struct{ X, Y, Heading float64 }
		Steering  struct{ X, Y, Weight float64 }
		Spin      struct{ X, Y, Z, W float32 }
		Team      struct{ ID int }
	)
	for want, build := range map[string]func(*squad){
		"Transform.Position": func(s *squad) {
			spawn(s, 1, zero[LightPos])
			equip(s, spawn(s, 100, zero[TexCoords]), zero[Transform])
			spawn(s, 8, func(i int) Team { return Team{i} })
		},
		"Pos.Current": func(s *squad) { spawn(s, 9, zero[Pos]) },
		"Ant":         func(s *squad) { equip(s, spawn(s, 9, zero[Steering]), zero[Ant]) },
		"":            func(s *squad) { equip(s, spawn(s, 9, zero[Steering]), zero[Spin]) },
	} {
		s := newSquad()
		build(s)
		about := attach(t, &s.World).Describe()
		require.Equal(t, []string{want, ""}, []string{about.Position, about.UID})
	}
}

func TestAFieldWithAFewZerosNeverBecomesTheUIDByLuck(t *testing.T) {
	s := newSquad()
	entities := spawn(s, 5000, zero[Identity])
	d := attach(t, &s.World)
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		equip(s, entities, func(i int) Identity { return Identity{(i + 1) * min(rng.IntN(100), 1)} })
		require.Empty(t, d.Describe().UID)
	}
}
