package testtool

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

// PublicName is the host name by which the clients of [Proxy] seem to have reached it.
const PublicName = "sim.example"

// Proxy starts a reverse proxy on loopback for the server at an address, and returns the proxy's own address. If
// keepsHost is set, it passes on [PublicName] as the Host, and otherwise the server's own.
func Proxy(t *testing.T, address string, keepsHost bool) string {
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	target.RawQuery = ""
	server := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{DisableKeepAlives: true},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.SetXForwarded()
			if keepsHost {
				r.Out.Host = PublicName
			}
		},
	})
	t.Cleanup(server.Close)
	return server.URL
}

// Status returns the status of a GET request.
func Status(t *testing.T, address string) int {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}
