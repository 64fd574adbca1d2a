package record_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestARunDoesNotContinueATickThatItSkippedOver(t *testing.T) {
	r := newTrial(t, record.Options{Every: 5})
	require.NoError(t, r.d.AddTripwire(debugcore.Tripwire{Where: "Spot.Y > 0"}))
	r.play(6, usual, r.nudge(2, "Move")) // the trip records tick 2
	r.world.Reset()
	r.units = nil
	r.tick = 0
	r.play(5, usual, nil)

	_, err := r.rec.At(2)
	require.ErrorIs(t, err, record.ErrNoTick)
	series, err := r.rec.Series(t.Context(), "count()")
	require.NoError(t, err)
	require.Equal(t, []int64{1, 5}, series.Ticks)
}
