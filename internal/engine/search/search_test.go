package search

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// spawn returns a world of n entities with one component. The i-th has the index i+1.
func spawn[T any](n int, fill func(i int, component *T)) *arche.World {
	world := arche.NewWorld(n)
	id := arche.ComponentID[T](&world)
	for i := range n {
		fill(i, (*T)(world.Get(world.NewEntity(id), id)))
	}
	return &world
}

func smallWorld(t testing.TB) *view {
	return look(t, randomWorld(rand.New(rand.NewPCG(5, 5)), 70).arche, 1, kernel.Best())
}

func TestErrorsPointAtTheirColumn(t *testing.T) {
	w := smallWorld(t)
	for _, c := range []struct {
		text    string
		column  int
		message string
	}{
		{" ", 1, "empty"},
		{"Helth.Current < 0", 1, `not registered yet; did you mean "Health"?`},
		{`Bag.Name == "世界" && Health.Currnt < 0`, 28, `did you mean "Current"?`},
		{"Wide.Speed[2] < 0", 12, "past the end"},
		{"Health.Current <", 17, "ends too early"},
		{"Health.Current = 0", 16, "write == to compare"},
		{"has(Dying) and has(Bag)", 12, "write && for and"},
		{"Bag.Name == 'abc'", 13, "double quotes"},
		{"!has(Dyng)", 6, `did you mean "Dying"?`},
		{"hass(Dying)", 1, `did you mean "has"`},
		{"has(Dying, Bag)", 1, "one argument"},
		{"Dying", 1, "write has(Dying)"},
		{"Living", 1, "write has(Living)"},
		{"Health.Max", 1, "not a condition"},
		{"Furius", 1, `did you mean "Furious"?`},
		{"Living.Furius", 1, `did you mean "Living.Furious"`},
		{"Doomed", 1, `ambiguous; write "Living.Doomed" or "Last breath.Doomed"`},
		{"state(Asleep)", 7, "there is no state"},
		{"Position > 3", 10, "compare a coordinate, or len(Position)"},
		{"Health > 3", 8, "such as Health.Current"},
		{"Bag.Name < 3", 10, "cannot compare text with a number"},
		{"Wide.Awake < true", 12, "cannot compare"},
		{"Wide.I8 == nil", 9, "cannot compare"},
		{"0 < Wide.I8 < 3", 3, "join conditions"},
		{"nan(Wide.I8)", 5, "no floating-point number"},
		{"len(Wide.I8) > 0", 5, "len needs"},
		{"alive(Health)", 7, "list of entities or a relation"},
		{"Wide.U8 & 256 != 0", 9, "does not fit"},
		{"Wide.F64 & 1 != 0", 10, "integer field"},
		{"Wide.I8 ^ 2 == 0", 9, "does not work on fields"},
		{"Wide.I8 % 0 == 0", 9, "division by zero"},
		{"Wide.I8 < 0100", 11, "write 100, or 0o100 for octal"},
		{"Wide.I8 > 100 // 2", 15, "// starts a comment"},
		{"Wide.I8 // Wide.U8 > 3", 9, "// starts a comment"},
		{"has(Flife)", 5, `did you mean "Life"`},
		{"has(FAIM)", 5, `did you mean "Aim"`},
		{"Depot.Goods[wood] > 0", 13, `write "wood" in quotes`},
		{"Depot.Goods[3] > 0", 13, "a key of Depot.Goods is a string"},
		{"Depot.Grid[Wide.I8 / 2][0] > 0", 12, "write int("},
		{"Life.Friend.Helth.Max > 0", 13, `did you mean "Health"`},
		{"Life.Friend.Clock.Tick > 0", 13, "is a resource"},
		{"Life.Friend == 7", 13, "an entity such as #42"},
		{"Life.Friend == #7 in run 2", 16, "choose that run"},
		{"sum(Position) > 0", 5, "is a vector"},
		{"sum(Clock.Tick) > 0", 5, "only one value"},
		{"sum(Bag.Path) > 0", 5, "is a vector"},
		{"max(Bag.Name) > 0", 5, "needs numbers"},
		{"max(Wide.I8) > 5 where Dying", 18, "where follows a value"},
		{"(sum(Wide.I8) / count() where Dying) > 1", 25, "inside each total"},
		{"prev(Wide.I8 where Dying) > 1", 1, "write where outside"},
		{"held(Dying, Wide.I8)", 13, "a constant from 1"},
		{"added(held(Dying, 3))", 7, "held cannot be inside"},
		{"links(Health, #3)", 7, "holds no link"},
		{"Wide.I8 < 1/0", 12, "division by zero"},
		{"Wide.I8 < 1<<65", 12, "shift"},
		{"Wide.I8 < 2i", 11, "not a number"},
		{"Wide.I8 < 1e600000000 + 1", 11, "limits of 1e-1000 and 1e1000"},
		{"Wide.I8 < 1e99999999999", 11, "limits of 1e-1000 and 1e1000"},
		{"Wide.I8 < 1e1000 * -10", 11, "limits of 1e-1000 and 1e1000"},
		{"Wide.I8 < 1e-1001", 11, "limits of 1e-1000 and 1e1000"},
		{"search.Bag.Path[0].W.X < 0", 20, `has no field "W"`},
		{"func() {}", 1, "cannot use"},
		{"not Furious", 1, "write ! for not"},
		{"Wide.I8 == Resting", 12, "WithEnum"},
		{"Bag.Name == Resting", 13, "in quotes"},
		{"#twelve", 1, "as in #42"},
		{"Wide.I32 > 1,000", 12, "without commas"},
		{"Wide.I8 > 0 where Furious", 13, "join conditions with &&"},
		{"Bag.Name == “a”", 13, "straight double quotes"},
		{"Life.Fuse > 5s", 13, "5*time.Second"},
		{`Life.Fuse > "soon"`, 13, "no duration"},
		{`Life.Born > "May"`, 13, "no time"},
		{"Life.Born > 2026", 11, "a time in quotes"},
		{"Life.Born + Life.Seen > 0", 11, "a time takes"},
		{`Life.Key == "12"`, 13, "no UUID"},
		{`Life.Host < "::1"`, 11, "== and !="},
		{`prev(Life.Host) == "home"`, 20, "no netip.Addr"},
		{`prev(Bag.Name) < "a"`, 16, "only == and !="},
		{"prev(prev(Wide.I8)) > 0", 6, "only one tick"},
		{"prev(Bag) == nil", 6, "cannot keep all"},
		{"any(Bag.Path, changed(it))", 23, "no previous value"},
		{"any(Bag.Path, added(it.X > 0))", 21, "no previous value"},
		{"any(Health, it > 0)", 5, "an array or a map"},
		{"dangling(Health)", 10, "needs an entity field"},
		{strings.Repeat("any(Bag.Path, ", 5) + "true)))))", 61, "limit of 4"},
	} {
		_, err := w.compile(c.text)
		var failure *Error
		require.ErrorAs(t, err, &failure, c.text)
		assert.Equal(t, c.column, failure.Column, c.text)
		assert.Contains(t, failure.Message, c.message, c.text)
	}
}

