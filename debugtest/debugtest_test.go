package debugtest_test

import (
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/drawq"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	Position struct{ X, Y float32 }
	Identity struct{ ID int32 }
	Health   struct{ Current, Max float32 }
)

// sim has entities with UIDs from 100 on, which move right and lose 1 health a tick.
type sim struct {
	world    ecs.World
	units    generic.Map3[Position, Identity, Health]
	entities []ecs.Entity
	ticks    int
}

func newSim(n int) *sim {
	s := &sim{world: ecs.NewWorld()}
	s.units = generic.NewMap3[Position, Identity, Health](&s.world)
	for i := range n {
		s.entities = append(s.entities, s.units.NewWith(&Position{Y: float32(i)}, &Identity{int32(100 + i)}, &Health{float32(5 + i), 1}))
	}
	return s
}

func (s *sim) step() {
	s.ticks++
	for _, e := range s.entities {
		position, _, health := s.units.Get(e)
		position.X++
		health.Current--
	}
}

// recorder stands in for a test that is expected to fail.
type recorder struct {
	testing.TB
	log      strings.Builder
	failed   bool
	cleanups []func()
}

func (r *recorder) Logf(format string, args ...any)   { fmt.Fprintf(&r.log, format+"\n", args...) }
func (r *recorder) Errorf(format string, args ...any) { r.failed = true; r.Logf(format, args...) }
func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...); runtime.Goexit() }
func (r *recorder) Error(args ...any)                 { r.Errorf("%s", fmt.Sprint(args...)) }
func (r *recorder) Fatal(args ...any)                 { r.Fatalf("%s", fmt.Sprint(args...)) }
func (r *recorder) Failed() bool                      { return r.failed }
func (r *recorder) Cleanup(f func())                  { r.cleanups = append(r.cleanups, f) }

// failure runs a test and returns its log, or "" if it passed in silence.
func failure(t *testing.T, test func(t testing.TB)) string {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			for _, cleanup := range slices.Backward(r.cleanups) {
				cleanup()
			}
		}()
		test(r)
	}()
	<-done
	require.Equal(t, r.log.Len() > 0, r.failed, r.log.String())
	return r.log.String()
}

func requirePicture(t *testing.T, log string) {
	t.Helper()
	match := regexp.MustCompile(`a picture of the \w+: (.*)`).FindStringSubmatch(log)
	require.NotNil(t, match, log)
	file, err := os.Open(match[1])
	require.NoError(t, err)
	defer file.Close()
	_, err = png.Decode(file)
	require.NoError(t, err)
}

func TestAFailedTestShowsTheTableAndAPicture(t *testing.T) {
	log := failure(t, func(t testing.TB) {
		debugtest.Attach(t, &newSim(7).world)
		t.Fatal("the user's own check")
	})
	assert.Regexp(t, `Health +7`, log)
	requirePicture(t, log)
}

func TestAPassingTestIsSilentAndClosesTheDebugger(t *testing.T) {
	var d *debugcore.Debugger
	assert.Empty(t, failure(t, func(t testing.TB) { d = debugtest.Attach(t, &newSim(7).world) }))
	_, err := d.Find("has(Health)", 1)
	assert.ErrorIs(t, err, debugcore.ErrClosed)
}

func TestAWrongOptionStopsTheTest(t *testing.T) {
	log := failure(t, func(t testing.TB) {
		debugtest.Attach(t, &newSim(1).world, debugcore.WithUID("Identty.ID"))
		t.Error("went on")
	})
	assert.Contains(t, log, `"Identity"`)
	assert.NotContains(t, log, "went on")
}

func TestArk(t *testing.T) {
	world := ark.NewWorld()
	ark.NewMap[Position](world).NewBatch(3, &Position{})
	log := failure(t, func(t testing.TB) {
		debugtest.FailOn(t, debugtest.AttachStorage(t, arkdebug.Storage(world)), "Position.X == 0")
	})
	assert.Regexp(t, `Position +3`, log)
	requirePicture(t, log)
}

