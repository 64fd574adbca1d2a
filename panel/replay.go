package panel

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// readPast is do for a past debugger: the request gets a viewer's limits, as it would from a host.
func (h *Handler) readPast(past *debugcore.Debugger, read func(*debugcore.Debugger)) error {
	if err := h.life.Err(); err != nil {
		return err
	}
	limits := &loop.Viewer{TimeLimit: h.timeouts.past, MaxItems: h.asViewer.MaxItems}
	return loop.Of(past).ServeNow(limits, func() { read(past) })
}

// pastShare is the share of a core that one page may spend on a world's past. A live host may need
// the rest.
func pastShare(world *debugcore.Debugger, percent int) float64 {
	if isRecorded(world) {
		return 1
	}
	return max(hurriedShare, float64(percent)/100)
}

// replay runs a request's job on a recording, behind a gate, and tells a page how long to rest.
func (r *request) replay(g gate, world *debugcore.Debugger, job func(context.Context) error) error {
	ctx, cancel := r.handler.bound(r.Context())
	defer cancel()
	limit := r.handler.timeouts.past
	// The server's own timeout may be shorter than the wait and the work.
	_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(2*limit + r.handler.timeouts.reply))
	err := g.pass(ctx, limit, func() error {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		defer r.restAfter(time.Now(), world)
		return job(ctx)
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, scan.ErrTooSlow):
		return refuse(http.StatusServiceUnavailable, "reading the past took longer than the time limit of %v", limit)
	case errors.Is(err, context.Canceled):
		return errPanelClosed // or the client has gone
	}
	return err
}

// askPast is ask for a recorded tick.
func (r *request) askPast(world *debugcore.Debugger, at when, question question) (answer object, err error) {
	err = r.replay(r.handler.reading, world, func(context.Context) error {
		past, err := at.open(world)
		if err != nil {
			return err
		}
		answer, err = r.handler.answerPast(past, question)
		return err
	})
	return answer, err
}

// askPastFrom puts a question to one recorded tick after another, for as long as more says so.
func (r *request) askPastFrom(world *debugcore.Debugger, at when, question question, more func() bool) error {
	recording, err := at.recording(world)
	if err != nil {
		return err
	}
	return r.replay(r.handler.searching, world, func(ctx context.Context) error {
		past, err := at.open(world)
		for err == nil && past != nil {
			if _, err = r.handler.answerPast(past, question); err != nil || !more() {
				break
			}
			past, err = tickAfter(ctx, recording, past.TickNumber())
		}
		return err
	})
}

func (h *Handler) answerPast(past *debugcore.Debugger, question question) (answer object, refused error) {
	if err := h.readPast(past, func(d *debugcore.Debugger) { answer, refused = question.put(d) }); err != nil {
		return nil, err
	}
	return answer, refused
}

// restAfter tells a page how long to rest after work on a world's past that began at start.
func (r *request) restAfter(start time.Time, world *debugcore.Debugger) {
	if percent, err := parseShare(r.Header.Get("Massdebug-Share")); err == nil {
		r.setRest(time.Duration(float64(time.Since(start)) / (pollPart * pastShare(world, percent))))
	}
}
