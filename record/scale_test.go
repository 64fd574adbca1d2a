package record

import (
	"io"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

type (
	Lodger struct{ ID, Nights int64 }
	Inn    struct{ arche.Relation }
)

// recordLodgers records enough lodgers to fill several blocks and chunks. step changes them in each tick.
func recordLodgers(t *testing.T, ticks int, step func(w *arche.World, lodgers []arche.Entity, tick int)) string {
	t.Helper()
	world := arche.NewWorld()
	lodger := arche.ComponentID[Lodger](&world)
	inn := arche.ComponentID[Inn](&world)
	lodgers := make([]arche.Entity, 70_000)
	for i := range lodgers {
		lodgers[i] = world.NewEntity(lodger, inn)
		(*Lodger)(world.Get(lodgers[i], lodger)).ID = int64(i + 1)
	}
	d, err := debugcore.Attach(&world, debugcore.WithUID("Lodger.ID"))
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), "lodgers.mdrec")
	recorder, err := Start(d, Options{Path: path, Log: io.Discard})
	require.NoError(t, err)
	for tick := 1; tick <= ticks; tick++ {
		step(&world, lodgers, tick)
		d.Tick()
	}
	require.NoError(t, recorder.Close())
	return path
}

// coldCounter counts the calls that restore something from scratch.
type coldCounter struct {
	past.File
	calls atomic.Int64
}

func (c *coldCounter) Restore(windows []tape.Window, from, to int64) error {
	if from == tape.NoMoment {
		c.calls.Add(1)
	}
	return c.File.Restore(windows, from, to)
}

func TestTheHistoryOfAnEntityThatKeepsMovingSeldomStartsFromAKey(t *testing.T) {
	const ticks = 400
	path := recordLodgers(t, ticks, func(w *arche.World, lodgers []arche.Entity, tick int) {
		inn := arche.ComponentID[Inn](w)
		if tick == 1 { // each inn gets a table of its own
			for _, host := range lodgers[1 : ticks+1] {
				w.Relations().Set(host, inn, host)
			}
		}
		w.Relations().Set(lodgers[0], inn, lodgers[tick])
		(*Lodger)(w.Get(lodgers[0], arche.ComponentID[Lodger](w))).Nights++
	})
	file, err := mdrec.Open(path)
	require.NoError(t, err)
	counted := &coldCounter{File: file}
	r := &Recording{past: past.Stored(counted)}
	defer r.Close()

	history, err := r.History(t.Context(), "1", "Lodger.Nights")
	require.NoError(t, err)
	require.Len(t, history.Changes, ticks+1)
	for i, change := range history.Changes {
		require.Equal(t, strconv.Itoa(i), change.New)
	}
	require.Less(t, counted.calls.Load(), int64(ticks/2))
}

func TestDiffSeesAnotherOrderOfRowsAcrossBlocks(t *testing.T) {
	open := func(reorders bool) *Recording {
		r, err := Open(recordLodgers(t, 6, func(w *arche.World, lodgers []arche.Entity, tick int) {
			if reorders && tick == 3 { // leaving the table and coming back swaps the entity with the last
				inn := arche.ComponentID[Inn](w)
				w.Remove(lodgers[5000], inn)
				w.Add(lodgers[5000], inn)
			}
			if reorders && tick == 5 {
				(*Lodger)(w.Get(lodgers[7], arche.ComponentID[Lodger](w))).Nights++
			}
		}))
		require.NoError(t, err)
		t.Cleanup(func() { r.Close() })
		return r
	}
	plain, reordered := open(false), open(true)
	const note = "the rows are in another order since tick 3, so a query meets the entities in another order"
	result, err := Diff(t.Context(), plain, reordered, DiffOptions{})
	require.NoError(t, err)
	require.Contains(t, result.Notes, note)

	result, err = Diff(t.Context(), plain, reordered, DiffOptions{Skip: "Lodger.ID == 5001 || Lodger.ID == 70000"})
	require.NoError(t, err)
	require.EqualValues(t, 5, result.Parting.Tick)
	require.NotContains(t, result.Notes, note)
}

// A diff of a recording with itself would otherwise pair the types again at each tick.
func TestTwoCursorsInStepKeepTheirOwnWorlds(t *testing.T) {
	r, err := Open(recordLodgers(t, 5, func(*arche.World, []arche.Entity, int) {}))
	require.NoError(t, err)
	defer r.Close()
	cursors := cursorPair{r.past.NewCursor(), r.past.NewCursor()}
	schemas := map[[2]*snapshot.Schema]bool{}
	for m := range r.everyRun().All() {
		require.NoError(t, cursors.read(momentPair{m, m}, func(a, b compare.World) error {
			schemas[[2]*snapshot.Schema{a.Snapshot.Schema, b.Snapshot.Schema}] = true
			return nil
		}))
	}
	require.Len(t, schemas, 1)
}

func TestTrimGoesFromOneRunToTheNextWithoutAKey(t *testing.T) {
	const runs = 30
	p := newPasture(t, 3000)
	rec := p.start(Options{Path: p.path("runs.mdrec")})
	for run := range runs {
		p.run(5)
		p.reset(100 + run%3*2000) // so that streams shrink and grow from key to key
	}
	require.NoError(t, rec.Close())
	file, err := mdrec.Open(p.path("runs.mdrec"))
	require.NoError(t, err)
	counted := &coldCounter{File: file}
	whole := &Recording{past: past.Stored(counted)}
	defer whole.Close()

	_, err = whole.Between(3, 4).Trim(t.Context(), p.path("part.mdrec"))
	require.NoError(t, err)
	require.Less(t, counted.calls.Load(), int64(runs/2))
	part := p.open("part.mdrec")
	require.Len(t, part.Info().Runs, runs)
	for number := 1; number <= runs; number++ {
		var looks []string
		for _, r := range []*Recording{whole, part} {
			run, err := r.Run(number)
			require.NoError(t, err)
			look, err := lookAt(run, 4)
			require.NoError(t, err)
			looks = append(looks, look)
		}
		require.Equal(t, looks[0], looks[1], number)
	}
}

func TestALongSeriesIsPrintedInLittleMoreThanItsSize(t *testing.T) {
	const ticks = 50_000
	line := Line{Name: "a\tline"}
	series := Series{LeftOut: "<nothing>"}
	for tick := range ticks {
		series.Ticks = append(series.Ticks, int64(tick))
		line.Values = append(line.Values, float64(tick)+0.125)
		line.Texts = append(line.Texts, strconv.Itoa(tick)+".125")
	}
	series.Lines = []Line{line, line, line}

	start := allocatedBytes()
	text := series.String()
	require.Less(t, allocatedBytes()-start, uint64(3*len(text)))
	start = allocatedBytes()
	data, err := series.MarshalJSON()
	require.NoError(t, err)
	require.Less(t, allocatedBytes()-start, uint64(4*len(data)))
	var read Series
	require.NoError(t, read.UnmarshalJSON(data))
	require.Equal(t, series, read)
}
