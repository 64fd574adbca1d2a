package previous

import (
	"math/rand/v2"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/parallel"
)

type (
	Packed struct{ ID int32 }
	Wide   struct {
		Short int16
		Long  int64
	}
	Marked struct{}
)

// listedStorage hides the optional methods of a storage, and refusingStorage has no array to give.
type (
	listedStorage   struct{ ecs.Storage }
	refusingStorage struct{ ecs.Storage }
)

func (refusingStorage) EntityColumn(int) []ecs.Handle { return nil }

// churnedWorld is a world whose entities come, go, change tables and change their UIDs.
type churnedWorld struct {
	arche.World
	random               *rand.Rand
	packed, wide, marked arche.ID
	entities             []arche.Entity
}

func (w *churnedWorld) rename(e arche.Entity) {
	id := w.random.IntN(3) // 0 is no UID
	if w.Has(e, w.packed) {
		(*Packed)(w.Get(e, w.packed)).ID = int32(id)
		*(*Wide)(w.Get(e, w.wide)) = Wide{Short: int16(-id), Long: int64(id) << 32}
	}
}

func (w *churnedWorld) spawn(n int) {
	for range n {
		e := w.NewEntity()
		if w.random.IntN(20) > 0 {
			w.Add(e, w.packed, w.wide)
		}
		w.rename(e)
		w.entities = append(w.entities, e)
	}
}

// churn usually changes a few entities, and now and then a good part of them.
func (w *churnedWorld) churn() {
	most := 30
	if w.random.IntN(8) == 0 {
		most = 900
	}
	w.spawn(w.random.IntN(most))
	for range w.random.IntN(3 * most) {
		i := w.random.IntN(len(w.entities))
		e := w.entities[i]
		switch action := w.random.IntN(3); {
		case action == 0:
			w.RemoveEntity(e)
			w.entities[i] = w.entities[len(w.entities)-1]
			w.entities = w.entities[:len(w.entities)-1]
		case action == 1:
			w.rename(e)
		case w.Has(e, w.marked):
			w.Remove(e, w.marked)
		default:
			w.Add(e, w.marked)
		}
	}
}

type visitFunc func(*scan.Block)

func (f visitFunc) Visit(b *scan.Block) { f(b) }

// keptCell is what the plain model keeps of an entity.
type keptCell struct {
	identity snapshot.Identity
	value    uint64
}

func TestRecallEqualsAMapByIdentity(t *testing.T) {
	storages := []func(ecs.Storage) ecs.Storage{
		func(s ecs.Storage) ecs.Storage { return s },
		func(s ecs.Storage) ecs.Storage { return listedStorage{s} },
		func(s ecs.Storage) ecs.Storage { return refusingStorage{s} },
	}
	for i, wrap := range storages {
		for j, uid := range []string{"", "Packed.ID", "Wide.Short", "Wide.Long"} {
			w := &churnedWorld{World: arche.NewWorld(), random: rand.New(rand.NewPCG(uint64(i), uint64(j)))}
			w.packed = arche.ComponentID[Packed](&w.World)
			w.wide = arche.ComponentID[Wide](&w.World)
			w.marked = arche.ComponentID[Marked](&w.World)
			w.spawn(5000)
			source, err := snapshot.NewSource(wrap(ecs.FromArche(&w.World)), spec.Spec{UID: uid}, snapshot.Code{})
			require.NoError(t, err)
			checkTicks(t, w, source)
		}
	}
}

func checkTicks(t *testing.T, w *churnedWorld, source *snapshot.Source) {
	pool, err := parallel.New(1)
	require.NoError(t, err)
	defer pool.Close()
	driver := scan.NewDriver(pool, kernel.Best())
	var m Memory
	var beforeLast, last map[ecs.Handle]keptCell
	scratch := kernel.ColumnOf(make([]uint64, kernel.BlockRows))
	patched := 0
	for range 40 {
		w.churn()
		s, err := source.Take()
		require.NoError(t, err)
		s.UID = s.DeclaredUID()
		eachBlock := func(visit visitFunc) {
			driver.PlanAll(&s)
			require.NoError(t, driver.Run(&s, nil, visit, 1))
		}
		when := NextTick
		if w.random.IntN(3) == 0 {
			when = When(w.random.IntN(4))
		}
		if when == NextTick {
			beforeLast = last
		}
		prior := beforeLast
		if when == InNextTick {
			prior = last
		}

		require.NoError(t, m.Begin(&s, []CellSpec{{Bytes: 8}}, when))
		current := map[ecs.Handle]keptCell{}
		eachBlock(func(b *scan.Block) {
			m.Tag(b)
			for row := 0; row < b.N && when.Keeps(); row++ {
				cell := keptCell{s.IdentityAt(b.Table, b.Start+row), w.random.Uint64()}
				current[cell.identity.Handle] = cell
				*kernel.At[uint64](m.Cells(0, b), row) = cell.value
			}
		})
		m.Match()
		if when.Keeps() {
			m.Commit()
			last = current
		}
		if m.current.tables[0].isPatched {
			patched++
		}
		require.Equal(t, prior != nil, m.HasPrevious())
		if prior == nil {
			continue
		}
		eachBlock(func(b *scan.Block) {
			var had kernel.Bits
			cells := m.Recall(b.Kernels, 0, b.Table, b.Start, b.N, scratch, &had)
			for row := range b.N {
				identity := s.IdentityAt(b.Table, b.Start+row)
				want, known := prior[identity.Handle]
				known = known && want.identity.ContinuesAs(identity)
				if known != had.Has(row) || known && want.value != *kernel.At[uint64](cells, row) {
					t.Errorf("row %d of table %d is recalled wrongly", b.Start+row, b.Table)
					return
				}
			}
		})
	}
	require.Positive(t, patched)
}
