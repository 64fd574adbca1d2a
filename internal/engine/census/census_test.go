package census_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	Name  struct{ ID int32 }
	Plain struct {
		Small int8
		Huge  uint64
		Wide  float64
		Long  [11]int16
	}
	Node struct {
		Value int
		Text  string
		Next  *Node
	}
	Bag struct {
		Count  int32
		Text   string
		Rows   [][]int32
		Nodes  []Node
		Prices map[string][]int16
		First  *Node
		Any    any
		Labels [9]string
	}
	Late  struct{ Levels []int }
	Store struct {
		Total int
		Shelf map[int32]Node
		Queue []int64
	}
)

// A farm is a world in which each system makes a few random changes. No data in it has two owners.
type farm struct {
	*ark.World
	random   *rand.Rand
	entities []ark.Entity
	store    Store
	lastID   int32
	isLate   bool
}

func (f *farm) spawn() {
	f.lastID++
	f.entities = append(f.entities, ark.NewMap2[Name, Plain](f.World).NewEntity(&Name{f.lastID}, &Plain{Huge: 1 << 60}))
}

func (f *farm) change() {
	i := f.random.IntN(len(f.entities))
	e := f.entities[i]
	switch f.random.IntN(20) {
	case 0:
		f.RemoveEntity(e)
		f.entities = slices.Delete(f.entities, i, i+1)
		f.spawn()
	case 1: // a pool gives the entity out again
		f.lastID++
		ark.NewMap[Name](f.World).Get(e).ID = f.lastID
	case 2, 3:
		f.scramble(reflect.ValueOf(&f.store).Elem())
	case 4, 5, 6:
		changeComponent[Plain](f, e)
	case 7:
		if f.isLate {
			changeComponent[Late](f, e)
		}
	default:
		changeComponent[Bag](f, f.entities[i%8])
	}
}

func changeComponent[T any](f *farm, e ark.Entity) {
	mapper := ark.NewMap[T](f.World)
	switch {
	case !mapper.Has(e):
		mapper.Add(e, new(T))
	case f.random.IntN(60) == 0:
		mapper.Remove(e)
		return
	}
	f.scramble(reflect.ValueOf(mapper.Get(e)).Elem())
}

// scramble changes one thing in a value, mostly in place.
func (f *farm) scramble(v reflect.Value) {
	n := f.random.IntN(8)
	switch v.Kind() {
	case reflect.Struct:
		f.scramble(v.Field(f.random.IntN(v.NumField())))
	case reflect.Array:
		f.scramble(v.Index(f.random.IntN(v.Len())))
	case reflect.Slice:
		if n == 0 && v.Len() > 1 {
			v.Set(v.Slice(1, v.Len()))
		} else if n == 1 || v.Len() == 0 {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		}
		f.scramble(v.Index(f.random.IntN(v.Len())))
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		key := reflect.ValueOf('a' + f.random.Int32N(3)).Convert(v.Type().Key())
		entry := reflect.New(v.Type().Elem()).Elem()
		if old := v.MapIndex(key); old.IsValid() {
			entry.Set(old)
		}
		f.scramble(entry)
		v.SetMapIndex(key, entry)
	case reflect.Pointer:
		if v.IsNil() || n == 0 {
			v.Set(reflect.New(v.Type().Elem()))
		}
		f.scramble(v.Elem())
	case reflect.Interface:
		if v.IsNil() || v.Elem().Kind() != reflect.Pointer || n < 2 {
			v.Set(reflect.ValueOf([]any{n, new(Node), Plain{Wide: float64(n)}}[f.random.IntN(3)]))
		} else {
			f.scramble(v.Elem().Elem())
		}
	case reflect.String:
		v.SetString(strings.Repeat(fmt.Sprint(n), 10*f.random.IntN(4)))
	case reflect.Uint64:
		v.SetUint(v.Uint() + 1)
	default:
		v.Set(reflect.ValueOf(n).Convert(v.Type()))
	}
}

// fields has each field of an entity or of the resource as text, and an entry for each component.
type fields map[string]string

func (all fields) add(component reflect.Value) {
	name := component.Type().Name()
	all[name] = ""
	for field, value := range component.Fields() {
		all[name+"."+field.Name] = textOf(value)
	}
}

