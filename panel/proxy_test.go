package panel

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/testtool"
	"github.com/massdebug/massdebug/record"
)

func TestWhatAProxyForwardsNeedsATokenOrTrust(t *testing.T) {
	t.Parallel()
	h := newHost(t, 2)
	h.between(func() {
		rec, err := record.Start(h.d, record.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { rec.Close() })
		h.tick()
	})
	mounted := func(options []Option) string {
		handler, err := NewHandler(h.d, options...)
		require.NoError(t, err)
		mux := http.NewServeMux()
		mux.Handle("/debug/", handler)
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		t.Cleanup(func() { handler.Close() })
		return server.URL + "/debug"
	}
	for name, c := range map[string]struct {
		options   []Option
		keepsHost bool
		query     string
		want      int
	}{
		"by default":          {want: 403},
		"with a named host":   {options: []Option{WithHosts(testtool.PublicName)}, keepsHost: true, want: 403},
		"without the token":   {options: []Option{WithToken("key")}, want: 401},
		"with the token":      {options: []Option{WithToken("key")}, query: "?token=key", want: 200},
		"trusted":             {options: []Option{WithTrustedProxy()}, want: 200},
		"trusted, and named":  {options: []Option{WithTrustedProxy(), WithHosts(testtool.PublicName)}, keepsHost: true, want: 200},
		"trusted, with token": {options: []Option{WithTrustedProxy(), WithToken("key")}, want: 401},
	} {
		for _, address := range []string{serve(t, h.d, c.options...).URL(), mounted(c.options)} {
			proxy := testtool.Proxy(t, address, c.keepsHost)
			for _, path := range []string{"/", "/api/stats", "/metrics", "/api/recording.mdrec"} {
				assert.Equal(t, c.want, testtool.Status(t, proxy+path+c.query), "%s: %s", name, path)
			}
			conn, response, err := websocket.Dial(t.Context(), proxy+"/api/live"+c.query, nil) //nolint:bodyclose // Dial does.
			if c.want == http.StatusOK {
				require.NoError(t, err, name)
				require.NoError(t, conn.CloseNow())
			} else {
				assert.Equal(t, c.want, response.StatusCode, name)
			}
		}
	}
}

func TestEverySignOfAProxyCounts(t *testing.T) {
	t.Parallel()
	handler, err := NewHandler(nil)
	require.NoError(t, err)
	status := func(change func(*http.Request)) int {
		r := httptest.NewRequest("GET", "http://127.0.0.1/api/worlds", nil)
		r.RemoteAddr = "127.0.0.1:5000"
		change(r)
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		return w.Code
	}
	for _, name := range []string{"forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "X-Real-IP", "CF-Connecting-IP"} {
		assert.Equal(t, 403, status(func(r *http.Request) { r.Header.Set(name, "127.0.0.1") }), name)
	}
	assert.Equal(t, 403, status(func(r *http.Request) { r.ProtoMinor = 0 }))
	assert.Equal(t, 200, status(func(r *http.Request) { r.Header.Set("Viewport-Width", "800") }))
}
