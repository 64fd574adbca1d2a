package panel

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// A question about many ticks can take minutes. If a page asks it with the header Massdebug-Progress, it has no time
// limit, since someone is watching and can leave. The reply is then lines of JSON: {"progress": 0.4} now and then,
// which is negative until the question has its turn, and last the answer or an error.

const (
	progressType     = "application/x-ndjson"
	progressInterval = 250 * time.Millisecond
	// patientWait is how long such a question may wait for its turn.
	patientWait = 24 * time.Hour
)

func (r *request) wantsProgress() bool { return r.Header.Get("Massdebug-Progress") != "" }

// replayWithProgress answers a question about a recording, and writes the whole reply. It returns the answer, or nil
// if there was an error.
func (r *request) replayWithProgress(
	g gate, world *debugcore.Debugger, recording *record.Recording,
	ask func(context.Context, *record.Recording) (object, error),
) object {
	const whole = 1000
	var done atomic.Int64
	done.Store(-whole)
	reporting := recording.WithProgress(func(part, total int) { done.Store(whole * int64(part) / int64(max(total, 1))) })

	r.writer.Header().Set("Content-Type", progressType)
	stop := r.repeat(func() { r.sendLine(object{"progress": float64(done.Load()) / whole}) })
	defer stop() // in case the question panics
	var answer object
	var rest time.Duration
	err := g.do(r.Context(), patientWait, func() error {
		done.Store(0)
		start := time.Now()
		var err error
		answer, err = ask(r.Context(), reporting)
		rest = r.restFor(time.Since(start), world)
		return err
	})
	stop()

	err = closedIfCanceled(err)
	// The question may have taken longer than the server's own timeout.
	_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(r.handler.timeouts.reply))
	if err == nil {
		err = r.sendJSON(progressType, object{"answer": answer, "rest_ms": rest.Milliseconds()})
	}
	if err != nil {
		failure := errorBody(err)
		failure["status"] = statusOf(err)
		r.sendLine(failure)
		return nil
	}
	return answer
}

// repeat calls send at intervals, on another goroutine, until stop is called. Calling stop twice is safe.
func (r *request) repeat(send func()) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressInterval):
				send()
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// sendLine drops errors, which mean that the client has gone or that the writer has no deadlines.
func (r *request) sendLine(line object) {
	controller := http.NewResponseController(r.writer)
	_ = controller.SetWriteDeadline(time.Now().Add(r.handler.timeouts.reply))
	_ = writeJSON(r.writer, line)
	_ = controller.Flush()
}
