package suite

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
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
	var builders []*arche.Builder
	for _, ids := range componentSets(s.Archetypes, []arche.ID{at, id, level, member}, w, arche.TypeID) {
		builders = append(builders, arche.NewBuilder(w, ids...).WithRelation(member))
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

// buildOnArk is like Build.
func (s Shape) buildOnArk() *ark.World {
	type memberOf struct{ ark.RelationMarker }
	w := ark.NewWorld(16, 16)
	access := w.Unsafe()
	at := ark.ComponentID[position](w)
	id := ark.ComponentID[serial](w)
	level := ark.ComponentID[energy](w)
	member := ark.ComponentID[memberOf](w)
	sets := componentSets(s.Archetypes, []ark.ID{at, id, level, member}, w, ark.TypeID)
	groups := make([]ark.Entity, s.Relations)
	for i := range groups {
		groups[i] = w.NewEntity()
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i, uid := range rng.Perm(s.Entities) {
		e := access.NewEntityRel(sets[i%len(sets)], ark.RelID(member, groups[i%len(groups)]))
		*(*position)(access.Get(e, at)) = position{rng.Float64() * strangersSide, rng.Float64() * strangersSide}
		*(*serial)(access.Get(e, id)) = serial{int64(uid)}
		*(*energy)(access.Get(e, level)) = energy{rng.Float32()}
	}
	return w
}

// componentSets returns n different sets of components, which all have the common ones.
func componentSets[World, ID any](n int, common []ID, w World, register func(World, reflect.Type) ID) [][]ID {
	sets := make([][]ID, n)
	for set := range sets {
		sets[set] = slices.Clone(common)
		for bit := 0; set>>bit > 0; bit++ {
			if set>>bit&1 != 0 {
				sets[set] = append(sets[set], register(w, reflect.ArrayOf(bit+1, reflect.TypeFor[byte]())))
			}
		}
	}
	return sets
}

// addShapes lists a Tick with one tripwire in each world of small tables, and the same check written by hand.
func (c *catalogue) addShapes() {
	tick := func(d *debugcore.Debugger) Job {
		onTrip := func(trip debugcore.Trip) { panic(trip) }
		check(d.AddTripwire(debugcore.Tripwire{Where: "energy.Level < 0", OnTrip: onTrip}))
		return Job{Run: d.Tick}
	}
	for _, shape := range []Shape{ManyRelations, ManyArchetypes} {
		variant := fmt.Sprintf("relations=%d/archetypes=%d", shape.Relations, shape.Archetypes)
		onArche := variant + "/ecs=arche"
		onArk := variant + "/ecs=ark"
		c.add("Tripwire", shape.Entities, onArche, "tuned", func(w *Worlds) Job {
			return tick(w.own(debugcore.Attach(shared(w, onArche, shape.Build))))
		})
		c.add("Tripwire", shape.Entities, onArche, "loop", func(w *Worlds) Job {
			return archeEnergyLoop(shared(w, onArche, shape.Build))
		})
		c.add("Tripwire", shape.Entities, onArk, "tuned", func(w *Worlds) Job {
			return tick(w.own(arkdebug.Attach(shared(w, onArk, shape.buildOnArk))))
		})
		c.add("Tripwire", shape.Entities, onArk, "loop", func(w *Worlds) Job {
			return arkEnergyLoop(shared(w, onArk, shape.buildOnArk))
		})
	}
}

// archeEnergyLoop counts the entities whose energy is below 0.
func archeEnergyLoop(world *arche.World) Job {
	id := arche.ComponentID[energy](world)
	filter := arche.All(id)
	return Job{Run: func() {
		matched := uint64(0)
		query := world.Query(&filter)
		for query.Next() {
			if (*energy)(query.Get(id)).Level < 0 {
				matched++
			}
		}
		Sink += matched
	}}
}

// arkEnergyLoop is archeEnergyLoop on Ark's raw columns.
func arkEnergyLoop(world *ark.World) Job {
	filter := ark.NewFilter1[energy](world)
	return Job{Run: func() {
		matched := uint64(0)
		query := filter.Query()
		for query.NextTable() {
			for _, e := range query.GetColumns() {
				if e.Level < 0 {
					matched++
				}
			}
		}
		Sink += matched
	}}
}
