package debugtest_test

import (
	"strings"
	"testing"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/resource"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/record"
)

type (
	Luck  struct{ Roll uint64 }
	Rates struct{ Growth float64 }
	Net   struct{ Name string }
	Spark struct{}
)

// gambler first uses its random source at tick 500. It draws once in vain at another.
func gambler(t *testing.T, extraDraw int) debugtest.Run {
	m, tick := model.New().Seed(1), 0
	m.TPS = float64(extraDraw) // the scheduler's, which never counts
	luck := generic.NewMap1[Luck](&m.World)
	e, source := luck.New(), ecs.GetResource[resource.Rand](&m.World)
	return debugtest.Run{Debugger: debugtest.Attach(t, &m.World), Step: func() {
		if tick++; tick == extraDraw {
			source.Uint64()
		} else if tick == 500 {
			luck.Get(e).Roll = source.Uint64()
		}
	}}
}

func TestAnExtraDrawIsFoundWhenItHappens(t *testing.T) {
	divergence, err := debugtest.FirstDivergence(gambler(t, 0), gambler(t, 10), 600)
	require.NoError(t, err)
	assert.Regexp(t, `^the runs diverge at tick 10:\nresource Rand\.Source\.low: `, divergence.String())
	assert.Equal(t, 10, divergence.Tick)
	assert.NotEmpty(t, divergence.Differences.Resources)

	log := &recorder{TB: t}
	debugtest.Lockstep(log, gambler(t, 0), gambler(t, 10), 20, "Rand")
	assert.Empty(t, log.log.String())
}

func TestResourcesCountUnlessTheyAreExcluded(t *testing.T) {
	run := func(resources ...*Rates) debugtest.Run {
		world := ecs.NewWorld()
		for _, rates := range resources {
			ecs.AddResource(&world, rates)
		}
		return debugtest.Run{Debugger: debugtest.Attach(t, &world), Step: func() {}}
	}
	differences, err := debugcore.Diff(run(&Rates{1}).Debugger, run(&Rates{1.1}).Debugger, 5)
	require.NoError(t, err)
	assert.Equal(t, "resource Rates.Growth: 1 != 1.1", differences.String())
	assert.Equal(t, differences.List, differences.Resources)

	divergence, err := debugtest.FirstDivergence(run(&Rates{1}), run(), 3)
	require.NoError(t, err)
	assert.Equal(t, "the runs diverge at tick 0:\nresource Rates: present != absent", divergence.String())
	debugtest.Lockstep(t, run(&Rates{1}), run(), 3, "Rates")
}

func TestARecorderInAResourceIsNotRead(t *testing.T) {
	type Tools struct{ Recorder *record.Recorder }
	attach := func(ticks int) *debugcore.Debugger {
		world, tools := ecs.NewWorld(), new(Tools)
		ecs.AddResource(&world, tools)
		d := debugtest.Attach(t, &world)
		tools.Recorder = debugtest.Record(t, d, record.Options{})
		for range ticks {
			d.Tick()
		}
		return d
	}
	a, b := attach(1), attach(2)
	resources, err := a.Resources()
	require.NoError(t, err)
	assert.Equal(t, "{Recorder:<record.Recorder>}", resources[0].Text)
	differences, err := debugcore.Diff(a, b, 1)
	require.NoError(t, err)
	assert.Equal(t, "no differences", differences.String())
}

func TestARingIsComparedAtAnyDepth(t *testing.T) {
	type Node struct {
		Next  *Node
		Value int
	}
	attach := func(length, last int) *debugcore.Debugger {
		world, ring := ecs.NewWorld(), make([]Node, length)
		for i := range ring {
			ring[i].Next = &ring[(i+1)%length]
		}
		ring[length-1].Value = last
		ecs.AddResource(&world, &ring[0])
		return debugtest.Attach(t, &world)
	}
	for _, length := range []int{3, 30} {
		differences, err := debugcore.Diff(attach(length, 1), attach(length, 1), 5)
		require.NoError(t, err)
		assert.Equal(t, "no differences", differences.String())

		differences, err = debugcore.Diff(attach(length, 1), attach(length, 2), 5)
		require.NoError(t, err)
		assert.Equal(t, "resource Node."+strings.Repeat("Next.", length-1)+"Value: 1 != 2", differences.String())
	}
}

// party has 10,000 sparks among its guests if it is lit, and otherwise never registers the type.
func party(t *testing.T, how debugcore.Comparison, lit bool, names ...string) *debugcore.Debugger {
	world := ecs.NewWorld()
	ecs.AddResource(&world, &Rates{1})
	guests := generic.NewMap2[Net, Luck](&world)
	for _, name := range names {
		if guests.NewWith(&Net{name}, &Luck{uint64(len(name))}); lit {
			sparks := generic.NewMap2[Spark, Luck](&world)
			sparks.NewBatch(10_000)
		}
	}
	return debugtest.Attach(t, &world, debugcore.WithComparison(how))
}

func TestSkippingAndPairing(t *testing.T) {
	how := debugcore.Comparison{Skip: "has(Spark)", PairBy: "Net.Name"}
	plain := party(t, how, false, "ann", "bo")
	want, err := plain.Fingerprint()
	require.NoError(t, err)
	lit := party(t, how, true, "bo", "ann")
	got, err := lit.Fingerprint()
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Zero(t, testing.AllocsPerRun(5, func() { _, _ = lit.Fingerprint() }))

	differences, err := debugcore.Diff(plain, party(t, how, true, "cy", "ann"), 5)
	require.NoError(t, err)
	assert.Equal(t, "#1 \"cy\": absent != present\n#2 \"bo\": present != absent", differences.String())

	_, err = debugcore.Diff(lit, party(t, debugcore.Comparison{Skip: "has(Luck)"}, false), 5)
	assert.ErrorContains(t, err, "give both the same WithComparison")
	typo := debugcore.Comparison{Skip: "has(Sprak)"}
	_, err = debugcore.Diff(party(t, typo, false, "ann"), party(t, typo, true, "ann"), 5)
	assert.ErrorContains(t, err, `did you mean "Spark"`)
	_, err = party(t, debugcore.Comparison{PairBy: "Nett.Name"}, false, "ann").Fingerprint()
	assert.ErrorContains(t, err, `did you mean "Net"`)
}
