package panel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// orchard is a recorded world that ticks only when a test says so. Each tick plants a tree, moves
// the first along x to the tick's number, and blows harder.
type orchard struct {
	world    ecs.World
	trees    []ecs.Entity
	now      int64
	d        *debugcore.Debugger
	recorder *record.Recorder
}

func newOrchard(t *testing.T, options record.Options, more ...debugcore.Option) *orchard {
	o := &orchard{world: ecs.NewWorld()}
	ecs.AddResource(&o.world, &weather{})
	o.plant()
	var err error
	o.d, err = debugcore.Attach(&o.world, debugcore.WithName("orchard"), debugcore.WithUID("serial.N"),
		debugcore.WithDimensions(3), debugcore.WithUnit(1), debugcore.WithClock(func() int64 { return o.now }),
		debugcore.WithCategories(debugcore.Category{Key: "Tree", With: []string{"health"}}), debugcore.Options(more...))
	require.NoError(t, err)
	options.Log = io.Discard
	o.recorder, err = record.Start(o.d, options)
	require.NoError(t, err)
	t.Cleanup(func() { o.recorder.Close(); o.d.Close() })
	return o
}

func (o *orchard) plant() {
	n, trees := len(o.trees), generic.NewMap3[position, serial, health](&o.world)
	o.trees = append(o.trees, trees.NewWith(&position{Y: float32(n)}, &serial{firstSerial + uint64(n)}, &health{float32(n)}))
}

func (o *orchard) run(ticks ...int64) {
	positions := generic.NewMap[position](&o.world)
	for _, o.now = range ticks {
		o.d.BeginSystem("Plant")
		o.plant()
		o.d.BeginSystem("Blow")
		positions.Get(o.trees[0]).X, ecs.GetResource[weather](&o.world).Wind = float32(o.now), float64(o.now)
		o.d.Tick()
	}
}

// whileIdle calls Tick, with the clock standing still, until f returns.
func (o *orchard) whileIdle(f func()) {
	done := make(chan struct{})
	var idle sync.WaitGroup
	defer idle.Wait()
	defer close(done)
	idle.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
				o.d.Tick()
			}
		}
	})
	f()
}

func (o *orchard) save(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "orchard.mdrec")
	require.NoError(t, o.recorder.Save(path))
	return path
}

// serveFile serves a tick of the first run.
func serveFile(t *testing.T, path string, tick int64) *Server {
	file, err := record.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	chosen, err := file.Run(1)
	require.NoError(t, err)
	past, err := chosen.At(tick)
	require.NoError(t, err)
	return serve(t, past)
}

func refused(t *testing.T, server *Server, request string, status int, cause string) {
	t.Helper()
	got := call(server.URL(), request, "")
	var body struct{ Error string }
	assert.NoError(t, json.Unmarshal([]byte(got.body), &body), request)
	assert.Equal(t, status, got.status, "%s: %s", request, got.body)
	assert.Contains(t, body.Error, cause, request)
}

func TestEveryRouteAnswersOfThePastAsItDidLive(t *testing.T) {
	routes := []string{
		"world?", "stats?", "archetypes?", "resources?", "names?fragment=health", "entity/1?", fmt.Sprint("uid/", uint64(firstSerial), "?"),
		"find?where=health.Current>1", "summary?field=position.X", "density?side=4", "fingerprints?", "frame.svg?", "frame.png?size=40,30",
	}
	o := newOrchard(t, record.Options{})
	live := serve(t, o.d)
	was := map[string]string{}
	for tick := range int64(4) {
		o.run(tick)
		o.whileIdle(func() {
			for _, route := range routes {
				got := call(live.URL(), "GET /api/"+route, "")
				require.Equal(t, http.StatusOK, got.status, got.body)
				was[fmt.Sprint("GET /api/", route, "&tick=", tick)] = got.body
			}
		})
	}

	// From here on nothing calls Tick.
	file := serveFile(t, o.save(t), 2)
	for request, want := range was {
		assert.Equal(t, want, call(live.URL(), request, "").body, request)
		assert.Equal(t, want, call(file.URL(), request, "").body, request)
	}
	for _, route := range routes {
		assert.Equal(t, was["GET /api/"+route+"&tick=2"], call(file.URL(), "GET /api/"+route, "").body, "it opens on its own tick")
	}
}

