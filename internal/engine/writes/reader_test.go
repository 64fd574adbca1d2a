package writes_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/writes"
	"github.com/massdebug/massdebug/record"
)

type (
	Plain struct {
		Small int8
		Wide  float64
		Odd   uint16
		On    bool
		Long  [11]int32
	}
	Item struct {
		Weight float32
		Parts  []int16
	}
	Bag struct {
		Items  []Item
		Counts []int32
		Prices map[string]int
		Spare  *Item
	}
	Late  struct{ Level int }
	Store struct {
		Rows  [][]int32
		Shelf map[int]Item
		Total int
	}
)

// A farm is a world in which each system makes a few random changes.
type farm struct {
	*ark.World
	random   *rand.Rand
	entities []ark.Entity
	store    Store
}

func (f *farm) change(moment int) {
	if len(f.entities) == 0 || f.random.IntN(6) == 0 {
		f.entities = append(f.entities, f.NewEntity())
	}
	i := f.random.IntN(len(f.entities))
	switch e := f.entities[i]; f.random.IntN(12) {
	case 0:
		f.RemoveEntity(e)
		f.entities = slices.Delete(f.entities, i, i+1)
	case 1, 2:
		f.scramble(reflect.ValueOf(&f.store).Elem())
	case 3, 4, 5:
		changeComponent[Plain](f, e)
	case 6:
		if moment > 40 {
			changeComponent[Late](f, e)
		}
	default:
		changeComponent[Bag](f, e)
	}
}

func changeComponent[T any](f *farm, e ark.Entity) {
	mapper := ark.NewMap[T](f.World)
	switch {
	case !mapper.Has(e):
		mapper.Add(e, new(T))
	case f.random.IntN(15) == 0:
		mapper.Remove(e)
		return
	}
	f.scramble(reflect.ValueOf(mapper.Get(e)).Elem())
}

// scramble changes one thing in a value.
func (f *farm) scramble(v reflect.Value) {
	n := f.random.IntN(5)
	switch v.Kind() {
	case reflect.Struct:
		f.scramble(v.Field(f.random.IntN(v.NumField())))
	case reflect.Array:
		f.scramble(v.Index(f.random.IntN(v.Len())))
	case reflect.Slice:
		i := f.random.IntN(v.Len() + 1)
		switch {
		case i == v.Len() || n == 0:
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			f.scramble(v.Index(v.Len() - 1))
		case n == 1:
			v.Set(reflect.AppendSlice(v.Slice(0, i), v.Slice(i+1, v.Len())))
			v.Set(v.Slice3(0, v.Len(), v.Len()))
		default:
			f.scramble(v.Index(i))
		}
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		key := reflect.ValueOf('a' + f.random.Int32N(4)).Convert(v.Type().Key())
		entry := reflect.New(v.Type().Elem()).Elem()
		f.scramble(entry)
		if n == 0 {
			entry = reflect.Value{}
		}
		v.SetMapIndex(key, entry)
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		f.scramble(v.Elem())
		if n == 0 {
			v.SetZero()
		}
	case reflect.Bool:
		v.SetBool(!v.Bool())
	default:
		v.Set(reflect.ValueOf(n).Convert(v.Type()))
	}
}

// numbers has every number of a world, by its entity and its expression.
type numbers map[spot]float64

type spot struct {
	owner ecs.Handle
	path  string
}

func handleOf(e ark.Entity) ecs.Handle { return ecs.Handle(uint64(e.Gen())<<32 | uint64(e.ID())) }

func (f *farm) numbers() numbers {
	all := numbers{{0, "has(Store)"}: 1}
	all.add(0, "Store", reflect.ValueOf(f.store))
	for _, e := range f.entities {
		ids := f.Unsafe().IDs(e)
		for i := range ids.Len() {
			info, _ := ark.ComponentInfo(f.World, ids.Get(i))
			all[spot{handleOf(e), "has(" + info.Type.Name() + ")"}] = 1
			all.add(handleOf(e), info.Type.Name(), reflect.NewAt(info.Type, f.Unsafe().Get(e, ids.Get(i))).Elem())
		}
	}
	return all
}