func textOf(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			parts = append(parts, textOf(field))
		}
	case reflect.Array, reflect.Slice, reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, fmt.Sprint(key, ":", textOf(value)))
		}
		slices.Sort(parts)
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			parts = []string{v.Elem().Type().String(), textOf(v.Elem())}
		}
	default:
		return fmt.Sprintf("%#v", v)
	}
	return fmt.Sprint(parts)
}

// A scene has the fields of each entity by its UID, and those of the resource under 0.
type scene map[int32]fields

func (f *farm) scene() scene {
	s := scene{0: fields{}}
	s[0].add(reflect.ValueOf(f.store))
	for _, e := range f.entities {
		own := fields{}
		ids := f.Unsafe().IDs(e)
		for i := range ids.Len() {
			info, _ := ark.ComponentInfo(f.World, ids.Get(i))
			own.add(reflect.NewAt(info.Type, f.Unsafe().Get(e, ids.Get(i))).Elem())
		}
		s[ark.NewMap[Name](f.World).Get(e).ID] = own
	}
	return s
}

// work is what one system has done.
type work struct {
	created, removed, changed int64
	written                   map[string]bool
}

func workBetween(before, after scene) work {
	w := work{written: map[string]bool{}}
	for uid, is := range after {
		was, existed := before[uid]
		if !existed {
			w.created++
			continue
		}
		if uid != 0 && !maps.Equal(was, is) {
			w.changed++
		}
		for _, name := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
			component, _, _ := strings.Cut(name, ".")
			_, had := was[component]
			_, has := is[component]
			if had != has {
				w.written[component] = true
			} else if was[name] != is[name] {
				w.written[name] = true
			}
		}
	}
	w.removed = int64(len(before)-len(after)) + w.created
	return w
}

func TestEachSystemDidWhatTheWorldsAroundItShow(t *testing.T) {
	const ticks, systems = 30, 5
	for seed := range uint64(8) {
		f := &farm{World: ark.NewWorld(), random: rand.New(rand.NewPCG(seed, 1))}
		ark.AddResource(f.World, &f.store)
		for range 8 + 12*seed {
			f.spawn()
		}
		for range 100 * seed {
			f.change()
		}
		d, err := arkdebug.Attach(f.World, debugcore.WithUID("Name.ID"))
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "farm.mdrec")
		recorder, err := record.Start(d, record.Options{EachSystem: true, Path: path, Log: io.Discard})
		require.NoError(t, err)

		// Each moment has a system of its own, so that no mistake can hide in a sum.
		want := map[string]work{}
		before := f.scene()
		for tick := range ticks {
			f.isLate = tick > 10
			for system := range systems {
				name := fmt.Sprint("System", tick, "-", system)
				d.BeginSystem(name)
				for range f.random.IntN(1 + system*system) {
					f.change()
				}
				after := f.scene()
				want[name] = workBetween(before, after)
				before = after
			}
			d.Tick()
		}
		require.NoError(t, recorder.Close())
		require.NoError(t, d.Close())

		file, err := record.Open(path)
		require.NoError(t, err)
		for from, count := range map[int64]int{1: ticks * systems, 21: 10 * systems} {
			answer, err := file.Between(from, ticks).Systems(t.Context())
			require.NoError(t, err)
			answer.List = slices.DeleteFunc(answer.List, func(s record.System) bool { return s.Name == debugcore.OutsideSystems })
			require.Len(t, answer.List, count)
			for _, system := range answer.List {
				got := work{system.Created, system.Removed, system.Changed, map[string]bool{}}
				for _, write := range system.Writes {
					got.written[write.Field] = true
				}
				require.Equal(t, want[system.Name], got, "seed %d, %s", seed, system.Name)
			}
		}
		require.NoError(t, file.Close())
	}
}

func TestACounterSaysWhatItCannotSeeChange(t *testing.T) {
	type (
		Till struct {
			sync.Mutex
			Coins []int
		}
		Book struct {
			sync.Mutex
			Text string
		}
		Shop struct {
			Till *Till
			Any  any
		}
	)
	world := ark.NewWorld()
	ark.NewMap1[Shop](world).NewEntity(&Shop{Any: new(Book)})
	d, err := arkdebug.Attach(world)
	require.NoError(t, err)
	defer d.Close()
	recorder, err := record.Start(d, record.Options{EachSystem: true, Log: io.Discard})
	require.NoError(t, err)
	d.BeginSystem("Idle")
	d.Tick()

	answer, err := recorder.Systems(t.Context())
	require.NoError(t, err)
	require.Equal(t, "census_test.Book.Text is behind a lock; census_test.Till.Coins is behind a lock", answer.LeftOut)
}