func TestLimits(t *testing.T) {
	w := smallWorld(t)
	awake, _ := find(t, w, "Wide.Awake", 0)
	for _, c := range []struct {
		build func(n int) string
		limit int
		past  string
	}{
		{func(n int) string { return "Wide.Awake" + strings.Repeat(" ", n-10) }, maxBytes, "limit of 4096"},
		{func(n int) string { return strings.Repeat("!", n) + "Wide.Awake" }, maxDepth, "limit of 64"},
		{func(n int) string { return strings.Repeat("(", n) + "Wide.Awake" + strings.Repeat(")", n) }, maxDepth, "limit of 64"},
		{func(n int) string { return strings.Repeat("false || (", n) + "Wide.Awake" + strings.Repeat(")", n) }, maxDepth / 2, "limit of 64"},
		{func(n int) string {
			return "Wide.Awake && 0 <= " + strings.Repeat("0 * (", n) + "Wide.U8" + strings.Repeat(")", n)
		}, maxDepth/2 - 1, "limit of 64"},
	} {
		matched, _ := find(t, w, c.build(c.limit), 0)
		assert.Equal(t, awake, matched)
		_, err := w.compile(c.build(c.limit + 1))
		assert.ErrorContains(t, err, c.past)
	}
	matched, _ := find(t, w, strings.Repeat("false || ", 400)+"Wide.Awake", 0)
	assert.Equal(t, awake, matched, "a chain is one level")
}