func (n numbers) add(owner ecs.Handle, path string, v reflect.Value) {
	oneIf := map[bool]float64{true: 1}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			n.add(owner, path+"."+field.Name, value)
		}
	case reflect.Array, reflect.Slice, reflect.Map:
		if v.Kind() != reflect.Array {
			n[spot{owner, "len(" + path + ")"}] = float64(v.Len())
		}
		for key, value := range v.Seq2() {
			n.add(owner, fmt.Sprintf("%s[%#v]", path, key), value)
		}
	case reflect.Pointer:
		n[spot{owner, "(" + path + " != nil)"}] = oneIf[!v.IsNil()]
		if !v.IsNil() {
			n.add(owner, path, v.Elem())
		}
	case reflect.Bool:
		n[spot{owner, path}] = oneIf[v.Bool()]
	default:
		n[spot{owner, path}] = v.Convert(reflect.TypeFor[float64]()).Float()
	}
}

// A tally counts how often each entity has each number at each site.
type tally map[tallied]int

type tallied struct {
	spot
	value float64
}

var anyIndex = regexp.MustCompile(`\[[^]]*]`)

func (n numbers) tally() tally {
	counts := tally{}
	for at, value := range n {
		at.path = anyIndex.ReplaceAllString(at.path, "[*]")
		counts[tallied{at, value}]++
	}
	return counts
}

// follow applies a step to the tally, and checks the path of each write against the world after it.
func (counts tally) follow(t *testing.T, step *writes.Step, world numbers) {
	if step.Restart {
		clear(counts)
	}
	for _, c := range step.Changes {
		if !c.Kind.IsNumber() {
			continue
		}
		for _, w := range c.Written {
			require.NotEqual(t, w.Old, w.New)
		}
		for _, w := range slices.Concat(c.Written, c.Vanished) {
			counts[tallied{spot{step.Subjects[w.Subject].Handle, c.String()}, w.Old.Float()}]--
		}
		for _, w := range slices.Concat(c.Written, c.Appeared) {
			counts[tallied{spot{step.Subjects[w.Subject].Handle, c.String()}, w.New.Float()}]++
			at := step.SpotOf(c.Site, w)
			value, exists := world[spot{at.Handle, c.Expression(at.Path)}]
			require.True(t, exists, at.Path)
			require.InDelta(t, value, w.New.Float(), 0, at.Path)
		}
	}
	maps.DeleteFunc(counts, func(_ tallied, count int) bool { return count == 0 })
}

// recordFarm returns the numbers at each moment, from the starting state on.
func recordFarm(t *testing.T, path string, seed uint64) []numbers {
	f := &farm{World: ark.NewWorld(), random: rand.New(rand.NewPCG(seed, 1))}
	ark.AddResource(f.World, &f.store)
	for range seed * 100 {
		f.change(0)
	}
	d, err := arkdebug.Attach(f.World, debugcore.WithoutUID())
	require.NoError(t, err)
	defer d.Close()
	recorder, err := record.Start(d, record.Options{EachSystem: true, Path: path, Log: io.Discard})
	require.NoError(t, err)
	worlds := []numbers{f.numbers()}
	for range 30 {
		for system := range 4 {
			d.BeginSystem(fmt.Sprint("System", system))
			for range 1 + f.random.IntN(12) {
				f.change(len(worlds))
			}
			worlds = append(worlds, f.numbers())
		}
		d.Tick()
	}
	require.NoError(t, recorder.Close())
	return worlds
}

func TestTheStepsAddUpToTheWorldAtEveryMoment(t *testing.T) {
	for seed := range uint64(8) {
		path := filepath.Join(t.TempDir(), "farm.mdrec")
		worlds := recordFarm(t, path, seed)
		file, err := mdrec.Open(path)
		require.NoError(t, err)
		recording := past.Stored(file)
		pair := recording.NewPair()
		reader := writes.NewReader(pair, new(writes.Sites))
		counts := tally{}
		fresh := 0
		moments := slices.Collect(recording.Timeline().All())
		require.Len(t, moments, len(worlds))
		for i, m := range moments {
			visit := func(step *writes.Step) {
				counts.follow(t, step, worlds[i])
				if step.Restart {
					fresh++
				}
			}
			if i == 0 {
				require.NoError(t, reader.Jump(m.Seq, visit))
			} else {
				require.NoError(t, reader.Next(visit))
			}
			require.Equal(t, worlds[i].tally(), counts, "seed %d, moment %d", seed, i)
		}
		require.Equal(t, 1, fresh, "a late type is no reason to start over")
		pair.Close()
		require.NoError(t, recording.Close())
	}
}
