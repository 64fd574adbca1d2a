package record

// This file has worlds that defeat the recorder's shortcuts in ways that random writes seldom find.

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"weak"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

func requireLastIsExact(t *testing.T, d *debugcore.Debugger, rec *Recorder) {
	t.Helper()
	last, err := rec.Last()
	require.NoError(t, err)
	require.Equal(t, hashOf(t, d), hashOf(t, last))
}

func requireNamed(t *testing.T, rec *Recorder, where string) {
	t.Helper()
	last, err := rec.Last()
	require.NoError(t, err)
	found, err := last.Find(where, 0)
	require.NoError(t, err)
	require.EqualValues(t, 1, found.Matched, where)
}

func TestEveryEnumValueInAColumnHasItsName(t *testing.T) {
	type Temper struct {
		Mood Mood
		Age  int32
	}
	world := ark.NewWorld()
	tempers := ark.NewMap[Temper](world)
	first := tempers.NewEntity(&Temper{Mood: 1})
	tempers.NewBatch(2000, &Temper{Mood: 1})
	d, rec := startOn(t, world, 1, Options{})

	tempers.Get(first).Mood = 7
	d.Tick()
	requireNamed(t, rec, "Temper.Mood == mood7")

	// A new row of zeros is in no delta.
	tempers.NewEntity(&Temper{})
	tempers.NewEntity(&Temper{Mood: 1})
	d.Tick()
	requireNamed(t, rec, "Temper.Mood == mood0")
}

func TestEveryEnumValueInALargeListHasItsName(t *testing.T) {
	type Diary struct{ Moods []Mood }
	diary := &Diary{make([]Mood, 100_000)}
	world := ark.NewWorld()
	ark.NewMap[Diary](world).NewEntity(diary)
	d, rec := startOn(t, world, 1, Options{})
	d.Tick()
	requireNamed(t, rec, "Diary.Moods[5] == mood0")
	for i := range 6 {
		diary.Moods[70_000] = Mood(20 + i)
		d.Tick()
		requireNamed(t, rec, fmt.Sprint("Diary.Moods[70000] == mood", 20+i))
	}
}

func TestTheHolesThatAListLeavesMakeNoGap(t *testing.T) {
	type Log struct{ Entries []byte }
	log := &Log{make([]byte, 1<<20)}
	world := ark.NewWorld()
	ark.AddResource(world, log)
	d, rec := startOn(t, world, 1, Options{Memory: 24 << 20})
	for len(log.Entries) < 6<<20 {
		log.Entries = slices.Concat(log.Entries, make([]byte, len(log.Entries)/8))
		log.Entries[len(log.Entries)-1] = 1
		d.Tick()
		require.NoError(t, rec.Status().Err, "with %d entries", len(log.Entries))
		require.LessOrEqual(t, rec.Status().MemoryBytes, int64(24<<20))
	}
	requireLastIsExact(t, d, rec)
}

func TestTheCopyOfAListThatHasGoneIsFreed(t *testing.T) {
	heath := &Heath{Grass: make([]float32, 4<<20), Queue: []int64{1}}
	world := ark.NewWorld()
	ark.AddResource(world, heath)
	d, rec := startOn(t, world, 1, Options{})
	before := rec.Status().MemoryBytes
	heath.Grass = nil
	d.Tick()
	d.Tick()
	require.Less(t, rec.Status().MemoryBytes, before-24<<20)
	requireLastIsExact(t, d, rec)
}

func TestARecorderKeepsNothingOfTheWorldAlive(t *testing.T) {
	type Herds struct{ ByName map[string]*Tunnel }
	world := ark.NewWorld()
	soil := &Soil{}
	tunnel := &Tunnel{Onward: make([]Tunnel, 3)}
	herds := &Herds{map[string]*Tunnel{"first": tunnel}}
	ark.AddResource(world, soil)
	ark.AddResource(world, herds)
	weakSoil, weakTunnel := weak.Make(soil), weak.Make(tunnel)
	d, _ := startOn(t, world, 1, Options{})
	for range 4 {
		d.Tick()
	}
	world.Resources().Remove(ark.ResourceID[Soil](world))
	herds.ByName = nil
	runtime.GC()
	require.True(t, weakSoil.Value() == nil, "a block")
	require.True(t, weakTunnel.Value() == nil, "the entry of a map")
}

