package panel

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// readPast calls read on a past debugger, under the kind of limits that [Handler.do] gives a request
// to a live world.
func (h *Handler) readPast(past *debugcore.Debugger, read func(*debugcore.Debugger)) error {
	return h.pastViewer.Do(h.lifetime, past, read)
}

// pastShare returns the share of a core that one page may spend on reading a world's past. It is
// limited for a live world, because the host may need the rest.
func pastShare(world *debugcore.Debugger, percent int) float64 {
	if isRecorded(world) {
		return 1
	}
	return max(hurriedShare, float64(percent)/100)
}

// replay runs a job that reads a recording. The job waits at the gate g and has a time limit. If the
// client is a page, the reply tells it how long to rest before its next request.
func (r *request) replay(g gate, world *debugcore.Debugger, job func(context.Context) error) error {
	limit := r.handler.timeouts.past
	// The wait and the job may each take the whole limit, which can exceed the server's own timeout.
	deadline := time.Now().Add(2*limit + r.handler.timeouts.reply)
	_ = http.NewResponseController(r.writer).SetWriteDeadline(deadline)
	err := g.do(r.Context(), limit, func() error {
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		defer r.restAfter(time.Now(), world)
		return job(ctx)
	})
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, debugcore.ErrTimeLimit) {
		return statusErrorf(http.StatusServiceUnavailable,
			"reading the past took longer than the time limit of %v", limit)
	}
	return err
}

// askPast answers a question about one recorded tick.
func (r *request) askPast(world *debugcore.Debugger, at tickSelector, question question) (object, error) {
	var answer object
	err := r.replay(r.handler.readGate, world, func(context.Context) error {
		past, err := at.open(world)
		if err != nil {
			return err
		}
		answer, err = r.handler.answerPast(past, question)
		return err
	})
	return answer, err
}

// askPastFrom asks a question about each recorded tick in turn, starting with the selected one. It
// stops when more returns false or the run ends.
func (r *request) askPastFrom(world *debugcore.Debugger, at tickSelector, question question, more func() bool) error {
	recording, err := recordingOf(world, at.Run)
	if err != nil {
		return err
	}
	return r.replay(r.handler.searchGate, world, func(ctx context.Context) error {
		past, err := at.open(world)
		for err == nil && past != nil {
			if _, err := r.handler.answerPast(past, question); err != nil {
				return err
			}
			if !more() {
				return nil
			}
			past, err = tickAfter(ctx, recording, past.TickNumber())
		}
		return err
	})
}

func (h *Handler) answerPast(past *debugcore.Debugger, question question) (object, error) {
	var answer object
	var questionErr error
	err := h.readPast(past, func(d *debugcore.Debugger) { answer, questionErr = question.answer(d) })
	if err != nil {
		return nil, err
	}
	return answer, questionErr
}

// restAfter tells a page how long to rest, given that its work on a world's past began at start. It
// does nothing for a script, which sends no share.
func (r *request) restAfter(start time.Time, world *debugcore.Debugger) {
	if r.Header.Get("Massdebug-Share") != "" {
		r.setRest(r.restFor(time.Since(start), world))
	}
}

// restFor returns how long a page should rest after some work on a world's past.
func (r *request) restFor(spent time.Duration, world *debugcore.Debugger) time.Duration {
	percent, _ := parseShare(r.Header.Get("Massdebug-Share")) // without one, it gets the least share
	return time.Duration(float64(spent) / (pollPart * pastShare(world, percent)))
}
