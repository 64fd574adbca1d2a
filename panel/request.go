package panel

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/internal/query"
)

// request is a call of a route, with its parameters parsed. Its context also ends when the panel closes.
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
	var answer object
	var questionErr error
	err = r.do(world, func(d *debugcore.Debugger) { answer, questionErr = question.answer(d) })
	switch {
	case err == nil:
		return answer, questionErr
	case errors.Is(err, context.DeadlineExceeded):
		return nil, statusErrorf(http.StatusServiceUnavailable,
			"the simulation did not call Tick within %v", r.handler.timeouts.tick)
	case errors.Is(err, context.Canceled), errors.Is(err, debugcore.ErrBusy), errors.Is(err, debugcore.ErrClosed):
		return nil, err
	default: // one of the host's callbacks panicked
		return nil, statusErrorf(http.StatusInternalServerError, "%v", err)
	}
}

// do has a Tick call read. A script's request is served in the next Tick. A page's GET request has a
// header with the share of the host's time that the page may take. Such a request is throttled, and
// the reply tells the page how long to rest before it polls that route again.
func (r *request) do(d *debugcore.Debugger, read func(*debugcore.Debugger)) error {
	h := r.handler
	percent, err := parseShare(r.Header.Get("Massdebug-Share"))
	if err != nil || r.Method != http.MethodGet {
		return h.do(r.Context(), d, h.timeouts.tick, read)
	}
	var rest time.Duration
	err = h.doThrottled(r.Context(), d, h.timeouts.tick, percent, func(d *debugcore.Debugger) {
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
