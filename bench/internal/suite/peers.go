package suite

import (
	"math"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/bench/internal/floor"
)

// This file has what the debugger is measured against.

func readFloor(bytes int) func(*Worlds) Job {
	return func(*Worlds) Job {
		buffer := floor.New(bytes)
		return Job{Run: func() { Sink += buffer.Read() }}
	}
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