// Each case builds a world, and returns changes that leave some tracked pages unwritten although they must be read.
func TestUnwrittenPagesHideNoChange(t *testing.T) {
	type Cell struct{ Height uint32 }
	type Farm struct {
		Stock map[int32]int64
		Cells [tape.ChunkBytes/4 - 4]Cell
		// On 64 bits, its length is in the second chunk.
		Seeds       []int32
		Short, Long []int64
		Fallow      *Soil
	}
	cases := map[string]func(*ark.World, *Farm) []func(){
		"a block moves to tracked memory": func(world *ark.World, farm *Farm) []func() {
			soil := &Soil{}
			farm.Fallow = &Soil{Cells: [40_000]uint32{20_000: 1}}
			ark.AddResource(world, soil)
			return []func(){func() {
				world.Resources().Remove(ark.ResourceID[Soil](world))
				ark.AddResource(world, farm.Fallow)
				farm.Fallow = soil
			}}
		},
		"a type comes to be left out": func(world *ark.World, farm *Farm) []func() {
			farm.Cells[5000].Height = 1
			return []func(){func() { ark.ComponentID[Cell](world) }}
		},
		"a map outgrows its place": func(_ *ark.World, farm *Farm) []func() {
			stock := map[int32]int64{0: 1}
			farm.Stock = stock
			return []func(){func() { stock[1], stock[2], stock[3] = 2, 3, 4 }}
		},
		"only the length of a slice is written": func(_ *ark.World, farm *Farm) []func() {
			farm.Seeds = []int32{1, 2, 3}[:0]
			return []func(){func() { farm.Seeds = farm.Seeds[:3] }}
		},
		"a slice grows over what was written earlier": func(_ *ark.World, farm *Farm) []func() {
			array := make([]int64, 100_000)
			farm.Long = array
			return []func(){
				func() { farm.Long = array[:70_000] },
				func() { array[80_000] = 1 },
				func() { farm.Long = array },
			}
		},
		"a longer slice follows a shorter": func(_ *ark.World, farm *Farm) []func() {
			array := make([]int64, 1000)
			return []func(){func() { farm.Short, farm.Long = array[:10], array }}
		},
	}
	for name, build := range cases {
		t.Run(name, func(t *testing.T) {
			world := ark.NewWorld()
			farm := &Farm{}
			ark.AddResource(world, farm)
			ark.ResourceID[Soil](world)
			changes := build(world, farm)
			options := Options{Only: []string{"Farm", "Soil"}}
			tracking, tracked := startOn(t, world, 1, options)
			options.CompareAll = true
			comparing, compared := startOn(t, world, 1, options)
			tick := func() []byte {
				tracking.Tick()
				comparing.Tick()
				_, end := tracked.ring.Span()
				delta := changesOf(t, tracked, end-1)
				require.True(t, bytes.Equal(changesOf(t, compared, end-1), delta))
				return delta
			}
			for _, change := range changes {
				for range 4 {
					require.Empty(t, tick(), "nothing has changed")
				}
				change()
				tick()
			}
			require.Empty(t, tick(), "nothing has changed")
			require.NoError(t, tracked.Stop())
		})
	}
}

func TestSlicesOfOneArrayMayDifferInCapacity(t *testing.T) {
	type Maze struct{ A, B []Tunnel }
	all := make([]Tunnel, 4, 8)
	all[0].Onward = slices.Clip(all)
	all[1].Onward = all
	all[2].Partner = &all[3]
	world := ark.NewWorld()
	ark.AddResource(world, &Maze{all, slices.Clip(all)})
	m := ark.NewMap[Maze](world)
	m.NewEntity(&Maze{A: all})
	m.NewEntity(&Maze{A: slices.Clip(all)})
	d, rec := startOn(t, world, 1, Options{})
	d.Tick()
	requireLastIsExact(t, d, rec)
}

// The rows end where a page does, so the rows that come and go leave the pages of the others unwritten.
func TestAMomentThatWasSkippedLeavesNoTrace(t *testing.T) {
	type Kin struct{ Breed *Breed }
	type Flood struct{ Water []byte }
	world := ark.NewWorld(1 << 15)
	kin := ark.NewMap[Kin](world)
	kin.NewBatch(18<<10, &Kin{&Breed{1}})
	flood := &Flood{}
	ark.AddResource(world, flood)
	soil := &Soil{}
	ark.AddResource(world, soil)
	d, rec := startOn(t, world, 1, Options{Memory: 16 << 20})
	for range 4 {
		d.Tick()
	}

	first := kin.NewEntity(&Kin{&Breed{2}})
	second := kin.NewEntity(&Kin{&Breed{3}})
	soil.Cells[20_000]++
	flood.Water = make([]byte, 16<<20)
	d.Tick()
	world.RemoveEntity(second)
	world.RemoveEntity(first)
	flood.Water = nil
	d.Tick()
	require.EqualValues(t, 1, rec.Status().Skipped)
	requireLastIsExact(t, d, rec)
}
