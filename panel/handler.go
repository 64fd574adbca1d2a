package panel

import (
	"context"
	"embed"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/suggest"
)

//go:embed web
var web embed.FS

const contentPolicy = "default-src 'self'; img-src 'self' blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// Handler is a panel to mount on your own server. Under an [http.ServeMux] it strips the pattern's prefix from the
// path by itself, even one with wildcards such as "/sim/{id}/". Under another router, use [http.StripPrefix].
type Handler struct {
	config
	primary *debugcore.Debugger // the debugger that was passed in, or nil
	routes  []route

	// lifetime is cancelled by Close.
	lifetime context.Context
	cancel   context.CancelFunc

	// viewerSlots is a semaphore with an element for each connected viewer.
	viewerSlots chan struct{}
	// waitingViewers counts the viewers that are waiting for an update. They split the host's time.
	waitingViewers atomic.Int32
	// liveViewer and pastViewer hold the limits on a request to a live world, and on one to a recorded tick.
	liveViewer, pastViewer debugcore.Viewer
	// pageThrottle limits the host's time that all browser pages take together.
	pageThrottle throttle

	pictureLock timedLock    // held while a picture is being made
	heldBytes   atomic.Int64 // the size of the replies that clients have not yet read

	// Searches through many ticks have a separate gate from reads of one tick, so that the timeline
	// stays responsive during a search. Suspects take the longest, and the page asks for them by itself.
	readGate, searchGate, suspectsGate, saveGate gate
	// csvLock is held while an answer in CSV is built.
	csvLock timedLock

	lingering sync.Map // the set of worlds that are in Linger
}

// NewHandler returns a panel for d, which may be a past tick of a recording. It may also be nil, if
// there is a registry or no world yet.
//
// Without [WithToken] the panel answers this machine only, wherever your server listens, and refuses
// what a proxy forwards; see [WithTrustedProxy].
func NewHandler(d *debugcore.Debugger, options ...Option) (*Handler, error) {
	return newHandler(d, newConfig(options))
}

func newHandler(d *debugcore.Debugger, c config) (*Handler, error) {
	if _, err := defaultView().with(c.initial.query()); err != nil {
		return nil, fmt.Errorf("panel: WithSettings: %w", err)
	}
	if c.timeouts.work <= 0 {
		return nil, fmt.Errorf("panel: WithTimeLimit takes a positive time, not %v", c.timeouts.work)
	}
	h := &Handler{
		config:       c,
		primary:      d,
		viewerSlots:  make(chan struct{}, maxViewers),
		pictureLock:  make(timedLock, 1),
		readGate:     newGate(),
		searchGate:   newGate(),
		suspectsGate: newGate(),
		saveGate:     newGate(),
		csvLock:      make(timedLock, 1),
	}
	h.lifetime, h.cancel = context.WithCancel(context.Background())
	// The engine may draw more than maxItems, because the panel truncates frames itself and adds its
	// own notice.
	h.liveViewer = debugcore.Viewer{TimeLimit: c.timeouts.work, MaxItems: 2 * maxItems, Gone: h.lifetime.Done()}
	h.pastViewer = h.liveViewer
	h.pastViewer.TimeLimit = c.timeouts.past
	for _, world := range h.worlds() {
		h.liveViewer.Watch(world)
	}
	h.routes = apiRoutes()
	return h, nil
}

// Close drops the viewers, and ends waiting and later requests with status 503. It returns at
// once, leaves the debugger open, and may be called again or on a nil Handler. If the panel has
// paused a host, that host's next Tick resumes it.
func (h *Handler) Close() error {
	if h != nil {
		h.cancel()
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

	r = unmount(r, h.patternOf(r))
	// The page's scripts are public, since a browser sends no token for them.
	public := strings.HasPrefix(r.URL.Path, "/assets/")
	if err := h.access.check(r, public); err != nil {
		writeError(w, r, err)
		return
	}
	switch {
	case h.lifetime.Err() != nil:
		writeError(w, r, errPanelClosed)
	case len(r.RequestURI) > maxMessageBytes:
		writeError(w, r, statusErrorf(http.StatusRequestURITooLong, "the address is over the limit of 1 MiB"))
	case strings.HasPrefix(r.URL.Path+"/", "/api/"):
		if err := h.serveAPI(w, r); err != nil {
			writeError(w, r, err)
		}
	case r.URL.Path == "/metrics":
		h.serveMetrics(w, r)
	default:
		servePage(w, r)
	}
}

// patternOf returns the pattern under which a [http.ServeMux] has passed on a request, or "". In a program that keeps
// the behaviour of Go 1.21, the request does not say, so it asks the server's mux.
func (h *Handler) patternOf(r *http.Request) string {
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	if r.Pattern != "" || server == nil {
		return r.Pattern
	}
	mux, _ := server.Handler.(*http.ServeMux)
	if server.Handler == nil {
		mux = http.DefaultServeMux
	}
	if mux == nil {
		return ""
	}
	handler, pattern := mux.Handler(r)
	if mounted, _ := handler.(*Handler); mounted != h {
		return ""
	}
	return pattern
}

// unmount returns the request with its path relative to where the handler is mounted.
func unmount(r *http.Request, pattern string) *http.Request {
	rest := strings.TrimPrefix(r.URL.Path, mountPoint(r, pattern))
	address := *r.URL
	address.Path = path.Clean("/" + rest)
	address.RawPath = ""
	inner := *r
	inner.URL = &address
	return &inner
}

// mountPoint returns the prefix that a request's pattern has matched, with its wildcards filled in.
func mountPoint(r *http.Request, pattern string) string {
	firstSlash := strings.IndexByte(pattern, '/')
	lastSlash := strings.LastIndexByte(pattern, '/')
	matchesSubtree := lastSlash == len(pattern)-1 || strings.HasSuffix(pattern, "...}")
	if firstSlash < 0 || !matchesSubtree {
		return ""
	}
	segments := strings.Split(pattern[firstSlash:lastSlash+1], "/")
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
		writeError(w, r, statusErrorf(http.StatusNotFound,
			"there is no page %.80q; if the panel is under a prefix, wrap it in http.StripPrefix", name))
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		writeError(w, r, statusErrorf(http.StatusMethodNotAllowed, "the page takes GET, not %.20s", r.Method))
	default:
		w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
		_, _ = w.Write(content) // an error means that the client has gone
	}
}

// contentTypes replaces the system's MIME table, which may be wrong, and often is on Windows.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// worlds returns the open debuggers, starting with the primary one.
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

// world returns the world with the given name, or the first world if the name is empty.
func (h *Handler) world(name string) (*debugcore.Debugger, error) {
	worlds := h.worlds()
	if len(worlds) == 0 {
		return nil, statusErrorf(http.StatusServiceUnavailable, "no world is running")
	}
	for _, d := range worlds {
		if name == "" || d.Name() == name {
			return d, nil
		}
	}
	hint := suggest.Hint(name, h.worldNames())
	return nil, statusErrorf(http.StatusNotFound, "no world named %.80q is running%s", name, hint)
}

// initialView returns the view of a world that a viewer starts with.
func (h *Handler) initialView(d *debugcore.Debugger) view {
	if h.primary == nil || h.primary == d {
		return h.initial
	}
	return defaultView()
}

// untilClosed derives a context from parent that is also cancelled when the panel closes.
func (h *Handler) untilClosed(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	stop := context.AfterFunc(h.lifetime, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