func TestRunsAreToldApart(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1, 2, 3, 1, 2)
	live, file := serve(t, o.d), serveFile(t, o.save(t), 2)
	trees := func(server *Server, query string) int {
		return fetch[struct{ Matched int }](t, server, "GET /api/find?where=has(health)&"+query).Matched - 1
	}
	for _, server := range []*Server{live, file} {
		assert.Equal(t, []int{1, 3, 4, 5}, []int{trees(server, "run=1&tick=1"), trees(server, "run=1"), trees(server, "run=2&tick=1"), trees(server, "run=2")})
		assert.Equal(t, o.recorder.Info(), fetch[struct{ Recording record.Info }](t, server, "GET /api/recording").Recording)
		assert.Equal(t, server == live, fetch[struct{ Live bool }](t, server, "GET /api/recording").Live)
	}
	assert.Equal(t, 4, trees(live, "tick=1"), "the latest run")
	assert.Equal(t, 1, trees(file, "tick=1"), "the run that was served")
}

func TestMissingTicksAreSteppedOver(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(10, 11, 15, 1200)
	server := serve(t, o.d)
	for tick, want := range map[string]string{
		"-9223372036854775808": `{"after":"10","before":null}`, "11": `{"after":"11","before":"11"}`, "12": `{"after":"15","before":"11"}`,
		"1,199": `{"after":"1200","before":"15"}`, "9223372036854775807": `{"after":null,"before":"1200"}`,
	} {
		nearest := fetch[map[string]any](t, server, "GET /api/nearest?tick="+tick)
		delete(nearest, "steps")
		got, err := json.Marshal(nearest)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got), tick)
	}
	type sample struct{ Tick string }
	got := fetch[struct{ Fingerprints []sample }](t, server, "GET /api/fingerprints?tick=11&ticks=2")
	assert.Equal(t, []sample{{"11"}, {"15"}}, got.Fingerprints)
}

func TestWhatThePastCannotDoIsExplained(t *testing.T) {
	o := newOrchard(t, record.Options{})
	live := serve(t, o.d)
	refused(t, live, "GET /api/stats?tick=1", 404, "has none")
	o.run(1, 2, 5)
	file := serveFile(t, o.save(t), 5)
	for _, server := range []*Server{live, file} {
		refused(t, server, "GET /api/stats?tick=6", 404, "has ticks 1 to 5")
		refused(t, server, "GET /api/frame.svg?tick=3", 404, "the nearest are 2 and 5")
		refused(t, server, "GET /api/stats?run=2", 404, "run 2 is not in the recording")
		refused(t, server, "GET /api/stats?run=0", 400, "the first is 1")
		refused(t, server, "GET /api/stats?tick=1.5", 400, "want a tick's number")
		refused(t, server, "GET /api/entity/4?tick=1", 404, "no such entity")
		refused(t, server, "GET /api/find?tick=1&where=helth.Current>1", 400, "did you mean")
		refused(t, server, "POST /api/pause?tick=1", 409, "no controls")
	}
	for _, request := range []string{"POST /api/step", "POST /api/resume", "GET /api/tripwires", "POST /api/tripwires?where=true", "DELETE /api/tripwires?name=a"} {
		refused(t, file, request, 409, "no controls and no tripwires")
	}
	require.NoError(t, o.recorder.Close())
	refused(t, live, "GET /api/stats?tick=1", 409, "the recording is closed")

	plain := serve(t, newHost(t, 1).d)
	for _, route := range []string{"recording", "stats?tick=1", "stats?run=1", "nearest?tick=1", "fingerprints?tick=1"} {
		refused(t, plain, "GET /api/"+route, 409, "record.Start")
	}
	assert.Contains(t, connect(t, plain).see("tick=1").Warnings[0], "record.Start")
}

func TestACutFileIsServedUpToTheCut(t *testing.T) {
	o := newOrchard(t, record.Options{})
	for tick := range int64(100) {
		o.run(tick)
	}
	path := o.save(t)
	whole, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(path, whole.Size()/2))
	server := serveFile(t, path, 0)
	info := fetch[struct{ Recording record.Info }](t, server, "GET /api/recording").Recording
	assert.NotEmpty(t, info.Damage)
	assert.Equal(t, int(info.Runs[0].Last)+2, fetch[struct{ Matched int }](t, server, "GET /api/find?where=has(health)&run=1").Matched)
}