func TestOtherSpellings(t *testing.T) {
	w := smallWorld(t)
	for text, same := range map[string]string{
		" fhealth . CURRENT<0":                               "Health.Current < 0",
		`field("search.Wide.I8") > 1<<6`:                     "Wide.I8 > 64",
		`Wide.Mood == "Angry"`:                               "Wide.Mood == 1",
		"Wide.Mood & Angry == Angry":                         "Wide.Mood & 1 == 1",
		"Wide.I8 > 1e-1000 && Wide.I8 < 1e1000 - 1<<64":      "Wide.I8 > 0",
		"Wide.Mood & (Angry|Dying) == Angry|2":               "Wide.Mood & 3 == 3",
		"-Wide.I8 > 1/2":                                     "Wide.I8 < 0",
		"nan(0 / Wide.U8)":                                   "Wide.U8 == 0",
		`state("Last breath.Doomed")`:                        `has("Health") && Wide.Awake`,
		"Wide.Awake\r\n\n // why\n\u00a0&& Bag.Name != `\n`": "Wide.Awake && has(Bag)",
		`Life.Fuse - "1s" > 3*time.Second`:                   `Life.Fuse > "4s"`,
		`Life.Born + "5s" > "2026-01-01 00:00:05"`:           `Life.Born > "2026-01-01"`,
		"Wide.I8<-100":                                       "Wide.I8 < -100",
		"Wide.I8 < 007 // as it says":                        "Wide.I8 < 7",
		"Wide.I64 - 9223372036854775806 == 1":                "Wide.I64 == 9223372036854775807",
		"entity 1.0 || 2.0 (dead)":                           "self == 1.0 || self == 2.0",
		"Wide.U8 > max(Wide.I8) - 1 && (max(Wide.I8) where Wide.I8 < 3 || false) == 2": "Wide.U8 > 126",
		"has(living)":   "has(Health)",
		"living.doomed": "has(Health) && Wide.Awake && has(Dying)",
	} {
		matched, got := find(t, w, text, 1000)
		_, want := find(t, w, same, 1000)
		assert.Equal(t, want, got, text)
		assert.NotZero(t, matched, text)
	}
}

func TestEntityFields(t *testing.T) {
	world := spawn(4, func(int, *Aim) {})
	aim, childOf := arche.ComponentID[Aim](world), arche.ComponentID[ChildOf](world)
	live, dead := world.NewEntity(), world.NewEntity()
	arche.NewBuilder(world, childOf).WithRelation(childOf).New(live)
	world.RemoveEntity(dead)
	query := world.Query(arche.All(aim))
	for i := 0; query.Next(); i++ {
		*(*Aim)(query.Get(aim)) = []Aim{{}, {live, live}, {dead, live}, {live, dead}}[i]
	}
	w := look(t, world, 1, kernel.Best())
	for text, want := range map[string][]uint32{
		"Aim.Target == nil":                       {1},
		"Aim.Target == Aim.Owner":                 {1, 2},
		"Aim.Target != nil && !alive(Aim.Target)": {3},
		"alive(ChildOf)":                          {7},
	} {
		_, got := find(t, w, text, 10)
		assert.Equal(t, want, got, text)
	}
}

