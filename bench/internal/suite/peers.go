package suite

import (
	"math"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/bench/internal/floor"
	"github.com/massdebug/massdebug/internal/sim"
)

// This file has what the debugger is measured against.

// AllCores ends the name of a floor's twin, which has every core move a share of the bytes.
const AllCores = "-all-cores"

// InPlace ends the name of a floor's other twin, which has one core read the world's own columns. Their
// pages lie scattered, and so can take far longer to read than those of a fresh buffer.
const InPlace = "-in-place"

// addFloor lists a floor and its twin. prepare returns what moves one of so many parts.
func (c *catalogue) addFloor(group string, n int, variant string, prepare func(*Worlds) floor.Move) {
	c.add(group, n, variant, "floor", func(w *Worlds) Job {
		move := prepare(w)
		return Job{Run: func() { move(0, 1) }}
	})
	c.add(group, n, variant, "floor"+AllCores, func(w *Worlds) Job {
		team := must(floor.NewTeam(prepare(w)))
		w.open = append(w.open, team)
		return Job{Run: func() { check(team.Run()) }}
	})
}

func reading(bytes int) floor.Move {
	buffer := floor.New(bytes)
	return func(part, parts int) { buffer.Part(part, parts).Read() }
}

func (c *catalogue) addReadFloor(group string, n int, variant string, bytes int) {
	c.addFloor(group, n, variant, func(*Worlds) floor.Move { return reading(bytes) })
}

// addColumnFloor reads as many bytes as a component has in a scene, or as all have.
func (c *catalogue) addColumnFloor(group, variant string, scene sim.Config, component string) {
	c.addFloor(group, scene.Entities, variant, func(w *Worlds) floor.Move { return reading(ColumnBytes(w.scene(scene).World(), component)) })
	c.addInPlace(group, variant, scene, component)
}

// addInPlace reads some components' columns where they lie, or all columns for an empty name.
func (c *catalogue) addInPlace(group, variant string, scene sim.Config, components ...string) {
	c.add(group, scene.Entities, variant, "floor"+InPlace, func(w *Worlds) Job {
		var buffers []floor.Buffer
		list := func() {
			buffers = buffers[:0]
			for _, component := range components {
				for _, column := range columnsOf(w.scene(scene).World(), component) {
					buffers = append(buffers, floor.Over(column.data))
				}
			}
		}
		return Job{between: list, Run: func() {
			for _, buffer := range buffers {
				buffer.Read()
			}
		}}
	})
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

// topK is what a Go programmer who cared would write: a max-heap of the k lowest UIDs over Ark's
// raw columns. It only selects. It draws nothing, and takes UIDs to be distinct.
type topK struct {
	filter *ark.Filter1[identity]
	heap   []chosen
}

type chosen struct {
	uid    int32
	entity ark.Entity
}

func newTopK(world *ark.World, k int) *topK {
	return &topK{ark.NewFilter1[identity](world), make([]chosen, k)}
}

func (t *topK) run() []chosen {
	for i := range t.heap {
		t.heap[i] = chosen{uid: math.MaxInt32}
	}
	query := t.filter.Query()
	for query.NextTable() {
		column, entities := query.GetColumns(), query.Entities()
		for i := nextBelow(column, 0, t.heap[0].uid); i < len(column); i = nextBelow(column, i+1, t.heap[0].uid) {
			t.replaceLargest(chosen{column[i].ID, entities[i]})
		}
	}
	slices.SortFunc(t.heap, func(a, b chosen) int { return int(int64(a.uid) - int64(b.uid)) })
	return t.heap
}

// nextBelow is a function of its own so that its loop is as tight as Go makes one.
//
//go:noinline
func nextBelow(column []identity, from int, limit int32) int {
	for i, value := range column[from:] {
		if value.ID < limit {
			return from + i
		}
	}
	return len(column)
}

func (t *topK) replaceLargest(c chosen) {
	heap, at := t.heap, 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].uid > heap[child].uid {
			child++
		}
		if heap[child].uid <= c.uid {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = c
}
