package panel

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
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
	case errors.Is(err, debugcore.ErrClosed):
		return http.StatusServiceUnavailable
	case errors.Is(err, debugcore.ErrGone):
		return http.StatusNotFound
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
	reply(w, status, body)
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // searches are full of < and &, and the type is never sniffed
	_ = encoder.Encode(body)     // the client has gone
}

// orEmpty makes a list that JSON writes as [], never as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
