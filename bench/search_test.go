package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/bench/internal/suite"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
)

// BenchmarkAnalysis goes beyond BenchmarkSearch and BenchmarkFingerprint: to each form of search
// that takes its own path, and to the battle, whose entities are full of links. Each run is cold,
// and alternates with a cold read in place of the columns named for it.
//
//	x-floor  the median run, against the median read
func BenchmarkAnalysis(b *testing.B) {
	const warmUp, limit = 60, 100
	battle, err := sim.New(sim.Config{Scene: sim.Battle, Entities: suite.Million, Seed: 1})
	if err != nil {
		b.Skip(err)
	}
	for range warmUp {
		battle.Step()
	}
	d, err := debugcore.Attach(battle.World(), battle.Options())
	require.NoError(b, err)
	defer d.Close()

	find := func(where string) func() error {
		return func() error { _, err := d.Find(where, limit); return err }
	}
	for _, c := range []struct {
		form, column string
		run          func() error
	}{
		{"constant", "Health", find("Health.Current < 0")},
		{"two-fields", "Health", find("Health.Current > Health.Maximum")},
		{"arithmetic", "Health", find("Health.Current > 2 * Health.Maximum")},
		{"coordinate", "Locating", find("Locating.Location.Z < -1e6")},
		{"length", "Locating", find("len(Locating.Location) > 1e9")},
		{"nan", "Locating", find("nan(Locating.Location)")},
		{"byte", "Team", find("Team.Index > 1")},
		{"state", "EntityFlags", find("AgentState.Launching")},
		{"summary", "Health", func() error { _, err := d.Summarize("Agent", "Health.Current"); return err }},
		{"fingerprint", "", func() error { _, err := d.Fingerprint(); return err }},
	} {
		b.Run(fmt.Sprintf("n=%d/form=%s", suite.Million, c.form), func(b *testing.B) {
			require.NoError(b, c.run())
			ours := suite.Job{Run: func() { _ = c.run() }}
			read := suite.ReadJob(battle.World(), c.column)
			var times, floors []time.Duration
			for b.Loop() {
				times, floors = append(times, ours.Time()), append(floors, read.Time())
			}
			b.ReportMetric(float64(suite.Median(times)), "ns/op")
			b.ReportMetric(float64(suite.Median(times))/float64(suite.Median(floors)), "x-floor")
		})
	}
}
