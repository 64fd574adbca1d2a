package ecs_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
)

type (
	mass    struct{ Kilos int64 }
	tag     struct{}
	childOf struct{ arche.Relation }
	clock   struct{ Tick int }
)

func handle(e arche.Entity) ecs.Handle { return *(*ecs.Handle)(unsafe.Pointer(&e)) }

func TestTablesMatchAQueryAsTheWorldChanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	world := arche.NewWorld()
	storage := ecs.FromArche(&world)
	require.Empty(t, storage.Tables(nil))
	massID, tagID, childID := arche.ComponentID[mass](&world), arche.ComponentID[tag](&world), arche.ComponentID[childOf](&world)

	var entities []arche.Entity
	for range 60 {
		ids := slices.DeleteFunc([]arche.ID{massID, tagID, childID}, func(arche.ID) bool { return rng.IntN(2) == 0 })
		for range rng.IntN(1 << rng.IntN(9)) {
			e := world.NewEntity(ids...)
			if world.Has(e, childID) && len(entities) > 0 {
				world.Relations().Set(e, childID, entities[rng.IntN(min(len(entities), 9))])
			}
			entities = append(entities, e)
		}
		for range rng.IntN(len(entities)/3 + 1) {
			i := rng.IntN(len(entities))
			world.RemoveEntity(entities[i])
			entities = slices.Delete(entities, i, i+1)
		}

		query := world.Query(arche.All()) // the user's own, open throughout
		type kind struct {
			mask   ecs.Mask
			target ecs.Handle
		}
		listed := map[kind]bool{}
		for table, info := range storage.Tables(nil) {
			k := kind{info.Mask, storage.Target(table, 2)}
			require.False(t, listed[k], "table %d is the rest of another", table)
			listed[k] = true
			indices := make([]uint32, info.Len)
			storage.Indices(table, 0, indices)
			handles := make([]ecs.Handle, info.Len)
			storage.Entities(table, 0, handles)
			last := make([]uint32, 1)
			storage.IndicesAt(table, []uint32{uint32(info.Len - 1)}, last)
			require.Equal(t, indices[info.Len-1], last[0])
			for row := range info.Len {
				require.True(t, query.Next())
				ok := storage.Entity(table, row) == handle(query.Entity()) && handles[row] == handle(query.Entity()) && indices[row] == query.Entity().ID() &&
					info.Mask.Has(0) == query.Has(massID) && info.Mask.Has(1) == query.Has(tagID) && info.Mask.Has(2) == query.Has(childID) &&
					(!query.Has(massID) || (ecs.Column{Base: storage.Column(table, 0), Stride: 8}).At(row) == query.Get(massID)) &&
					(!query.Has(childID) || storage.Target(table, 2) == handle(query.Relation(childID)))
				require.True(t, ok, "table %d, row %d", table, row)
			}
		}
		require.True(t, world.IsLocked())
		require.False(t, query.Next())
		require.False(t, world.IsLocked())
	}
}

func TestAPassAllocatesNothingAndSeesNewTypes(t *testing.T) {
	world := arche.NewWorld()
	storage := ecs.FromArche(&world)
	world.Batch().New(100, arche.ComponentID[mass](&world))
	tables, indices := storage.Tables(nil), make([]uint32, 10)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		storage.Components()
		storage.Resources()
		tables = storage.Tables(tables[:0])
		storage.Indices(0, 5, indices)
		storage.Get(storage.Entity(0, 7), 0)
	}))

	arche.ComponentID[childOf](&world)
	now := &clock{}
	id := arche.AddResource(&world, now)
	require.Equal(t, []ecs.Component{{Type: reflect.TypeFor[mass]()}, {Type: reflect.TypeFor[childOf](), Relation: true}}, storage.Components())
	require.Equal(t, []reflect.Type{reflect.TypeFor[clock]()}, storage.Resources())
	require.Equal(t, unsafe.Pointer(now), storage.Resource(0))

	world.Resources().Remove(id)
	require.Nil(t, (*clock)(storage.Resource(0)))
	world.Resources().Add(id, &mass{})
	require.Nil(t, (*clock)(storage.Resource(0)), "a value of the wrong type is not read")
}

func TestAFullRegistryIsListed(t *testing.T) {
	world := arche.NewWorld()
	components := min(240, arche.MaskTotalBits)
	for i := range arche.MaskTotalBits {
		arche.ResourceTypeID(&world, reflect.ArrayOf(i, reflect.TypeFor[int]()))
		if i < components {
			world.NewEntity(arche.TypeID(&world, reflect.ArrayOf(i, reflect.TypeFor[int]())))
		}
	}
	storage := ecs.FromArche(&world)
	require.Len(t, storage.Components(), components)
	require.Len(t, storage.Resources(), arche.MaskTotalBits)
	tables := storage.Tables(nil)
	require.Equal(t, []ecs.ID{ecs.ID(components - 1)}, slices.Collect(tables[components-1].Mask.All()))
}

func TestAliveRefusesEveryKindOfBadHandle(t *testing.T) {
	world := arche.NewWorld()
	storage := ecs.FromArche(&world)
	live, dead := world.NewEntity(arche.ComponentID[tag](&world)), world.NewEntity()
	world.RemoveEntity(dead)
	storage.Tables(nil)
	require.True(t, storage.Alive(handle(live)))
	require.NotNil(t, (*tag)(storage.Get(handle(live), 0)))

	for _, text := range []string{"[0,0]", "[0,4294967295]", "[2,0]", "[2,1]", "[1,1]", "[4294967295,0]"} {
		var e arche.Entity
		require.NoError(t, e.UnmarshalJSON([]byte(text)))
		require.False(t, storage.Alive(handle(e)), text)
	}
	world.Reset()
	require.False(t, storage.Alive(handle(live)))
}

func TestChunksCoverATable(t *testing.T) {
	require.Equal(t, []ecs.Chunk{{3, 0, 4}, {3, 4, 8}, {3, 8, 9}}, ecs.AppendChunks(nil, 3, 9, 4))
	require.Empty(t, ecs.AppendChunks(nil, 3, 0, 4))
}
