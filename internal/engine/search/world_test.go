package search

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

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
)

func (m Mood) String() string {
	return map[Mood]string{-1: "Sad", 0: "Calm", 1: "Angry", 2: "Dying"}[m]
}

// A record is an entity as the plain evaluator sees it.
type record struct {
	entity     arche.Entity
	uid        int64
	components map[string]reflect.Value
}

type testWorld struct {
	arche   *arche.World
	records []record
}

var (
	edgeInts = []int64{0, 1, -1, 2, 3, 127, -128, 255, 32767, 1 << 24, 1<<24 + 1, math.MaxInt32, math.MinInt32,
		1 << 53, 1<<53 + 1, math.MaxInt64, math.MinInt64, math.MaxInt64 - 1}
	edgeFloats = []float64{0, math.Copysign(0, -1), 1, -1, 0.1, 2.5, -2.5, 3, 1 << 24, 1 << 53, 1 << 63, -1 << 63, 1 << 64,
		1e-45, 1e300, math.MaxFloat32, math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1)}
	texts = []string{"", "a", "ab", "b", "世"}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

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
	arche.AddResource(&world, &Clock{Tick: 3})
	var ids []arche.ID
	for _, zero := range []any{Identity{}, Health{}, Position{}, Wide{}, Bag{}, Dying{}, Team{}, Tail{}} {
		ids = append(ids, arche.TypeID(&world, reflect.TypeOf(zero)))
	}
	arche.ComponentID[Aim](&world)
	arche.ComponentID[ChildOf](&world)
	w := &testWorld{arche: &world}
	for table, rows := range []int{firstRows, 1, 63, 64, 65, 130, r.IntN(200), r.IntN(200)} {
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
	for i := range w.records {
		e := &w.records[i]
		e.uid, e.components = int64(e.entity.ID()), map[string]reflect.Value{"Clock": reflect.ValueOf(Clock{Tick: 3})}
		for _, id := range world.Ids(e.entity) {
			info, _ := arche.ComponentInfo(&world, id)
			value := reflect.NewAt(info.Type, world.Get(e.entity, id)).Elem()
			randomize(r, value)
			if info.Type == reflect.TypeFor[Identity]() {
				e.uid = pick(r, []int64{int64(-i), r.Int64N(500), int64(r.Uint64())})
				value.Field(0).SetInt(e.uid)
			}
			e.components[info.Type.Name()] = value
		}
	}
	return w
}

// view is a world as a pass gets it.
type view struct {
	snapshot.Snapshot
	driver *scan.Driver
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
	return &view{s, scan.NewDriver(pool, kernels)}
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
	program, err := CompileValue(w.Schema, value, w.driver.Workers())
	if err == nil {
		err = w.prepare(program)
	}
	if err != nil {
		return Summary{}, err
	}
	return Summarize(&w.Snapshot, w.driver, group, nil, program)
}

// find returns the count and the entity indices of a search.
func find(t testing.TB, w *view, text string, limit int) (int, []uint32) {
	t.Helper()
	program, err := w.compile(text)
	require.NoError(t, err, text)
	matched, hits, err := w.find(program, limit)
	require.NoError(t, err, text)
	var indices []uint32
	for _, hit := range hits {
		indices = append(indices, w.Index(hit.Table, hit.Row))
	}
	return matched, indices
}
