package debugtest_test

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"os"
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
	"github.com/massdebug/massdebug/render"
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
				d.BeginSystem("Starve")
				s.step()
				d.BeginSystem("Idle")
				d.Tick()
			}
		})
	}
	assert.Contains(t, run("Health.Current < 0", 20), "tripped at tick 6, after Starve")
	assert.Empty(t, run("Health.Current < 0", 5))
	assert.Regexp(t, `(?s)tick 6.*#100.*-1`, run("Health.Current < 0", 20))
	assert.Regexp(t, `(?s)end of the test, 2 matched.*#101.*at tick 0`, run("Health.Current > 5", 0))
	assert.Contains(t, run("Health.Currant < 0", 0), `"Current"`)

	// A search of counts has no offenders.
	assert.Contains(t, run("count(Health) == 3", 0), "at the end of the test, count(Health) == 3 is true")
	tripped := run("count(Health) == 3", 1)
	assert.Contains(t, tripped, "tripped at tick 1")
	assert.NotContains(t, tripped, "offenders")
}

func TestFailOnShowsItsLineAndTheOffendersAsTheyWere(t *testing.T) {
	for ticks := range 2 { // with none, the match is found when the test ends
		var line int
		var space drawq.Space
		log := failure(t, func(t testing.TB) {
			s := newSim(300)
			d := debugtest.Attach(t, &s.world)
			space = d.Describe().Space
			_, _, line, _ = runtime.Caller(0)
			debugtest.FailOn(t, d, "Identity.ID == 399")
			for range ticks {
				d.Tick()
				s.world.RemoveEntity(s.entities[299])
			}
		})
		assert.Contains(t, log, fmt.Sprintf("FailOn at debugtest_test.go:%d: ", line+1))

		var buffer drawq.Buffer
		buffer.Sphere(drawq.Vec3{Y: 299}, space.Unit/2, drawq.Red)
		buffer.Text(drawq.Vec3{Y: 299}, "#399", drawq.Yellow)
		frame := buffer.Frame(space)
		frame.Categories = []drawq.CategoryCount{{Key: "offenders", Drawn: 1, Total: 1}}
		var want bytes.Buffer
		require.NoError(t, render.PNG(&want, render.View{
			Width: 160, Height: 100, Target: drawq.Vec3{Y: 299}, Span: 50 * space.Unit,
			Caption: fmt.Sprintf("%s at tick %d", t.Name(), ticks),
		}, &frame))
		match := regexp.MustCompile(`a picture of the offenders: (.*)`).FindStringSubmatch(log)
		require.NotNil(t, match, log)
		got, err := os.ReadFile(match[1])
		require.NoError(t, err)
		assert.Equal(t, want.Bytes(), got)
	}
}

func TestFailOnSaysWhyThereIsNoPicture(t *testing.T) {
	assert.Contains(t, failure(t, func(t testing.TB) {
		s := newSim(3)
		debugtest.FailOn(t, debugtest.Attach(t, &s.world), "nan(Position)")
		position, _, _ := s.units.Get(s.entities[1])
		position.X = float32(math.NaN())
	}), "has a finite position")
}

func TestASubtestsFailOnEndsWithIt(t *testing.T) {
	const where = "Health.Current < 0"
	var subtestLog string
	log := failure(t, func(parent testing.TB) {
		s := newSim(3)
		d := debugtest.Attach(parent, &s.world)
		debugtest.FailOn(parent, d, where)
		subtestLog = failure(t, func(subtest testing.TB) { debugtest.FailOn(subtest, d, where) })
		assert.Len(t, d.Tripwires(), 1)
		for range 10 {
			s.step()
			d.Tick()
		}
	})
	assert.Empty(t, subtestLog)
	assert.Contains(t, log, "tripped at tick 6", "the parent's own check goes on")
}
