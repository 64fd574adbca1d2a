package compare

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/flatten"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Vertex leads on in every way that a value can.
type Vertex struct {
	Value       int
	Next, Other *Vertex
	List        []*Vertex
	ByID        map[int]*Vertex
	ByVertex    map[*Vertex]*Vertex
	Any         any
	Arena       []Vertex
}

type (
	Boxed  struct{ Inner *Vertex }
	Holder struct{ Vertex *Vertex }
)

// randomVertices returns a graph with few distinct values, so that many of its vertices are equal. The
// seed decides which kinds of reference it has. Some vertices are copies that point into the original.
func randomVertices(seed uint64) []*Vertex {
	r := rand.New(rand.NewPCG(seed, 1))
	arena := make([]Vertex, 1+r.IntN([]int{4, 12, 150}[r.IntN(3)]))
	var all []*Vertex
	for i := range arena {
		all = append(all, &arena[i])
	}
	var odds [12]float64
	for i := range odds {
		odds[i] = []float64{0, 0, 0, 0.2, 1}[r.IntN(5)]
	}
	shared, acyclic := slices.Clone(all), r.IntN(4) == 0
	for i, v := range all {
		some := func() *Vertex {
			if acyclic {
				return append(all[i+1:len(all):len(all)], nil)[r.IntN(min(3, len(all)-i))]
			}
			return all[r.IntN(len(all))]
		}
		v.Next = all[(i+1)%len(all)]
		if acyclic || r.Float64() < odds[0] {
			v.Next = some()
		}
		for kind, link := range []func(){
			func() { v.Value = r.IntN(2) },
			func() { v.Other = some() },
			func() { v.List = []*Vertex{some(), some()}[:1+r.IntN(2)] },
			func() { v.ByID = map[int]*Vertex{1: some(), 2 + r.IntN(2): some()} },
			func() { v.ByVertex = map[*Vertex]*Vertex{some(): some(), some(): some()} },
			func() { v.Any = []any{some(), Boxed{some()}, 7, [2]*Vertex{some(), nil}}[r.IntN(4)] },
			func() { v.Other = v },
			func() { v.List = shared },
			func() { v.Arena = arena[:min(3, len(arena))] },
		} {
			if r.Float64() < odds[1+kind] && (kind < 6 || !acyclic) {
				link()
			}
		}
	}
	all[r.IntN(len(all))].Value = r.IntN(2)
	for range r.IntN(4) {
		copies := map[*Vertex]*Vertex{}
		first := r.IntN(len(all))
		originals := slices.Clone(all[first:min(len(all), first+1+r.IntN(4))])
		for _, v := range originals {
			copies[v] = new(*v)
		}
		for _, v := range originals {
			c := copies[v]
			c.List, c.ByID = slices.Clone(c.List), maps.Clone(c.ByID)
			for _, link := range []**Vertex{&c.Next, &c.Other} {
				if copies[*link] != nil && r.IntN(4) > 0 {
					*link = copies[*link]
				}
			}
			if copies[c.ByID[1]] != nil {
				c.ByID[1] = copies[c.ByID[1]]
			}
			all = append(all, c)
		}
	}
	return all
}

// plainClasses numbers vertices so that two have the same number exactly if no path tells them apart. It
// describes each by the numbers of its neighbours, again and again, until no class splits.
func plainClasses(all []*Vertex) map[*Vertex]int {
	classes := map[*Vertex]int{}
	for _, v := range all {
		classes[v] = 1
	}
	for count := 1; ; {
		next, numbers := map[*Vertex]int{}, map[string]int{}
		for _, v := range all {
			text := describe(v, classes)
			if numbers[text] == 0 {
				numbers[text] = len(numbers) + 1
			}
			next[v] = numbers[text]
		}
		if len(numbers) == count {
			return next
		}
		classes, count = next, len(numbers)
	}
}

func describe(v *Vertex, classes map[*Vertex]int) string {
	var list, arena []int
	var entries []string
	for _, to := range v.List {
		list = append(list, classes[to])
	}
	for i := range v.Arena {
		arena = append(arena, classes[&v.Arena[i]])
	}
	for id, to := range v.ByID {
		entries = append(entries, fmt.Sprint("id ", id, classes[to]))
	}
	for key, to := range v.ByVertex {
		entries = append(entries, fmt.Sprint("vertex ", classes[key], classes[to]))
	}
	slices.Sort(entries)
	var held *Vertex
	switch value := v.Any.(type) {
	case *Vertex:
		held = value
	case Boxed:
		held = value.Inner
	case [2]*Vertex:
		held = value[0]
	}
	return fmt.Sprint(classes[v], v.Value, classes[v.Next], classes[v.Other], list, arena, entries, reflect.TypeOf(v.Any), classes[held])
}

// recorded returns a column of pointers as a recording has it, and its type.
func recorded(t *testing.T, storage ecs.Storage, pointer *types.Type, all []*Vertex) (*types.Type, ecs.Column) {
	f := flatten.New(1, kernel.Best(), nil)
	plan := f.Plan(pointer)
	column := kernel.ColumnOf(make([]uintptr, len(all)))
	f.Begin(1 << 30)
	defer f.End()
	f.Worker(0).Flatten(kernel.Bytes(column, 0, uintptr(len(all))*pointer.Size), 0, kernel.ColumnOf(all), plan, nil)
	heap, ok := f.Finish()
	require.True(t, ok)
	loaded, err := types.Load(f.List, nil, types.Recorded{WordBytes: flatten.WordBytes, Heap: func() []byte { return heap }, Storage: storage})
	require.NoError(t, err)
	return loaded[plan.Number], column
}

