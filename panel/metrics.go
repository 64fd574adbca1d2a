package panel

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/query"
	"github.com/massdebug/massdebug/record"
)

// maxScrapeWait is the largest value of the "wait" parameter.
const maxScrapeWait = time.Minute

// serveMetrics answers a scrape by Prometheus.
func (h *Handler) serveMetrics(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		writeError(w, r, statusErrorf(http.StatusMethodNotAllowed, "/metrics takes GET, not %.20s", r.Method))
		return
	}
	metrics := newRoute("GET", "metrics", []string{"wait"}, scrape)
	if err := h.serveRoute(metrics, "", w, r); err != nil {
		writeError(w, r, err)
	}
}

// scrape samples all worlds concurrently, so that the timeouts of stopped worlds do not add up.
func scrape(r *request) (object, error) {
	wait, err := r.scrapeWait()
	if err != nil {
		return nil, err
	}
	worlds := r.handler.worlds()
	if r.Form.Get("world") != "" {
		world, err := r.world()
		if err != nil {
			return nil, err
		}
		worlds = []*debugcore.Debugger{world}
	}

	samples := make([]worldSample, len(worlds))
	var sampling sync.WaitGroup
	for i, world := range worlds {
		if !isRecorded(world) {
			// A world that does not answer is reported as down.
			sampling.Go(func() { _ = r.handler.do(r.Context(), world, wait, samples[i].take) })
		}
	}
	sampling.Wait()
	if err := r.Context().Err(); err != nil {
		return nil, err
	}

	var page exposition
	for i, world := range worlds {
		page.world = world.Name()
		samples[i].addTo(&page)
		addRecorder(&page, record.RecorderOf(world).Status())
	}
	return nil, r.send("text/plain; version=0.0.4; charset=utf-8", page.bytes())
}

