package record

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

func TestAPauseAddsNothingToTheCostOfATick(t *testing.T) {
	d, err := arkdebug.Attach(newWarren(1, true).world, debugcore.WithClock(func() int64 { return 1 }))
	require.NoError(t, err)
	defer d.Close()
	rec, err := Start(d, Options{})
	require.NoError(t, err)
	defer rec.Close()
	d.Tick()
	before := rec.Info().Cost
	require.Positive(t, before.Time)

	for range 20 {
		d.Tick()
	}
	after := rec.Info().Cost
	require.Equal(t, before.Ticks, after.Ticks)
	require.Equal(t, before.Time, after.Time)
}
