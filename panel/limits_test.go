package panel

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestViewersAtAndPastTheLimit(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 1).d)
	var last socket
	for range 16 {
		last = connect(t, server)
		require.Equal(t, stateLive, last.see("").State)
	}
	_, err := connect(t, server).exchange("next")
	assert.Equal(t, websocket.StatusTryAgainLater, websocket.CloseStatus(err))
	assert.ErrorContains(t, err, "limit of 16 viewers")

	_ = last.CloseNow()
	eventually(t, func() bool {
		_, err := connect(t, server).exchange("next")
		return err == nil
	})
}

func TestItemsAtAndPastTheLimit(t *testing.T) {
	t.Parallel()
	const limit = 65_536
	h := newHost(t, limit)
	viewer := connect(t, serve(t, h.d))
	check := func(query string, items, entities int, cut bool) {
		t.Helper()
		seen := viewer.see(query)
		assert.Equal(t, items, len(seen.items)/itemBytes)
		assert.Equal(t, entities, seen.Frame.Drawn[0].Drawn)
		assert.Equal(t, cut, seen.Frame.Drawn[0].Cut)
		assert.Equal(t, cut, strings.Contains(fmt.Sprint(seen.Warnings), "limit of 65536 items"))
	}
	check("budget=0", limit, limit, false)
	check("budget=0&on=Name", limit, limit/2, true)
	h.between(h.addUnit)
	check("budget=0", limit, limit, true)

	// Three rows for each entity do not divide the limit, and an entity keeps all or none.
	labelled := viewer.see("shapes=0&labels=0&watch=Unit:&watch=Unit:&watch=Unit:")
	assert.Equal(t, limit/3*3, len(labelled.items)/itemBytes)
	assert.Equal(t, limit/3, labelled.Frame.Labelled[0].Drawn)
}

func TestLabelAtAndPastTheLimit(t *testing.T) {
	t.Parallel()
	h := newHost(t, 1)
	viewer := connect(t, serve(t, h.d))
	full := strings.Repeat("é", 512)
	for name, want := range map[string]string{full: full, "x" + full: "x" + full[:1022] + "…"} {
		h.between(func() { componentOf[profile](h, 0).Name = name })
		assert.Equal(t, want, string(viewer.see("on=Name").text))
	}
}

func TestMessageAtAndPastTheLimit(t *testing.T) {
	t.Parallel()
	padded := func(start string, n int) string { return start + strings.Repeat("x", n-len(start)) }
	server := serve(t, newHost(t, 1).d)

	viewer := connect(t, server)
	_, err := viewer.exchange(padded("next by=", 1<<20))
	require.NoError(t, err)
	_, err = viewer.exchange(padded("next by=", 1<<20+1))
	assert.Equal(t, websocket.StatusMessageTooBig, websocket.CloseStatus(err))

	status := func(method, target, body string) int {
		r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
		r.Host, r.RemoteAddr, r.ContentLength = "localhost", "127.0.0.1:1", -1
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		server.handler.ServeHTTP(w, r)
		return w.Code
	}
	assert.Equal(t, http.StatusOK, status("POST", "/api/resume", padded("token=", 1<<20)))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status("POST", "/api/resume", padded("token=", 1<<20+1)))
	assert.Equal(t, http.StatusOK, status("GET", padded("/api/worlds?token=", 1<<20), ""))
	assert.Equal(t, http.StatusRequestURITooLong, status("GET", padded("/api/worlds?token=", 1<<20+1), ""))
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, call(server.URL(), "GET "+padded("/api/worlds?token=", 1<<20+8<<10), "").status)
}

func TestParametersAtAndPastTheirLimits(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 10_001).d)
	for request, limit := range map[string]int{
		"/api/find?where=has(health)&limit=%d": 10_000,
		"/api/fingerprints?ticks=%d":           1000,
		"/api/frame.svg?size=%d,10":            4096,
		"/api/frame.svg?cells=1,%d":            512,
		"/api/density?side=%d":                 512,
		"/api/frame.svg?share=%d":              100,
	} {
		assert.Equal(t, http.StatusOK, call(server.URL(), "GET "+fmt.Sprintf(request, limit), "").status, request)
		past := call(server.URL(), "GET "+fmt.Sprintf(request, limit+1), "")
		assert.Equal(t, http.StatusBadRequest, past.status, request)
		assert.Contains(t, past.body, fmt.Sprint("to ", limit), request)
	}
	matches := fetch[found](t, server, "GET /api/find?where=has(health)&limit=10000")
	assert.Equal(t, 10_001, matches.Matched)
	assert.Len(t, matches.Entities, 10_000)
}
