package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"
	"time"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/parallel"
)

type (
	Identity struct{ ID int32 }
	Padded   struct {
		A uint8
		B uint32
		_ [3]byte
		C uint16
		D [3]float32
		E bool
	}
	Settings struct{ Mult, Clock float64 }
	Rich     struct {
		*Settings
		Name   string
		Path   []Padded
		Stock  map[string]int
		Any    any
		Grid   [200]int16
		Born   time.Time
		OnHit  func()
		Target arche.Entity
		Type   arche.ID
	}
	Node    struct{ Links []*Node }
	Tag     struct{}
	ChildOf struct{ arche.Relation }
)

func look(t testing.TB, world *arche.World, workers int) World {
	t.Helper()
	pool, err := parallel.New(workers)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	source, err := snapshot.NewSource(ecs.FromArche(world), spec.Spec{UID: "Identity.ID"}, snapshot.Code{Announced: []reflect.Type{reflect.TypeFor[Identity]()}})
	require.NoError(t, err)
	s, err := source.Take()
	require.NoError(t, err)
	kernels := kernel.Best()
	if workers == 2 {
		kernels = kernel.Set{}
	}
	return World{&s, scan.NewDriver(pool, kernels)}
}

func (w World) hasher(excluded Exclusions) *Hasher {
	return NewHasher(w.Snapshot.Schema, Rules{Excluded: excluded}, w.Driver.Workers())
}

// hashColumn returns the hashes of the first component in the first table, as a fingerprint takes them.
func hashColumn(h *Hasher, w World) []uint64 {
	sums := make([]uint64, w.Snapshot.Tables[0].Len)
	block := w.Driver.Block(0, w.Snapshot)
	block.MoveTo(scan.Span{}, 0, len(sums))
	h.addColumns(block, sums, &ecs.Mask{1})
	return sums
}

// hashRow is hashColumn for one row, by the walk that Diff takes.
func hashRow(w World, row int) uint64 {
	c := w.Snapshot.Components[0]
	return newValueHasher(w.Snapshot).hash(c.Type.At(w.Snapshot.Column(0, c), row))
}

// compare returns the lines of a diff, having checked that the fingerprints tell the same story.
func compare(t testing.TB, a, b *arche.World, exclude ...string) []string {
	t.Helper()
	inA, inB := look(t, a, 2), look(t, b, 3)
	excluded, err := Exclude(exclude, inA.Snapshot.Schema, inB.Snapshot.Schema)
	require.NoError(t, err)
	result, err := NewPair(inA, inB, Rules{Excluded: excluded}, Rules{Excluded: excluded}).Diff(inA, inB, 100)
	list, cut := result.List, result.Truncated
	require.NoError(t, err)
	require.False(t, cut)
	inA.Driver.EndPass()
	inB.Driver.EndPass()
	printA, err := inA.hasher(excluded).Fingerprint(inA.Snapshot, inA.Driver)
	require.NoError(t, err)
	printB, err := inB.hasher(excluded).Fingerprint(inB.Snapshot, inB.Driver)
	require.NoError(t, err)
	require.Equal(t, len(list) == 0, printA == printB, list)
	var lines []string
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s|%s", d.UID, d.Component, d.Field, d.A, d.B))
	}
	return lines
}

// kept holds on to what components point to. Arche moves components as plain bytes, so a
// collection that runs during a move can miss their pointers.
var kept []any

func add[T any](w *arche.World, e arche.Entity, value T) *T {
	kept = append(kept, value)
	id := arche.ComponentID[T](w)
	w.Add(e, id)
	*get[T](w, e) = value
	return get[T](w, e)
}

func get[T any](w *arche.World, e arche.Entity) *T { return (*T)(w.Get(e, arche.ComponentID[T](w))) }

// build makes the same world whatever the seed, which decides all that must not count.
func build(seed uint64, n int) (*arche.World, []arche.Entity) {
	r := rand.New(rand.NewPCG(seed, 0))
	world := arche.NewWorld()
	w, types := &world, []any{Identity{}, Padded{}, Rich{}, Tag{}, ChildOf{}}
	for _, i := range r.Perm(len(types)) {
		arche.TypeID(w, reflect.TypeOf(types[i]))
	}
	all, shared := make([]arche.Entity, n), &Settings{Mult: 2}
	for _, i := range r.Perm(n) {
		all[i] = w.NewEntity()
		add(w, all[i], Identity{int32(i - 1)})
		padded := add(w, all[i], Padded{})
		for j := range unsafe.Sizeof(*padded) {
			*(*byte)(unsafe.Add(unsafe.Pointer(padded), j)) = byte(r.Uint32())
		}
		padded.A, padded.B, padded.C, padded.D, padded.E = 1, uint32(i), 3, [3]float32{float32(math.NaN())}, true
	}
	for _, i := range r.Perm(min(n, 6)) {
		add(w, all[i], Rich{
			Settings: []*Settings{shared, {Mult: 2}}[r.IntN(2)], Name: fmt.Sprint("unit ", i), Path: make([]Padded, 2, 2+r.IntN(3)),
			Stock: map[string]int{"a": 1, "b": 2}, Any: 1, Born: time.Unix(9, 0).In(time.FixedZone("", 3600*r.IntN(9))),
			Target: all[0], Type: arche.ComponentID[Tag](w),
		})
	}
	add(w, all[2], ChildOf{})
	w.Relations().Set(all[2], arche.ComponentID[ChildOf](w), all[3])
	return w, all
}

