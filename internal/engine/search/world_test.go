package search

import (
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/parallel"
)

type (
	Identity struct{ ID int64 }
	Health   struct{ Current, Max float32 }
	Position struct{ X, Y, Z float32 }
	Mood     int8
	Tail     struct {
		Half uint16
		_    uint8
		Last int8
	}
	Team struct{ Index int8 }
	Wide struct {
		I8    int8
		U8    uint8
		I16   int16
		U16   uint16
		I32   int32
		U32   uint32
		I64   int64
		U64   uint64
		F64   float64
		Mood  Mood
		Awake bool
		Speed [2]float64
	}
	Settings struct{ Mult float32 }
	Bag      struct {
		*Settings
		Name  string
		Path  []Position
		Level *int16
	}
	Aim     struct{ Target, Owner arche.Entity }
	Dying   struct{}
	ChildOf struct{ arche.Relation }
	Clock   struct{ Tick int }
	Depot   struct {
		Goods  map[string]int32
		Prices map[int16]float32
		Grid   [][]int16
		Slot   int8
		Name   string
		Plan   any // nil, or a Haul, a *Guard or a Rest
		Note   any // nil or any number
	}
	Haul  struct{ Load int16 }
	Guard struct {
		Load int64
		Post arche.Entity
	}
	Rest struct{}
	Life struct {
		Fuse       time.Duration
		Born, Seen time.Time
		Key        [16]byte
		Coins      *big.Int
		Host       netip.Addr
		Hits       atomic.Int32
		Friend     arche.Entity
		Squad      []arche.Entity
	}
)

func (m Mood) String() string {
	return map[Mood]string{-1: "Sad", 0: "Calm", 1: "Angry", 2: "Dying"}[m]
}

// A record is an entity as the plain evaluator sees it.
type record struct {
	entity     arche.Entity
	uid        int64
	components map[string]reflect.Value
	world      *testWorld
	// before is the entity in the previous tick. If it is new, that has only the resources.
	before *record
	isNew  bool
	parent arche.Entity
}

type testWorld struct {
	arche   *arche.World
	records []record
	ids     []arche.ID
	clock   *Clock
	links   []arche.Entity // none, a live one, a dead one, and then some that may die
	counts  map[string]int
	totals  map[string]plainTotal
	indices map[arche.Entity]int
	// kept holds on to what components point to, since Arche moves rows unseen by the garbage collector.
	kept []any
}

var (
	edgeInts = []int64{0, 1, -1, 2, 3, 127, -128, 255, 32767, 1 << 24, 1<<24 + 1, math.MaxInt32, math.MinInt32,
		1 << 53, 1<<53 + 1, math.MaxInt64, math.MinInt64, math.MaxInt64 - 1}
	edgeFloats = []float64{0, math.Copysign(0, -1), 1, -1, 0.1, 2.5, -2.5, 3, 1 << 24, 1 << 53, 1 << 63, -1 << 63, 1 << 64,
		1e-45, 1e300, math.MaxFloat32, math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1)}
	texts     = []string{"", "a", "ab", "b", "世"}
	durations = []string{"0s", "-1ms", "5s", "1m30s"}
	times     = []string{"0001-01-01T00:00:00Z", "2026-01-01T00:00:00Z", "2026-01-01T02:00:00+02:00", "2026-01-01T00:00:00.000000001Z", "2026-01-01T00:00:05Z"}
	keys      = []string{"00000000-0000-0000-0000-000000000000", "123e4567-e89b-12d3-a456-426614174000", "ff000000-0000-0000-0000-000000000001"}
	coins     = []string{"0", "-7", "100000000000000000000000000000", "100000000000000000000000000001"}
	hosts     = []string{"10.0.0.9", "10.0.0.10", "::1", "fe80::1%eth0"}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func keyOf(text string) [16]byte {
	return [16]byte(must(hex.DecodeString(strings.ReplaceAll(text, "-", ""))))
}

func bigOf(text string) *big.Int {
	n, _ := new(big.Int).SetString(text, 10)
	return n
}

func (w *testWorld) randomLife(r *rand.Rand, life *Life) {
	*life = Life{
		Fuse: must(time.ParseDuration(pick(r, durations))), Key: keyOf(pick(r, keys)), Host: netip.MustParseAddr(pick(r, hosts)),
		Born: must(time.Parse(time.RFC3339, pick(r, times))), Seen: must(time.Parse(time.RFC3339, pick(r, times))),
		Coins: pick(r, []*big.Int{nil, bigOf(pick(r, coins)), bigOf(pick(r, coins))}), Friend: pick(r, w.links),
	}
	life.Hits.Store(r.Int32N(4) - 1)
	for range r.IntN(3) {
		life.Squad = append(life.Squad, pick(r, w.links))
	}
}

