package suite

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/bench/internal/floor"
	"github.com/massdebug/massdebug/internal/sim"
)

// This file holds the baselines that the debugger is measured against. A floor only moves the bytes
// that a job needs. A peer is a hand-written loop that does part of the same job.

// addReadFloor lists the floor of a job that reads some components of a scene. An empty name means all components.
func (c *catalogue) addReadFloor(group, variant string, scene sim.Config, components ...string) {
	c.add(group, scene.Entities, variant, "floor", func(w *Worlds) Job {
		return readJob(w.scene(scene).World(), components...)
	})
}

// readJob returns a job in which one core reads a world's own columns of some components, in place. The columns are
// listed outside the timer.
func readJob(world *arche.World, components ...string) Job {
	var columns [][]byte
	list := func() {
		columns = columns[:0]
		for _, component := range components {
			for _, c := range columnsOf(world, component) {
				columns = append(columns, c.data)
			}
		}
	}
	return Job{between: list, Run: func() { Sink += floor.Read(columns...) }}
}

// archeLoop reads each UID, which is the first int32 of component T, and does nothing else.
func archeLoop[T any](world *arche.World) Job {
	id := arche.ComponentID[T](world)
	filter := arche.All(id)
	return Job{Run: func() { Sink += sumUIDs(world, &filter, id) }}
}

func sumUIDs(world *arche.World, filter arche.Filter, id arche.ID) uint64 {
	sum := int32(0)
	query := world.Query(filter)
	for query.Next() {
		sum += *(*int32)(query.Get(id))
	}
	return uint64(sum)
}

// archeEntityLoop reads each entity's index, and does nothing else.
func archeEntityLoop(world *arche.World) Job {
	filter := arche.All()
	return Job{Run: func() { Sink += sumIndices(world, &filter) }}
}

func sumIndices(world *arche.World, filter arche.Filter) uint64 {
	sum := uint32(0)
	query := world.Query(filter)
	for query.Next() {
		sum += query.Entity().ID()
	}
	return uint64(sum)
}