func TestOnlyMeaningCounts(t *testing.T) {
	a, _ := build(0, 6)
	for seed := range uint64(10) {
		b, _ := build(seed, 6)
		assert.Empty(t, compare(t, a, b))
	}
	a, _ = build(1, 40_000)
	b, all := build(2, 40_000)
	assert.Empty(t, compare(t, a, b))
	get[Padded](b, all[39_000]).C++
	assert.Equal(t, []string{"38999|Padded|C|3|4"}, compare(t, a, b))
}

func TestEachKindOfChangeIsNamed(t *testing.T) {
	var w *arche.World
	var all []arche.Entity
	rich := func() *Rich { return get[Rich](w, all[4]) }
	for _, c := range []struct {
		change func()
		want   []string
	}{
		{func() { rich().Name += "\n" }, []string{`3|Rich|Name|unit 4|unit 4\n`}},
		{func() { rich().Settings = &Settings{Mult: 3} }, []string{"3|Rich|Settings.Mult|2|3"}},
		{func() { rich().Settings = nil }, []string{"3|Rich|Settings|{Mult:2 Clock:0}|<nil>"}},
		{func() { rich().Path[1].D[2] = float32(math.Copysign(0, -1)) }, []string{"3|Rich|Path[1].D[2]|0|-0"}},
		{func() { rich().Path = rich().Path[:1] }, []string{"3|Rich|Path[1]|{A:0 B:0 C:0 D:[0 0 0] E:false}|absent"}},
		{func() { rich().Stock = map[string]int{"a": 2, "c": 1} },
			[]string{`3|Rich|Stock["a"]|1|2`, `3|Rich|Stock["b"]|2|absent`, `3|Rich|Stock["c"]|absent|1`}},
		{func() { rich().Any = 2 }, []string{"3|Rich|Any|1|2"}},
		{func() { rich().Any = uint(1) }, []string{"3|Rich|Any|1 (int)|1 (uint)"}},
		{func() { rich().Grid[199] = -1 }, []string{"3|Rich|Grid[199]|0|-1"}},
		{func() { rich().OnHit = func() {} }, []string{"3|Rich|OnHit|<nil>|<func>"}},
		{func() { rich().Target = all[1] }, []string{"3|Rich|Target|#-1|#0"}},
		{func() { rich().Target = arche.Entity{} }, []string{"3|Rich|Target|#-1|none"}},
		{func() { get[Padded](w, all[0]).D[0] = math.Float32frombits(0x7fc00001) },
			[]string{"-1|Padded|D[0]|NaN (bits 0x7fc00000)|NaN (bits 0x7fc00001)"}},
		{func() { add(w, all[5], Tag{}) }, []string{"4|Tag||absent|present"}},
		{func() { w.RemoveEntity(all[3]) }, []string{"1|ChildOf|(target)|#2|dead", "2|||present|absent"}},
		{func() { get[Padded](w, all[0]).B, get[Padded](w, all[1]).B = 1, 0 }, []string{"-1|Padded|B|0|1", "0|Padded|B|1|0"}},
	} {
		a, _ := build(1, 6)
		w, all = build(2, 6)
		c.change()
		assert.Equal(t, c.want, compare(t, a, w))
	}
}

// Each size takes another way through the words of a value, in a column and alone.
func TestEveryBitOfEverySizeCounts(t *testing.T) {
	for _, size := range []int{1, 2, 3, 4, 7, 8, 9, 12, 16, 17, 24, 40, 265} {
		world := arche.NewWorld()
		id := arche.TypeID(&world, reflect.ArrayOf(size, reflect.TypeFor[byte]()))
		world.NewEntity(id)
		value := unsafe.Slice((*byte)(world.Get(world.NewEntity(id), id)), size)
		w := look(t, &world, 1)
		hasher, seen := w.hasher(nil), map[uint64]bool{}
		for bit := range 8*size + 1 {
			if clear(value); bit < 8*size {
				value[bit/8] = 1 << (bit % 8)
			}
			sum, err := hasher.Fingerprint(w.Snapshot, w.Driver)
			require.NoError(t, err)
			seen[sum] = true
			require.Equal(t, hashRow(w, 1), hashColumn(hasher, w)[1])
		}
		assert.Len(t, seen, 8*size+1, size)
	}
}