func (w *testWorld) randomDepot(r *rand.Rand) Depot {
	d := Depot{Slot: int8(r.IntN(5) - 1), Name: pick(r, texts)}
	if r.IntN(4) > 0 {
		d.Goods, d.Prices = map[string]int32{}, map[int16]float32{}
	}
	for i := 0; d.Goods != nil && i < r.IntN(5); i++ {
		d.Goods[pick(r, texts)] = int32(pick(r, edgeInts))
		d.Prices[int16(r.IntN(5)-1)] = float32(pick(r, edgeFloats))
	}
	for range r.IntN(4) {
		row := make([]int16, pick(r, []int{0, 1, 2, 3, 9}))
		for i := range row {
			row[i] = int16(pick(r, edgeInts))
		}
		d.Grid = append(d.Grid, row)
	}
	d.Plan = pick(r, []any{nil, Haul{int16(r.IntN(4))}, &Guard{pick(r, edgeInts), pick(r, w.links)}, (*Guard)(nil), Rest{}})
	d.Note = pick(r, []any{nil, uint8(r.IntN(4)), int32(-r.IntN(4)), pick(r, edgeFloats)})
	return d
}

// find returns the record of a living entity, or nil.
func (w *testWorld) find(e arche.Entity) *record {
	if i, found := w.indices[e]; found {
		return &w.records[i]
	}
	return nil
}

func randomize(r *rand.Rand, v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.CanInt() && v.Type() == reflect.TypeFor[Mood]():
		v.SetInt(r.Int64N(5) - 1)
	case v.CanInt():
		v.SetInt(pick(r, edgeInts))
	case v.CanUint():
		v.SetUint(uint64(pick(r, edgeInts)))
	case v.CanFloat() && r.IntN(2) == 0:
		v.SetFloat(float64(r.IntN(9) - 4))
	case v.CanFloat():
		v.SetFloat(pick(r, edgeFloats))
	case v.Kind() == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case v.Kind() == reflect.String:
		v.SetString(pick(r, texts))
	case v.Kind() == reflect.Pointer && r.IntN(3) > 0:
		v.Set(reflect.New(v.Type().Elem()))
		randomize(r, v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), r.IntN(3), 2))
		fallthrough
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			randomize(r, v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			randomize(r, v.Field(i))
		}
	}
}

// randomWorld has tables of all sizes, the first of them with the given number of rows.
func randomWorld(r *rand.Rand, firstRows int) *testWorld {
	world := arche.NewWorld()
	clock := &Clock{Tick: 3}
	arche.AddResource(&world, clock)
	var ids []arche.ID
	for _, zero := range []any{Identity{}, Health{}, Position{}, Wide{}, Bag{}, Dying{}, Team{}, Tail{}, Life{}, Depot{}, ChildOf{}} {
		ids = append(ids, arche.TypeID(&world, reflect.TypeOf(zero)))
	}
	arche.ComponentID[Aim](&world)
	w := &testWorld{arche: &world, ids: ids, clock: clock}
	for table, rows := range []int{firstRows, 1, 63, 64, 65, kernel.LaneCount - 1 + r.IntN(3), r.IntN(200), r.IntN(200)} {
		var has []arche.ID
		for i, id := range ids {
			if r.IntN(3) > 0 || table == 0 && i < 4 {
				has = append(has, id)
			}
		}
		for range rows {
			w.records = append(w.records, record{entity: world.NewEntity(has...)})
		}
	}
	dead := world.NewEntity()
	world.RemoveEntity(dead)
	w.links = []arche.Entity{{}, w.records[0].entity, dead}
	for range 4 {
		w.links = append(w.links, pick(r, w.records).entity)
	}
	for i := range w.records {
		for _, id := range world.Ids(w.records[i].entity) {
			w.fill(r, w.records[i].entity, id)
		}
	}
	w.copyValues()
	return w
}

func (w *testWorld) component(e arche.Entity, id arche.ID) reflect.Value {
	info, _ := arche.ComponentInfo(w.arche, id)
	return reflect.NewAt(info.Type, w.arche.Get(e, id)).Elem()
}

// fill makes all lists and pointers anew, so a shallow copy of the old value stays as it was.
func (w *testWorld) fill(r *rand.Rand, e arche.Entity, id arche.ID) {
	switch value := w.component(e, id); c := value.Addr().Interface().(type) {
	case *Identity:
		c.ID = pick(r, []int64{-int64(e.ID()), r.Int64N(500), int64(r.Uint64())})
	case *Life:
		w.randomLife(r, c)
	case *Depot:
		*c = w.randomDepot(r)
	case *ChildOf:
		if parent := pick(r, w.links); parent.IsZero() || w.arche.Alive(parent) {
			w.arche.Relations().Set(e, id, parent)
		}
		return
	default:
		randomize(r, value)
	}
	w.kept = append(w.kept, w.component(e, id).Interface())
}

func (w *testWorld) copyValues() {
	w.counts, w.totals, w.indices = map[string]int{}, map[string]plainTotal{}, map[arche.Entity]int{}
	for i := range w.records {
		e := &w.records[i]
		w.indices[e.entity] = i
		if relation := arche.ComponentID[ChildOf](w.arche); w.arche.Has(e.entity, relation) {
			e.parent = w.arche.Relations().Get(e.entity, relation)
		}
		e.world, e.uid, e.components = w, int64(e.entity.ID()), map[string]reflect.Value{"Clock": reflect.ValueOf(*w.clock)}
		for _, id := range w.arche.Ids(e.entity) {
			value := w.component(e.entity, id)
			e.components[value.Type().Name()] = reflect.New(value.Type()).Elem()
			e.components[value.Type().Name()].Set(value)
		}
		if id := e.at("Identity.ID"); id.IsValid() {
			e.uid = id.Int()
		}
	}
}

