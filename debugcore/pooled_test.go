package debugcore_test

import (
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type duty uint8

func (d duty) String() string { return []string{"Parked", "Driving", "Broken"}[d] }

// The reference shares the code that dims an entity, so this works the colours out from the world.
func TestExactlyThePooledEntitiesAreDimmed(t *testing.T) {
	type truck struct{ Duty duty }
	const trucks = 300
	world := arche.NewWorld()
	id := arche.ComponentID[truck](&world)
	at := arche.ComponentID[spot](&world)
	driving := map[uint32]bool{}
	for i := range trucks {
		e := world.NewEntity(id, at)
		(*truck)(world.Get(e, id)).Duty = duty(i % 3)
		driving[e.ID()] = i%3 == 1
	}
	circle := debugcore.Circle("truck.Duty", drawq.Red)
	circles := debugcore.WithLayers(debugcore.Layer{Name: "Duty", Category: "Truck", Draw: circle})
	for _, value := range []any{1, "Driving"} {
		for _, negated := range []bool{false, true} {
			active := debugcore.Is("truck.Duty", value)
			if negated {
				active = debugcore.Not(active)
			}
			category := debugcore.WithCategories(debugcore.Category{Key: "Truck", With: []string{"truck"}, Active: active})
			for _, layers := range []debugcore.Option{debugcore.Options(), circles} {
				d := attach(t, &world, debugcore.WithPosition("spot"), category, layers)
				for _, limit := range []int{0, 20} {
					items := draw(t, d, budget(limit)).Items
					require.NotEmpty(t, items)
					for _, item := range items {
						pooled := driving[item.Entity] == negated
						require.Equal(t, pooled, item.Color == drawq.DarkGrey, "%v, negated: %v", value, negated)
					}
				}
			}
		}
	}
}