func graphSeeds() uint64 {
	if testing.Short() {
		return 150
	}
	return 600
}

func TestHashesAreEqualExactlyIfNoPathTellsValuesApart(t *testing.T) {
	storage := ecs.FromArche(new(arche.NewWorld()))
	pointer := types.NewSet(storage, types.Rule{}).Of(reflect.TypeFor[*Vertex]())
	for seed := range graphSeeds() {
		changed := randomVertices(seed)
		changed[int(seed)%len(changed)].Value ^= 1
		all := slices.Concat(randomVertices(seed), randomVertices(seed), changed)
		classes := plainClasses(all)
		storedType, stored := recorded(t, storage, pointer, all)

		r := rand.New(rand.NewPCG(seed, 2))
		hashOf, classOf := map[int]uint64{}, map[uint64]int{}
		live, replayed := newValueHasher(nil), newValueHasher(nil)
		for _, row := range r.Perm(len(all)) {
			if r.IntN(20) == 0 {
				live.walker.Reset()
			}
			class, hash := classes[all[row]], live.hash(pointer.At(kernel.ColumnOf(all), row))
			if hashOf[class] == 0 && classOf[hash] == 0 {
				hashOf[class], classOf[hash] = hash, class
			}
			require.Equal(t, class, classOf[hash], "seed %d", seed)
			require.Equal(t, hash, replayed.hash(storedType.At(stored, row)), "seed %d", seed)
		}
	}
}

func holding(all ...*Vertex) *arche.World {
	var holders []Holder
	for _, v := range all {
		holders = append(holders, Holder{v})
	}
	return worldOf(holders...)
}

func TestADiffOfGraphsFindsSomethingExactlyIfTheyDiffer(t *testing.T) {
	for seed := range graphSeeds() {
		r := rand.New(rand.NewPCG(seed, 3))
		inA, inB := randomVertices(seed), randomVertices(seed)
		some := func() *Vertex { return inB[r.IntN(len(inB))] }
		[]func(){
			func() { some().Value++ },
			func() { some().Next = some() },
			func() { some().ByVertex = some().ByVertex },
		}[r.IntN(3)]()
		classes := plainClasses(slices.Concat(inA, inB))
		first, second := r.IntN(len(inA)), r.IntN(len(inA))
		equal := classes[inA[first]] == classes[inB[first]] && classes[inA[second]] == classes[inB[second]]

		a, b := look(t, holding(inA[first], inA[second]), 1), look(t, holding(inB[first], inB[second]), 1)
		pair := NewPair(a, b, Rules{}, Rules{})
		samePrints, err := pair.Equal(a, b)
		require.NoError(t, err)
		require.Equal(t, equal, samePrints, "seed %d", seed)
		long, err := pair.Diff(a, b, 12)
		require.NoError(t, err)
		require.Equal(t, equal, len(long.List) == 0, "seed %d", seed)
		short, err := pair.Diff(a, b, 3)
		require.NoError(t, err)
		require.Equal(t, fields(long.List[:min(3, len(long.List))]), fields(short.List), "seed %d", seed)
	}
}

func fields(list []Difference) (names []string) {
	for _, d := range list {
		names = append(names, d.UID.String()+" "+d.Field)
	}
	return names
}

func chain(length, last int) *Vertex {
	v := &Vertex{Value: last}
	for range length - 1 {
		v = &Vertex{Next: v}
	}
	return v
}

func TestADifferenceIsFoundAtAnyDepth(t *testing.T) {
	next := func(n int) string { return strings.Repeat("Next.", n) }
	assert.Equal(t, []string{"1|Holder|Vertex." + next(19) + "Value|1|2"}, compare(t, holding(chain(20, 1)), holding(chain(20, 2))))
	assert.Equal(t, []string{"1|Holder|Vertex." + next(11) + "(…4,976 more)." + next(12) + "Value|1|2"},
		compare(t, holding(chain(5000, 1)), holding(chain(5000, 2))))
}

func TestCyclicDataIsReportedOnceByItsShortestPath(t *testing.T) {
	world := func(value int) *arche.World {
		hub, target := new(Vertex), &Vertex{Value: value}
		target.Other = hub
		hub.Next = &Vertex{Next: &Vertex{Next: target}}
		hub.Any = &Vertex{Any: target}
		hub.ByVertex = map[*Vertex]*Vertex{chain(20, value): nil}
		return holding(hub, target, hub)
	}
	lines := compare(t, world(1), world(2))
	require.Len(t, lines, 2)
	assert.Regexp(t, `^1\|Holder\|Vertex\.ByVertex\[\{Value:0 .*\]\.\(key\)(\.Next){19}\.Value\|1\|2$`, lines[0])
	assert.Equal(t, "2|Holder|Vertex.Value|1|2", lines[1], "the second entity is nearest to it")
}

func TestEqualValuesInInterfacesAreReportedForEachEntityUnlessTheyAreShared(t *testing.T) {
	type Slot struct{ Any any }
	one, two := &Settings{Mult: 1}, &Settings{Mult: 2}
	assert.Equal(t, []string{"1|Slot|Any|1|2", "2|Slot|Any|1|2", "3|Slot|Any.Mult|1|2"},
		compare(t, worldOf(Slot{1}, Slot{1}, Slot{one}, Slot{one}), worldOf(Slot{2}, Slot{2}, Slot{two}, Slot{two})))
}
