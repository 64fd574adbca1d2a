package panel

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestManyStepsStopExactly(t *testing.T) {
	t.Parallel()
	type stop struct {
		Tick    int64 `json:",string"`
		Stopped string
	}
	h := newHost(t, 1)
	server := serve(t, h.d)
	start := fetch[stop](t, server, "POST /api/pause").Tick
	assert.Equal(t, stop{start + 25, "reached"}, fetch[stop](t, server, "POST /api/step?ticks=25"))
	assert.Equal(t, stop{start + 30, "reached"}, fetch[stop](t, server, fmt.Sprint("POST /api/step?until=", start+30)))
	refused(t, server, fmt.Sprint("POST /api/step?until=", start), 400, "already")
	refused(t, server, "POST /api/step?ticks=1&until=5", 400, "or else")

	done := make(chan answer)
	go func() { done <- call(server.URL(), "POST /api/step?ticks=1000000", "") }()
	eventually(t, func() bool { return fetch[stop](t, server, "GET /api/stats").Tick > start+31 })
	h.between(func() { assert.NoError(t, h.d.AddTripwire(debugcore.Tripwire{Where: "has(health)"})) })
	assert.Contains(t, (<-done).body, `"stopped":"tripped"`)
}

func TestARunThatHasEndedIsStillAnswered(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1, 2, 3)
	server := serve(t, o.d)
	ctx, cancel := context.WithCancel(t.Context())
	var lingering sync.WaitGroup
	lingering.Go(func() { server.Linger(ctx) })

	assert.Contains(t, call(server.URL(), "GET /api/stats", "").body, `"tick":"3"`)
	refused(t, server, "POST /api/step", 409, "has ended")
	path := filepath.Join(t.TempDir(), "download.mdrec")
	require.NoError(t, os.WriteFile(path, []byte(call(server.URL(), "GET /api/recording.mdrec", "").body), 0o600))
	cancel()
	lingering.Wait()

	file, err := record.Open(path)
	require.NoError(t, err)
	defer file.Close()
	assert.Equal(t, 3, file.Info().Runs[0].Recorded)
	assert.EqualValues(t, 3, o.recorder.Status().Recorded)
	refused(t, serveFile(t, path, 2), "GET /api/recording.mdrec", 409, "has a recorder")
	refused(t, serve(t, newHost(t, 1).d), "GET /api/recording.mdrec", 409, "record.Start")
}