func TestFailOn(t *testing.T) {
	run := func(where string, ticks int) string {
		return failure(t, func(t testing.TB) {
			s := newSim(3)
			d := debugtest.Attach(t, &s.world)
			debugtest.FailOn(t, d, where)
			for range ticks {
				s.step()
				d.Tick()
			}
		})
	}
	assert.Empty(t, run("Health.Current < 0", 5))
	assert.Regexp(t, `(?s)tick 6.*#100.*-1`, run("Health.Current < 0", 20))
	assert.Regexp(t, `(?s)end of the test, 2 matched.*#101.*at tick 0`, run("Health.Current > 5", 0))
	assert.Contains(t, run("Health.Currant < 0", 0), `"Current"`)
}

func TestOneBitFlippedAtTick137(t *testing.T) {
	runs := func(t testing.TB) (a, b debugtest.Run) {
		good, bad := newSim(500), newSim(500)
		return debugtest.Run{Debugger: debugtest.Attach(t, &good.world), Step: good.step},
			debugtest.Run{Debugger: debugtest.Attach(t, &bad.world), Step: func() {
				if bad.step(); bad.ticks == 137 {
					_, _, health := bad.units.Get(bad.entities[321])
					health.Max = math.Float32frombits(math.Float32bits(health.Max) ^ 1)
				}
			}}
	}

	a, b := runs(t)
	divergence, err := debugtest.FirstDivergence(a, b, 200)
	require.NoError(t, err)
	require.NotNil(t, divergence)
	assert.Equal(t, 137, divergence.Tick)
	require.Len(t, divergence.Differences.List, 1)
	got := divergence.Differences.List[0]
	assert.Equal(t, []any{drawq.IntUID(421), "Health", "Max", "1", "1.0000001"}, []any{got.UID, got.Component, got.Field, got.A, got.B})

	lockstep := func(ticks int, exclude ...string) string {
		return failure(t, func(t testing.TB) {
			a, b := runs(t)
			debugtest.Lockstep(t, a, b, ticks, exclude...)
		})
	}
	assert.Empty(t, lockstep(136))
	assert.Regexp(t, `(?s)tick 137.*421.*Health\.Max`, lockstep(137))
	assert.Empty(t, lockstep(200, "Health"))
	assert.Contains(t, lockstep(200, "Helth"), `"Health"`)
}

func TestRunsThatDifferFromTheStart(t *testing.T) {
	run := func(n int) debugtest.Run {
		s := newSim(n)
		return debugtest.Run{Debugger: debugtest.Attach(t, &s.world), Step: s.step}
	}
	a := run(3)
	for extra, cut := range map[int]bool{20: false, 21: true} {
		divergence, err := debugtest.FirstDivergence(a, run(3+extra), 10)
		require.NoError(t, err)
		assert.Zero(t, divergence.Tick)
		assert.Len(t, divergence.Differences.List, 20)
		assert.Equal(t, cut, divergence.Differences.Cut)
	}

	_, err := debugtest.FirstDivergence(a, a, 1)
	assert.ErrorContains(t, err, "same debugger")
	_, err = debugtest.FirstDivergence(a, debugtest.Run{}, 1)
	assert.ErrorContains(t, err, "needs a Debugger")
	_, err = debugtest.FirstDivergence(a, run(3), -1)
	assert.ErrorContains(t, err, "-1")
}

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
	debugtest.GoldenStats(t, attachWithRows(t, newSim(3)), "testdata/v1-stats.golden")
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

func TestNothingToCompareIsAFailure(t *testing.T) {
	t.Setenv("MASSDEBUG_UPDATE", "1")
	path := filepath.Join(t.TempDir(), "empty.golden")
	assert.Contains(t, failure(t, func(t testing.TB) { debugtest.GoldenFrame(t, &drawq.Frame{}, path) }), "set Enable")
	assert.Contains(t, failure(t, func(t testing.TB) { debugtest.GoldenStats(t, nil, path) }), "nil or closed")
	assert.NoFileExists(t, path)
}
