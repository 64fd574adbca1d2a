package panel

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/record"
)

// object is a JSON object.
type object map[string]any

// refusal is an error that has a status other than 400.
type refusal struct {
	status  int
	message string
}

func (e *refusal) Error() string { return e.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

var errPanelClosed = refuse(http.StatusServiceUnavailable, "the panel is closed")

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	switch {
	case errors.Is(err, debugcore.ErrBusy):
		return http.StatusTooManyRequests
	case errors.Is(err, debugcore.ErrClosed), errors.Is(err, scan.ErrTooSlow):
		return http.StatusServiceUnavailable
	case errors.Is(err, debugcore.ErrGone), errors.Is(err, record.ErrNoTick), errors.Is(err, ring.ErrForgotten):
		return http.StatusNotFound
	case errors.Is(err, tape.ErrClosed):
		return http.StatusConflict
	case errors.Is(err, tape.ErrDamaged):
		return http.StatusInternalServerError
	default:
		return http.StatusBadRequest
	}
}

// fail answers with an error's status and cause.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	status, body := statusOf(err), object{"error": err.Error()}
	if search, ok := errors.AsType[*debugcore.SearchError](err); ok {
		body["column"] = search.Column
	}
	// Browsers log every 4xx as an error, so the page asks for the status in a header.
	if r.Header.Get("Massdebug-Quiet") != "" {
		w.Header().Set("Massdebug-Status", strconv.Itoa(status))
		status = http.StatusOK
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = writeJSON(w, body) // the client has gone
}

func writeJSON(w io.Writer, body object) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // searches are full of < and &, and the type is never sniffed
	return encoder.Encode(body)
}

// send writes a reply, unless too much memory is held by others that nobody has read.
func (r *request) send(contentType string, body []byte) error {
	if size := int64(cap(body)); size >= smallReply {
		defer r.handler.heldBytes.Add(-size)
		if held := r.handler.heldBytes.Add(size); held > maxHeldBytes && held > size {
			return refuse(http.StatusTooManyRequests, "replies that have not been read hold the limit of %d MiB", maxHeldBytes>>20)
		}
		// The host's own server may have no timeout, and some writers cannot be given one.
		_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(r.handler.timeouts.reply))
	}
	r.writer.Header().Set("Content-Type", contentType)
	_, _ = r.writer.Write(body) // the client has gone
	return nil
}

// orEmpty makes a list that JSON writes as [], never as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