func TestNanLooksEverywhereAndEnds(t *testing.T) {
	type Node struct {
		Next  []*Node
		Stats map[string]float32
		Any   any
		Grid  [100]complex64
	}
	ring := make([]*Node, 50)
	for i := range ring {
		ring[i] = &Node{Next: ring}
	}
	chain := func(length int) (value any) {
		for value = math.NaN(); length > 1; length-- {
			value = struct{ Inner any }{value}
		}
		return value
	}
	world := spawn(6, func(i int, n *Node) {
		*n = []Node{
			{Next: ring}, {Stats: map[string]float32{"a": float32(math.Inf(1))}}, {Any: &[]float64{math.NaN()}},
			{Grid: [100]complex64{99: complex(0, float32(math.NaN()))}}, {Any: chain(9)}, {Any: chain(5000)},
		}[i]
	})
	_, got := find(t, look(t, world, 1, kernel.Best()), "nan(Node)", 10)
	assert.Equal(t, []uint32{2, 3, 4, 5, 6}, got)
}

func TestSearchesOfOnePassDoNotShareAnswers(t *testing.T) {
	type Route struct{ Stops []int }
	shared := make([]int, 5000)
	w := look(t, spawn(3, func(_ int, r *Route) { r.Stops = shared }), 1, kernel.Best())
	for text, want := range map[string]int{"any(Route.Stops, it == 0)": 3, "any(Route.Stops, it == 1)": 0} {
		matched, _, err := new(Finder).Find(&w.Snapshot, w.driver, must(Compile(w.Schema, text, 1)), 0)
		require.NoError(t, err)
		assert.Equal(t, want, matched, text)
	}
}

func TestEndlessWorkStopsAtTheDeadline(t *testing.T) {
	type Node struct {
		Next []*Node
		N    int
		Text string
		Sum  *big.Rat
	}
	ring, huge := make([]*Node, 60), new(big.Int).Lsh(big.NewInt(3), 30_000)
	node := Node{Next: ring, Text: strings.Repeat("a", 32<<20), Sum: new(big.Rat).SetFrac(huge, new(big.Int).Exp(big.NewInt(7), big.NewInt(10_000), nil))}
	for i := range ring {
		ring[i] = &node
	}
	world := spawn(kernel.BlockRows, func(_ int, n *Node) { *n = node })
	type Graph struct{ Next []*Node }
	arche.AddResource(world, &Graph{slices.Repeat(ring, 1000)})
	w := look(t, world, 1, kernel.Best())
	for _, text := range []string{
		"any(Node.Next, any(it.Next, any(it.Next, any(it.Next, it.N > Node.N))))",
		"any(Graph.Next, any(it.Next, any(it.Next, any(it.Next, it.N > 0))))",
		strings.Repeat(`contains(Node.Text, "b") || `, 100) + "false",
		strings.Repeat("Node.Sum < 0 || ", 200) + "false",
	} {
		w.driver.Deadline = time.Now().Add(20 * time.Millisecond)
		_, _, err := w.find(must(Compile(w.Schema, text, 1)), 0) // each would take many minutes
		assert.ErrorIs(t, err, scan.ErrTooSlow, text)
	}
	w.driver.Deadline = time.Time{}
	matched, _ := find(t, w, "any(Node.Next, any(Node.Next, any(Node.Next, any(Node.Next, it.N > Node.N))))", 0)
	assert.Zero(t, matched)
}

type blockCounter struct{ blocks int }

func (c *blockCounter) Narrow(*scan.Block) { c.blocks++ }

func TestNoBlockIsReadAfterTheDeadline(t *testing.T) {
	w := smallWorld(t)
	w.driver.Deadline = time.Now().Add(-time.Second)
	var counter blockCounter
	_, _, err := new(Finder).Find(&w.Snapshot, w.driver, &counter, 0)
	assert.ErrorIs(t, err, scan.ErrTooSlow)
	assert.Zero(t, counter.blocks)
}

