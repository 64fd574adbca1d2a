package panel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/internal/query"
)

// route is one method of one path under /api/.
type route struct {
	method, path string
	// params lists the parameters that the route takes, besides world and token.
	params []string
	// serve returns the answer to send as JSON. It returns nil, nil if it has written the reply itself.
	serve func(*request) (object, error)
}

func newRoute(method, path string, params []string, serve func(*request) (object, error)) route {
	return route{method: method, path: path, params: params, serve: serve}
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
	call := &request{Request: r, handler: h, writer: w, pathValue: pathValue}
	answer, err := route.serve(call)
	if err != nil || answer == nil {
		return err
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

// request is a call of a route, with its parameters parsed.
type request struct {
	*http.Request
	handler *Handler
	writer  http.ResponseWriter
	// pathValue is what stands for the wildcard in the route's path.
	pathValue string
}

func (r *request) world() (*debugcore.Debugger, error) { return r.handler.world(r.Form.Get("world")) }

func (r *request) worldAndTick() (*debugcore.Debugger, tickSelector, error) {
	world, err := r.world()
	if err != nil {
		return nil, tickSelector{}, err
	}
	at, err := parseTickSelector(r.Form, world)
	return world, at, err
}

// question reads a world. Its answer is encoded later, so it must not share the debugger's memory.
type question func(*debugcore.Debugger) (object, error)

// answer calls q, and adds the tick number to its result.
func (q question) answer(d *debugcore.Debugger) (object, error) {
	answer, err := q(d)
	if err == nil {
		answer["tick"] = tickOf(d)
	}
	return answer, err
}

// ask answers a question about the tick that the request selects, or else about the live world.
func (r *request) ask(question question) (object, error) {
	world, at, err := r.worldAndTick()
	if err != nil {
		return nil, err
	}
	if at.isPast() {
		return r.askPast(world, at, question)
	}
	return r.askLive(question)
}

// askLive has the world's next Tick answer a question.
func (r *request) askLive(question question) (object, error) {
	world, at, err := r.worldAndTick()
	if err != nil {
		return nil, err
	}
	if at.isPast() {
		return nil, errNotLive
	}
	ctx, cancel := r.handler.untilClosed(r.Context())
	defer cancel()

	var answer object
	var questionErr error
	err = r.do(ctx, world, func(d *debugcore.Debugger) { answer, questionErr = question.answer(d) })
	switch {
	case err == nil:
		return answer, questionErr
	case errors.Is(err, context.DeadlineExceeded):
		return nil, statusErrorf(http.StatusServiceUnavailable,
			"the simulation did not call Tick within %v", r.handler.timeouts.tick)
	case errors.Is(err, context.Canceled):
		return nil, errPanelClosed // or the client has gone, and will not read it
	case errors.Is(err, debugcore.ErrBusy), errors.Is(err, debugcore.ErrClosed):
		return nil, err
	default: // one of the host's callbacks panicked
		return nil, statusErrorf(http.StatusInternalServerError, "%v", err)
	}
}

// do has a Tick call read. A script's request is served in the next Tick. A page's GET request has a
// header with the share of the host's time that the page may take. Such a request is throttled, and
// the reply tells the page how long to rest before it polls that route again.
func (r *request) do(ctx context.Context, d *debugcore.Debugger, read func(*debugcore.Debugger)) error {
	h := r.handler
	percent, err := parseShare(r.Header.Get("Massdebug-Share"))
	if err != nil || r.Method != http.MethodGet {
		return h.do(ctx, d, h.timeouts.tick, read)
	}
	var rest time.Duration
	err = h.doThrottled(ctx, d, h.timeouts.tick, percent, func(d *debugcore.Debugger) {
		share := pollPart * float64(percent) / 100
		if isPaused(d) {
			share = max(share, hurriedShare)
		}
		start := time.Now()
		read(d)
		spent := time.Since(start)
		viewers := max(len(h.viewerSlots), 1)
		rest = time.Duration(float64(spent) * float64(viewers) / share)
	})
	r.setRest(rest)
	return err
}

func (r *request) setRest(rest time.Duration) {
	r.writer.Header().Set("Massdebug-Rest", strconv.FormatInt(rest.Milliseconds(), 10))
}

// formValue declares one parameter, and returns its value in the request.
func formValue[T any](r *request, declare func(*query.Params) *T) (T, error) {
	params := query.NewParams(query.Route)
	value := declare(params)
	err := params.SetForm(r.Form)
	return *value, err
}

// requiredParam returns a parameter that must not be empty.
func (r *request) requiredParam(name, example string) (string, error) {
	return formValue(r, func(p *query.Params) *string { return p.Text(query.Param{Name: name, Example: example}) })
}

// requiredSearch returns the parameter "where", which must not be empty.
func (r *request) requiredSearch() (string, error) {
	where := query.Param{Name: "where", Example: "nan(Position)"}
	return formValue(r, func(p *query.Params) *string { return p.Search(where, parse.AllOf) })
}

// intParam returns a parameter that is a number from lo to hi, or the fallback if it is absent.
func (r *request) intParam(name string, fallback, lo, hi int) (int, error) {
	return formValue(r, func(p *query.Params) *int { return p.Count(query.Param{Name: name}, fallback, lo, hi) })
}
