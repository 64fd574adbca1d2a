package loadgen

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/sysmem"
	"github.com/massdebug/massdebug/internal/sim"
)

var plenty = sysmem.Room{Bytes: math.MaxInt64}

func small(scene string) Config {
	c := Defaults()
	c.Scene, c.Entities = scene, 2000
	return c
}

func start(t testing.TB, c Config, options ...debugcore.Option) *harness {
	p, err := newPlan(c, plenty)
	if errors.Is(err, sim.ErrTooFewTypes) {
		t.Skip(err)
	}
	require.NoError(t, err)
	r, err := newHarness(context.Background(), p, nil, t.Output(), options...)
	require.NoError(t, err)
	t.Cleanup(r.close)
	return r
}

func TestDefaultRunFillsEveryRowAndLayer(t *testing.T) {
	r := start(t, small(sim.Battle))
	filled, drew := map[string]bool{}, map[string]bool{}
	for range r.Frames {
		r.frame()
		require.NoError(t, r.err)
		for _, row := range r.rows {
			filled[row.Key] = filled[row.Key] || row.Active > 0
		}
		for _, layer := range r.description.Layers {
			if drew[layer.Name] {
				continue
			}
			alone := r.draw
			alone.Layers, _ = parseLayers(layer.Name, r.description.Layers)
			alone.DrawPooledDimmed = false
			frame, err := r.debugger.DrawWorld(alone)
			require.NoError(t, err)
			require.Empty(t, frame.Warnings)
			drew[layer.Name] = len(frame.Items) > 0
		}
	}
	assert.Len(t, filled, 25)
	assert.Len(t, drew, 19)
	for _, names := range []map[string]bool{filled, drew} {
		for name, ok := range names {
			assert.True(t, ok, name)
		}
	}
}

var escaped []byte

func TestAllocationsAreCounted(t *testing.T) {
	wasteful := debugcore.Layer{Name: "Wasteful", Category: "Agent", Draw: debugcore.Draw(func(p *debugcore.Pen) {
		escaped = make([]byte, 64)
		p.Sphere(p.Position(), 1, drawq.Red)
	})}
	c := small(sim.Agents)
	c.Frames, c.Workers = 4, 1
	r := start(t, c, debugcore.WithLayers(wasteful))
	report := r.report(r.loop(t.Context(), nil, nil, nil), nil)
	assert.GreaterOrEqual(t, report.AllocsPerFrame, uint64(c.Budget))
	assert.EqualValues(t, 2, report.Measured)
}

func TestMemoryCheck(t *testing.T) {
	c := small(sim.Agents)
	c.Entities = 3_000_000
	roomy, err := newPlan(c, plenty)
	require.NoError(t, err)
	exact := sysmem.Room{Bytes: roomy.bytesFor(c.Entities), Source: "the cgroup limit"}
	_, err = newPlan(c, exact)
	assert.NoError(t, err)

	for _, change := range []func(*Config){
		func(c *Config) { c.Budget = 0 }, func(c *Config) { c.Pipeline = "reference" }, func(c *Config) { c.Entities++ },
	} {
		greedy := c
		change(&greedy)
		_, err = newPlan(greedy, exact)
		assert.ErrorContains(t, err, "but the cgroup limit leaves")
	}
	assert.ErrorContains(t, err, "try -entities 3000000")
}

func TestPauseAndStep(t *testing.T) {
	pace := &pacer{}
	r := start(t, small(sim.Agents), debugcore.WithControls(pace))
	pace.SetPaused(true)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		r.Serve = "as if served"
		r.loop(ctx, nil, pace, nil)
	}()
	defer func() { stop(); <-ended }()

	// tickThen returns the tick at which it acted.
	tickThen := func(act func(debugcore.Controls)) (tick int64) {
		require.NoError(t, r.debugger.Do(ctx, func(d *debugcore.Debugger) {
			tick = d.TickNumber()
			act(d.Controls())
		}))
		return tick
	}
	look := func(debugcore.Controls) {}
	assert.EqualValues(t, 0, tickThen(look))
	assert.EqualValues(t, 0, tickThen(debugcore.Controls.Step))
	assert.EqualValues(t, 1, tickThen(look))
	assert.EqualValues(t, 1, tickThen(func(c debugcore.Controls) { c.SetPaused(false) }))
	assert.Greater(t, tickThen(look), int64(1))
}

