package massdebug

import (
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// clockedShop is a shop whose host has a clock of its own.
type clockedShop struct {
	shop
	session *Session
	dir     string
	now     int64
}

func newClockedShop(t *testing.T, tickOf func(now int64) int64) *clockedShop {
	p := &clockedShop{shop: shops["ark"](), dir: t.TempDir()}
	clock := debugcore.WithClock(func() int64 { return tickOf(p.now) })
	p.session = start(t, p.shop, Config{Dir: p.dir, Options: []debugcore.Option{clock}})
	return p
}

func inTicks(now int64) int64 { return now }

func (p *clockedShop) run(ticks int) {
	for range ticks {
		p.now++
		p.trade(p.session, 1)
	}
}

func (p *clockedShop) reset() {
	world := p.world.(*ark.World)
	world.Reset()
	ark.NewMap[Stock](world).NewEntity(&Stock{}) // it gets the handle of the old entity
}

func TestAPanicHasTheTickOfTheHostsClock(t *testing.T) {
	for name, c := range map[string]struct {
		jump func(p *clockedShop)
		run  int
		tick int64
	}{
		"next":     {func(p *clockedShop) { p.now++ }, 1, 11},
		"not yet":  {func(*clockedShop) {}, 1, 11},
		"ahead":    {func(p *clockedShop) { p.now = 50 }, 1, 50},
		"rollback": {func(p *clockedShop) { p.now = 6 }, 2, 6},
		"reset":    {func(p *clockedShop) { p.reset() }, 2, 11},
		"restart":  {func(p *clockedShop) { p.reset(); p.now = 1 }, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := newClockedShop(t, inTicks)
			p.run(10)
			c.jump(p)
			require.Panics(t, func() {
				defer p.session.Close()
				p.oversell(p.session, "sold out")
			})
			r := openOnly(t, p.dir)
			onset, err := r.First(t.Context(), "Stock.Count < 0")
			require.NoError(t, err)
			require.Equal(t, []any{c.tick, "Sell"}, []any{onset.Tick, onset.System})
			runs := r.Info().Runs
			require.Len(t, runs, c.run)
			require.Equal(t, c.tick-1, runs[c.run-1].Marks[0].Tick)
		})
	}
}

func TestATickOfADayClockEndsWithTheDay(t *testing.T) {
	p := newClockedShop(t, func(now int64) int64 { return (now + 3) / 4 })
	p.run(10)
	p.stock().Count = -1 // after the last Tick, so no tick ends with it
	require.NoError(t, p.session.Recorder().Stop())

	series, err := p.session.Recorder().Series(t.Context(), "max(Stock.Count)")
	require.NoError(t, err)
	require.Equal(t, []int64{1, 2, 3}, series.Ticks)
	require.Equal(t, []float64{4, 8, 10}, series.Lines[0].Values)
	onset, err := p.session.Recorder().First(t.Context(), "Stock.Count < 0")
	require.NoError(t, err)
	require.Equal(t, []any{true, int64(3)}, []any{onset.Found, onset.Tick})
}

func TestWhatFollowsARecoveredPanicIsNotThatSystemsWork(t *testing.T) {
	p := newClockedShop(t, inTicks)
	p.run(2)
	func() {
		defer func() { p.session.Recorder().NotePanic(recover()) }()
		p.oversell(p.session, "sold out")
	}()
	p.stock().Count = 100
	p.run(2)

	history, err := p.session.Recorder().Between(3, 3).History(t.Context(), "2.0", "Stock.Count")
	require.NoError(t, err)
	repair := history.Changes[2]
	require.Equal(t, []string{debugcore.OutsideSystems, "-5", "100"}, []string{repair.System, repair.Old, repair.New})
}
