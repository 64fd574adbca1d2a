package panel

import (
	"maps"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// Option configures a [Server] or a [Handler].
type Option func(*config)

type config struct {
	registry *debugcore.Registry
	access   access
	initial  view
	timeouts timeouts
}

func newConfig(options []Option) config {
	c := config{initial: defaultView(), timeouts: defaultTimeouts}
	for _, option := range options {
		if option != nil {
			option(&c)
		}
	}
	return c
}

// WithRegistry offers every world that is in the registry, as they come and go.
func WithRegistry(registry *debugcore.Registry) Option {
	return func(c *config) { c.registry = registry }
}

// WithToken lets other machines in, and makes every request carry the token, as ?token= or as a
// bearer token. An empty token means no token. The panel speaks plain HTTP: on a network that you
// do not trust, use a tunnel, or mount a [Handler] on a TLS server.
func WithToken(token string) Option {
	return func(c *config) { c.access.token = token }
}

// WithHosts names hosts by which the panel may be reached, without ports. Loopback names always
// work, and so do IP addresses if there is a token.
func WithHosts(names ...string) Option {
	names = slices.Clone(names)
	return func(c *config) { c.access.hosts = append(c.access.hosts, names...) }
}

// WithTrustedProxy says that a proxy on this machine decides who may come in, for example with a login of its own.
// Without this option, a request that a proxy has forwarded needs [WithToken]. If there is a token, it is needed
// either way. Give the proxy's public name to [WithHosts].
func WithTrustedProxy() Option {
	return func(c *config) { c.access.trustsProxy = true }
}

// WithSettings sets the view that each viewer starts with. It applies to the debugger that is
// served or, if that is nil, to every debugger in the registry.
//
// Without this option, the page draws a sample of what is in view. With it, the page uses draw's own budget and
// rank, over the whole world.
//
// Enable, Sink and draw.UIDFilter are ignored. Overlays take their Camera, View, Where, Rank and
// RankField from draw. A viewer has its own camera, so Camera and View affect only the picture routes.
func WithSettings(draw debugcore.DrawSettings, overlays debugcore.OverlaySettings) Option {
	draw.Layers = maps.Clone(draw.Layers)
	draw.View = slices.Clone(draw.View)
	overlays.Overlays = slices.Clone(overlays.Overlays)
	overlays.UIDFilter = slices.Clone(overlays.UIDFilter)
	return func(c *config) {
		c.initial = newView(draw, overlays)
		c.initial.fromHost = true
	}
}

// WithTimeLimit sets how long one request may hold up the simulation before it fails with an error.
// The default is a second. The panel's tripwires share the same limit in each Tick.
//
// A request for the past does not hold up the simulation. It may take 30 seconds, or the limit if
// that is longer.
func WithTimeLimit(limit time.Duration) Option {
	const longest = 24 * time.Hour // so that deadlines cannot overflow
	return func(c *config) {
		c.timeouts.work = limit
		c.timeouts.past = min(max(limit, defaultTimeouts.past), longest)
	}
}
