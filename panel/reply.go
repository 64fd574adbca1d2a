package panel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// object is a JSON object.
type object map[string]any

// statusError is an error with an HTTP status. Most other errors get status 400; see statusOf.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string { return e.message }

func statusErrorf(status int, format string, args ...any) error {
	return &statusError{status, fmt.Sprintf(format, args...)}
}

var errPanelClosed = statusErrorf(http.StatusServiceUnavailable, "the panel is closed")

// closedIfCanceled explains the error of a request whose context has ended. Either the panel is closed, or the client
// has gone and will not read the error.
func closedIfCanceled(err error) error {
	if errors.Is(err, context.Canceled) {
		return errPanelClosed
	}
	return err
}

func statusOf(err error) int {
	if statusErr, ok := errors.AsType[*statusError](err); ok {
		return statusErr.status
	}
	switch {
	case errors.Is(err, debugcore.ErrBusy):
		return http.StatusTooManyRequests
	case errors.Is(err, debugcore.ErrClosed), errors.Is(err, debugcore.ErrTimeLimit):
		return http.StatusServiceUnavailable
	case errors.Is(err, debugcore.ErrGone), errors.Is(err, record.ErrNoTick), errors.Is(err, record.ErrForgotten):
		return http.StatusNotFound
	case errors.Is(err, record.ErrClosed):
		return http.StatusConflict
	case errors.Is(err, record.ErrDamaged):
		return http.StatusInternalServerError
	default:
		return http.StatusBadRequest
	}
}

// writeError replies with an error's status and message.
func writeError(w http.ResponseWriter, r *http.Request, err error) {
	status := statusOf(err)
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
	_ = writeJSON(w, errorBody(err)) // an error means that the client has gone
}

func errorBody(err error) object {
	body := object{"error": err.Error()}
	if search, ok := errors.AsType[*debugcore.SearchError](err); ok {
		body["column"] = search.Column
	}
	return body
}

func writeJSON(w io.Writer, body object) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // searches are full of < and &, and browsers are told not to sniff the type
	return encoder.Encode(body)
}

func (r *request) sendJSON(contentType string, answer object) error {
	var body bytes.Buffer
	if err := writeJSON(&body, answer); err != nil {
		return statusErrorf(http.StatusInternalServerError, "%v", err)
	}
	return r.send(contentType, body.Bytes())
}

// send writes a reply. It refuses a large reply if unread replies already hold too much memory.
func (r *request) send(contentType string, body ...[]byte) error {
	var size int64
	for _, part := range body {
		size += int64(cap(part))
	}
	if size >= smallReply {
		held := r.handler.heldBytes.Add(size)
		defer r.handler.heldBytes.Add(-size)
		othersHeld := held > size
		if held > maxHeldBytes && othersHeld {
			return statusErrorf(http.StatusTooManyRequests,
				"replies that have not been read hold the limit of %d MiB", maxHeldBytes>>20)
		}
		// The host's own server may have no timeout. The error is dropped, as some writers have no deadlines.
		_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(r.handler.timeouts.reply))
	}
	r.writer.Header().Set("Content-Type", contentType)
	for _, part := range body {
		_, _ = r.writer.Write(part) // an error means that the client has gone
	}
	return nil
}

// orEmpty replaces a nil slice with an empty one, so that JSON has [] and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
