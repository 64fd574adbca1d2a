package panel

import (
	"bytes"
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
)

// route is one method of one path under /api/.
type route struct {
	method, path string
	// params are the ones that it takes besides world and token.
	params []string
	// serve returns the answer, or neither that nor an error if it has answered by itself.
	serve func(*request) (object, error)
}

func apiRoutes() []route {
	return []route{
		{"GET", "worlds", nil, listWorlds},
		{"GET", "world", atTick(), describeWorld},
		{"GET", "stats", atTick(), collectStats},
		{"GET", "archetypes", atTick(), listArchetypes},
		{"GET", "resources", atTick(), listResources},
		{"GET", "names", atTick("category", "fragment"), listNames},
		{"GET", "entity/{index}", atTick("generation"), inspectByIndex},
		{"GET", "uid/{uid}", atTick(), inspectByUID},
		{"GET", "find", atTick("where", "limit"), find},
		{"GET", "table", tableParams(), selectTable},
		{"GET", "table.csv", tableParams(), selectCSV},
		{"GET", "summary", atTick("category", "field"), summarize},
		{"GET", "density", atTick("side", "where"), mapPopulation},
		{"GET", "fingerprints", atTick("ticks", "exclude"), takeFingerprints},
		{"GET", "tripwires", atTick(), listTripwires},
		{"POST", "tripwires", atTick("name", "where"), addTripwire},
		{"DELETE", "tripwires", atTick("name"), removeTripwire},
		{"POST", "pause", atTick(), control(func(c debugcore.Controls) { c.SetPaused(true) })},
		{"POST", "resume", atTick(), control(func(c debugcore.Controls) { c.SetPaused(false) })},
		{"POST", "step", atTick("ticks", "until"), step},
		{"GET", "frame.svg", atTick(pictureParams()...), drawSVG},
		{"GET", "frame.png", atTick(pictureParams()...), drawPNG},
		{"GET", "recording", nil, describeRecording},
		{"GET", "recording.mdrec", nil, downloadRecording},
		{"GET", "first", overTicks("where"), findFirst},
		{"GET", "history", overTicks("of", "field"), traceHistory},
		{"GET", "series", overTicks("value"), takeSeries},
		{"GET", "systems", overTicks(), describeSystems},
		{"GET", "diff", overTicks("with", "with_run", "skip", "pair_by", "exclude", "limit"), diffRuns},

		// These are private to the page, and may change with it.
		{"GET", "live", nil, serveViewer},
		{"GET", "sample", atTick("value"), takeSample},
		{"GET", "trail", atTick("of"), traceTrail},
		{"GET", "nearest", atTick(), findNearest},
	}
}

func atTick(params ...string) []string { return append(params, "tick", "run", "step") }

func (h *Handler) newRoutes() *http.ServeMux {
	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, route := range apiRoutes() {
		methods[route.path] = append(methods[route.path], route.method)
		mux.HandleFunc(route.method+" /api/"+route.path, func(w http.ResponseWriter, r *http.Request) {
			if err := h.run(route, w, r); err != nil {
				fail(w, r, err)
			}
		})
	}
	for path, allowed := range methods {
		mux.HandleFunc("/api/"+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			fail(w, r, refuse(http.StatusMethodNotAllowed, "/api/%s takes %s, not %.20s", path, strings.Join(allowed, " or "), r.Method))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		known := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
		fail(w, r, refuse(http.StatusNotFound, "there is no route %.80q; under /api/ there are %s", r.URL.Path, known))
	})
	return mux
}

func (h *Handler) run(route route, w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxMessageBytes)
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > maxMessageBytes {
		return refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of 1 MiB")
	}
	if err != nil {
		return fmt.Errorf("the parameters cannot be read: %w", err)
	}
	r.Form.Del("token")
	if err := checkNames(r.Form, append([]string{"world"}, route.params...)); err != nil {
		return err
	}
	call := &request{Request: r, handler: h, writer: w}
	answer, err := route.serve(call)
	if err != nil || answer == nil {
		return err
	}
	var body bytes.Buffer
	if err := writeJSON(&body, answer); err != nil {
		return refuse(http.StatusInternalServerError, "%v", err)
	}
	return call.send("application/json", body.Bytes())
}