func TestAViewerMovesThroughThePast(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1, 2, 3)
	const mapped = "area=-1,-1,8,8&cells=4,4&select=4.0&"
	for _, server := range []*Server{serve(t, o.d), serveFile(t, o.save(t), 2)} {
		viewer := connect(t, server)
		for _, tick := range []int{3, 1, 2} {
			seen := viewer.see(fmt.Sprint(mapped, "tick=", tick))
			require.Equal(t, statePast, seen.State, seen.Warnings)
			assert.Equal(t, []int{0, 1, 2, 3}[:tick+1], seen.units())
			assert.Equal(t, tick < 3, seen.Selection.Gone)
			assert.NotNil(t, seen.Density, "every part follows the tick")
		}
		message, err := viewer.exchange("next share=100&" + mapped + "tick=2")
		require.NoError(t, err)
		repeated := decode(t, message)
		assert.Equal(t, statePast, repeated.State)
		assert.Nil(t, repeated.Frame, "a tick that stands still is not read again")

		missing := viewer.see("tick=9")
		assert.Equal(t, stateNoTick, missing.State)
		assert.Contains(t, missing.Warnings[0], "has ticks 1 to 3")
		assert.Equal(t, "orchard", viewer.see("tick=1").World["name"], "the page has forgotten the world")
	}
}

func TestASlowPastHoldsUpNobodyAndMeetsItsLimits(t *testing.T) {
	entered, release := make(chan struct{}, 1), make(chan struct{})
	slow := debugcore.Layer{Name: "Slow", Category: "Tree", Off: true, Draw: debugcore.Draw(func(*debugcore.Pen) {
		select {
		case entered <- struct{}{}:
		default:
		}
		<-release
	})}
	o := newOrchard(t, record.Options{}, debugcore.WithLayers(slow))
	o.run(1)
	server := serve(t, o.d)
	var clients sync.WaitGroup
	ask := func(request string) {
		clients.Go(func() { assert.Equal(t, http.StatusOK, call(server.URL(), request, "").status) })
	}
	ask("GET /api/frame.svg?tick=1&on=Slow")
	<-entered
	o.run(2, 3)
	o.whileIdle(func() { assert.Equal(t, "3", fetch[struct{ Tick string }](t, server, "GET /api/stats").Tick) })

	for range maxPastRequests {
		ask("GET /api/stats?tick=2")
	}
	eventually(t, func() bool { return len(server.handler.readGate.admitted) == 1+maxPastRequests })
	refused(t, server, "GET /api/stats?tick=2", 429, "already waiting")
	close(release)
	clients.Wait()

	hasty := serve(t, o.d, withTimeouts(func(t *timeouts) { t.past = time.Nanosecond }))
	eventually(t, func() bool { // so short a time may also run out at the gate
		got := call(hasty.URL(), "GET /api/find?tick=1&where=health.Current>0", "")
		require.NotEqual(t, http.StatusOK, got.status)
		return got.status == http.StatusServiceUnavailable
	})
}

func TestThePastIsReadWhileTheRecorderForgetsIt(t *testing.T) {
	o := newOrchard(t, record.Options{Memory: 24 << 20})
	for range 20_000 {
		o.plant()
	}
	o.run(1)
	server := serve(t, o.d)
	viewer := connect(t, server)
	require.Equal(t, statePast, viewer.see("tick=1").State)

	var reading sync.WaitGroup
	reading.Go(func() {
		for {
			got := call(server.URL(), "GET /api/find?tick=1&limit=0&where=health.Current<100", "")
			if got.status != http.StatusOK {
				assert.Equal(t, http.StatusNotFound, got.status, got.body)
				return
			}
			assert.Contains(t, got.body, `"matched":100,`)
		}
	})
	healths := generic.NewMap[health](&o.world)
	for first := int64(1); first == 1; first, _ = o.recorder.Ticks() {
		for _, tree := range o.trees {
			healths.Get(tree).Current++
		}
		o.run(o.now + 1)
	}
	reading.Wait()
	unhurried, err := viewer.exchange("next share=100&tick=1")
	require.NoError(t, err)
	assert.Equal(t, stateNoTick, decode(t, unhurried).State, "for a page that only waits")
	assert.Equal(t, stateNoTick, viewer.see("tick=1").State)
}

func TestAPastTickIsReadUnderAViewersLimits(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1)
	past, err := o.recorder.At(1)
	require.NoError(t, err)
	h := &Handler{lifetime: t.Context()}
	h.pastViewer.TimeLimit = time.Nanosecond
	require.NoError(t, h.readPast(past, func(d *debugcore.Debugger) { _, err = d.Find("position.X > 0", 1) }))
	assert.ErrorIs(t, err, debugcore.ErrTimeLimit)
	assert.ErrorContains(t, h.readPast(past, func(*debugcore.Debugger) { panic("lost") }), "panic: lost")
	_, err = past.Find("position.X > 0", 1)
	assert.NoError(t, err, "the limit ends with the request")
}
