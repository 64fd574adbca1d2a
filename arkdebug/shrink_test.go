package arkdebug_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/record"
)

type (
	Weight struct{ Grams int }
	InBox  struct{ ark.RelationMarker }
)

// This is a fault of Ark's own, which docs/reference/hosts.md describes. When this test fails, Ark has mended it.
func TestArkLosesEntitiesAfterShrinkWithRelations(t *testing.T) {
	world := ark.NewWorld()
	box := world.NewEntity()
	items := ark.NewMap2[Weight, InBox](world)
	items.NewEntity(&Weight{}, &InBox{}, ark.Rel[InBox](world.NewEntity()))
	world.RemoveEntity(items.NewEntity(&Weight{}, &InBox{}, ark.Rel[InBox](box)))
	world.Shrink()
	item := items.NewEntity(&Weight{}, &InBox{}, ark.Rel[InBox](box))

	query := ark.NewFilter1[Weight](world).Query()
	defer query.Close()
	require.True(t, world.Alive(item))
	require.Equal(t, 1, query.Count(), "of 2")
}

// churnAndShrink returns what Ark's own queries see after each step. If debug is set, a recorder runs, and every
// tick of it must agree with those queries.
func churnAndShrink(t *testing.T, seed uint64, relations, debug bool) (seen []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	world := ark.NewWorld(4, 4)
	boxes := []ark.Entity{world.NewEntity(), world.NewEntity(), world.NewEntity()}
	loose := ark.NewMap1[Weight](world)
	boxed := ark.NewMap2[Weight, InBox](world)
	weights := ark.NewFilter1[Weight](world)
	check := func(int) {}
	if debug {
		d, err := arkdebug.Attach(world)
		require.NoError(t, err)
		defer d.Close()
		rec, err := record.Start(d, record.Options{})
		require.NoError(t, err)
		defer rec.Close()
		check = func(heavy int) {
			d.Tick()
			past, err := rec.Last()
			require.NoError(t, err)
			found, err := past.Find("Weight.Grams >= 50", 0)
			require.NoError(t, err)
			require.Equal(t, heavy, found.Matched, "seed %d", seed)
		}
	}
	var alive []ark.Entity
	for range 30 {
		for range random.IntN(20) {
			weight := &Weight{random.IntN(100)}
			if relations && random.IntN(2) == 0 {
				alive = append(alive, boxed.NewEntity(weight, &InBox{}, ark.Rel[InBox](boxes[random.IntN(3)])))
			} else {
				alive = append(alive, loose.NewEntity(weight))
			}
		}
		kept := random.IntN(len(alive) + 1)
		for _, entity := range alive[kept:] {
			world.RemoveEntity(entity)
		}
		alive = alive[:kept]
		world.Shrink()

		count, heavy := 0, 0
		for query := weights.Query(); query.Next(); count++ {
			heavy += query.Get().Grams / 50
			seen = append(seen, fmt.Sprint(query.Entity(), *query.Get()))
		}
		if !relations {
			require.Len(t, alive, count)
		}
		check(heavy)
	}
	return seen
}

func TestShrinkDoesTheSameWithAndWithoutTheDebugger(t *testing.T) {
	for seed := range uint64(20) {
		relations := seed%2 == 0
		require.Equal(t, churnAndShrink(t, seed, relations, false), churnAndShrink(t, seed, relations, true))
	}
}
