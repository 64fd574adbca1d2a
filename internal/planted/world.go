package planted

import (
	"math/rand/v2"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	ark "github.com/mlange-42/ark/ecs"
)

// ticks is the length of every run that does not panic.
const ticks = 900

// A world is one kind of simulation, with the bugs that can be switched on in it.
type world struct {
	name string
	// build makes the starting state. With no bug named, the simulation is healthy.
	build func(seed uint64, bug string) simulation
	// bugs is in the order of the systems.
	bugs []bug
}

// worlds has the worlds of each half.
var worlds = [...][]world{
	Tuning: {
		{"meadow", newMeadow, meadowBugs},
		{"market", newMarket, marketBugs},
		{"siege", newSiege, siegeBugs},
		{"traffic", newTraffic, trafficBugs},
		{"dungeon", newDungeon, dungeonBugs},
		{"factory", newFactory, factoryBugs},
	},
	HeldOut: {
		{"football", newFootball, footballBugs},
		{"hospital", newHospital, hospitalBugs},
	},
}

// A bug is a fault in one system. Each bug of a world has a seed of its own, which was chosen only so that the fault
// first takes effect between a fifth and four fifths of the run, and still shows at the end of that tick.
type bug struct {
	name   string
	system string
	seed   uint64
	text   string
}

// A simulation is an ECS world and the systems of one tick. Which bug is on is not stored in the ECS.
type simulation struct {
	ecs     any
	systems []system
}

type system struct {
	name string
	run  func()
}

// dice is a simulation's source of random numbers.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice {
	return dice{rand.New(rand.NewPCG(seed, 1))}
}

func (d dice) chance(probability float64) bool {
	return d.Float64() < probability
}

func (d dice) between(low, high float64) float64 {
	return low + d.Float64()*(high-low)
}

func pick[T any](d dice, list []T) T {
	return list[d.IntN(len(list))]
}

// withoutEntity removes an entity from a list, in place.
func withoutEntity[E comparable](list []E, e E) []E {
	return slices.DeleteFunc(list, func(other E) bool { return other == e })
}

// arkEntities lists the entities that have a T, for a loop that adds or removes entities or components.
func arkEntities[T any](w *ark.World) []ark.Entity {
	var list []ark.Entity
	for query := ark.NewFilter1[T](w).Query(); query.Next(); {
		list = append(list, query.Entity())
	}
	return list
}

// retained keeps alive the maps and slices in Arche components that move. Arche moves a component as raw bytes, with no
// write barrier, so a garbage collection that runs meanwhile could free what the component points to.
type retained []any

func (r *retained) keep(values ...any) {
	*r = append(*r, values...)
}

// archeEntities is arkEntities for Arche.
func archeEntities[T any](w *arche.World) []arche.Entity {
	var list []arche.Entity
	query := generic.NewFilter1[T]().Query(w)
	for query.Next() {
		list = append(list, query.Entity())
	}
	return list
}
