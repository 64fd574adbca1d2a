package debugtest_test

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/system"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/modeldebug"
	"github.com/massdebug/massdebug/record"
)

func recordedSim(t testing.TB, ticks int, arm func(*debugcore.Debugger)) {
	s := newSim(3)
	d := debugtest.Attach(t, &s.world)
	debugtest.Record(t, d, record.Options{})
	arm(d)
	for range ticks {
		s.step()
		d.Tick()
	}
}

// lastTicks opens the recordings that a log names.
func lastTicks(t *testing.T, log string) (ticks []int64) {
	for _, match := range regexp.MustCompile(`run: massdebug suspects (.*)`).FindAllStringSubmatch(log, -1) {
		r, err := record.Open(strings.Trim(match[1], `'"`))
		require.NoError(t, err)
		last := r.Info().Runs[0].Last // a panic comes after that
		past, err := r.At(last)
		require.NoError(t, err)
		moved, err := past.Summarize("", "Position.X")
		require.NoError(t, err)
		require.EqualValues(t, last, moved.Min)
		require.NoError(t, r.Close())
		ticks = append(ticks, last)
	}
	return ticks
}

func TestAFailedTestSavesItsEndAndItsTrip(t *testing.T) {
	log := failure(t, func(t testing.TB) {
		recordedSim(t, 9, func(d *debugcore.Debugger) { debugtest.FailOn(t, d, "Health.Current < 0") })
	})
	require.Equal(t, []int64{9, 6}, lastTicks(t, log), log)
}

func TestAFailureAtTheEndIsSavedInEitherOrder(t *testing.T) {
	failOn := func(t testing.TB, d *debugcore.Debugger) { debugtest.FailOn(t, d, "Health.Current > 1e6") }
	recordIt := func(t testing.TB, d *debugcore.Debugger) { debugtest.Record(t, d, record.Options{}) }
	for _, calls := range [][]func(testing.TB, *debugcore.Debugger){{failOn, recordIt}, {recordIt, failOn}} {
		log := failure(t, func(t testing.TB) {
			s := newSim(3)
			d, err := debugcore.Attach(&s.world)
			require.NoError(t, err)
			t.Cleanup(func() { d.Close() })
			calls[0](t, d)
			calls[1](t, d)
			for range 3 {
				s.step()
				d.Tick()
			}
			healths := generic.NewMap1[Health](&s.world)
			healths.Get(healths.New()).Current = 2e6
		})
		require.Equal(t, []int64{3}, lastTicks(t, log), log)
		onset := firstInEnd(t, log, "Health.Current > 1e6")
		require.Equal(t, []any{true, ""}, []any{onset.Found, onset.System})
	}
}

func TestAFailureInAnEarlierCleanupIsSaved(t *testing.T) {
	log := failure(t, func(t testing.TB) {
		s := newSim(3)
		d := debugtest.Attach(t, &s.world)
		t.Cleanup(func() { t.Error("a leak") })
		debugtest.Record(t, d, record.Options{})
		s.step()
		d.Tick()
	})
	require.Equal(t, []int64{1}, lastTicks(t, log), log)
}

func firstInEnd(t *testing.T, log, where string) record.Onset {
	r, err := record.Open(regexp.MustCompile(`suspects ['"]?(.*end\.mdrec)`).FindStringSubmatch(log)[1])
	require.NoError(t, err)
	defer r.Close()
	require.Empty(t, r.Info().Damage)
	onset, err := r.First(t.Context(), where)
	require.NoError(t, err)
	return onset
}

// Starve is a system of arche-model.
type Starve struct{ health *Health }

func (s *Starve) Initialize(w *ecs.World) {
	healths := generic.NewMap1[Health](w)
	s.health = healths.Get(healths.NewWith(&Health{Current: 3}))
}
func (s *Starve) Update(*ecs.World) { s.health.Current-- }
func (*Starve) Finalize(*ecs.World) {}

func TestUnderASchedulerTheFileNamesSystems(t *testing.T) {
	const where = "Health.Current < 0"
	starve := func(steps int64) func(testing.TB) {
		return func(t testing.TB) {
			m := model.New()
			debug := &modeldebug.System{Log: io.Discard}
			m.AddUISystem(debug)
			m.AddSystem(&Starve{})
			m.AddSystem(&system.FixedTermination{Steps: steps})
			m.Initialize()
			debugtest.FailOn(t, debug.Debugger(), where)
			debugtest.Record(t, debug.Debugger(), record.Options{})
			m.Run()
		}
	}
	require.Empty(t, failure(t, starve(3)))
	onset := firstInEnd(t, failure(t, starve(6)), where)
	require.Equal(t, []any{int64(4), "Starve"}, []any{onset.Tick, onset.System})

	tooEarly := func(t testing.TB) { debugtest.FailOn(t, new(modeldebug.System).Debugger(), where) }
	require.Contains(t, failure(t, tooEarly), "the debugger is nil")
}

func TestAPassingTestLeavesNoRecording(t *testing.T) {
	require.Empty(t, failure(t, func(t testing.TB) {
		recordedSim(t, 9, func(d *debugcore.Debugger) {
			require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "expected", Where: "Health.Current < 0"}))
		})
	}))
	left, err := os.ReadDir(os.TempDir())
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestRecordSaysWhyThereIsNoRecording(t *testing.T) {
	require.Contains(t, failure(t, func(t testing.TB) {
		recordedSim(t, 0, func(*debugcore.Debugger) { t.Error("too early") })
	}), "no tick has been recorded")
	require.Contains(t, failure(t, func(t testing.TB) {
		debugtest.Record(t, debugtest.Attach(t, &newSim(1).world), record.Options{Every: -1})
	}), "starting the recorder: cannot record: option Every")
}

func TestATestThatPanicsIsSaved(t *testing.T) {
	if os.Getenv("MASSDEBUG_TEST_CHILD") != "" {
		recordedSim(t, 4, func(*debugcore.Debugger) {})
		panic("the user's own")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.artifacts", "-test.outputdir="+t.TempDir())
	child.Env = append(os.Environ(), "MASSDEBUG_TEST_CHILD=1")
	output, _ := child.CombinedOutput()
	require.Contains(t, string(output), "panic: the user's own")
	require.Equal(t, []int64{4}, lastTicks(t, string(output)), string(output))
	require.Regexp(t, `massdebug suspects .*_artifacts`, string(output))
}
