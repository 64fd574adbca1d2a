package debugtest_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/drawq"
)

// everyShape is a frame that uses every part of the golden format.
func everyShape() *drawq.Frame {
	var b drawq.Buffer
	at, x, y := drawq.Vec3{X: 1, Y: -0.1, Z: 3e20}, drawq.Vec3{X: 1}, drawq.Vec3{Y: 1}
	b.Begin(drawq.IntUID(-5), 0, 1)
	b.Sphere(at, 2, drawq.Red)
	b.Line(at, x, drawq.Green)
	b.Arrow(at, y, drawq.Blue)
	b.Begin(drawq.UintUID(math.MaxUint64), 1, 2)
	b.CircleIn(at, x, y, 3, drawq.Cyan)
	b.Capsule(at, y, 1, 5, drawq.Silver)
	b.Sector(at, 4, 0.5, 1.5, drawq.Color{R: 1, G: 2, B: 3, A: 4})
	b.Text(at, "a \"b\"\n战\xff", drawq.Yellow)
	frame := b.Frame(drawq.Space{})
	frame.Categories = []drawq.CategoryCount{{Key: "A", Drawn: 1, Total: 9, Cut: true, Dropped: 2}, {Key: "B b", Drawn: 1, Total: 1, Panics: 3}, {Key: "Idle"}}
	frame.Warnings = []drawq.Warning{{Kind: drawq.CallbackPanic, Category: "B b", Count: 3, Detail: "free to change"}}
	return &frame
}

func attachWithRows(t testing.TB, s *sim) *debugcore.Debugger {
	return debugtest.Attach(t, &s.world,
		debugcore.WithCategories(debugcore.Category{Key: "Unit", With: []string{"Health"}, Hosted: "Identity.ID", Active: debugcore.Not(debugcore.Is("Identity.ID", 100))}),
		debugcore.WithPoolSource(func(key string) (debugcore.PoolStats, bool) {
			return debugcore.PoolStats{FromPool: 4, Fresh: 5}, key == "Unit"
		}))
}

// Users have files like these. Never update them: a release that fails here needs a new version.
func TestVersion1FilesStillMatch(t *testing.T) {
	t.Setenv("MASSDEBUG_UPDATE", "")
	debugtest.GoldenFrame(t, everyShape(), "testdata/v1-frame.golden")
	warned := everyShape()
	warned.Warnings = append(warned.Warnings, drawq.Warning{Kind: drawq.Unplaced, Count: 1}, drawq.Warning{Kind: drawq.LostDetail}, drawq.Warning{Kind: drawq.RepeatedUID})
	debugtest.GoldenFrame(t, warned, "testdata/v1-frame.golden")
	debugtest.GoldenStats(t, attachWithRows(t, newSim(3)), "testdata/v1-stats.golden")
}

func TestAWorldThatCannotBeReadWritesNoGoldenFile(t *testing.T) {
	t.Setenv("MASSDEBUG_UPDATE", "1")
	path := filepath.Join(t.TempDir(), "stats.golden")
	assert.Contains(t, failure(t, func(t testing.TB) {
		s := newSim(1)
		d := debugtest.Attach(t, &s.world)
		*s = sim{world: ecs.NewWorld()}
		debugtest.GoldenStats(t, d, path)
	}), "there are no stats to compare: ")
	assert.NoFileExists(t, path)
}