func TestColumnsHashAsTheirValuesDo(t *testing.T) {
	type Linked struct {
		Padded
		Friends [2]arche.Entity
		Shared  *Settings
	}
	r, shared := rand.New(rand.NewPCG(3, 3)), []*Settings{nil, {Mult: 1}, {Mult: 2}}
	world := worldOf(make([]Linked, 3000)...)
	var all []arche.Entity
	for query := world.Query(arche.All()); query.Next(); {
		all = append(all, query.Entity())
	}
	for _, e := range all {
		*get[Linked](world, e) = Linked{Padded{B: r.Uint32()}, [2]arche.Entity{}, shared[r.IntN(3)]}
		get[Linked](world, e).Friends[r.IntN(2)] = all[r.IntN(len(all))]
	}
	// Links now lead to dead entities, to reused indices, and past the end of the table of links.
	for _, i := range r.Perm(len(all))[:2000] {
		world.RemoveEntity(all[i])
	}
	for range 300 {
		add(world, world.NewEntity(), Linked{})
	}
	w := look(t, world, 1)
	hasher := w.hasher(nil)
	hasher.begin(w.Snapshot, w.Driver, false)
	require.NoError(t, hasher.hashEntities(w.Snapshot, w.Driver))
	require.NotEmpty(t, hasher.links.entries)

	for row, sum := range hashColumn(hasher, w) {
		require.Equal(t, hashRow(w, row), sum, row)
	}
	runtime.KeepAlive(shared)
}

func TestExclusions(t *testing.T) {
	a, _ := build(1, 6)
	b, all := build(2, 6)
	add(b, all[3], Node{})
	get[Rich](b, all[1]).Settings = &Settings{Mult: 2, Clock: 5}
	get[Padded](b, all[2]).A = 9
	assert.Empty(t, compare(t, a, b, "Rich", "padded", "Node"))
	assert.Empty(t, compare(t, a, b, "Rich.Clock", "Padded.A", "Node"))
	get[Rich](b, all[1]).Path[0].A = 9
	assert.Equal(t, []string{"0|Rich|Path[0].A|0|9"}, compare(t, a, b, "Rich.Clock", "Padded.A", "Node"))

	b, all = build(2, 6)
	get[Identity](b, all[5]).ID = 7
	assert.Equal(t, []string{"4|||present|absent", "7|||absent|present"}, compare(t, a, b, "Identity"), "the UID still pairs")

	_, err := Exclude([]string{"Paded"}, look(t, a, 1).Snapshot.Schema)
	assert.ErrorContains(t, err, `did you mean "Padded"`)
	_, err = Exclude([]string{"Rich.Path[0]"}, look(t, a, 1).Snapshot.Schema)
	assert.ErrorContains(t, err, "name the whole list")
}

func worldOf[T any](values ...T) *arche.World {
	world := arche.NewWorld()
	for _, value := range values {
		add(&world, world.NewEntity(), value)
	}
	return &world
}

func TestPairing(t *testing.T) {
	assert.Equal(t, []string{"1|int||5|6", "2|int||6|5"}, compare(t, worldOf(5, 6), worldOf(6, 5)), "by index")

	twins := func(values ...int) *arche.World {
		world := arche.NewWorld()
		for _, value := range values {
			e := world.NewEntity()
			add(&world, e, Identity{7})
			add(&world, e, value)
		}
		return &world
	}
	assert.Empty(t, compare(t, twins(1, 2, 2, 3), twins(3, 2, 1, 2)))
	assert.Equal(t, []string{"7|int||2|4", "7|||absent|present"}, compare(t, twins(1, 2, 2), twins(2, 4, 1, 5)))
}

func TestTypesThatShareOnlyAName(t *testing.T) {
	first := func(n int8) *arche.World { type Local struct{ N int8 }; return worldOf(Local{n}) }
	second := func(n int8) *arche.World { type Local struct{ N int8 }; return worldOf(Local{n}) }
	assert.Empty(t, compare(t, first(1), second(1)))
	assert.Equal(t, []string{"1|Local||{N:1}|{N:2}"}, compare(t, first(1), second(2)))
}

func TestAGraphIsReadOnce(t *testing.T) {
	clique := func() *arche.World {
		nodes := make([]*Node, 200)
		for i := range nodes {
			nodes[i] = new(Node)
		}
		for _, node := range nodes {
			node.Links = append(node.Links, nodes...)
		}
		return worldOf(*nodes[0], *nodes[1])
	}
	assert.Empty(t, compare(t, clique(), clique()), "path by path, this would be 200^4 steps")
}

func TestDiffLimit(t *testing.T) {
	a, b := look(t, worldOf(1, 2, 3), 1), look(t, worldOf(4, 5, 6), 1)
	for limit := range 5 {
		result, err := NewPair(a, b, Rules{}, Rules{}).Diff(a, b, limit)
		list, cut := result.List, result.Truncated
		require.NoError(t, err)
		assert.Len(t, list, min(limit, 3))
		assert.Equal(t, limit < 3, cut)
	}
}
