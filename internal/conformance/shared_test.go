package conformance

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// These are worlds that took seconds when a value was read once for each reference to it. How the
// work grows is counted in the engine's own tests; here the answers must be right, and arrive.

func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func scaled(n int) int {
	if testing.Short() {
		return n / 20
	}
	return n
}

func TestAGraphWhoseNodesPointBackToIt(t *testing.T) {
	type (
		Node struct {
			ID    int
			Graph any
		}
		Graph struct{ Nodes map[int]*Node }
	)
	w, graph := newArche(), &Graph{map[int]*Node{}}
	for id := range scaled(100_000) {
		graph.Nodes[id] = &Node{id, graph}
	}
	w.addResource(graph)
	var resources []debugcore.Value
	d := attach(t, w)
	assert.Less(t, allocated(func() { resources, _ = d.Resources() }), uint64(32<<20))
	assert.Equal(t, "99", text(t, resources, "Graph", "Nodes", "[99]", "ID"))
	assert.True(t, strings.HasPrefix(resources[0].Text, "{Nodes:{0:{ID:0 Graph:Graph{Nodes:{0:"), resources[0].Text[:50])
}

func TestHugeMapsAreSortedOnceOrNotAtAll(t *testing.T) {
	type (
		cell  struct{ X, Y int }
		Cells map[cell]float32
		Twin  map[cell]float32
		Keyed map[*cell]bool
	)
	if testing.Short() {
		t.Skip("it fills a map of a million cells")
	}
	w, cells, keyed := newArche(), Cells{}, Keyed{}
	for i := range 1_000_000 {
		if cells[cell{i / 1000, i % 1000}] = 1; i < 100_000 {
			keyed[&cell{X: i}] = true
		}
	}
	e, d := spawnOne(t, w, keyed)
	w.addResource(&cells)
	w.addResource(new(Twin(cells)))

	resources, err := d.Resources()
	require.NoError(t, err)
	assert.Equal(t, "1", text(t, resources, "Cells", "[(0, 99)]"))
	assert.Equal(t, "{… 1000000 entries}", text(t, resources, "Twin"), "one call sorts only so much")
	assert.Equal(t, "{… 1000000 entries}", shown(t, d, "Cells", "Value"))
	assert.Equal(t, "true", text(t, inspect(t, d, e).Components, "Keyed", "[(0, 0)]"))
}

type (
	Terrain struct{ Heights *[]float32 }
	Payload struct{ Value any }
)

// onAGrid gives each entity a relation table of its own, and a pointer to one grid.
func onAGrid(w world) []float32 {
	grid := make([]float32, scaled(1_000_000))
	for i, parent := range crowd(w, scaled(1000)) {
		w.setParent(w.spawn(Identity{int32(-i)}, Terrain{&grid}), parent)
	}
	return grid
}

func TestAGridThatEveryEntityPointsTo(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		first, second := newWorld(), newWorld()
		onAGrid(first)
		grid, a, b := onAGrid(second), attach(t, first, byIdentity), attach(t, second, byIdentity)
		assert.Zero(t, count(t, b, "nan(Terrain)"))
		assert.Equal(t, fingerprint(t, a), fingerprint(t, b))

		grid[len(grid)-1] = float32(math.NaN())
		assert.Equal(t, scaled(1000), count(t, b, "nan(Terrain)"))
		var differences debugcore.Differences
		assert.Less(t, allocated(func() { differences, _ = debugcore.Diff(a, b, 1000) }), uint64(4<<20))
		require.Len(t, differences.List, 1, "the grid has one owner")
		for _, d := range differences.List {
			require.Equal(t, fmt.Sprintf("Heights[%d] 0 NaN", len(grid)-1), fmt.Sprint(d.Field, " ", d.A, " ", d.B))
		}
	})
}

