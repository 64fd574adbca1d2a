package debugcore_test

import (
	"context"
	"math"
	"sync"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

type (
	ledger struct {
		mutex sync.Mutex
		ByDay map[int]float64
	}
	gauge struct {
		*sync.RWMutex
		Level   float64
		History []float64
	}
	// Accounts reaches shared data in every way that a value can.
	Accounts struct {
		Direct *ledger
		Boxed  any
		Listed []*ledger
		Keyed  map[string]*ledger
		Cache  *sync.Map
		Scope  context.Context
		Gauge  gauge
	}
)

// newAccounts has a NaN, and a number of its own, in each place that must not be read.
func newAccounts(t *testing.T, own float64) (*debugcore.Debugger, *Accounts) {
	type key struct{}
	shared := &ledger{ByDay: map[int]float64{-1: math.NaN(), -2: own}}
	world := new(arche.NewWorld())
	mapper := generic.NewMap1[Accounts](world)
	accounts := mapper.Get(mapper.NewWith(&Accounts{
		shared, shared, []*ledger{shared}, map[string]*ledger{"a": shared}, &sync.Map{},
		context.WithValue(t.Context(), key{}, shared.ByDay), gauge{History: []float64{math.NaN(), own}},
	}))
	accounts.Cache.Store(own, math.NaN())
	return attach(t, world), accounts
}

func TestWhatIsBehindALockIsNeitherSearchedNorCompared(t *testing.T) {
	a, accounts := newAccounts(t, 1)
	b, _ := newAccounts(t, 2)
	const locked = "\nnot compared: debugcore_test.Accounts.Keyed is possibly shared; " +
		"debugcore_test.gauge.History is behind a lock; debugcore_test.ledger.ByDay is behind a lock"
	matched := func(where string) int {
		found, err := a.Find(where, 0)
		require.NoError(t, err)
		return found.Matched
	}
	differences := func() string {
		list, err := debugcore.Diff(a, b, 10)
		require.NoError(t, err)
		return list.String()
	}
	assert.Equal(t, 1, matched("nan(Accounts.Direct.ByDay)"), "a named field is read")
	_, err := a.Find("nan(Accounts.Direct)", 0)
	require.ErrorContains(t, err, "behind a lock")

	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for day := 0; ctx.Err() == nil; day++ {
			accounts.Direct.mutex.Lock()
			accounts.Direct.ByDay[day%1000]++
			accounts.Direct.mutex.Unlock()
		}
	})
	want, err := b.Fingerprint()
	require.NoError(t, err)
	for range 100 {
		got, err := a.Fingerprint()
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, "no differences"+locked, differences())
		require.Zero(t, matched("nan(Accounts)"))
	}

	accounts.Gauge.Level = math.Inf(1)
	assert.Equal(t, 1, matched("nan(Accounts)"), "a number beside a lock is read")
	assert.Equal(t, "#1 Accounts.Gauge.Level: +Inf != 0"+locked, differences())
}
