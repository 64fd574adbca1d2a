package panel

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// A viewer asks for each update, with a text message that holds its whole view:
//
//	next budget=500&on=AgentTrace     at the usual pace
//	now budget=500&on=AgentTrace      the user has just changed something
//	amend budget=500&on=AgentTrace    the same, while an update is already asked for
//
// Each "next" or "now" gets one binary message in return; see wire.go. Messages do not queue: the
// latest replaces any that has not been answered. So a viewer that is slow, hidden or stuck gets fewer
// frames, holds at most one, and costs the simulation nothing while it does not ask.

// viewRequest is one message from a viewer.
type viewRequest struct {
	query  url.Values
	urgent bool
	// amends says that it changes the view, and asks for no update of its own.
	amends bool
}

func parseViewRequest(message string) (viewRequest, error) {
	verb, rest, _ := strings.Cut(message, " ")
	query, err := url.ParseQuery(rest)
	if err != nil || verb != "next" && verb != "now" && verb != "amend" {
		return viewRequest{}, errors.New(`want "next", "now" or "amend", a space, and a URL query`)
	}
	return viewRequest{query, verb != "next", verb == "amend"}, nil
}

func serveViewer(r *request) (object, error) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return nil, errors.New("/api/live is the page's WebSocket; the other routes answer plain requests")
	}
	// The origin has been checked already, by rules that know of proxies.
	conn, err := websocket.Accept(r.writer, r.Request, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil, nil // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxMessageBytes)

	h := r.handler
	ctx, cancel := h.bound(context.WithoutCancel(r.Context()))
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.CloseNow() })
	select {
	case h.viewerSlots <- struct{}{}:
		defer func() { <-h.viewerSlots }()
	default:
		// A browser hides the status of a refused handshake, but shows the reason of a close.
		conn.Close(websocket.StatusTryAgainLater, fmt.Sprintf("the limit of %d viewers is reached", maxViewers))
		return nil, nil
	}

	requests := make(chan viewRequest, 1)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	readers.Go(func() { defer cancel(); readViewRequests(ctx, conn, requests) })
	readers.Go(func() { defer cancel(); watchPeer(ctx, conn, h.timeouts.peer) })

	v := viewer{handler: h, requests: requests}
	for {
		message, err := v.next(ctx)
		if err != nil || send(ctx, conn, message, h.timeouts.peer) != nil {
			return nil, nil // the socket has ended, and there is nobody to tell
		}
	}
}

func readViewRequests(ctx context.Context, conn *websocket.Conn, requests chan viewRequest) {
	for {
		_, message, err := conn.Read(ctx)
		if err != nil {
			return
		}
		latest, err := parseViewRequest(string(message))
		if err != nil {
			conn.Close(websocket.StatusPolicyViolation, err.Error())
			return
		}
		select {
		case unanswered := <-requests:
			latest.urgent, latest.amends = latest.urgent || unanswered.urgent, latest.amends && unanswered.amends
		default:
		}
		requests <- latest
	}
}

// watchPeer returns when the peer no longer answers, so that its slot is freed. A browser answers
// for a hidden tab too.
func watchPeer(ctx context.Context, conn *websocket.Conn, patience time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(patience):
		}
		limited, cancel := context.WithTimeout(ctx, patience)
		err := conn.Ping(limited)
		cancel()
		if err != nil {
			return
		}
	}
}

func send(ctx context.Context, conn *websocket.Conn, message []byte, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return conn.Write(ctx, websocket.MessageBinary, message)
}
