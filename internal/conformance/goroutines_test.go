package conformance

import (
	"context"
	"io"
	"log"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// In these worlds, another goroutine keeps writing what is left out. A read of a map ends the process, and the race
// detector reports any other.

// keepWriting calls write on another goroutine until the test ends.
func keepWriting(t *testing.T, write func(i int)) {
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			write(i)
			runtime.Gosched()
		}
	})
	t.Cleanup(writer.Wait)
	t.Cleanup(stop)
}

// readInEveryWay runs every pass that reads whole values on a component or a resource, and returns the recording.
func readInEveryWay(t *testing.T, w world, name string, options ...debugcore.Option) *record.Recording {
	d := attach(t, w, options...)
	other := attach(t, w, options...)
	path := filepath.Join(t.TempDir(), "world.mdrec")
	rec, err := record.Start(d, record.Options{Path: path, Log: io.Discard})
	require.NoError(t, err)
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "changed", Where: "changed(" + name + ")"}))
	for range 20 {
		d.Tick()
		assert.Zero(t, count(t, d, "nan("+name+") || changed("+name+")"))
		_, err = d.Fingerprint()
		require.NoError(t, err)
		differences, err := debugcore.Diff(d, other, 10)
		require.NoError(t, err)
		assert.Contains(t, differences.String(), "no differences")
		_, err = d.Resources()
		require.NoError(t, err)
		inspect(t, d, w.entities()[0])
		watch(t, d, name, "")
	}
	assert.Nil(t, d.Tripwires()[0].Trip)
	require.NoError(t, rec.Close())
	r, err := record.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func recordedResources(t *testing.T, r *record.Recording) []debugcore.Value {
	past, err := r.Last()
	require.NoError(t, err)
	resources, err := past.Resources()
	require.NoError(t, err)
	return resources
}

func TestAMapThatAGoroutineWritesIsNeverRead(t *testing.T) {
	type (
		latch   struct{ Mu sync.Mutex }
		Striped struct {
			Locks [4]sync.Mutex
			Cells [4]map[int]float64
		}
		Wrapped struct {
			Inner latch
			Cells map[int]float64
		}
		tally struct {
			Total float64
			Cells map[int]float64
		}
		Owned struct {
			inbox chan int
			Cells map[int]float64
			Inner *tally
			Boxed any
			Lists []map[int]float64
			Queue []float64
		}
		Services struct {
			Rate    float64
			Striped *Striped
			Wrapped *Wrapped
			Owned   *Owned
		}
	)
	inChild(t, func() {
		onEach(t, func(t *testing.T, w world) {
			cells := map[int]float64{}
			for i := range 1000 {
				cells[i] = 1
			}
			owned := &Owned{make(chan int), cells, &tally{7, cells}, cells, []map[int]float64{cells}, []float64{8}}
			w.addResource(&Services{1, &Striped{Cells: [4]map[int]float64{cells}}, &Wrapped{Cells: cells}, owned})
			w.spawn(Position{})
			keepWriting(t, func(i int) {
				for j := range 100 {
					cells[(i+j)%2000]++
				}
			})

			resources := recordedResources(t, readInEveryWay(t, w, "Services"))
			assert.Equal(t, "<behind a lock>", text(t, resources, "Services", "Striped", "Cells"))
			assert.Equal(t, "<behind a lock>", text(t, resources, "Services", "Wrapped", "Cells"))
			assert.Equal(t, "{inbox:<chan> Cells:<possibly shared> Inner:{Total:7 Cells:<possibly shared>} "+
				"Boxed:<possibly shared> Lists:[<possibly shared>] Queue:[8]}", text(t, resources, "Services", "Owned"))

			found, err := attach(t, w).Find("nan(Services.Owned.Inner)", 0)
			require.NoError(t, err)
			assert.Equal(t, "nan does not search the numbers in Services.Owned.Inner that are possibly shared; see WithOpen", found.LeftOut)
			assert.True(t, found.Unread)
		})
	})
}

