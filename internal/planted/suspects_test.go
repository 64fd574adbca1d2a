package planted

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

var heldOut = flag.Bool("held-out", false, "score the half that the rules were not tuned on")

func scoreSuspects(t *testing.T, dir string, half Half, learns bool) Report {
	report, err := Score(dir, half, func(path, healthy string) ([]Lead, error) {
		var options record.SuspectOptions
		if learns {
			options.Against = open(t, healthy)
		}
		found, err := open(t, path).Suspects(t.Context(), options)
		var leads []Lead
		for _, s := range found.List {
			leads = append(leads, Lead{Tick: s.Tick, System: s.System, Text: s.Text})
		}
		return leads, err
	})
	require.NoError(t, err)
	return report
}

// A change to the rules must not lose ground on the tuning half. With -v, this prints what there is to tune on.
func TestSuspectsOnTheTuningHalf(t *testing.T) {
	if testing.Short() {
		t.Skip("it records over a hundred runs")
	}
	report := scoreSuspects(t, t.TempDir(), Tuning, false)
	t.Log(report)
	assert.GreaterOrEqual(t, report.Found(), 61)
	for _, run := range report.Healthy {
		assert.LessOrEqual(t, len(run.Leads), 3, "%s with seed %d", run.World, run.Seed)
	}
}

// This gives the figures of docs/reference/suspects.md. No bound is set on them, since a bound would be tuned to.
func TestSuspectsOnTheHeldOutHalf(t *testing.T) {
	if !*heldOut {
		t.Skip("run it with -held-out -v")
	}
	dir := t.TempDir()
	t.Log("alone:", scoreSuspects(t, dir, HeldOut, false))
	t.Log("against a healthy run:", scoreSuspects(t, dir, HeldOut, true))
}
