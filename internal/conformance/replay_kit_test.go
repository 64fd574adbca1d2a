package conformance

import (
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/ecs/ecstest"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/record"
)

// replayed is a recorded tick's storage, with the Go types that the kit wants and a recording lacks.
// Components with references are converted, as for a typed layer.
type replayed struct {
	ecs.Storage
	live ecs.Storage
	s    *snapshot.Snapshot

	mu        sync.Mutex
	converted map[[2]uintptr]unsafe.Pointer
}

func (r *replayed) Components() []ecs.Component { return r.live.Components() }
func (r *replayed) Resources() []reflect.Type   { return r.live.Resources() }
func (r *replayed) HandleType() reflect.Type    { return r.live.HandleType() }

func (r *replayed) Column(table int, id ecs.ID) unsafe.Pointer {
	return r.asGo(r.Storage.Column(table, id), id, r.s.Tables[table].Len)
}

func (r *replayed) Get(entity ecs.Handle, id ecs.ID) unsafe.Pointer {
	return r.asGo(r.Storage.Get(entity, id), id, 1)
}

func (r *replayed) asGo(first unsafe.Pointer, id ecs.ID, rows int) unsafe.Pointer {
	r.mu.Lock()
	defer r.mu.Unlock()
	c, goType := r.s.Components[id], r.live.Components()[id].Type
	if first == nil || r.s.IsGoType(c, goType) {
		return first
	}
	key := [2]uintptr{uintptr(first), uintptr(rows)}
	if r.converted[key] == nil {
		values := reflect.MakeSlice(reflect.SliceOf(goType), rows, rows)
		for row := range rows {
			value := r.s.AsGo(c, goType, ecs.Column{Base: first, Stride: c.Type.Size}, row)
			values.Index(row).Set(reflect.NewAt(goType, value.Base).Elem())
		}
		r.converted[key] = values.UnsafePointer()
	}
	return r.converted[key]
}

func replayedKitWorld[E nativeEntity](t *testing.T, newWorld func() world) func() ecstest.World[E] {
	return func() ecstest.World[E] {
		w := newWorld()
		d, live := attach(t, w), w.storage()
		rec, err := record.Start(d, record.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { rec.Close() })
		return kitWorld[E](w, func() ecs.Storage {
			d.Tick()
			path := filepath.Join(t.TempDir(), "kit.mdrec")
			require.NoError(t, rec.Save(path))
			file, err := mdrec.Open(path)
			require.NoError(t, err)
			recording := past.Stored(file)
			t.Cleanup(func() { recording.Close() })
			last, _ := recording.Timeline().Last()
			// The snapshot stays good after the pass, as nothing else uses the recording meanwhile.
			r := &replayed{live: live, converted: map[[2]uintptr]unsafe.Pointer{}}
			require.NoError(t, recording.NewCursor().Read(last, func(s *snapshot.Snapshot) error {
				r.Storage, r.s = s.Storage, new(*s)
				return nil
			}))
			return r
		})
	}
}

func TestAReplayPassesTheKit(t *testing.T) {
	require.NoError(t, ecstest.TestStorage(replayedKitWorld[arche.Entity](t, newArche)))
	require.NoError(t, ecstest.TestStorage(replayedKitWorld[ark.Entity](t, newArk)))
}
