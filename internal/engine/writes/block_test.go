package writes_test

import (
	"cmp"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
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

// Mixed has every type of number. Its rows do not divide a chunk.
type Mixed struct {
	A int8
	B uint8
	C int16
	D uint16
	E int32
	F uint32
	G float32
	H int64
	I uint64
	J float64
	K [2]float64
}

type Tiny struct{ A, B, C int8 }

// A note is a write as a test sees it.
type note struct {
	entity   ecs.Handle
	old, new float64
}

// A flock is a world with tables of several chunks.
type flock struct {
	*ark.World
	random   *rand.Rand
	entities []ark.Entity
}

func (f *flock) spawn() ark.Entity {
	return ark.NewMap2[Mixed, Tiny](f.World).NewEntity(&Mixed{}, &Tiny{})
}

// change replaces a few entities, and makes some writes to the others. It returns those by path.
func (f *flock) change(share float64) (written map[string][]note, removed []ark.Entity) {
	written = map[string][]note{}
	mapper := ark.NewMap2[Mixed, Tiny](f.World)
	for i, e := range f.entities {
		if f.random.IntN(2000) == 0 {
			f.RemoveEntity(e)
			removed = append(removed, e)
			f.entities[i] = f.spawn()
			continue
		}
		if f.random.Float64() >= share {
			continue
		}
		mixed, tiny := mapper.Get(e)
		for _, component := range []reflect.Value{reflect.ValueOf(mixed).Elem(), reflect.ValueOf(tiny).Elem()} {
			index := f.random.IntN(min(component.NumField(), 10))
			field := component.Field(index)
			old := field.Convert(reflect.TypeFor[float64]()).Float()
			field.Set(reflect.ValueOf(f.random.Int32()).Convert(field.Type()))
			if current := field.Convert(reflect.TypeFor[float64]()).Float(); current != old {
				path := component.Type().Name() + "." + component.Type().Field(index).Name
				written[path] = append(written[path], note{handleOf(e), old, current})
			}
		}
	}
	return written, removed
}

func TestSparseAndDenseWritesAreAllFoundInLargeTables(t *testing.T) {
	f := &flock{World: ark.NewWorld(), random: rand.New(rand.NewPCG(1, 1))}
	for range 23_000 {
		f.entities = append(f.entities, f.spawn())
	}
	d, err := arkdebug.Attach(f.World, debugcore.WithoutUID())
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), "flock.mdrec")
	recorder, err := record.Start(d, record.Options{EachSystem: true, Path: path, Log: io.Discard})
	require.NoError(t, err)
	var written []map[string][]note
	var removed, living [][]ark.Entity
	for _, share := range []float64{0.001, 1, 0.05, 0.3, 1, 0.01} {
		d.BeginSystem("Change")
		notes, gone := f.change(share)
		written = append(written, notes)
		removed = append(removed, gone)
		living = append(living, slices.Clone(f.entities))
		d.Tick()
	}
	require.NoError(t, recorder.Close())

	file, err := mdrec.Open(path)
	require.NoError(t, err)
	recording := past.Stored(file)
	defer recording.Close()
	pair := recording.NewPair()
	defer pair.Close()
	reader := writes.NewReader(pair, new(writes.Sites))
	require.NoError(t, reader.Jump(0, func(*writes.Step) {}))
	byEntity := func(a, b note) int { return cmp.Compare(a.entity, b.entity) }
	for i, want := range written {
		got := map[string][]note{}
		require.NoError(t, reader.Next(func(step *writes.Step) {
			for _, c := range step.Changes {
				for _, w := range c.Written {
					got[c.Path] = append(got[c.Path], note{step.Subjects[w.Subject].Handle, w.Old.Float(), w.New.Float()})
				}
			}
			// The pair keeps its index of the entities from step to step.
			isAlive := func(e ark.Entity) bool { return step.After.Storage.Alive(handleOf(e)) }
			require.False(t, slices.ContainsFunc(living[i], func(e ark.Entity) bool { return !isAlive(e) }))
			require.False(t, slices.ContainsFunc(removed[i], isAlive))
		}))
		require.Len(t, got, len(want))
		for path := range want {
			slices.SortFunc(want[path], byEntity)
			slices.SortFunc(got[path], byEntity)
			require.True(t, slices.Equal(want[path], got[path]), "step %d, %s", i, path)
		}
	}
}