func TestSeriesIsBoundedAndKeepsItsShape(t *testing.T) {
	s := newSeries()
	assert.Zero(t, s.timing())
	for i := range time.Duration(101) {
		s.add(i)
	}
	assert.Equal(t, timing{P50: 50, P99: 99, Max: 100}, s.timing())

	s.reset()
	const n = 10 * maxSamples
	for i := range time.Duration(n) {
		s.add(i)
	}
	assert.Len(t, s.samples, maxSamples)
	assert.InEpsilon(t, n/2, int64(s.timing().P50), 0.02)
	assert.EqualValues(t, n-1, s.timing().Max)
}

func TestSoakShowsDrift(t *testing.T) {
	s := newSoak(10 * time.Second)
	for tenth := range time.Duration(100) {
		if tenth == 50 {
			escaped = make([]byte, 8<<20)
		}
		s.observe(&harness{debuggerTime: time.Millisecond * (1 + tenth/50)}, (tenth+1)*time.Second/10)
	}
	require.Len(t, s.Windows, 10)
	assert.EqualValues(t, 10, s.Windows[3].Frames)
	assert.Equal(t, time.Millisecond, s.Drift.P50)
	assert.InDelta(t, 8<<20, s.Drift.Heap, 2<<20)
	var text strings.Builder
	s.write(&text)
	assert.Contains(t, text.String(), "debugger p50 +1 ms")
}

func TestProgressStaysOnOneLine(t *testing.T) {
	var screen strings.Builder
	assert.Nil(t, newProgress(&screen))
	status := &progress{line: &cli.Line{Out: &screen, Width: func() int { return 32 }}}
	r := &harness{plan: &plan{Config: small(sim.Agents)}, frames: 7}
	status.frame(r, time.Second)
	assert.Equal(t, "\r2,000 entities, frame 7 of 200,\r", screen.String())
	screen.Reset()
	status.clear()
	assert.Equal(t, "\r"+strings.Repeat(" ", 31)+"\r", screen.String())
}

func TestRecordingCountsOnceAsTheDebuggersTime(t *testing.T) {
	for _, failOn := range []string{"", "nan(Locating.Location)"} {
		c := small(sim.Agents)
		c.EachSystem, c.Churn, c.FailOn = true, 0.1, failOn
		r := start(t, c)
		before, began := r.recorder.Status().Time, time.Now()
		r.frame()
		elapsed := time.Since(began)
		var parts time.Duration
		for p := statsPhase; p < debuggerTotal; p++ {
			parts += r.times[p].longest
		}
		assert.GreaterOrEqual(t, r.times[recordPhase].longest, r.recorder.Status().Time-before)
		assert.Equal(t, parts, r.times[debuggerTotal].longest)
		assert.LessOrEqual(t, r.times[tickPhase].longest+parts, elapsed)
	}
}

// A -watch is either refused, or draws without a warning.
func FuzzWatch(f *testing.F) {
	for _, seed := range []string{
		"Agent:Health.Current", " agent : FHealth . current ", "Agent:Locating.Location.X", "Agent:battle.Health.Current",
		"Agent:Gathering.Targets[1]", "Agent:Gathering.Targets[99999999999999999999]", "Agent:PhysicsShared.ColliderMult",
		"Host.Fx:FxConfig.Pooled", "Agent:", "Agent:Health", ":", ":.", "", "Agent:\xff.\x1b", "Agent:Health..", "a:b:c",
	} {
		f.Add(seed)
	}
	c := small(sim.Agents)
	c.Entities, c.Workers = 20, 1
	r := start(f, c)
	f.Fuzz(func(t *testing.T, watch string) {
		overlays, err := parseWatches([]string{watch})
		if err != nil {
			return
		}
		p := *r.plan
		p.overlays.Enable, p.overlays.Overlays = true, overlays
		if err := p.checkWatches(r.debugger); err != nil {
			require.NotContains(t, err.Error(), "panic")
			return
		}
		frame, err := r.debugger.DrawTextOverlays(p.overlays)
		require.NoError(t, err)
		require.Empty(t, frame.Warnings)
		for i := range frame.Items {
			require.Regexp(t, `^#\d+( [^\x00-\x1f]+)?$`, string(frame.Text(&frame.Items[i])))
		}
	})
}
