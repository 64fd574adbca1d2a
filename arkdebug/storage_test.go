package arkdebug

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
)

type (
	number  struct{ Value int }
	tag     struct{}
	childOf struct{ ark.RelationMarker }
	likes   struct{ ark.RelationMarker }
)

func forge(t *testing.T, index, generation uint32) ecs.Handle {
	var entity ark.Entity
	require.NoError(t, json.Unmarshal(fmt.Appendf(nil, "[%d,%d]", index, generation), &entity))
	return toHandle(entity)
}

func TestTablesColumnsAndSeveralRelations(t *testing.T) {
	world := ark.NewWorld()
	s := Storage(world)
	require.Empty(t, s.Components())
	parent, friend := world.NewEntity(), world.NewEntity()
	family := ark.NewMap3[number, childOf, likes](world)
	var children []ecs.Handle
	for i := range 3 {
		child := family.NewEntity(&number{i + 10}, &childOf{}, &likes{}, ark.Rel[childOf](parent), ark.Rel[likes](friend))
		children = append(children, toHandle(child))
	}
	tagged := toHandle(ark.NewMap[tag](world).NewEntity(&tag{}))

	assert.Equal(t, []ecs.Table{{Len: 2}, {Mask: ecs.Mask{0b111}, Len: 3}, {Mask: ecs.Mask{0b1000}, Len: 1}}, s.Tables(nil))
	assert.False(t, world.IsLocked())
	assert.Equal(t, [3]number{{10}, {11}, {12}}, *(*[3]number)(s.Column(1, 0)))
	assert.Equal(t, toHandle(parent), s.Target(1, 1))
	assert.Equal(t, toHandle(friend), s.Target(1, 2))
	assert.Equal(t, toHandle(friend), s.TargetOf(children[2], 2))
	assert.Equal(t, ecs.Component{Type: reflect.TypeFor[likes](), Relation: true}, s.Components()[2])

	indices := make([]uint32, 2)
	s.Indices(1, 1, indices)
	assert.Equal(t, children[1], s.Entity(1, 1))
	assert.Equal(t, []uint32{5, 6}, indices)
	s.IndicesAt(1, []uint32{0, 2}, indices)
	assert.Equal(t, []uint32{4, 6}, indices)
	handles := make([]ecs.Handle, 2)
	s.Entities(1, 1, handles)
	assert.Equal(t, children[1], handles[0])

	assert.Equal(t, number{11}, *(*number)(s.Get(children[1], 0)))
	assert.True(t, s.Get(tagged, 3) != nil, "a tag that it has")
	assert.True(t, s.Get(tagged, 0) == nil, "a component that it lacks")
}

func TestResources(t *testing.T) {
	world := ark.NewWorld()
	ark.AddResource(world, &number{7})
	ark.ResourceID[tag](world)
	world.Resources().Add(ark.ResourceID[likes](world), "not a *likes")

	s := Storage(world)
	require.Len(t, s.Resources(), 3)
	assert.Equal(t, number{7}, *(*number)(s.Resource(0)))
	assert.True(t, s.Resource(1) == nil, "absent")
	assert.True(t, s.Resource(2) == nil, "of another type")
}

func TestAliveMatchesTheSetOfLiveEntities(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	world := ark.NewWorld(1)
	s, tagged := Storage(world), ark.NewMap[tag](world)
	var live []ark.Entity
	for round := range 60 {
		if round%10 == 9 {
			world.Reset()
			live = nil
		}
		for range random.IntN(60) {
			live = append(live, world.NewEntity(), tagged.NewEntity(&tag{}))
		}
		random.Shuffle(len(live), reflect.Swapper(live))
		keep := random.IntN(len(live) + 1)
		for _, entity := range live[keep:] {
			world.RemoveEntity(entity)
		}
		live = live[:keep]
		want := map[ecs.Handle]bool{}
		for _, entity := range live {
			want[toHandle(entity)] = true
		}

		handles := []ecs.Handle{forge(t, 0, math.MaxUint32), forge(t, 1, math.MaxUint32), forge(t, math.MaxUint32, 0), forge(t, 1<<31, 1)}
		for i := range uint32(1200) {
			handles = append(handles, forge(t, i/4, i%4))
		}
		s.Tables(nil)
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				for _, handle := range handles {
					if s.Alive(handle) != want[handle] {
						t.Errorf("round %d: Alive(%v) is %t", round, toEntity(handle), !want[handle])
					}
				}
			})
		}
		readers.Wait()
	}
}

func TestAliveAfterLoadingASmallerPool(t *testing.T) {
	small, world := ark.NewWorld(1), ark.NewWorld()
	kept := small.NewEntity()
	var last ark.Entity
	world.NewEntities(5000, func(e ark.Entity) { last = e })
	s := Storage(world)
	s.Tables(nil)
	require.True(t, s.Alive(toHandle(last)))

	dump := small.Unsafe().DumpEntities()
	world.Reset()
	world.Unsafe().LoadEntities(&dump)
	s.Tables(nil)
	assert.False(t, s.(*storage).indices.contains(last.ID()), "Ark would read past its pool")
	assert.True(t, s.Alive(toHandle(kept)))
}

func TestAPassAllocatesNothingEvenForDeadLinks(t *testing.T) {
	world := ark.NewWorld()
	numbers := ark.NewMap[number](world)
	var entities []ark.Entity
	for range 100 {
		entities = append(entities, numbers.NewEntity(&number{}))
	}
	for _, i := range []int{3, 97, 99} {
		world.RemoveEntity(entities[i])
	}
	s := Storage(world)
	tables, alive := s.Tables(nil), 0
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		s.Components()
		s.Resources()
		tables, alive = s.Tables(tables[:0]), 0
		for _, entity := range entities {
			if s.Alive(toHandle(entity)) && s.Get(toHandle(entity), 0) != nil {
				alive++
			}
		}
	}))
	assert.Equal(t, 97, alive)
}

func TestAsManyTypesAsArkAllows(t *testing.T) {
	world := ark.NewWorld(1)
	s := Storage(world)
	n := 0
	require.Panics(t, func() {
		for ; ; n++ {
			ark.TypeID(world, reflect.ArrayOf(n, reflect.TypeFor[int]()))
			ark.ResourceTypeID(world, reflect.ArrayOf(n, reflect.TypeFor[int]()))
		}
	})
	assert.GreaterOrEqual(t, n, 64)
	assert.Len(t, s.Components(), n)
	assert.Len(t, s.Resources(), n)
}