func checkNames(params url.Values, known []string) error {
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
}

func (r *request) world() (*debugcore.Debugger, error) { return r.handler.world(r.Form.Get("world")) }

func (r *request) worldAndTick() (*debugcore.Debugger, when, error) {
	world, err := r.world()
	if err != nil {
		return nil, when{}, err
	}
	at, err := parseWhen(r.Form, world)
	return world, at, err
}

// question reads a world. Its answer is encoded later, so it must not share the debugger's memory.
type question func(*debugcore.Debugger) (object, error)

// put adds the tick's number to the answer.
func (q question) put(d *debugcore.Debugger) (object, error) {
	answer, err := q(d)
	if err == nil {
		answer["tick"] = tickOf(d)
	}
	return answer, err
}

// ask puts a question to the tick that the request names, or else to the live world.
func (r *request) ask(question question) (object, error) {
	world, at, err := r.worldAndTick()
	switch {
	case err != nil:
		return nil, err
	case at.isPast():
		return r.askPast(world, at, question)
	}
	return r.askLive(question)
}

// askLive has the world's next Tick answer a question.
func (r *request) askLive(question question) (object, error) {
	d, at, err := r.worldAndTick()
	switch {
	case err != nil:
		return nil, err
	case at.isPast():
		return nil, errNotLive
	}
	ctx, cancel := r.handler.bound(r.Context())
	defer cancel()

	var answer object
	var refused error
	err = r.do(ctx, d, func(d *debugcore.Debugger) { answer, refused = question.put(d) })
	switch {
	case err == nil:
		return answer, refused
	case errors.Is(err, context.DeadlineExceeded):
		return nil, refuse(http.StatusServiceUnavailable, "the simulation did not call Tick within %v", r.handler.timeouts.tick)
	case errors.Is(err, context.Canceled):
		return nil, errPanelClosed // or the client has gone, and will not read it
	case errors.Is(err, debugcore.ErrBusy), errors.Is(err, debugcore.ErrClosed):
		return nil, err
	default: // a callback of the host's panicked
		return nil, refuse(http.StatusInternalServerError, "%v", err)
	}
}

// do runs a script's request at once. A page says what share of the host's time it may take; it
// waits its turn, and is told how long to rest before it polls that route again.
func (r *request) do(ctx context.Context, d *debugcore.Debugger, read func(*debugcore.Debugger)) error {
	h := r.handler
	percent, err := parseShare(r.Header.Get("Massdebug-Share"))
	if err != nil || r.Method != http.MethodGet {
		return h.do(ctx, d, h.timeouts.tick, read)
	}
	var rest time.Duration
	err = h.doInTurn(ctx, d, h.timeouts.tick, percent, func(d *debugcore.Debugger) {
		share := pollPart * float64(percent) / 100
		if isPaused(d) {
			share = max(share, hurriedShare)
		}
		start := time.Now()
		read(d)
		rest = time.Duration(float64(time.Since(start)) * float64(max(len(h.viewerSlots), 1)) / share)
	})
	r.setRest(rest)
	return err
}

func (r *request) setRest(rest time.Duration) {
	r.writer.Header().Set("Massdebug-Rest", strconv.FormatInt(rest.Milliseconds(), 10))
}

// required returns a parameter that must not be empty.
func (r *request) required(name, example string) (string, error) {
	if value := r.Form.Get(name); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("the parameter %q is missing; for example, %s=%s", name, name, example)
}

// whole returns a parameter that is a number from lo to hi, or the fallback if it is absent.
func (r *request) whole(name string, fallback, lo, hi int) (int, error) {
	if !r.Form.Has(name) {
		return fallback, nil
	}
	n, err := parseWhole(r.Form.Get(name), lo, hi)
	return n, badParam(name, r.Form.Get(name), err)
}
