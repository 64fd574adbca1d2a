package record_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

func TestTheSystemsAfterAPauseLineUpInADiff(t *testing.T) {
	systems := []string{"Think", "Plan", "Move"}
	run := func(faulty string) *record.Recording {
		r := newTrial(t, eachSystem)
		r.play(2, systems, nil)
		r.d.BeginSystem("Draw")
		r.d.Tick()
		return r.play(3, systems, func(system string) {
			if system == faulty {
				r.spawn(Serial{len(system)})
			}
		})
	}
	a, b := run("Plan"), run("Think")
	require.Equal(t, systems, b.SystemsIn(3))
	require.Equal(t, "Think", diff(t, a, b, record.DiffOptions{}).Parting.System)
}