// workOf records some systems, each in a tick of its own, and returns what the recording says that they did.
func workOf(t *testing.T, world *ark.World, systems []func(), options ...debugcore.Option) []work {
	d, err := arkdebug.Attach(world, options...)
	require.NoError(t, err)
	defer d.Close()
	recorder, err := record.Start(d, record.Options{EachSystem: true, Log: io.Discard})
	require.NoError(t, err)
	for i, run := range systems {
		d.BeginSystem(fmt.Sprint("System", i))
		run()
		d.Tick()
	}
	answer, err := recorder.Systems(t.Context())
	require.NoError(t, err)
	var all []work
	for _, system := range answer.List {
		if system.Name != debugcore.OutsideSystems {
			all = append(all, work{created: system.Created, removed: system.Removed, changed: system.Changed})
		}
	}
	return all
}

func TestAnEntityIsRebornWhenItsUIDChangesBehindAPointer(t *testing.T) {
	type Pooled struct{ Name *Name }
	world := ark.NewWorld()
	names := []*Name{{1}, {2}, {3}}
	for _, name := range names {
		ark.NewMap1[Pooled](world).NewEntity(&Pooled{name})
	}
	systems := []func(){func() {}, func() { names[1].ID = 4 }, func() { names[0].ID, names[2].ID = 5, 6 }}
	want := []work{{}, {created: 1, removed: 1}, {created: 2, removed: 2}}
	require.Equal(t, want, workOf(t, world, systems, debugcore.WithUID("Pooled.Name.ID")))
}

func TestAWriteToAnArrayChangesEachEntityWhoseSliceHasIt(t *testing.T) {
	type View struct {
		Cells []int8
		Rows  [][]int32
	}
	const size = 100
	random := rand.New(rand.NewPCG(1, 1))
	cells := make([]int8, size)
	rows := make([][]int32, size)
	for i := range rows {
		rows[i] = make([]int32, 3)
	}
	world := ark.NewWorld()
	var holders [size]int64
	for i := range 40 {
		start := i % 8 * 10 // so that several start at one place, and some are equal
		end := start + 1 + 9*random.IntN(3)
		ark.NewMap1[View](world).NewEntity(&View{cells[start:end], rows[start:end]})
		for at := start; at < end; at++ {
			holders[at]++
		}
	}
	systems := []func(){func() {}}
	want := []work{{}}
	for at := range size {
		systems = append(systems, func() { cells[at]++ }, func() { rows[at][1]++ })
		want = append(want, work{changed: holders[at]}, work{changed: holders[at]})
	}
	require.Equal(t, want, workOf(t, world, systems, debugcore.WithoutUID()))
}

func TestAWriteToSharedDataChangesOnlyItsOwner(t *testing.T) {
	type Body struct{ Own, Shared *Node }
	world := ark.NewWorld()
	shared := new(Node)
	ark.AddResource(world, &Bag{First: shared})
	bodies := []Body{{new(Node), shared}, {new(Node), shared}, {new(Node), shared}}
	for _, body := range bodies {
		ark.NewMap1[Body](world).NewEntity(&body)
	}
	systems := []func(){func() {}, func() { shared.Value++ }, func() { bodies[1].Own.Value++ }, func() { shared.Value++ }}
	require.Equal(t, []work{{}, {}, {changed: 1}, {}}, workOf(t, world, systems, debugcore.WithoutUID()))
}

func TestANewTargetIsAChangeEvenIfTheTableKeepsItsSlot(t *testing.T) {
	type Follows struct{ ark.RelationMarker }
	world := ark.NewWorld()
	leaders := []ark.Entity{world.NewEntity(), world.NewEntity(), world.NewEntity()}
	follows := ark.NewMap[Follows](world)
	follower := follows.NewEntity(&Follows{}, leaders[0])
	systems := []func(){func() {}}
	want := []work{{}}
	for i := 1; i < 6; i++ {
		systems = append(systems, func() { follows.SetRelation(follower, leaders[i%3]) })
		want = append(want, work{changed: 1})
	}
	require.Equal(t, want, workOf(t, world, systems, debugcore.WithoutUID()))
}
