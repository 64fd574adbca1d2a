package panel

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// access decides which requests are answered. A world's data can be private, and pausing affects
// the host. So by default it rejects other machines, and other sites in the user's own browser.
type access struct {
	token string
	hosts []string
	// trustsProxy means that a proxy on this machine decides who may come in.
	trustsProxy bool
}

// check returns an error if the request must be rejected. A public resource needs no token.
func (a access) check(r *http.Request, public bool) error {
	origin := r.Header.Get("Origin")
	fromOtherSite := strings.HasSuffix(r.Header.Get("Sec-Fetch-Site"), "-site")
	switch {
	case !a.allowsHost(hostOf(r.Host)):
		return statusErrorf(http.StatusForbidden,
			"the Host %.80q is foreign; to allow it, pass panel.WithHosts or -host", r.Host)
	case origin != "" && !a.allowsOrigin(origin, r.Host):
		return statusErrorf(http.StatusForbidden, "the Origin %.80q is foreign", origin)
	case fromOtherSite && r.URL.Path != "/":
		// This catches requests that send no Origin, such as an <img>. A link to the page itself is fine.
		return statusErrorf(http.StatusForbidden, "the request comes from another site")
	case a.token == "" && !fromThisMachine(r):
		return statusErrorf(http.StatusForbidden,
			"the panel answers this machine only; to let others in, pass panel.WithToken")
	case a.token == "" && !a.trustsProxy && isForwarded(r):
		return statusErrorf(http.StatusForbidden,
			"a request through a proxy needs a token; pass panel.WithToken or -token, "+
				"or panel.WithTrustedProxy or -trust-proxy if the proxy decides who may come in")
	case a.token != "" && !public && !a.hasToken(r):
		return statusErrorf(http.StatusUnauthorized,
			"the token is missing or wrong; add ?token=…, or send it as a bearer token")
	}
	return nil
}

// allowsHost guards against DNS rebinding: it rejects any name that a stranger could point at this
// machine.
func (a access) allowsHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil && (ip.IsLoopback() || a.token != "") {
		return true
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || a.isListed(host)
}

// allowsOrigin reports whether origin is the panel's own page. That includes a page behind a proxy
// that has rewritten the Host header or dropped its port.
func (a access) allowsOrigin(origin, host string) bool {
	originURL, err := url.Parse(origin)
	if err != nil || originURL.Host == "" {
		return false
	}
	if strings.EqualFold(originURL.Host, host) {
		return true
	}
	originName := hostOf(originURL.Host)
	hostURL := url.URL{Host: host}
	rewritten := originName != hostOf(host) || hostURL.Port() == ""
	isLoopback := access{}.allowsHost(originName) // with no token and no list, only loopback is allowed
	return rewritten && a.isListed(originName) && !isLoopback
}

func (a access) isListed(host string) bool {
	return slices.ContainsFunc(a.hosts, func(name string) bool { return hostOf(name) == host })
}

func (a access) hasToken(r *http.Request) bool {
	matches := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(a.token)) == 1 }
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	return matches(r.URL.Query().Get("token")) || matches(bearer)
}

func fromThisMachine(r *http.Request) bool {
	if _, ok := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); ok {
		return true
	}
	peer, err := netip.ParseAddr(hostOf(r.RemoteAddr))
	return err == nil && peer.IsLoopback()
}

// proxyHeaders are the beginnings of the names of headers that proxies and tunnels add, and browsers do not.
var proxyHeaders = []string{
	"Forwarded", "Via", "Cdn-Loop",
	"X-Forwarded", "X-Original-", "X-Real-Ip", "X-Client-Ip", "X-Cluster-Client-Ip", "Client-Ip", "True-Client-Ip",
	"Cf-Connecting-Ip", "Fastly-Client-Ip", "Fly-Client-Ip", "Tailscale-", "X-Envoy-",
}

// isForwarded reports whether a request shows that it has come through a proxy, and so perhaps from anywhere.
func isForwarded(r *http.Request) bool {
	if !r.ProtoAtLeast(1, 1) {
		return true // nginx adds no header unless it is told to, but speaks HTTP/1.0, which no browser does
	}
	for name := range r.Header {
		if slices.ContainsFunc(proxyHeaders, func(start string) bool { return strings.HasPrefix(name, start) }) {
			return true
		}
	}
	return false
}

// hostOf returns a host in lower case, without its port or brackets.
func hostOf(hostPort string) string {
	if _, err := netip.ParseAddr(hostPort); err == nil {
		return strings.ToLower(hostPort)
	}
	return strings.ToLower((&url.URL{Host: hostPort}).Hostname())
}
