package loop

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/parallel"
)

// node leads on in every way that a value can.
type node struct {
	Weight float64
	Next   *node
	List   []*node
	ByID   map[int]*node
	ByNode map[*node]float32
	Any    any
	Grid   []float32
	Text   string
}

// randomGraph returns a world of n entities that point into a graph of n nodes. The seed decides
// how likely each kind of reference is, so that one graph is a chain, and another a tangle in which
// most nodes share a list, a map, a grid and a text that grow with n.
func randomGraph(seed uint64, n int, lastCell float32) (*arche.World, []*node) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var odds [9]float64
	for i := range odds {
		odds[i] = []float64{0, 0.3, 1}[rng.IntN(3)]
	}
	nodes, index, weights := make([]*node, n), map[int]*node{}, map[*node]float32{}
	for i := range nodes {
		nodes[i] = &node{Weight: float64(i)}
		index[i], weights[nodes[i]] = nodes[i], 1
	}
	grid, text := append(make([]float32, 100*n), lastCell), string(make([]byte, 100*n))
	boxed, some := any(struct{ All []*node }{nodes}), func() *node { return nodes[rng.IntN(n)] }
	for _, x := range nodes {
		for kind, link := range [len(odds)]func(){
			func() { x.Next = some() },
			func() { x.List = []*node{some(), some(), x} },
			func() { x.List = nodes },
			func() { x.ByID = map[int]*node{1: some(), 2: some()} },
			func() { x.ByID = index },
			func() { x.ByNode = weights },
			func() { x.Any = some() },
			func() { x.Any = boxed },
			func() { x.Grid, x.Text = grid, text },
		} {
			if rng.Float64() < odds[kind] {
				link()
			}
		}
	}
	nodes[0].Grid = grid
	world := new(arche.NewWorld())
	mapper := generic.NewMap1[node](world)
	for _, x := range nodes {
		mapper.NewWith(x)
	}
	return world, nodes
}

// newWorld returns a world on one worker, whose walker then counts all the work of a pass.
func newWorld(t *testing.T, world *arche.World) compare.World {
	pool, err := parallel.New(1)
	require.NoError(t, err)
	source, err := snapshot.NewSource(ecs.FromArche(world), spec.Spec{}, snapshot.Code{})
	require.NoError(t, err)
	s, err := source.Take()
	require.NoError(t, err)
	return compare.World{Snapshot: &s, Driver: scan.NewDriver(pool, kernel.Best())}
}

// workOfWalkers returns what each walker does on a graph, in the units that it counts in.
func workOfWalkers(t *testing.T, seed uint64, n int) map[string]int64 {
	worldA, nodesA := randomGraph(seed, n, 0)
	worldB, nodesB := randomGraph(seed, n, 1)
	defer runtime.KeepAlive([][]*node{nodesA, nodesB})
	a, b := newWorld(t, worldA), newWorld(t, worldB)
	s, work := a.Snapshot, map[string]int64{}
	measure := func(name string, pass func() error) {
		walker := &a.Driver.Block(0, s).Walker
		before := walker.Work
		require.NoError(t, pass())
		work[name] = walker.Work - before
		a.Driver.EndPass()
	}

	measure("nan", func() error {
		program, err := search.Compile(s.Schema, "nan(node)", 1)
		require.NoError(t, err)
		matched, _, err := new(search.Finder).Find(s, a.Driver, program, 0)
		require.Zero(t, matched)
		return err
	})
	measure("fingerprint", func() error {
		_, err := compare.NewHasher(s.Schema, compare.Rules{}, 1).Fingerprint(s, a.Driver)
		return err
	})
	measure("diff", func() error {
		result, err := compare.NewPair(a, b, compare.Rules{}, compare.Rules{}).Diff(a, b, 20)
		require.NotEmpty(t, result.List)
		return err
	})

	var printer types.Printer
	printer.Allow(1 << 20)
	for row := range 20 {
		c := s.Components[0]
		require.LessOrEqual(t, len(printer.Append(nil, c.Type.At(s.Column(0, c), row), 64<<10)), 64<<10)
	}
	// Sorting small maps follows the text, which is bounded. What is left must follow the data.
	work["printing"] = int64(printer.Sorted + n)
	return work
}

func TestTenTimesTheDataIsAboutTenTimesTheWork(t *testing.T) {
	seeds := uint64(12)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			small, large := workOfWalkers(t, seed, 300), workOfWalkers(t, seed, 3000)
			for walker := range small {
				t.Logf("%s: %d, then %.1f times that", walker, small[walker], float64(large[walker])/float64(small[walker]))
				require.Positive(t, small[walker], walker)
				require.LessOrEqual(t, large[walker], 13*small[walker], walker)
			}
		})
	}
}
