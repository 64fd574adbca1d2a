package bench

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/bench/internal/suite"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
)

// BenchmarkLongestTick measures how long one request holds up a world that is large or oddly
// shaped. Nothing is declared, and each route has a new debugger, so its first request also pays
// for the guesses and the buffers.
//
//	ms/longest   the longest Tick of all
//	ms/usual     the median, over the requests, of the longest Tick of each
func BenchmarkLongestTick(b *testing.B) {
	routes := []struct{ name, request string }{
		{"world", "GET world"},
		{"stats", "GET stats"},
		{"archetypes", "GET archetypes"},
		{"resources", "GET resources"},
		{"names", "GET names?fragment=e"},
		{"entity", "GET entity/999999"},
		{"uid", "GET uid/999999"},
		{"find", "GET find?where=energy.Level>0.5&limit=10000"},
		{"find-nan", "GET find?where=nan(position)"},
		{"summary", "GET summary?field=energy.Level"},
		{"density", "GET density?side=512"},
		{"fingerprints", "GET fingerprints"},
		{"tripwires", "POST tripwires?where=energy.Level<0"},
		{"picture", "GET frame.svg"},
		{"picture-all", "GET frame.svg?budget=0&overlays=1&watch=energy.Level&labels=0"},
		{"live", "LIVE area=0,0,1000,1000&fit=1"},
		{"live-all", "LIVE area=0,0,1000,1000&budget=0&rank=highest&by=energy.Level"},
	}
	for _, shape := range []suite.Shape{{Entities: 10 * suite.Million, Relations: 1, Archetypes: 1}, suite.ManyRelations, suite.ManyArchetypes} {
		b.Run(fmt.Sprintf("n=%d/relations=%d/archetypes=%d", shape.Entities, shape.Relations, shape.Archetypes), func(b *testing.B) {
			world := shape.Build()
			for _, route := range routes {
				b.Run("route="+route.name, func(b *testing.B) { measureTicks(b, world, route.request) })
			}
		})
	}
}

func measureTicks(b *testing.B, world *arche.World, request string) {
	d, err := debugcore.Attach(world)
	require.NoError(b, err)
	defer d.Close()
	server, err := panel.Serve(d, "127.0.0.1:0")
	require.NoError(b, err)
	defer server.Close()
	runtime.GC()

	var longest []time.Duration
	for b.Loop() {
		answered := make(chan error, 1)
		go func() { answered <- ask(b, server.URL(), request) }()
		var worst time.Duration
		// One Tick more than the answer needs, in which a new tripwire is checked.
		for done := false; !done; time.Sleep(time.Millisecond) {
			done = len(answered) > 0
			start := time.Now()
			d.Tick()
			worst = max(worst, time.Since(start))
		}
		require.NoError(b, <-answered)
		for _, wire := range d.Tripwires() {
			d.RemoveTripwire(wire.Name)
		}
		longest = append(longest, worst)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Max(longest).Seconds()*1000, "ms/longest")
	b.ReportMetric(suite.Median(longest).Seconds()*1000, "ms/usual")
}

// ask makes one request, or has a new viewer take its first update.
func ask(b *testing.B, url, request string) error {
	method, path, _ := strings.Cut(request, " ")
	if method == "LIVE" {
		conn, _, err := websocket.Dial(b.Context(), url+"/api/live", nil)
		if err != nil {
			return err
		}
		defer func() { _ = conn.CloseNow() }()
		conn.SetReadLimit(-1)
		if err = conn.Write(b.Context(), websocket.MessageText, []byte("now "+path)); err == nil {
			_, _, err = conn.Read(b.Context())
		}
		return err
	}
	r, err := http.NewRequestWithContext(b.Context(), method, url+"/api/"+path, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", reply.Status, body)
	}
	return err
}
