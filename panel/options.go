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
	first    view
	timeouts timeouts
}

func newConfig(options []Option) config {
	c := config{first: defaultView(), timeouts: defaultTimeouts}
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
// bearer token. An empty token is none. The panel speaks plain HTTP: on a network that you do not
// trust, use a tunnel, or mount a [Handler] on a TLS server.
func WithToken(token string) Option {
	return func(c *config) { c.access.token = token }
}

// WithHosts names hosts by which the panel may be reached, without ports. Loopback names always
// work, and so do IP addresses if there is a token.
func WithHosts(names ...string) Option {
	names = slices.Clone(names)
	return func(c *config) { c.access.hosts = append(c.access.hosts, names...) }
}

// WithSettings sets what a viewer sees until it changes something. It applies to the debugger
// that is served, or to all of the registry's if that is nil.
//
// Without it, the page draws a sample of what is in view.
//
// Enable, Sink and draw.UIDFilter are ignored. Overlays take their Camera, View, Where, Rank and
// RankField from draw. A viewer has its own camera, so Camera and View serve the picture routes alone.
func WithSettings(draw debugcore.DrawSettings, overlays debugcore.OverlaySettings) Option {
	draw.Layers, draw.View = maps.Clone(draw.Layers), slices.Clone(draw.View)
	overlays.Overlays, overlays.UIDFilter = slices.Clone(overlays.Overlays), slices.Clone(overlays.UIDFilter)
	return func(c *config) {
		c.first = newView(draw, overlays)
		c.first.fromHost = true
	}
}

// WithTimeLimit sets how long one request may hold up the simulation before it is given up with an
// error. The default is a second. The panel's tripwires, together, have as long in each Tick.
//
// A request for the past holds up nobody. It may take 30 seconds, or the limit if that is longer.
func WithTimeLimit(limit time.Duration) Option {
	const longest = 24 * time.Hour // so that deadlines cannot overflow
	return func(c *config) {
		c.timeouts.work, c.timeouts.past = limit, min(max(limit, defaultTimeouts.past), longest)
	}
}