func TestTheFirstMatchesGoByUIDThenIndex(t *testing.T) {
	const n = 70_000
	r := rand.New(rand.NewPCG(4, 4))
	for name, uidOf := range map[string]func(i int) int{
		"few":     func(int) int { return r.IntN(400) },
		"falling": func(i int) int { return -i / 7 },
		"equal":   func(int) int { return 5 },
	} {
		uids := make([]int, n)
		world := spawn(n, func(i int, identity *Identity) {
			uids[i] = uidOf(i)
			identity.ID = int64(uids[i])
		})
		want := make([]uint32, n)
		for i := range want {
			want[i] = uint32(1 + i)
		}
		slices.SortStableFunc(want, func(a, b uint32) int { return uids[a-1] - uids[b-1] })
		for _, workers := range []int{1, 3} {
			w := look(t, world, workers, kernel.Best())
			for _, limit := range []int{1, 2, 100, 5000} {
				_, hits, err := new(Finder).Find(&w.Snapshot, w.driver, nil, limit)
				require.NoError(t, err)
				require.Equal(t, want[:limit], w.indices(hits), "%s, limit %d", name, limit)
			}
		}
	}
}

func TestALongSortStopsAtTheDeadline(t *testing.T) {
	const n = 200_000
	w, list, comparisons := smallWorld(t), rand.New(rand.NewPCG(1, 1)).Perm(n), 0
	w.driver.Deadline = time.Now().Add(-time.Second)
	sortUntilDeadline(w.driver, list, func(a, b int) int { comparisons++; return a - b })
	assert.Less(t, comparisons, n)
	assert.ErrorIs(t, w.driver.CheckDeadline(), scan.ErrTooSlow)
}

func TestAnAnnouncedTypeMatchesOnceItIsThere(t *testing.T) {
	world := spawn(1, func(int, *Position) {})
	for want := range 2 {
		w := look(t, world, 1, kernel.Best())
		program, err := w.compile("Health.Current == 0 && Health.current <= Health.Max")
		require.NoError(t, err)
		assert.Len(t, program.Fields, 2)
		matched, _, err := w.find(program, 1)
		require.NoError(t, err)
		assert.Equal(t, want, matched)
		world.NewEntity(arche.ComponentID[Health](world))
	}
}

func TestWorkersAreWokenByTheBytesOfEntities(t *testing.T) {
	w := smallWorld(t)
	for text, want := range map[string]int{
		"Team.Index > 1":                       scan.KernelBytesPerWorker,
		"Clock.Tick > 0 && Team.Index > 1":     scan.KernelBytesPerWorker,
		"Team.Index > 1 && Health.Current < 0": scan.KernelBytesPerWorker / 8,
		"has(Dying)":                           scan.KernelRowsPerWorker,
		"Health.Current < 2 * Health.Max":      scan.ScalarRowsPerWorker,
	} {
		assert.Equal(t, want, must(w.compile(text)).rowsPerWorker, text)
	}
}

func TestSummaryOfEnums(t *testing.T) {
	type Unit struct {
		Mood  Mood
		Awake bool
		Kind  uint16
	}
	summarize := func(n int, path string) Summary {
		w := look(t, spawn(n, func(i int, u *Unit) { *u = Unit{Mood(i%5 - 1), i == 0, uint16(i * 3)} }), 1, kernel.Best(),
			spec.Enum{Path: "Unit.Kind", Names: []string{"First"}})
		summary, err := w.summarize("", path)
		require.NoError(t, err)
		return summary
	}
	assert.Equal(t, []ValueCount{{"Sad", 2}, {"Calm", 1}, {"Angry", 1}, {"Dying", 1}, {"3", 1}}, summarize(6, "Unit.Mood").Values)
	assert.Equal(t, []ValueCount{{"false", 5}, {"true", 1}}, summarize(6, "Unit.Awake").Values)
	assert.Len(t, summarize(maxValues, "Unit.Kind").Values, maxValues)
	tooMany := summarize(maxValues+1, "Unit.Kind")
	assert.Empty(t, tooMany.Values)
	assert.Equal(t, Bin{0, 25, 9}, tooMany.Bins[0])
}

func TestSummaryErrors(t *testing.T) {
	w := smallWorld(t)
	for _, c := range [][3]string{
		{"Livng", "Health.Max", `did you mean "Living"`},
		{"", "Health.Mx", `did you mean "Max"`},
		{"", "Bag", "not a number, a bool, a vector or text"},
		{"", "3", "reads no field"},
	} {
		_, err := w.summarize(c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}