func TestAMeshThatEntitiesPointInto(t *testing.T) {
	type (
		Patch struct {
			Height     float64
			Neighbours [4]*Patch
		}
		OnPatch struct{ *Patch }
	)
	const side = 100
	w, mesh := newArk(), make([]Patch, side*side)
	for i := range mesh {
		for k, step := range []int{1, -1, side, -side} {
			mesh[i].Neighbours[k] = &mesh[(i+step+len(mesh))%len(mesh)]
		}
	}
	for i := range scaled(100_000) {
		w.spawn(OnPatch{&mesh[i%len(mesh)]})
	}
	d := attach(t, w)
	before := fingerprint(t, d)
	assert.Zero(t, count(t, d, "nan(OnPatch)"))
	mesh[7].Height = math.NaN()
	assert.NotEqual(t, before, fingerprint(t, d))
	assert.GreaterOrEqual(t, count(t, d, "nan(OnPatch)"), 5, "that patch and its neighbours")
}

func TestALargeValueInAnInterfaceIsNotCopied(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		shared := any([50_000]float64{49_999: math.Inf(1)})
		for range 2000 {
			w.spawn(Payload{shared})
		}
		d := attach(t, w)
		assert.Less(t, allocated(func() {
			assert.Equal(t, 2000, count(t, d, "nan(Payload)"))
			fingerprint(t, d)
		}), uint64(1<<20))
	})
}

func TestADiffOfEqualUIDsTakes64BytesAPair(t *testing.T) {
	n := scaled(200_000)
	var debuggers []*debugcore.Debugger
	for side := range 2 {
		w := newArk()
		for i := range n {
			w.spawn(Identity{7}, Health{Current: float32((i+side*1000)%n) + float32(side*(i/(n-1)))/2})
		}
		debuggers = append(debuggers, attach(t, w, byIdentity, debugcore.WithWorkers(2)))
	}
	var differences debugcore.Differences
	assert.Less(t, allocated(func() { differences, _ = debugcore.Diff(debuggers[0], debuggers[1], 10) }), uint64(64*n+1<<19))
	assert.Equal(t, "#7 Health.Current: 999 != 999.5", differences.String())
}

func TestADiffOfMapsThatDifferEverywhereKeepsFewKeys(t *testing.T) {
	type Cells map[int]int
	var debuggers []*debugcore.Debugger
	n := scaled(200_000)
	for side := range 2 {
		cells := Cells{}
		for i := range n {
			cells[i] = side
		}
		_, d := spawnOne(t, newArk(), cells)
		debuggers = append(debuggers, d)
	}
	var differences debugcore.Differences
	diff := func() { differences, _ = debugcore.Diff(debuggers[0], debuggers[1], 3) }
	diff() // the first call also allocates what does not grow with the maps
	// An entry costs a hash and its key's text on each side. That is 55 to 110 bytes, depending on how full the hash
	// table is and on the race detector. To keep every entry would take several times the limit.
	const maxBytesPerEntry = 200
	assert.Less(t, allocated(diff)/uint64(n), uint64(maxBytesPerEntry))
	assert.Regexp(t, `(?s)Cells\[0\]: 0 != 1.*Cells\[1\].*Cells\[10\]: 0 != 1\nand more$`, differences.String())
}

func TestAtomicNumbersAndWrappedErrorsAreRead(t *testing.T) {
	type Job struct {
		Done atomic.Int64
		Err  error
	}
	w, job := newArche(), &Job{Err: fmt.Errorf("no route: %w", io.EOF)}
	job.Done.Store(7)
	w.addResource(job)
	resources, err := attach(t, w).Resources()
	require.NoError(t, err)
	assert.Equal(t, `{Done:7 Err:wrapError{msg:"no route: EOF" err:errorString{s:"EOF"}}}`, text(t, resources, "Job"))
}

func TestASearchSaysWhichNumbersItLeftOut(t *testing.T) {
	type (
		guarded struct {
			mu   sync.Mutex //nolint:unused // it is what the rule looks for
			Load []float64
		}
		Engine struct {
			Mass  float64
			Stats *guarded
		}
	)
	_, d := spawnOne(t, newArche(), Engine{Stats: &guarded{Load: []float64{math.NaN()}}})
	found, err := d.Find("nan(Engine)", 0)
	require.NoError(t, err)
	assert.Equal(t, "nan does not search the numbers in Engine that are behind a lock; see WithOpen", found.LeftOut)
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "nan", Where: "nan(Engine)"}))
	assert.Equal(t, found.LeftOut, d.Tripwires()[0].LeftOut)
}
