package panel

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

const queueLimit = 64

// fillQueue makes one request more than a hung debugger queues. Once that has been refused, the
// others are known to be waiting; their answers come on the channel.
func fillQueue(t *testing.T, server *Server) <-chan answer {
	answers := make(chan answer, queueLimit+1)
	for range queueLimit + 1 {
		go func() { answers <- call(server.URL(), "GET /api/stats", "") }()
	}
	refused := <-answers
	require.Equal(t, http.StatusTooManyRequests, refused.status, refused.body)
	assert.Contains(t, refused.body, "64")
	return answers
}

func TestQueuedRequestsAtAndPastTheLimit(t *testing.T) {
	t.Parallel()
	h := newHost(t, 1)
	h.hang()
	answers := fillQueue(t, serve(t, h.d))
	h.hung.Store(false)
	for range queueLimit {
		assert.Equal(t, http.StatusOK, (<-answers).status)
	}
}

func TestCloseEndsWaitingRequestsAndViewers(t *testing.T) {
	t.Parallel()
	h := newHost(t, 1)
	server := serve(t, h.d, withTimeouts(func(t *timeouts) { t.grace = patience }))
	viewer := connect(t, server)
	viewer.see("")
	h.hang()
	answers := fillQueue(t, server)

	var closers sync.WaitGroup
	for range 4 {
		closers.Go(func() { assert.NoError(t, server.Close()) })
	}
	closers.Wait()
	assert.NoError(t, server.Close())
	for range queueLimit {
		got := <-answers
		assert.Equal(t, http.StatusServiceUnavailable, got.status)
		assert.Contains(t, got.body, "the panel is closed")
	}
	_, err := viewer.exchange("next")
	assert.Error(t, err)
	assert.NotErrorIs(t, err, context.DeadlineExceeded)
}

func TestClosingTheDebuggerEndsWaitingRequests(t *testing.T) {
	t.Parallel()
	h := newHost(t, 1)
	server := serve(t, h.d)
	viewer := connect(t, server)
	assert.Equal(t, stateLive, viewer.see("").State)
	h.hang()
	answers := fillQueue(t, server)

	h.d.Close()
	for range queueLimit {
		assert.Equal(t, http.StatusServiceUnavailable, (<-answers).status)
	}
	assert.Contains(t, call(server.URL(), "GET /api/stats", "").body, "no world is running")
	assert.Equal(t, received{State: stateNoWorld, Worlds: []string{}}, viewer.see(""))
}

type closingControls struct {
	*simulation
	server chan *Server
}

func (c closingControls) Step() { (<-c.server).Close() }

func TestCloseInsideARequestsOwnTick(t *testing.T) {
	t.Parallel()
	controls := closingControls{&simulation{}, make(chan *Server, 1)}
	h := newHost(t, 1, debugcore.WithControls(controls))
	server := serve(t, h.d)
	controls.server <- server
	call(server.URL(), "POST /api/step", "")

	calls := h.calls.Load()
	eventually(t, func() bool { return h.calls.Load() > calls+2 })
	assert.Empty(t, controls.server)
}

func TestPortInUseAndFreed(t *testing.T) {
	first := serve(t, nil)
	addr := strings.TrimPrefix(first.URL(), "http://")
	none, err := Serve(nil, addr)
	require.ErrorContains(t, err, addr)
	assert.ErrorContains(t, err, "port 0")
	assert.NoError(t, none.Close())
	assert.Empty(t, none.URL())

	first.Close()
	second, err := Serve(nil, addr)
	require.NoError(t, err)
	second.Close()
}

func TestSimulationStopsCallingTick(t *testing.T) {
	t.Parallel()
	h := newHost(t, 1)
	h.hang()
	server := serve(t, h.d, withTimeouts(func(t *timeouts) { t.tick, t.notice = 20*time.Millisecond, 20*time.Millisecond }))

	got := call(server.URL(), "POST /api/pause", "")
	assert.Equal(t, http.StatusServiceUnavailable, got.status)
	assert.Contains(t, got.body, "did not call Tick")
	viewer := connect(t, server)
	assert.Equal(t, received{State: stateWaiting, Worlds: []string{"yard"}}, viewer.see(""))

	h.hung.Store(false)
	eventually(t, func() bool { return viewer.see("").State == stateLive })
	h.between(func() { assert.False(t, h.paused, "a request that has timed out must never run") })
}

func TestCloseEndsARequestThatWaitsForItsTurn(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1)
	for _, route := range []string{"table.csv?tick=1", "recording.mdrec", "frame.svg?tick=1", "stats?tick=1"} {
		h, err := NewHandler(o.d)
		require.NoError(t, err)
		for _, lock := range []timedLock{h.csvLock, h.saveGate.active, h.pictureLock, h.readGate.active} {
			lock <- struct{}{}
		}
		h.Close()
		reply := httptest.NewRecorder()
		// ServeHTTP would refuse it at once, so this stands for a request that came just before Close.
		assert.Equal(t, errPanelClosed, h.serveAPI(reply, httptest.NewRequest(http.MethodGet, "/api/"+route, nil)), route)
	}
}
