package record_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// rollBack restores the world of an earlier tick, in which no fault was planted.
func (r *trial) rollBack(tick int64) {
	r.tick = tick
	for _, e := range r.units {
		*held[Spot](r, e) = Spot{X: float32(tick)}
		*held[Vigor](r, e) = Vigor{10 - int(tick)}
	}
}

func TestTheFirstTickAfterARollbackLooksBackAtTheTickThatWasRestored(t *testing.T) {
	r := newTrial(t, eachSystem)
	r.play(10, usual, nil)
	r.rollBack(7)
	r.play(12, usual, r.nudge(8, "Tire"))
	for _, where := range []string{"changed(Spot.Y)", "Spot.Y > 0"} {
		onset, err := r.rec.First(t.Context(), where)
		require.NoError(t, err)
		require.Equal(t, []any{2, int64(8), "Tire", false}, []any{onset.Run, onset.Tick, onset.System, onset.Earlier}, where)
	}
	onset, err := r.rec.First(t.Context(), "Spot.X < prev(Spot.X)")
	require.NoError(t, err)
	require.False(t, onset.Found, "the ticks that were taken back are no previous tick")
}

func TestARollbackToTheLastRecordedTickContinuesIt(t *testing.T) {
	r := newTrial(t, record.Options{Every: 4})
	r.play(7, usual, nil)
	r.rollBack(4)
	r.play(8, usual, nil)
	series, err := r.rec.Series(t.Context(), "#1 Spot.X")
	require.NoError(t, err)
	require.Equal(t, []record.Line{{Name: "#1 Spot.X", Values: []float64{4, 5, 8}, Texts: []string{"4", "5", "8"}}}, series.Lines)
}
