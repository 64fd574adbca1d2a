package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/query"
	"github.com/massdebug/massdebug/record"
)

// questionRoutes returns a route for each question of package query, and one more for each that has CSV.
func questionRoutes() []route {
	var routes []route
	for _, q := range query.Questions {
		params := q.NewRequest(query.Route).Names()
		asJSON := newRoute("GET", q.Route, params, func(r *request) (object, error) { return r.answer(q, query.Route) })
		asJSON.repeatable = params // the question refuses a repeat by itself
		routes = append(routes, asJSON)
		if q.CSV {
			asCSV := asJSON
			asCSV.path += ".csv"
			asCSV.serve = func(r *request) (object, error) { return nil, r.sendCSV(q) }
			routes = append(routes, asCSV)
		}
	}
	return routes
}

// answer returns an object that has the question's answer under the name of its route.
func (r *request) answer(q *query.Question, surface query.Surface) (object, error) {
	asked := q.NewRequest(surface)
	if err := asked.SetForm(r.Form); err != nil {
		return nil, err
	}
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	askWorld := func(d *debugcore.Debugger) (object, error) {
		answer, err := asked.AskWorld(d)
		return object{q.Route: answer}, err
	}
	switch {
	case q.Reads == query.OneTick:
		if asked.Moment.Run != 0 {
			r.Form.Set("run", strconv.Itoa(asked.Moment.Run)) // an entity's name may have chosen it
		}
		return r.ask(askWorld)
	case q.Live && !asked.Range.Chosen && !isRecorded(world):
		return r.askLive(askWorld)
	}
	return r.askRecording(q, asked, world)
}

func (r *request) askRecording(q *query.Question, asked *query.Request, world *debugcore.Debugger) (object, error) {
	run := asked.Range.Run
	if served, recorded := world.Moment(); recorded && !q.AllRuns {
		run = cmp.Or(run, served.Run)
	}
	recording, err := recordingOf(world, run)
	if err != nil {
		return nil, err
	}
	if err := asked.OpenOthers(r.otherRecording); err != nil {
		return nil, err
	}
	ask := func(ctx context.Context, recording *record.Recording) (object, error) {
		answer, err := asked.AskRecording(ctx, recording)
		return object{q.Route: answer}, err
	}
	if q.Reads == query.Index {
		// The index is quick to read, so it does not wait at a gate. It grows for as long as the world is live.
		defer r.restAfter(time.Now(), world)
		reply, err := ask(r.Context(), recording)
		reply["live"] = !isRecorded(world)
		return reply, err
	}

	g := r.handler.searchGate
	isSuspects := q.Route == "suspects"
	if isSuspects {
		g = r.handler.suspectsGate
	}
	if !r.wantsProgress() {
		var reply object
		err = r.replay(g, world, func(ctx context.Context) (err error) {
			reply, err = ask(ctx, recording)
			return err
		})
		return reply, err
	}
	// Every page that opens a file asks for its suspects, and a file does not change.
	isOfWholeFile := isSuspects && isRecorded(world) && !slices.ContainsFunc(asked.Names(), r.Form.Has)
	suspects := &memoOf(world).suspects
	if known := suspects.Load(); known != nil && isOfWholeFile {
		return *known, nil
	}
	reply := r.replayWithProgress(g, world, recording, ask)
	if isOfWholeFile && reply != nil {
		suspects.Store(&reply)
	}
	return nil, nil
}

// otherRecording returns a run of the named world's recording or, without a name, of the request's own world.
func (r *request) otherRecording(name string, run int) (*record.Recording, error) {
	world, err := r.handler.world(cmp.Or(name, r.Form.Get("world")))
	if err != nil {
		return nil, err
	}
	recording, err := recordingOf(world, run)
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", world.Name(), err)
	}
	return recording, nil
}

// sendCSV sends an answer as CSV, with the count of matches and what was passed over in HTTP headers. Only one
// answer is built at a time, since each may be large.
func (r *request) sendCSV(q *query.Question) error {
	if err := r.handler.csvLock.lock(r.Context(), r.handler.timeouts.past, "requests for CSV"); err != nil {
		return err
	}
	reply, err := r.answer(q, query.CSVRoute)
	r.handler.csvLock.unlock()
	if errors.Is(err, debugcore.ErrTimeLimit) {
		return fmt.Errorf("%w; narrow the search, or take the CSV of a recorded tick", err)
	}
	if err != nil {
		return err
	}
	file := reply[q.Route].(*query.CSVFile)
	r.writer.Header().Set("Massdebug-Matched", strconv.Itoa(file.Matched))
	r.writer.Header().Set("Massdebug-Tick", fmt.Sprint(reply["tick"]))
	if file.LeftOut != "" {
		r.writer.Header().Set("Massdebug-Left-Out", url.PathEscape(file.LeftOut))
	}
	return r.send("text/csv; charset=utf-8", file.Parts...)
}
