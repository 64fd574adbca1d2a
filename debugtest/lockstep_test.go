package debugtest_test

import (
	"math"
	"sync"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/drawq"
)

func TestOneBitFlippedAtTick137(t *testing.T) {
	runs := func(t testing.TB) (a, b debugtest.Run) {
		good, bad := newSim(500), newSim(500)
		return debugtest.Run{Debugger: debugtest.Attach(t, &good.world), Step: good.step},
			debugtest.Run{Debugger: debugtest.Attach(t, &bad.world), Step: func() {
				if bad.step(); bad.ticks == 137 {
					_, _, health := bad.units.Get(bad.entities[321])
					health.Max = math.Float32frombits(math.Float32bits(health.Max) ^ 1)
				}
			}}
	}

	a, b := runs(t)
	divergence, err := debugtest.FirstDivergence(a, b, 200)
	require.NoError(t, err)
	require.NotNil(t, divergence)
	assert.Equal(t, 137, divergence.Tick)
	require.Len(t, divergence.Differences.List, 1)
	got := divergence.Differences.List[0]
	assert.Equal(t, []any{drawq.IntUID(421), "Health", "Max", "1", "1.0000001"}, []any{got.UID, got.Component, got.Field, got.A, got.B})

	lockstep := func(ticks int, exclude ...string) string {
		return failure(t, func(t testing.TB) {
			a, b := runs(t)
			debugtest.Lockstep(t, a, b, ticks, exclude...)
		})
	}
	assert.Empty(t, lockstep(136))
	assert.Regexp(t, `(?s)tick 137.*421.*Health\.Max`, lockstep(137))
	assert.Empty(t, lockstep(200, "Health"))
	assert.Contains(t, lockstep(200, "Helth"), `"Health"`)
}

func TestRunsThatAgreeSayWhatWasNotCompared(t *testing.T) {
	run := func() debugtest.Run {
		s := newSim(3)
		return debugtest.Run{Debugger: debugtest.Attach(t, &s.world, debugcore.WithClosed(Health{})), Step: s.step}
	}
	r := &recorder{TB: t}
	debugtest.Lockstep(r, run(), run(), 2)
	assert.Equal(t, "no differences\nnot compared: debugtest_test.Health is closed\n", r.log.String())
}

func TestRunsThatMayDifferBehindALockDoNotPass(t *testing.T) {
	type Ledger struct {
		sync.Mutex
		Debts map[string]int
	}
	lockstep := func(options []debugcore.Option, exclude ...string) string {
		return failure(t, func(t testing.TB) {
			run := func(debt int) debugtest.Run {
				s := newSim(3)
				arche.AddResource(&s.world, &Ledger{Debts: map[string]int{"mill": debt}})
				return debugtest.Run{Debugger: debugtest.Attach(t, &s.world, options...), Step: s.step}
			}
			debugtest.Lockstep(t, run(1), run(2), 2, exclude...)
		})
	}
	assert.Regexp(t, `(?s)cannot tell.*Ledger.Debts is behind a lock.*WithOpen`, lockstep(nil))
	assert.Regexp(t, `(?s)diverge at tick 0.*mill`, lockstep([]debugcore.Option{debugcore.WithOpen(Ledger{})}))
	assert.Empty(t, lockstep(nil, "Ledger"))
	assert.Empty(t, lockstep(nil, "Ledger.Debts"))
}

func TestLockedDataThatIsGoneByTheEndDoesNotPass(t *testing.T) {
	type Parcel struct {
		sync.Mutex
		Route string
	}
	log := failure(t, func(t testing.TB) {
		run := func(route string) debugtest.Run {
			s := newSim(3)
			parcels := generic.NewMap1[Parcel](&s.world)
			var parcel arche.Entity
			return debugtest.Run{Debugger: debugtest.Attach(t, &s.world), Step: func() {
				s.step()
				switch s.ticks {
				case 2:
					parcel = parcels.NewWith(&Parcel{Route: route})
				case 3:
					s.world.RemoveEntity(parcel)
				}
			}}
		}
		debugtest.Lockstep(t, run("north"), run("south"), 4)
	})
	assert.Regexp(t, `cannot tell.*Parcel.Route is behind a lock`, log)
}

func TestRunsThatDifferFromTheStart(t *testing.T) {
	run := func(n int) debugtest.Run {
		s := newSim(n)
		return debugtest.Run{Debugger: debugtest.Attach(t, &s.world), Step: s.step}
	}
	a := run(3)
	for extra, cut := range map[int]bool{20: false, 21: true} {
		divergence, err := debugtest.FirstDivergence(a, run(3+extra), 10)
		require.NoError(t, err)
		assert.Zero(t, divergence.Tick)
		assert.Len(t, divergence.Differences.List, 20)
		assert.Equal(t, cut, divergence.Differences.Cut)
	}

	_, err := debugtest.FirstDivergence(a, a, 1)
	assert.ErrorContains(t, err, "same debugger")
	_, err = debugtest.FirstDivergence(a, debugtest.Run{}, 1)
	assert.ErrorContains(t, err, "needs a Debugger")
	_, err = debugtest.FirstDivergence(a, run(3), -1)
	assert.ErrorContains(t, err, "-1")
}
