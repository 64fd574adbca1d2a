package panel

import (
	"cmp"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The requests here are handed straight to the handler; none leaves the process.
func TestWhoIsAnswered(t *testing.T) {
	t.Parallel()
	const elsewhere = "192.0.2.7:5000"
	token, named := WithToken("secret"), WithHosts("Sim.Example")
	for name, c := range map[string]struct {
		options          []Option
		path, host, peer string
		header           map[string]string
		want             int
	}{
		"loopback":             {want: 200},
		"localhost":            {host: "LocalHost:80", want: 200},
		"IPv6 loopback":        {host: "[::1]:80", peer: "[::1]:5000", want: 200},
		"foreign host":         {host: "other.example", want: 403},
		"foreign host of page": {host: "other.example", path: "/", want: 403},
		"lookalike host":       {host: "127.0.0.1.other.example", want: 403},
		"named host":           {options: []Option{named}, host: "sim.example:80", want: 200},

		"own origin":        {header: map[string]string{"Origin": "http://127.0.0.1:80"}, want: 200},
		"foreign origin":    {header: map[string]string{"Origin": "http://other.example"}, want: 403},
		"other local port":  {options: []Option{WithHosts("127.0.0.1")}, header: map[string]string{"Origin": "http://127.0.0.1:81"}, want: 403},
		"null origin":       {header: map[string]string{"Origin": "null"}, want: 403},
		"behind a proxy":    {options: []Option{named}, header: map[string]string{"Origin": "https://sim.example"}, want: 200},
		"proxy drops port":  {options: []Option{named}, host: "sim.example", header: map[string]string{"Origin": "https://sim.example:8443"}, want: 200},
		"image on a site":   {header: map[string]string{"Sec-Fetch-Site": "cross-site"}, want: 403},
		"link from a site":  {header: map[string]string{"Sec-Fetch-Site": "cross-site"}, path: "/", want: 200},
		"other machine":     {peer: elsewhere, want: 403},
		"no token":          {options: []Option{token}, want: 401},
		"no token for page": {options: []Option{token}, path: "/", want: 401},
		"wrong token":       {options: []Option{token}, path: "/api/worlds?token=secre", want: 401},
		"token in query":    {options: []Option{token}, path: "/api/worlds?token=secret", host: "192.0.2.1:80", peer: elsewhere, want: 200},
		"bearer token":      {options: []Option{token}, header: map[string]string{"Authorization": "Bearer secret"}, want: 200},
		"token, bad host":   {options: []Option{token}, path: "/api/worlds?token=secret", host: "other.example", want: 403},
		"script":            {options: []Option{token}, path: "/assets/main.js", want: 200},
		"API below scripts": {options: []Option{token}, path: "/assets/../api/worlds", want: 401},
	} {
		handler, err := NewHandler(nil, c.options...)
		require.NoError(t, err)
		r := httptest.NewRequest("GET", cmp.Or(c.path, "/api/worlds"), nil)
		r.Host, r.RemoteAddr = cmp.Or(c.host, "127.0.0.1:80"), cmp.Or(c.peer, "127.0.0.1:5000")
		for key, value := range c.header {
			r.Header.Set(key, value)
		}
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		assert.Equal(t, c.want, w.Code, "%s: %s", name, w.Body)
	}
}

func TestSocketRefusesForeignOrigin(t *testing.T) {
	t.Parallel()
	server := serve(t, nil)
	for origin, want := range map[string]int{server.URL(): 101, "http://other.example": 403} {
		r, err := http.NewRequest("GET", server.URL()+"/api/live", nil)
		require.NoError(t, err)
		r.Header = http.Header{
			"Origin": {origin}, "Connection": {"Upgrade"}, "Upgrade": {"websocket"},
			"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
		}
		response, err := client.Do(r)
		require.NoError(t, err)
		response.Body.Close()
		assert.Equal(t, want, response.StatusCode, origin)
	}
}

func TestAddresses(t *testing.T) {
	t.Parallel()
	for addr, needsToken := range map[string]bool{"": false, ":0": false, "127.0.0.1:0": false, "0.0.0.0:0": true} {
		server, err := Serve(nil, addr)
		require.NoError(t, err)
		address, err := url.Parse(server.URL())
		require.NoError(t, err)
		assert.Equal(t, "127.0.0.1", address.Hostname())
		assert.Equal(t, needsToken, address.Query().Has("token"), addr)
		assert.Equal(t, needsToken, call("http://"+address.Host, "GET /api/worlds", "").status == http.StatusUnauthorized, addr)
		assert.Contains(t, call(server.URL(), "GET ", "").body, "<title>massdebug</title>")
		server.Close()
	}
	_, err := Serve(nil, "8080")
	assert.ErrorContains(t, err, "want host:port")
}

func TestMountedUnderPrefix(t *testing.T) {
	t.Parallel()
	handler, err := NewHandler(newHost(t, 2).d)
	require.NoError(t, err)
	defer handler.Close()
	mux := http.NewServeMux()
	mux.Handle("/debug/plain/", handler)
	mux.Handle("/sim/{id}/", handler)
	mux.Handle("GET /run/{id}/{rest...}", handler)
	mux.Handle("/stripped/", http.StripPrefix("/stripped", handler))
	mux.Handle("/slash/", http.StripPrefix("/slash/", handler))
	mux.Handle("/", http.StripPrefix("/router", handler))
	server := httptest.NewServer(mux)
	defer server.Close()

	for _, prefix := range []string{"/debug/plain", "/sim/7", "/run/7", "/stripped", "/slash", "/router"} {
		assert.Contains(t, call(server.URL, "GET "+prefix+"/api/stats", "").body, `"total":2`, prefix)
		page, err := client.Get(server.URL + prefix + "?a=b")
		require.NoError(t, err)
		page.Body.Close()
		assert.Equal(t, http.StatusOK, page.StatusCode, prefix)
		assert.Equal(t, prefix+"/?a=b", page.Request.URL.RequestURI())
		assert.Equal(t, []int{0, 1}, connect(t, &Server{url: server.URL + prefix}).see("").units(), prefix)
	}
}

func TestEveryFileIsServedWithItsType(t *testing.T) {
	t.Parallel()
	server := serve(t, nil)
	types := map[string]string{"js": "text/javascript", "css": "text/css", "html": "text/html", "svg": "image/svg+xml"}
	require.NoError(t, fs.WalkDir(web, "web", func(path string, entry fs.DirEntry, err error) error {
		if _, extension, _ := strings.Cut(path, "."); err == nil && !entry.IsDir() {
			got := call(server.URL(), "GET "+strings.TrimPrefix(path, "web"), "")
			kind, _, _ := strings.Cut(got.header.Get("Content-Type"), ";")
			assert.Equal(t, types[extension], kind, path)
			assert.NotContains(t, got.body, "innerHTML", "%s could turn a world's text into markup", path)
		}
		return err
	}))
}
