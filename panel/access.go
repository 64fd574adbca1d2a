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

// access decides who is answered. A world's data can be private, and pausing changes the host, so
// neither another machine nor another site in the user's own browser gets in unasked.
type access struct {
	token string
	hosts []string
}

func (a access) check(r *http.Request, public bool) error {
	origin := r.Header.Get("Origin")
	switch {
	case !a.knowsHost(hostOf(r.Host)):
		return refuse(http.StatusForbidden, "the Host %.80q is foreign; to allow it, pass panel.WithHosts", r.Host)
	case origin != "" && !a.knowsOrigin(origin, r.Host):
		return refuse(http.StatusForbidden, "the Origin %.80q is foreign", origin)
	case strings.HasSuffix(r.Header.Get("Sec-Fetch-Site"), "-site") && r.URL.Path != "/":
		// Such as an <img>, which sends no Origin. A link to the page itself is fine.
		return refuse(http.StatusForbidden, "the request comes from another site")
	case a.token == "" && !fromThisMachine(r):
		return refuse(http.StatusForbidden, "the panel answers this machine only; to let others in, pass panel.WithToken")
	case a.token != "" && !public && !a.hasToken(r):
		return refuse(http.StatusUnauthorized, "the token is missing or wrong; add ?token=…, or send it as a bearer token")
	}
	return nil
}

// knowsHost refuses names that a stranger could point at this machine.
func (a access) knowsHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil && (ip.IsLoopback() || a.token != "") {
		return true
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || a.named(host)
}

// knowsOrigin accepts the panel's own page, also where a proxy has rewritten Host or dropped its port.
func (a access) knowsOrigin(origin, host string) bool {
	from, err := url.Parse(origin)
	if err != nil || from.Host == "" {
		return false
	}
	rewritten := hostOf(from.Host) != hostOf(host) || (&url.URL{Host: host}).Port() == ""
	proxied := rewritten && a.named(hostOf(from.Host)) && !(access{}).knowsHost(hostOf(from.Host))
	return strings.EqualFold(from.Host, host) || proxied
}

func (a access) named(host string) bool {
	return slices.ContainsFunc(a.hosts, func(name string) bool { return hostOf(name) == host })
}

func (a access) hasToken(r *http.Request) bool {
	is := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(a.token)) == 1 }
	return is(r.URL.Query().Get("token")) || is(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

func fromThisMachine(r *http.Request) bool {
	if _, ok := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); ok {
		return true
	}
	peer, err := netip.ParseAddr(hostOf(r.RemoteAddr))
	return err == nil && peer.IsLoopback()
}

// hostOf returns a host in lower case, without its port or brackets.
func hostOf(hostPort string) string {
	if _, err := netip.ParseAddr(hostPort); err == nil {
		return strings.ToLower(hostPort)
	}
	return strings.ToLower((&url.URL{Host: hostPort}).Hostname())
}