func TestAGoldenFilesLife(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "stats.golden")
	check := func(entities int, update string) string {
		t.Setenv("MASSDEBUG_UPDATE", update)
		return failure(t, func(t testing.TB) { debugtest.GoldenStats(t, debugtest.Attach(t, &newSim(entities).world), path) })
	}
	rewrite := func(from, to string) string {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text := strings.ReplaceAll(string(data), from, to)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		return text
	}

	assert.Contains(t, check(3, ""), "does not exist: to write it, run the test with MASSDEBUG_UPDATE=1")
	assert.Contains(t, check(3, "please"), "want 1 or 0")
	assert.NoFileExists(t, path)
	assert.Empty(t, check(3, "1"))
	assert.Empty(t, check(3, "0"))
	assert.Regexp(t, `(?s)- "All" total=3 .*\+ "All" total=4 `, check(4, ""))
	assert.Empty(t, check(4, "1"))
	rewrite("\n", "\r\n")
	assert.Empty(t, check(4, ""), "a checkout on Windows")
	rewrite("\r\n", " \t\r\n \n  ")
	rewrite("massdebug", "\ufeffmassdebug")
	assert.Empty(t, check(4, ""), "a byte-order mark, and spaces around lines")
	assert.Contains(t, check(5, ""), "differs")
	rewrite("\ufeff", "\xff\xfe")
	assert.Contains(t, check(4, "1"), "save it as UTF-8")
	rewrite("\xff\xfe", "")

	rewrite("stats v1", "stats v2")
	assert.Contains(t, check(4, ""), "use a later one")
	foreign := rewrite("massdebug", "my notes")
	assert.Contains(t, check(4, "1"), "not a golden stats file")
	assert.Equal(t, foreign, rewrite("", ""))
}

func TestGoldenFrameNoticesEveryChange(t *testing.T) {
	t.Setenv("MASSDEBUG_UPDATE", "")
	for want, change := range map[string]func(*drawq.Frame){
		"radius=2.0000002":  func(f *drawq.Frame) { f.Items[0].Radius = math.Nextafter32(2, 3) },
		"total=10":          func(f *drawq.Frame) { f.Categories[0].Total++ },
		"- warning":         func(f *drawq.Frame) { f.Warnings = nil },
		"the order changed": func(f *drawq.Frame) { slices.Reverse(f.Items) },
		"+ … and 4 more":    func(f *drawq.Frame) { f.Items = slices.Repeat(f.Items, 3) },
	} {
		frame := everyShape()
		change(frame)
		log := failure(t, func(t testing.TB) { debugtest.GoldenFrame(t, frame, "testdata/v1-frame.golden") })
		assert.Contains(t, log, want)
		requirePicture(t, log)
	}
}

func TestAGoldenFrameSeesTheLastOfManyEntities(t *testing.T) {
	path := filepath.Join(t.TempDir(), "frame.golden")
	check := func(update string, budget int, lastX float32) string {
		t.Setenv("MASSDEBUG_UPDATE", update)
		return failure(t, func(t testing.TB) {
			type Position struct{ X, Y float32 }
			world := ecs.NewWorld()
			id := ecs.ComponentID[Position](&world)
			var last ecs.Entity
			for range 300 {
				last = world.NewEntity(id)
			}
			(*Position)(world.Get(last, id)).X = lastX
			settings := debugcore.DefaultDrawSettings()
			settings.Enable = true
			settings.MaxCountPerCategory = budget
			frame, err := debugtest.Attach(t, &world, debugcore.WithUnit(1)).DrawWorld(settings)
			require.NoError(t, err)
			debugtest.GoldenFrame(t, &frame, path)
		})
	}
	const cut = `the budget left entities out: only 200 of the 300 in "All" are drawn`
	assert.Contains(t, check("1", 200, 1), cut)
	assert.NoFileExists(t, path)
	assert.Empty(t, check("1", 0, 1))
	assert.Empty(t, check("", 0, 1))
	assert.Contains(t, check("", 0, 2), "+ #300 ")
	assert.Contains(t, check("1", 200, 1), cut)
	assert.Empty(t, check("", 0, 1), "the file is left alone")
}

func TestAFileThatIsCutPassesAndSaysSo(t *testing.T) {
	t.Setenv("MASSDEBUG_UPDATE", "")
	r := &recorder{TB: t}
	debugtest.GoldenFrame(r, everyShape(), "testdata/v1-frame.golden")
	assert.False(t, r.failed)
	assert.Contains(t, r.log.String(), `only 1 of the 9 in "A" are drawn`)
}

func TestNothingToCompareIsAFailure(t *testing.T) {
	t.Setenv("MASSDEBUG_UPDATE", "1")
	path := filepath.Join(t.TempDir(), "empty.golden")
	assert.Contains(t, failure(t, func(t testing.TB) { debugtest.GoldenFrame(t, &drawq.Frame{}, path) }), "set Enable")
	assert.Contains(t, failure(t, func(t testing.TB) { debugtest.GoldenStats(t, nil, path) }), "nil or closed")
	assert.NoFileExists(t, path)
}
