package debugtest_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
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
	for _, match := range regexp.MustCompile(`run: massdebug open (.*)`).FindAllStringSubmatch(log, -1) {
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
	require.Regexp(t, `massdebug open .*_artifacts`, string(output))
}