func TestASharedMapIsReadIfItIsNamedOrOpened(t *testing.T) {
	type Mailroom struct {
		Inbox chan int
		Seen  map[string]int
	}
	w := newArche()
	w.addResource(&Mailroom{Seen: map[string]int{"a": 1}})
	assert.Equal(t, 1, count(t, attach(t, w), "len(Mailroom.Seen) == 1"))
	resources, err := attach(t, w, debugcore.WithOpen(Mailroom{})).Resources()
	require.NoError(t, err)
	assert.Equal(t, `{"a":1}`, text(t, resources, "Mailroom", "Seen"))
}

func TestRecordingsCompareATypeThatIsSharedInOnePlaceOnly(t *testing.T) {
	type (
		stock struct{ Items map[int]int }
		Mill  struct {
			Done  chan int
			Stock any
		}
		Store struct{ Stock any }
	)
	past := func(items int) *debugcore.Debugger {
		w := newArche()
		w.addResource(&Mill{Stock: &stock{}})
		w.addResource(&Store{&stock{map[int]int{1: items}}})
		return lastTickOf(t, recorded(t, attach(t, w), record.Options{}))
	}
	differences, err := debugcore.Diff(past(1), past(2), 10)
	require.NoError(t, err)
	assert.Contains(t, differences.String(), "Store.Stock.Items[1]: 1 != 2")
}

func TestWhatIsLeftOutIsNotRacedOn(t *testing.T) {
	type (
		scratch struct{ N byte }
		// Each number shares an aligned word with something that is left out.
		slot struct {
			Level   float32
			Mutex   sync.Mutex
			Small   int8
			Scratch scratch
		}
		Journal struct {
			Rate   float32
			Mutex  sync.Mutex
			Number int16
			Slots  [40]slot
		}
		Desk struct {
			Logger  *log.Logger
			Inline  log.Logger
			Journal *Journal
			Slots   []slot
			Boxed   any
			Rate    float32
			Scratch scratch
		}
	)
	onEach(t, func(t *testing.T, w world) {
		desk := &Desk{Logger: log.New(io.Discard, "", 0), Journal: &Journal{Number: 3}, Slots: make([]slot, 3), Boxed: new(slot)}
		desk.Journal.Slots[39].Small = 4
		w.addResource(desk)
		for i := range 100 { // so that chunks cut through the rows
			w.spawn(Position{}, Journal{Number: int16(i)})
		}
		row := get[Journal](w, w.entities()[0])
		keepWriting(t, func(i int) {
			for _, logger := range []*log.Logger{desk.Logger, &desk.Inline} {
				logger.SetOutput(new(discarder))
				logger.Print(i)
			}
			for _, mutex := range []*sync.Mutex{&desk.Journal.Mutex, &row.Mutex} {
				mutex.Lock()
				desk.Scratch.N++
				mutex.Unlock()
			}
			for _, s := range []*slot{&desk.Slots[1], desk.Boxed.(*slot), &desk.Journal.Slots[2], &row.Slots[39]} {
				s.Mutex.Lock()
				s.Scratch.N++
				s.Mutex.Unlock()
			}
		})

		closed := debugcore.WithClosed(scratch{})
		resources := recordedResources(t, readInEveryWay(t, w, "Desk", closed))
		assert.Equal(t, "4", text(t, resources, "Desk", "Journal", "Slots", "[39]", "Small"))
		past, err := readInEveryWay(t, w, "Journal", closed).Last()
		require.NoError(t, err)
		differences, err := debugcore.Diff(past, attach(t, w, closed), 10)
		require.NoError(t, err)
		assert.Contains(t, differences.String(), "no differences")
	})
}

// discarder is io.Discard, but a logger does not know that.
type discarder struct{}

func (*discarder) Write(data []byte) (int, error) { return len(data), nil }

func TestANumberBesideALockIsStillCompared(t *testing.T) {
	type Gauge struct {
		Low   int8
		Mutex sync.Mutex
		High  float32
	}
	a, b := newArche(), newArche()
	a.spawn(Gauge{Low: 1, High: 2})
	b.spawn(Gauge{Low: 3, High: 4})
	differences, err := debugcore.Diff(attach(t, a), attach(t, b), 10)
	require.NoError(t, err)
	assert.Equal(t, "#1 Gauge.Low: 1 != 3\n#1 Gauge.High: 2 != 4", differences.String())
}
