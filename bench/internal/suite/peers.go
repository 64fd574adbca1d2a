package suite

import (
	"math"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/bench/internal/floor"
	"github.com/massdebug/massdebug/internal/sim"
)

// This file holds the baselines that the debugger is measured against. A floor only moves the bytes
// that a job needs. A peer is a hand-written loop that does part of the same job.

// AllCores is the name suffix of the variant of a floor in which all cores share the work.
const AllCores = "-all-cores"

// InPlace is the name suffix of the variant of a floor in which one core reads the world's own columns.
// Their pages are scattered in memory, so they can take far longer to read than a fresh buffer.
const InPlace = "-in-place"

// addFloor lists a floor and its AllCores variant. prepare returns the function that moves the bytes.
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

func newReadMove(bytes int) floor.Move {
	buffer := floor.New(bytes)
	return func(part, parts int) { buffer.Part(part, parts).Read() }
}

func (c *catalogue) addReadFloor(group string, n int, variant string, bytes int) {
	c.addFloor(group, n, variant, func(*Worlds) floor.Move { return newReadMove(bytes) })
}

// addColumnFloor lists the floors that read as many bytes as a component's columns hold in a scene. An
// empty name means all components.
func (c *catalogue) addColumnFloor(group, variant string, scene sim.Config, component string) {
	c.addFloor(group, scene.Entities, variant, func(w *Worlds) floor.Move {
		return newReadMove(ColumnBytes(w.scene(scene).World(), component))
	})
	c.addInPlace(group, variant, scene, component)
}

// addInPlace lists a floor that reads the world's own columns of some components. An empty name means
// all components.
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
// raw columns. It only selects. It draws nothing, and assumes that UIDs are distinct.
type topK struct {
	filter *ark.Filter1[identity]
	heap   []heapEntry
}

type heapEntry struct {
	uid    int32
	entity ark.Entity
}

func newTopK(world *ark.World, k int) *topK {
	return &topK{ark.NewFilter1[identity](world), make([]heapEntry, k)}
}

func (t *topK) run() []heapEntry {
	for i := range t.heap {
		t.heap[i] = heapEntry{uid: math.MaxInt32}
	}
	query := t.filter.Query()
	for query.NextTable() {
		column := query.GetColumns()
		entities := query.Entities()
		i := nextBelow(column, 0, t.heap[0].uid)
		for i < len(column) {
			t.replaceLargest(heapEntry{column[i].ID, entities[i]})
			i = nextBelow(column, i+1, t.heap[0].uid)
		}
	}
	slices.SortFunc(t.heap, func(a, b heapEntry) int { return int(int64(a.uid) - int64(b.uid)) })
	return t.heap
}

// nextBelow returns the first index, starting at from, whose ID is below limit, or len(column). It is
// kept out of line so that its loop compiles to the tightest code.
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

// replaceLargest replaces the root of the heap with c, and sifts it down.
func (t *topK) replaceLargest(c heapEntry) {
	heap := t.heap
	at := 0
	for child := 1; child < len(heap); child = 2*child + 1 {
		if child+1 < len(heap) && heap[child+1].uid > heap[child].uid {
			child++
		}
		if heap[child].uid <= c.uid {
			break
		}
		heap[at] = heap[child]
		at = child
	}
	heap[at] = c
}
