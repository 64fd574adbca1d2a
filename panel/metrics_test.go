package panel

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// scraped returns the samples of a scrape, by their names and labels less the common prefix.
func scraped(t *testing.T, server *Server, query string) map[string]float64 {
	t.Helper()
	got := call(server.URL(), "GET /metrics"+query, "")
	require.Equal(t, http.StatusOK, got.status, got.body)
	samples := map[string]float64{}
	for line := range strings.Lines(got.body) {
		if sample, is := strings.CutPrefix(line, "massdebug_"); is {
			end := strings.LastIndexByte(sample, ' ')
			value, err := strconv.ParseFloat(strings.TrimSpace(sample[end:]), 64)
			require.NoError(t, err, line)
			require.NotContains(t, samples, sample[:end])
			samples[sample[:end]] = value
		}
	}
	return samples
}

func TestMetricsSayWhatTheDebuggerSays(t *testing.T) {
	h := newHost(t, 30, debugcore.WithPoolSource(func(string) (debugcore.PoolStats, bool) {
		return debugcore.PoolStats{FromPool: 4, Fresh: 2}, true
	}))
	var recorder *record.Recorder
	var system debugcore.SystemTime
	var trip *debugcore.Trip
	h.between(func() {
		var err error
		recorder, err = record.Start(h.d, record.Options{Log: io.Discard})
		require.NoError(t, err)
		for range 3 {
			h.d.BeginSystem("Move")
			time.Sleep(time.Millisecond)
			h.tick()
		}
		require.NoError(t, h.d.AddTripwire(debugcore.Tripwire{Name: "quiet", Where: "health.Current < 0"}))
		require.NoError(t, h.d.AddTripwire(debugcore.Tripwire{Name: "a \"b\"\\\n\xff", Where: "health.Current > 24"}))
		h.tick()
		system, trip = h.d.Systems()[0], h.d.Tripwires()[1].Trip
	})
	defer recorder.Close()
	server := serve(t, h.d)

	first := scraped(t, server, "")
	const odd = `{world="yard",tripwire="a \"b\"\\\\n\\xff"}`
	assert.Subset(t, first, map[string]float64{
		`up{world="yard"}`: 1, `paused{world="yard"}`: 1, `tick{world="yard"}`: float64(trip.Tick),
		`entities{world="yard",row="Unit",state="active"}`: 30, `entities{world="yard",row="Unit",state="pooled"}`: 0,
		`spawns{world="yard",row="Unit",from="pool"}`: 4, `spawns{world="yard",row="Unit",from="fresh"}`: 2,
		`system_seconds{world="yard",system="Move",quantile="0.5"}`: system.P50.Seconds(),
		`system_seconds{world="yard",system="Move",quantile="1"}`:   system.Max.Seconds(),
		`system_seconds_count{world="yard",system="Move"}`:          3,
		`tripwire_tripped{world="yard",tripwire="quiet"}`:           0,
		`tripwire_tripped` + odd:                                    1, `trip_tick` + odd: float64(trip.Tick), `trip_matches` + odd: 5,
		`recorder_ticks_total{world="yard"}`: 4, `recorder_failed{world="yard"}`: 0,
		`recorder_memory_bytes{world="yard"}`: float64(recorder.Status().MemoryBytes),
	})
	assert.GreaterOrEqual(t, first[`system_seconds_sum{world="yard",system="Move"}`], (system.P50 + system.Max).Seconds())
	second := scraped(t, server, "")
	for _, part := range []string{"tripwires", "viewers"} {
		name := `cost_seconds_total{world="yard",part="` + part + `"}`
		eventually(t, func() bool { return scraped(t, server, "")[name] > first[name] })
	}
	assert.Positive(t, second[`cost_seconds_total{world="yard",part="recorder"}`])
}

func TestAScrapeDoesNotWaitForAStoppedWorld(t *testing.T) {
	registry := &debugcore.Registry{}
	running := newHost(t, 3, debugcore.WithRegistry(registry))
	stopped := newHost(t, 5, debugcore.WithRegistry(registry), debugcore.WithName("stuck"))
	stopped.hang()
	recorder, err := record.Start(stopped.d, record.Options{Log: io.Discard})
	require.NoError(t, err)
	defer recorder.Close()
	server := serve(t, running.d, WithRegistry(registry))

	var samples map[string]float64
	eventually(t, func() bool { samples = scraped(t, server, "?wait=50ms"); return samples[`up{world="yard"}`] == 1 })
	assert.Subset(t, samples, map[string]float64{`up{world="stuck"}`: 0, `recorder_ticks_total{world="stuck"}`: 0})
	assert.NotContains(t, samples, `tick{world="stuck"}`)
	assert.NotContains(t, scraped(t, server, "?world=yard"), `up{world="stuck"}`)

	hasty := serve(t, stopped.d, withTimeouts(func(t *timeouts) { t.notice = time.Millisecond }))
	assert.Subset(t, scraped(t, hasty, ""), map[string]float64{`up{world="stuck"}`: 0})
	assert.Empty(t, scraped(t, serve(t, nil), ""))
}

func TestMetricsHaveThePanelsRules(t *testing.T) {
	base, _, _ := strings.Cut(serve(t, newHost(t, 1).d, WithToken("key")).URL(), "/?")
	for request, want := range map[string]answer{
		"GET /metrics":                      {status: http.StatusUnauthorized, body: "token"},
		"GET /metrics?token=key":            {status: http.StatusOK, body: "# TYPE massdebug_up gauge\n"},
		"POST /metrics?token=key":           {status: http.StatusMethodNotAllowed, body: "takes GET"},
		"GET /metrics?token=key&wait=5":     {status: http.StatusBadRequest, body: "such as 5s"},
		"GET /metrics?token=key&wait=1h":    {status: http.StatusBadRequest, body: "up to a minute"},
		"GET /metrics?token=key&wiat=1s":    {status: http.StatusBadRequest, body: "wait"},
		"GET /metrics?token=key&world=yarn": {status: http.StatusNotFound, body: "yard"},
	} {
		got := call(base, request, "")
		assert.Equal(t, want.status, got.status, request)
		assert.Contains(t, got.body, want.body, request)
	}
}

// BenchmarkScrape sets the host's part of a scrape beside the stats that it has to count.
func BenchmarkScrape(b *testing.B) {
	world := ecs.NewWorld()
	units := generic.NewMap2[serial, health](&world)
	units.NewBatch(1_000_000)
	d, err := debugcore.Attach(&world, debugcore.WithCategories(
		debugcore.Category{Key: "Unit", With: []string{"health"}, Active: debugcore.Not(debugcore.Is("serial.N", 1))}))
	require.NoError(b, err)
	defer d.Close()
	for range 1024 {
		for system := range 20 {
			d.BeginSystem(strconv.Itoa(system))
		}
		d.Tick()
	}
	b.Run("impl=stats", func(b *testing.B) {
		for b.Loop() {
			d.CollectStats(nil)
		}
	})
	b.Run("impl=scrape", func(b *testing.B) {
		for b.Loop() {
			new(worldSample).take(d)
		}
	})
}
