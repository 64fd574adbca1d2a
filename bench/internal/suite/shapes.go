package suite

import (
	"fmt"
	"math/rand/v2"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
)

// Shape is how many entities a world has, and over how many relation targets and sets of components they are spread.
type Shape struct{ Entities, Relations, Archetypes int }

// Two worlds of small tables.
var (
	ManyRelations  = Shape{Entities: Million, Relations: 50_000, Archetypes: 1}
	ManyArchetypes = Shape{Entities: Million, Relations: 1, Archetypes: 5000}
)

type (
	serial   struct{ ID int64 }
	energy   struct{ Level float32 }
	memberOf struct{ arche.Relation }
)

// Build returns a world whose entities have a position, a shuffled serial.ID and an energy.Level from 0 to 1.
func (s Shape) Build() *arche.World {
	w := new(arche.NewWorld())
	at := arche.ComponentID[position](w)
	id := arche.ComponentID[serial](w)
	level := arche.ComponentID[energy](w)
	member := arche.ComponentID[memberOf](w)
	builders := make([]*arche.Builder, s.Archetypes)
	for set := range builders {
		ids := []arche.ID{at, id, level, member}
		for bit := 0; set>>bit > 0; bit++ {
			if set>>bit&1 != 0 {
				ids = append(ids, arche.TypeID(w, reflect.ArrayOf(bit+1, reflect.TypeFor[byte]())))
			}
		}
		builders[set] = arche.NewBuilder(w, ids...).WithRelation(member)
	}
	groups := make([]arche.Entity, s.Relations)
	for i := range groups {
		groups[i] = w.NewEntity()
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i, uid := range rng.Perm(s.Entities) {
		e := builders[i%len(builders)].New(groups[i%len(groups)])
		*(*position)(w.Get(e, at)) = position{rng.Float64() * strangersSide, rng.Float64() * strangersSide}
		*(*serial)(w.Get(e, id)) = serial{int64(uid)}
		*(*energy)(w.Get(e, level)) = energy{rng.Float32()}
	}
	return w
}

// addShapes lists a Tick with one tripwire in each world of small tables, and the same check written by hand.
func (c *catalogue) addShapes() {
	for _, shape := range []Shape{ManyRelations, ManyArchetypes} {
		variant := fmt.Sprintf("relations=%d/archetypes=%d", shape.Relations, shape.Archetypes)
		c.add("Tripwire", shape.Entities, variant, "tuned", func(w *Worlds) Job {
			d := w.own(debugcore.Attach(w.shared(variant, shape.Build)))
			onTrip := func(trip debugcore.Trip) { panic(trip) }
			check(d.AddTripwire(debugcore.Tripwire{Where: "energy.Level < 0", OnTrip: onTrip}))
			return Job{Run: d.Tick}
		})
		c.add("Tripwire", shape.Entities, variant, "arche-loop", func(w *Worlds) Job {
			world := w.shared(variant, shape.Build)
			id := arche.ComponentID[energy](world)
			filter := arche.All(id)
			return Job{Run: func() { Sink += countExhausted(world, &filter, id) }}
		})
	}
}

func countExhausted(world *arche.World, filter arche.Filter, id arche.ID) (count uint64) {
	query := world.Query(filter)
	for query.Next() {
		if (*energy)(query.Get(id)).Level < 0 {
			count++
		}
	}
	return count
}
