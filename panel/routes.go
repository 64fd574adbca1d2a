package panel

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/query"
)

// route is one method of one path under /api/.
type route struct {
	method, path string
	// params lists the parameters that the route takes, besides world and token.
	params []string
	// repeatable lists the parameters that may have several values.
	repeatable []string
	// serve returns the answer to send as JSON. It returns nil, nil if it has written the reply itself.
	serve func(*request) (object, error)
}

func newRoute(method, path string, params []string, serve func(*request) (object, error)) route {
	repeatable := []string{"where", "exclude", "on", "off", "watch"}
	return route{method: method, path: path, params: params, repeatable: repeatable, serve: serve}
}

func apiRoutes() []route {
	return append(questionRoutes(),
		newRoute("GET", "worlds", nil, listWorlds),
		newRoute("GET", "world", tickParams(), describeWorld),
		newRoute("GET", "stats", tickParams(), collectStats),
		newRoute("GET", "archetypes", tickParams(), listArchetypes),
		newRoute("GET", "resources", tickParams(), listResources),
		newRoute("GET", "names", tickParams("category", "fragment"), listNames),
		newRoute("GET", "entity/{index}", tickParams("generation"), inspectByIndex),
		newRoute("GET", "uid/{uid}", tickParams(), inspectByUID),
		newRoute("GET", "find", tickParams("where", "limit"), find),
		newRoute("GET", "summary", tickParams("category", "field"), summarize),
		newRoute("GET", "density", tickParams("side", "where"), mapOverview),
		newRoute("GET", "fingerprints", tickParams("ticks", "exclude"), takeFingerprints),
		newRoute("GET", "tripwires", tickParams(), listTripwires),
		newRoute("POST", "tripwires", tickParams("name", "where", "each_system"), addTripwire),
		newRoute("DELETE", "tripwires", tickParams("name"), removeTripwire),
		newRoute("POST", "pause", tickParams(), control(func(c debugcore.Controls) { c.SetPaused(true) })),
		newRoute("POST", "resume", tickParams(), control(func(c debugcore.Controls) { c.SetPaused(false) })),
		newRoute("POST", "step", tickParams("ticks", "until"), step),
		newRoute("GET", "frame.svg", tickParams(pictureParams()...), drawSVG),
		newRoute("GET", "frame.png", tickParams(pictureParams()...), drawPNG),
		newRoute("GET", "recording.mdrec", nil, downloadRecording),

		// These are private to the page, and may change with it.
		newRoute("GET", "live", nil, serveViewer),
		newRoute("GET", "sample", tickParams("value"), takeSample),
		newRoute("GET", "plot", []string{"run", "from", "value"}, plotTicks),
		newRoute("GET", "grid", tickParams("path", "field"), readGrid),
		newRoute("GET", "trail", tickParams("of"), traceTrail),
		newRoute("GET", "nearest", tickParams(), findNearest),
	)
}

// serveAPI calls the route of a request. It does not use an [http.ServeMux], which knows no methods or wildcards in a
// program that keeps the behaviour of Go 1.21.
func (h *Handler) serveAPI(w http.ResponseWriter, r *http.Request) error {
	path := strings.TrimPrefix(r.URL.Path, "/api/")
	var allowed []string
	var pattern string
	for _, route := range h.routes {
		value, matches := route.match(path)
		if !matches {
			continue
		}
		if r.Method == route.method || r.Method == http.MethodHead && route.method == http.MethodGet {
			return h.serveRoute(route, value, w, r)
		}
		allowed = append(allowed, route.method)
		pattern = route.path
	}
	if len(allowed) > 0 {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		return statusErrorf(http.StatusMethodNotAllowed,
			"/api/%s takes %s, not %.20s", pattern, strings.Join(allowed, " or "), r.Method)
	}
	var known []string
	for _, route := range h.routes {
		known = append(known, route.path)
	}
	slices.Sort(known)
	return statusErrorf(http.StatusNotFound,
		"there is no route %.80q; under /api/ there are %s", r.URL.Path, strings.Join(slices.Compact(known), ", "))
}

// match reports whether a path is the route's. If the route's path ends in a wildcard, value is what stands there.
func (r route) match(path string) (value string, matches bool) {
	prefix, _, hasWildcard := strings.Cut(r.path, "{")
	if !hasWildcard {
		return "", path == r.path
	}
	value, hasPrefix := strings.CutPrefix(path, prefix)
	return value, hasPrefix && value != "" && !strings.Contains(value, "/")
}

// serveRoute checks a request's parameters, calls the route and sends its answer. The caller sends
// any error.
func (h *Handler) serveRoute(route route, pathValue string, w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxMessageBytes)
	err := r.ParseForm()
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	if tooLarge || r.ContentLength > maxMessageBytes {
		return statusErrorf(http.StatusRequestEntityTooLarge, "the body is over the limit of 1 MiB")
	}
	if err != nil {
		return fmt.Errorf("the parameters cannot be read: %w", err)
	}
	r.Form.Del("token")
	if err := checkParamNames(r.Form, append([]string{"world"}, route.params...)); err != nil {
		return err
	}
	if err := checkRepeats(r.Form, route.repeatable); err != nil {
		return err
	}
	ctx, cancel := h.untilClosed(r.Context())
	defer cancel()
	call := &request{Request: r.WithContext(ctx), handler: h, writer: w, pathValue: pathValue}
	answer, err := route.serve(call)
	if err != nil || answer == nil {
		return closedIfCanceled(err)
	}
	return call.sendJSON("application/json", answer)
}

func checkParamNames(params url.Values, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no parameter %.80q%s", name, suggest.Hint(name, known))
		}
	}
	return nil
}

// checkRepeats refuses two different values of a parameter that is not repeatable, since one would be ignored.
func checkRepeats(params url.Values, repeatable []string) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		values := slices.Compact(slices.Clone(params[name]))
		if len(values) > 1 && !slices.Contains(repeatable, name) {
			return query.Invalid(name, values[1], fmt.Errorf("it is already %.80q, and takes only one value", values[0]))
		}
	}
	return nil
}
