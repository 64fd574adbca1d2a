package suspects_test

import (
	"fmt"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// With the race detector, this also checks which rules may run beside the others.
func TestTheSuspectsDoNotDependOnTheWorkers(t *testing.T) {
	const crowd = 4200 // enough for each step to be divided
	a := newAbbey(t, 1, eachSystem)
	grains := ark.NewMap1[Grain](a.World)
	grains.NewBatch(crowd, &Grain{})
	var systems []system
	for i, bug := range bugs {
		if bug.rule == "leak" || bug.rule == "dangling link" {
			continue // these remove monks that the others need
		}
		systems = append(systems, system{fmt.Sprint("Work", i), func(a *abbey) {
			a.isBuggy = a.tick == 50+i%3
			bug.run(a)
			for q := ark.NewFilter1[Grain](a.World).Query(); q.Next(); {
				q.Get().Days++
			}
		}})
	}
	a.run(60, never, systems...)
	require.NoError(t, a.recorder.Close())

	var answers []record.Suspects
	for _, workers := range []int{1, 2, 5} {
		recording, err := record.Open(a.path, debugcore.WithWorkers(workers))
		require.NoError(t, err)
		answers = append(answers, hunt(t, recording, record.SuspectOptions{}))
		require.NoError(t, recording.Close())
	}
	require.GreaterOrEqual(t, len(answers[0].List), 3)
	require.Equal(t, answers[0], answers[1])
	require.Equal(t, answers[0], answers[2])
}

type Grain struct{ Days int32 }