func (r *request) scrapeWait() (time.Duration, error) {
	text := strings.TrimSpace(r.Form.Get("wait"))
	if text == "" {
		return r.handler.timeouts.notice, nil
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait <= 0 || wait > maxScrapeWait {
		return 0, query.Invalid("wait", text, errors.New("want a time of up to a minute, such as 5s"))
	}
	return wait, nil
}

// worldSample is the data that a scrape copies inside Tick. It is sorted and formatted afterwards.
type worldSample struct {
	up, paused bool
	tick       int64
	rows       []debugcore.Row
	tripwires  []debugcore.TripwireStatus
	costs      debugcore.Costs
}

func (s *worldSample) take(d *debugcore.Debugger) {
	rows := d.CollectStats(nil)
	if len(rows) == 1 && rows[0].Key == "Error" && rows[0].Note != "" {
		return // the world cannot be read
	}
	*s = worldSample{
		up:        true,
		paused:    isPaused(d),
		tick:      d.TickNumber(),
		rows:      rows,
		tripwires: d.Tripwires(),
		costs:     d.Costs(),
	}
}

var (
	upMetric = newMetric("massdebug_up", gauge,
		"Whether the world called Tick in time, and could be read.")
	tickMetric = newMetric("massdebug_tick", gauge,
		"The tick number.")
	pausedMetric = newMetric("massdebug_paused", gauge,
		"Whether the world is paused.")

	entitiesMetric = newMetric("massdebug_entities", gauge,
		"The active and the pooled entities of a stats row.")
	hostedMetric = newMetric("massdebug_hosted_objects", gauge,
		"The objects that the entities of a stats row hold.")
	spawnsMetric = newMetric("massdebug_spawns", gauge,
		"The spawns of the last tick, from the pool or fresh.")

	systemMetric = newMetric("massdebug_system_seconds", summary,
		"A system's time in a tick. Quantiles are of the last 1,024 ticks.")

	trippedMetric = newMetric("massdebug_tripwire_tripped", gauge,
		"Whether a tripwire has tripped.")
	faultMetric = newMetric("massdebug_tripwire_failed", gauge,
		"Whether a tripwire's last check failed.")
	tripTickMetric = newMetric("massdebug_trip_tick", gauge,
		"The tick at which a tripwire tripped.")
	tripMatchesMetric = newMetric("massdebug_trip_matches", gauge,
		"How many entities matched then.")

	recordedMetric = newMetric("massdebug_recorder_ticks_total", counter,
		"Ticks that were recorded.")
	skippedMetric = newMetric("massdebug_recorder_skipped_ticks_total", counter,
		"Ticks that could not be recorded.")
	waitedMetric = newMetric("massdebug_recorder_wait_seconds_total", counter,
		"The part of the recorder's cost that was a wait for the disk.")
	memoryMetric = newMetric("massdebug_recorder_memory_bytes", gauge,
		"The memory that the recorder holds.")
	fileMetric = newMetric("massdebug_recorder_file_bytes", gauge,
		"The size of the recorder's file.")
	recorderFailedMetric = newMetric("massdebug_recorder_failed", gauge,
		"Whether the recorder has had a failure.")

	costMetric = newMetric("massdebug_cost_seconds_total", counter,
		"How long the debugger has held up Tick and BeginSystem.")
)

func (s *worldSample) addTo(page *exposition) {
	page.add(upMetric, oneIf(s.up))
	if !s.up {
		return
	}
	page.add(tickMetric, float64(s.tick))
	page.add(pausedMetric, oneIf(s.paused))
	for _, row := range s.rows {
		addRow(page, row)
	}
	for i, recent := range s.costs.Recent() {
		addSystem(page, s.costs.Systems[i], recent)
	}
	for _, wire := range s.tripwires {
		page.add(trippedMetric, oneIf(wire.Trip != nil), "tripwire", wire.Name)
		page.add(faultMetric, oneIf(wire.Fault != ""), "tripwire", wire.Name)
		if wire.Trip != nil {
			page.add(tripTickMetric, float64(wire.Trip.Tick), "tripwire", wire.Name)
			page.add(tripMatchesMetric, float64(wire.Trip.Matched), "tripwire", wire.Name)
		}
	}
	page.add(costMetric, s.costs.Tripwires.Seconds(), "part", "tripwires")
	page.add(costMetric, s.costs.Previous.Seconds(), "part", "prev")
	page.add(costMetric, s.costs.Viewers.Seconds(), "part", "viewers")
}

func addRow(page *exposition, row debugcore.Row) {
	page.add(entitiesMetric, float64(row.Active), "row", row.Key, "state", "active")
	page.add(entitiesMetric, float64(row.Pooled), "row", row.Key, "state", "pooled")
	if row.HostedObjects.Shown {
		page.add(hostedMetric, float64(row.HostedObjects.Value), "row", row.Key)
	}
	if row.FromPool.Shown {
		page.add(spawnsMetric, float64(row.FromPool.Value), "row", row.Key, "from", "pool")
		page.add(spawnsMetric, float64(row.Fresh.Value), "row", row.Key, "from", "fresh")
	}
}

func addSystem(page *exposition, system debugcore.SystemTotal, recent debugcore.SystemTime) {
	if recent.Ticks > 0 {
		page.add(systemMetric, recent.P50.Seconds(), "system", system.Name, "quantile", "0.5")
		page.add(systemMetric, recent.P99.Seconds(), "system", system.Name, "quantile", "0.99")
		page.add(systemMetric, recent.Max.Seconds(), "system", system.Name, "quantile", "1")
	}
	page.addPart(systemMetric, "_sum", system.Time.Seconds(), "system", system.Name)
	page.addPart(systemMetric, "_count", float64(system.Ticks), "system", system.Name)
}

// addRecorder adds the metrics of a world's recorder, if it has one. They are read outside Tick, so
// they are available even while the host is waiting for the disk.
func addRecorder(page *exposition, status record.Status) {
	if !status.Running {
		return
	}
	page.add(recordedMetric, float64(status.Recorded))
	page.add(skippedMetric, float64(status.Skipped))
	page.add(waitedMetric, status.Waited.Seconds())
	page.add(memoryMetric, float64(status.MemoryBytes))
	page.add(fileMetric, float64(status.FileBytes))
	page.add(recorderFailedMetric, oneIf(status.Err != nil))
	page.add(costMetric, status.Time.Seconds(), "part", "recorder")
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