// step changes values, moves entities between tables, and replaces some: by removing them, or by
// giving them a new UID as a pool does.
func (w *testWorld) step(r *rand.Rand) {
	old := &testWorld{arche: w.arche, records: slices.Clone(w.records), counts: map[string]int{}, totals: map[string]plainTotal{}, indices: w.indices, links: w.links}
	nobody := &record{world: old, components: map[string]reflect.Value{"Clock": reflect.ValueOf(*w.clock)}}
	w.clock.Tick += r.IntN(2)
	for i := range w.records {
		e := &w.records[i]
		e.before, e.isNew, old.records[i].world = &old.records[i], false, old
		switch id, action := pick(r, w.ids[1:]), r.IntN(12); {
		case action == 0 && e.entity != w.links[1]:
			ids := w.arche.Ids(e.entity)
			w.arche.RemoveEntity(e.entity)
			e.entity, e.before, e.isNew = w.arche.NewEntity(ids...), nobody, true
			for _, id := range ids {
				w.fill(r, e.entity, id)
			}
		case action == 1 && e.at("Identity").IsValid():
			w.component(e.entity, w.ids[0]).Field(0).SetInt(e.uid + 1)
			e.before, e.isNew = nobody, true
		case action == 2 && w.arche.Has(e.entity, id):
			w.arche.Remove(e.entity, id)
		case action == 2:
			w.arche.Add(e.entity, id)
			w.fill(r, e.entity, id)
		case action < 7:
			for _, id := range w.ids[1:] {
				if w.arche.Has(e.entity, id) && r.IntN(2) == 0 {
					w.fill(r, e.entity, id)
				}
			}
		}
	}
	w.copyValues()
}

// view is a world as a pass gets it.
type view struct {
	snapshot.Snapshot
	driver *scan.Driver
	source *snapshot.Source
}

// look returns a view with two states of the category Living, which is asleep when pooled.
func look(t testing.TB, world *arche.World, workers int, kernels kernel.Set, enums ...spec.Enum) *view {
	t.Helper()
	pool, err := parallel.New(workers)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	is := func(path, value string) spec.Condition {
		return spec.Condition{Test: spec.IsValue, Path: path, Value: value}
	}
	source, err := snapshot.NewSource(ecs.FromArche(world), spec.Spec{UID: "Identity.ID", Enums: enums, Rows: []spec.Row{
		{Kind: spec.CategoryRow, Key: "Living", With: []string{"Health"}, Condition: is("Wide.Awake", "true")},
		{Kind: spec.StateRow, Key: "Living.Furious", Category: "Living", Condition: is("Wide.Mood", "1")},
		{Kind: spec.StateRow, Key: "Living.Doomed", Category: "Living", Condition: spec.Condition{Test: spec.Has, Path: "Dying"}},
		{Kind: spec.StateRow, Key: "Last breath.Doomed", Category: "Living"},
	}}, snapshot.Code{Announced: []reflect.Type{reflect.TypeFor[Identity](), reflect.TypeFor[Health](), reflect.TypeFor[Wide](), reflect.TypeFor[Dying]()}})
	require.NoError(t, err)
	s, err := source.Take()
	require.NoError(t, err)
	return &view{s, scan.NewDriver(pool, kernels), source}
}

func (w *view) compile(text string) (*Program, error) {
	program, err := Compile(w.Schema, text, w.driver.Workers())
	if err != nil {
		return nil, err
	}
	return program, w.prepare(program)
}

// prepare gives a program the same world as its previous tick.
func (w *view) prepare(program *Program) error {
	defer w.driver.EndPass()
	memory := new(previous.Memory)
	return errors.Join(program.Prepare(&w.Snapshot, w.driver, memory, previous.NextTick), program.Prepare(&w.Snapshot, w.driver, memory, previous.NextTick))
}

func (w *view) find(program *Program, limit int) (int, []Hit, error) {
	defer w.driver.EndPass()
	return new(Finder).Find(&w.Snapshot, w.driver, program, limit)
}

func (w *view) summarize(group, value string) (Summary, error) {
	program, err := AsValue.Compile(w.Schema, value, w.driver.Workers())
	if err == nil {
		err = w.prepare(program)
	}
	if err != nil {
		return Summary{}, err
	}
	return Summarize(&w.Snapshot, w.driver, group, program)
}

// find returns the count and the entity indices of a search.
func find(t testing.TB, w *view, text string, limit int) (int, []uint32) {
	t.Helper()
	program, err := w.compile(text)
	require.NoError(t, err, text)
	matched, hits, err := w.find(program, limit)
	require.NoError(t, err, text)
	return matched, w.indices(hits)
}

func (w *view) indices(hits []Hit) (indices []uint32) {
	for _, hit := range hits {
		indices = append(indices, w.Index(hit.Table, hit.Row))
	}
	return indices
}
