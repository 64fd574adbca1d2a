package panel

import (
	"context"
	"embed"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/loop"
)

//go:embed web
var web embed.FS

const contentPolicy = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// Handler is a panel to mount on your own server. The pattern of an [http.ServeMux] is taken off
// the path for you; under another router, use [http.StripPrefix].
type Handler struct {
	config
	primary *debugcore.Debugger
	routes  *http.ServeMux

	// life ends at Close.
	life context.Context
	end  context.CancelFunc

	viewerSlots chan struct{} // one for each viewer
	// asking counts the viewers that wait for an update. They split the host's time.
	asking atomic.Int32
	// asViewer is what the panel is to its hosts, with the limits on each request.
	asViewer loop.Viewer
	pages    throttle // of all that they ask

	drawing   turn         // held while a picture is being made
	heldBytes atomic.Int64 // of replies that their clients have yet to take

	// A search through many ticks has a gate of its own, so that the timeline moves meanwhile.
	reading, searching, saving gate

	ended sync.Map // the worlds that are in Linger
}

// NewHandler returns a panel for d, which may be nil if there is a registry or no world yet, and may
// be a past tick of a recording.
// Without [WithToken] it answers this machine only, wherever your server listens.
func NewHandler(d *debugcore.Debugger, options ...Option) (*Handler, error) {
	return newHandler(d, newConfig(options))
}

func newHandler(d *debugcore.Debugger, c config) (*Handler, error) {
	if _, err := defaultView().with(c.first.query()); err != nil {
		return nil, fmt.Errorf("panel: WithSettings: %w", err)
	}
	if c.timeouts.work <= 0 {
		return nil, fmt.Errorf("panel: WithTimeLimit takes a positive time, not %v", c.timeouts.work)
	}
	h := &Handler{config: c, primary: d, viewerSlots: make(chan struct{}, maxViewers), drawing: make(turn, 1)}
	h.reading, h.searching, h.saving = newGate(), newGate(), newGate()
	h.life, h.end = context.WithCancel(context.Background())
	// Frames are cut to maxItems here, with a notice of the panel's own, so they may have more.
	h.asViewer = loop.Viewer{TimeLimit: c.timeouts.work, MaxItems: 2 * maxItems, Gone: h.life.Done()}
	for _, world := range h.worlds() {
		if watched := loop.Of(world); watched != nil {
			watched.AddViewer(&h.asViewer)
		}
	}
	h.routes = h.newRoutes()
	return h, nil
}

// Close drops the viewers, and ends waiting and later requests with status 503. It returns at
// once, leaves the debugger open, and may be called again or on a nil Handler. If the panel has
// paused a host, that host's next Tick resumes it.
func (h *Handler) Close() error {
	if h != nil {
		h.end()
	}
	return nil
}

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")

	r = unmount(r)
	// The page's scripts are public, since a browser sends no token for them.
	public := strings.HasPrefix(r.URL.Path, "/assets/")
	switch err := h.access.check(r, public); {
	case err != nil:
		fail(w, r, err)
	case h.life.Err() != nil:
		fail(w, r, errPanelClosed)
	case len(r.RequestURI) > maxMessageBytes:
		fail(w, r, refuse(http.StatusRequestURITooLong, "the address is over the limit of 1 MiB"))
	case strings.HasPrefix(r.URL.Path+"/", "/api/"):
		h.routes.ServeHTTP(w, r)
	case r.URL.Path == "/metrics":
		h.serveMetrics(w, r)
	default:
		servePage(w, r)
	}
}

// unmount returns the request with its path relative to where the handler is mounted.
func unmount(r *http.Request) *http.Request {
	rest := strings.TrimPrefix(r.URL.Path, mountPoint(r))
	inner, address := *r, *r.URL
	address.Path, address.RawPath = path.Clean("/"+rest), ""
	inner.URL = &address
	return &inner
}

// mountPoint returns the prefix that the request's pattern has matched, with its wildcards filled in.
func mountPoint(r *http.Request) string {
	start, end := strings.IndexByte(r.Pattern, '/'), strings.LastIndexByte(r.Pattern, '/')
	if start < 0 || end < len(r.Pattern)-1 && !strings.HasSuffix(r.Pattern, "...}") {
		return ""
	}
	segments := strings.Split(r.Pattern[start:end+1], "/")
	for i, segment := range segments {
		if name, isWildcard := strings.CutPrefix(segment, "{"); isWildcard {
			segments[i] = r.PathValue(strings.TrimSuffix(name, "}"))
		}
	}
	return strings.Join(segments, "/")
}

func servePage(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
		// The page's links are relative, so its own address must end in a slash.
		if asked, err := url.ParseRequestURI(r.RequestURI); err == nil && !strings.HasSuffix(asked.Path, "/") {
			to := url.URL{Path: "./" + path.Base(asked.Path) + "/", RawQuery: asked.RawQuery}
			w.Header().Set("Location", to.String())
			w.WriteHeader(http.StatusTemporaryRedirect)
			return
		}
	}
	content, err := web.ReadFile("web" + name)
	switch {
	case err != nil:
		fail(w, r, refuse(http.StatusNotFound, "there is no page %.80q; if the panel is under a prefix, wrap it in http.StripPrefix", name))
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		fail(w, r, refuse(http.StatusMethodNotAllowed, "the page takes GET, not %.20s", r.Method))
	default:
		w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
		_, _ = w.Write(content) // the client has gone
	}
}

// contentTypes stands in for the system's table, which may be wrong, as it often is on Windows.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// worlds returns the open debuggers, the one that was passed in first.
func (h *Handler) worlds() []*debugcore.Debugger {
	var worlds []*debugcore.Debugger
	if h.primary != nil {
		select {
		case <-h.primary.Done():
		default:
			worlds = append(worlds, h.primary)
		}
	}
	if h.registry != nil {
		for _, d := range h.registry.Worlds() {
			if len(worlds) == 0 || d.Name() != worlds[0].Name() {
				worlds = append(worlds, d)
			}
		}
	}
	return worlds
}

func (h *Handler) worldNames() []string {
	names := []string{}
	for _, d := range h.worlds() {
		names = append(names, d.Name())
	}
	return names
}

// world returns the world of a name, or the first if the name is empty.
func (h *Handler) world(name string) (*debugcore.Debugger, error) {
	worlds := h.worlds()
	if len(worlds) == 0 {
		return nil, refuse(http.StatusServiceUnavailable, "no world is running")
	}
	if i := slices.IndexFunc(worlds, func(d *debugcore.Debugger) bool { return name == "" || d.Name() == name }); i >= 0 {
		return worlds[i], nil
	}
	return nil, refuse(http.StatusNotFound, "no world named %.80q is running%s", name, suggest.Hint(name, h.worldNames()))
}

// firstView returns what a viewer of a world sees until it changes something.
func (h *Handler) firstView(d *debugcore.Debugger) view {
	if h.primary == nil || h.primary == d {
		return h.first
	}
	return defaultView()
}

// bound returns a context that also ends when the panel closes.
func (h *Handler) bound(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	stop := context.AfterFunc(h.life, cancel)
	return ctx, func() { stop(); cancel() }
}
