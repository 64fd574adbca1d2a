package debugtest_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
)

type (
	Ledger struct {
		sync.Mutex
		Balances []float64
	}
	Bank struct {
		Rate   float64
		Ledger *Ledger
	}
	Safe struct{ Contents any }
)

func TestFailOnFailsIfItCouldNotCheck(t *testing.T) {
	const locked = "that are behind a lock; see WithOpen\nTo check private or locked values"
	for _, c := range []struct {
		where  string
		ticks  int
		option debugcore.Option
		want   string
	}{
		{where: "changed(Bank)", ticks: 2, want: "changed does not compare the parts of Bank " + locked},
		{where: "nan(Bank)", ticks: 2, want: "nan does not search the numbers in Bank " + locked},
		{where: "nan(Safe)", want: "nan does not search the numbers in Safe " + locked},
		{where: "Bank.Rate < prev(Bank.Rate)", want: "no Tick has had a previous tick"},
		{where: "changed(Bank.Rate)", ticks: 3, option: debugcore.WithClock(func() int64 { return 7 }), want: "let the clock advance"},

		{where: "Bank.Rate < prev(Bank.Rate)", ticks: 1},
		{where: "nan(Bank.Rate)"},
		{where: "nan(Bank.Ledger.Balances)", ticks: 1},
		{where: "changed(Bank)", ticks: 2, option: debugcore.WithOpen(Bank{})},
		{where: "nan(Bank) || nan(Safe)", option: debugcore.WithClosed((*Ledger)(nil))},
	} {
		log := failure(t, func(t testing.TB) {
			world, ledger := ecs.NewWorld(), &Ledger{Balances: []float64{1}}
			banks := generic.NewMap2[Bank, Safe](&world)
			banks.NewWith(&Bank{Ledger: ledger}, &Safe{ledger})
			d := debugtest.Attach(t, &world, c.option)
			debugtest.FailOn(t, d, c.where)
			for range c.ticks {
				d.Tick()
			}
		})
		if c.want == "" {
			assert.Empty(t, log, c.where)
		} else {
			assert.Contains(t, log, c.where+" could not be checked in full: ")
			assert.Contains(t, log, c.want)
		}
	}
}

type freshness uint8

func (f freshness) String() string { return []string{"Fresh", "Expired"}[f] }

func TestFailOnWaitsForANameButNotForATypo(t *testing.T) {
	type Fruit struct{ State freshness }
	run := func(where string, state freshness) func(testing.TB) {
		return func(t testing.TB) {
			world := ecs.NewWorld()
			fruits := generic.NewMap1[Fruit](&world)
			e := fruits.New()
			d := debugtest.Attach(t, &world)
			debugtest.FailOn(t, d, where)
			d.Tick()
			fruits.Get(e).State = state
			d.Tick()
			fruits.Get(e).State = 0
		}
	}
	assert.Contains(t, failure(t, run("Fruit.State == Expired", 1)), "tripped at tick 2")
	assert.Contains(t, failure(t, run("Fruit.State == Expird", 1)), `in full: no value of Fruit.State has had the name "Expird"`)

	for where, note := range map[string]string{
		"Fruit.State == Expired": "no value of Fruit.State has had",
		"self == #99":            "#99 means nothing while no entity has that UID",
	} {
		passing := &recorder{TB: t}
		run(where, 0)(passing)
		for _, cleanup := range slices.Backward(passing.cleanups) {
			cleanup()
		}
		assert.False(t, passing.failed)
		assert.Contains(t, passing.log.String(), "nothing matched "+where+", but "+note)
	}
}
