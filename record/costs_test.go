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

func TestEveryFileHasItsLatestCostsHoweverOftenTheyWereNoted(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	for range maxCostNotes + 5 {
		p.runUnseen(1)
		rec.NotePanic("again")
	}
	p.runUnseen(3)
	require.NoError(t, rec.Save(p.path("saved.mdrec")))
	require.NoError(t, rec.SaveRecent(p.path("recent.mdrec")))
	require.Panics(t, func() {
		defer rec.SaveOnPanic(p.path("crash.mdrec"))
		panic("once more")
	})
	for _, name := range []string{"saved.mdrec", "recent.mdrec", "crash.mdrec"} {
		require.Equal(t, p.tick, p.open(name).Info().Cost.Ticks, name)
	}
	p.runUnseen(3)
	require.NoError(t, rec.Close())
	require.Equal(t, p.tick, p.open("all.mdrec").Info().Cost.Ticks)
}
