package writes_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/writes"
	"github.com/massdebug/massdebug/record"
)

// readerOf records a world with one resource, and returns a reader at its starting state.
func readerOf[T any](t testing.TB, resource *T, ticks int, change func(tick int)) *writes.Reader {
	world := ark.NewWorld()
	ark.AddResource(world, resource)
	d, err := arkdebug.Attach(world, debugcore.WithoutUID())
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), "resource.mdrec")
	recorder, err := record.Start(d, record.Options{Path: path, Log: io.Discard})
	require.NoError(t, err)
	for tick := range ticks {
		change(tick)
		d.Tick()
	}
	require.NoError(t, recorder.Close())

	file, err := mdrec.Open(path)
	require.NoError(t, err)
	recording := past.Stored(file)
	pair := recording.NewPair()
	t.Cleanup(func() {
		pair.Close()
		require.NoError(t, recording.Close())
	})
	reader := writes.NewReader(pair, new(writes.Sites))
	require.NoError(t, reader.Jump(0, func(*writes.Step) {}))
	return reader
}

// nextAmounts describes the next step's changes to numbers, in sorted order.
func nextAmounts(t *testing.T, reader *writes.Reader) []string {
	var texts []string
	require.NoError(t, reader.Next(func(step *writes.Step) {
		for _, c := range step.Changes {
			if c.Kind != writes.Amount {
				continue
			}
			for verb, list := range map[string][]writes.Write{"written": c.Written, "new": c.Appeared, "gone": c.Vanished} {
				for _, w := range list {
					texts = append(texts, step.SpotOf(c.Site, w).Path+" "+verb)
				}
			}
		}
	}))
	slices.Sort(texts)
	return texts
}

func TestALongerSliceIsReadAfterAShorterOneWithTheSameStart(t *testing.T) {
	type Views struct{ Short, Long []int }
	array := make([]int, 300)
	reader := readerOf(t, &Views{array[:100], array}, 3, func(tick int) {
		if tick == 2 {
			array[5]++
			array[200]++
		}
	})
	nextAmounts(t, reader)
	nextAmounts(t, reader)
	require.Contains(t, nextAmounts(t, reader), "Views.Long[200] written")
}

func TestTheEntriesOfAMapArePairedByTheirKeys(t *testing.T) {
	type Ledger struct {
		Sums  map[int]int
		Lists map[string][]int
	}
	const ticks = 60
	random := rand.New(rand.NewPCG(1, 1))
	ledger := &Ledger{map[int]int{}, map[string][]int{}}
	want := make([][]string, ticks)
	reader := readerOf(t, ledger, ticks, func(tick int) {
		for _, key := range random.Perm(100)[:random.IntN(20)] {
			name := fmt.Sprint("a key that is stored in the heap, ", key)
			verb := "written"
			switch {
			case ledger.Sums[key] == 0:
				verb = "new"
				ledger.Sums[key] = 1
				ledger.Lists[name] = []int{1}
			case random.IntN(2) == 0:
				verb = "gone"
				delete(ledger.Sums, key)
				delete(ledger.Lists, name)
			default:
				ledger.Sums[key]++
				ledger.Lists[name][0]++
			}
			want[tick] = append(want[tick], fmt.Sprintf("Ledger.Sums[%d] %s", key, verb))
			want[tick] = append(want[tick], fmt.Sprintf("Ledger.Lists[%q][0] %s", name, verb))
		}
		slices.Sort(want[tick])
	})
	for tick := range ticks {
		require.Equal(t, want[tick], nextAmounts(t, reader), tick)
	}
}

func TestEachEntryWhoseKeyIsNaNVanishesOnce(t *testing.T) {
	type Odd struct{ Counts map[float64]int }
	odd := &Odd{map[float64]int{}}
	for i := range 3 {
		odd.Counts[math.NaN()] = i
	}
	reader := readerOf(t, odd, 2, func(tick int) {
		if tick == 1 {
			clear(odd.Counts)
		}
	})
	nextAmounts(t, reader)
	var gone []float64
	require.NoError(t, reader.Next(func(step *writes.Step) {
		for _, c := range step.Changes {
			for _, w := range c.Vanished {
				gone = append(gone, w.Old.Float())
			}
		}
	}))
	require.ElementsMatch(t, []float64{0, 1, 2}, gone)
}

func BenchmarkOneKeyOfALargeMapGoes(b *testing.B) {
	type Ledger struct{ Sums map[int]int }
	const ticks = 50
	ledger := &Ledger{map[int]int{}}
	for key := range 100_000 {
		ledger.Sums[key] = key
	}
	reader := readerOf(b, ledger, ticks, func(tick int) { delete(ledger.Sums, 1999*tick) })
	ignore := func(*writes.Step) {}
	for i := 1; b.Loop(); i++ {
		require.NoError(b, reader.Next(ignore))
		if i%ticks == 0 {
			b.StopTimer()
			require.NoError(b, reader.Jump(0, ignore))
			b.StartTimer()
		}
	}
}

func TestADeltaThatWasReadAheadIsNotUsedAfterAJump(t *testing.T) {
	type Grid struct{ Cells []int }
	grid := &Grid{make([]int, 30_000)} // large enough to be read ahead
	reader := readerOf(t, grid, 6, func(tick int) {
		for i := range grid.Cells {
			grid.Cells[i] = tick * tick
		}
	})
	for _, from := range []int64{1, 4, 2, 1} {
		require.NoError(t, reader.Jump(from, func(*writes.Step) {}))
		var got float64
		require.NoError(t, reader.Next(func(step *writes.Step) { got = step.Changes[0].Written[0].New.Float() }))
		require.InDelta(t, from*from, got, 0)
	}
}

// Go may give a new string the address of an old one. Here that is done on purpose.
func TestATextThatHasTheAddressOfAnotherIsWritten(t *testing.T) {
	type Notes struct {
		Title  string
		Lines  []string
		Counts map[string]int
	}
	var buffers [3][]byte
	var texts [3]string
	for i := range buffers {
		buffers[i] = []byte("a text that is stored in the heap")
		texts[i] = unsafe.String(&buffers[i][0], len(buffers[i]))
	}
	const ticks = 7
	notes := &Notes{texts[0], []string{"short", texts[1]}, map[string]int{texts[2]: 1}}
	reader := readerOf(t, notes, ticks, func(tick int) {
		if tick > 0 {
			buffers[tick%3][0]++
		}
	})
	for tick := range ticks {
		var got []string
		require.NoError(t, reader.Next(func(step *writes.Step) {
			for _, c := range step.Changes {
				got = append(got, fmt.Sprintf("%s %d %d %d", c.Path, len(c.Written), len(c.Appeared), len(c.Vanished)))
			}
		}))
		want := []string{"Notes.Title 1 0 0", "Notes.Lines[*] 1 0 0", "Notes.Counts[*] 0 1 1"}[tick%3:][:min(tick, 1)]
		require.ElementsMatch(t, want, got, tick)
	}
}
