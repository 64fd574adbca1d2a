package record_test

import (
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// edit sets the second entity's Y while the clock stands still.
func (r *trial) edit(y float32) {
	r.d.BeginSystem("Edit")
	held[Spot](r, r.units[1]).Y = y
	r.d.Tick()
}

func requireParting(t *testing.T, a, b *trial, tick int64, system string) record.DiffResult {
	t.Helper()
	result := diff(t, a.rec.Recording, b.rec.Recording, record.DiffOptions{})
	require.NotNil(t, result.Parting, result)
	require.Equal(t, []any{tick, system}, []any{result.Parting.Tick, result.Parting.System}, result)
	return result
}

func TestDiffOfStartingStatesThatTheFirstTickMakesEqual(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
	held[Spot](b, b.units[1]).Y = 3
	for _, r := range []*trial{a, b} {
		r.play(3, usual, r.nudge(1, "Move"))
	}
	require.Equal(t, `the runs part at tick 0:
  #2 Spot.Y: 0 != 3
when they differ:
  tick 0: #2 Spot.Y: 0 != 3
how it spreads:
  tick 0: 1 entity (Spot 1)
  tick 1: equal again
  tick 3: equal again
notes:
  tick 0 is the starting state, so they differ before any system has run`, requireParting(t, a, b, 0, "").String())
	require.Nil(t, diff(t, a.rec.Between(1, 3), b.rec.Recording, record.DiffOptions{}).Parting)
}

func TestDiffPassesOverStartingStatesThatWereTakenAtOtherPoints(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, record.Options{})
	a.spawn(Serial{4})
	b.spawn(Serial{4})
	require.Nil(t, diff(t, a.play(3, usual, nil), b.play(3, usual, nil), record.DiffOptions{}).Parting)
}

func TestDiffOfAComponentThatOneRunGainsInItsFirstTick(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
	a.play(3, usual, nil)
	b.play(3, usual, func(system string) {
		if b.tick == 1 && system == "Tire" {
			b.world.Add(b.units[0], ecs.ComponentID[Spark](b.world))
		}
	})
	require.Equal(t, []string{"#1 Spark: absent != present"}, listed(t, requireParting(t, a, b, 1, "Tire")))
}

func TestDiffOfAPauseInTheLastTick(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
	a.play(3, usual, nil)
	b.play(3, usual, nil)
	b.edit(1)
	require.Equal(t, `the runs part at tick 3, in system Edit:
  #2 Spot.Y: 0 != 1
they agree in the 2 ticks from 1 to 2
how it spreads:
  tick 3: 1 entity (Spot 1)
notes:
  only B has these systems: Edit`, requireParting(t, a, b, 3, "Edit").String())
}

func TestDiffOfAPauseInOneRun(t *testing.T) {
	lasting, paused := newTrial(t, eachSystem), newTrial(t, eachSystem)
	lasting.play(5, usual, nil)
	paused.play(3, usual, nil)
	paused.edit(0.5)
	paused.play(5, usual, nil)
	requireParting(t, lasting, paused, 3, "Edit")
}

func TestATickThatIsPlayedAgainCountsAsItEnded(t *testing.T) {
	server, client := newTrial(t, eachSystem), newTrial(t, eachSystem)
	server.play(5, usual, nil)
	client.play(3, usual, nil)
	client.edit(7)
	client.edit(0)
	client.play(5, usual, nil)
	require.Nil(t, diff(t, server.rec.Recording, client.rec.Recording, record.DiffOptions{}).Parting)
}

func TestChangesBeforeCloseAreComparedOnlyIfBothRunsWereClosed(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
	a.play(3, usual, nil)
	b.play(3, usual, nil)
	b.spawn(Serial{9})
	require.NoError(t, b.rec.Stop())
	require.Nil(t, diff(t, a.rec.Recording, b.rec.Recording, record.DiffOptions{}).Parting)

	require.NoError(t, a.rec.Stop())
	result := diff(t, a.rec.Recording, b.rec.Recording, record.DiffOptions{})
	require.Equal(t, []string{"#9: absent != present"}, listed(t, result))
	require.Contains(t, result.Notes, "they are equal at the end of tick 3, and part between that and Close")
}

func TestDiffOfPausesThatTheNextTickMakesEqual(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
	for i, r := range []*trial{a, b} {
		r.play(3, usual, nil)
		r.edit(float32(1 + i))
		r.play(5, usual, r.nudge(4, "Move"))
	}
	require.Equal(t, []string{"#2 Spot.Y: 1 != 2"}, listed(t, requireParting(t, a, b, 3, "Edit")))
}
