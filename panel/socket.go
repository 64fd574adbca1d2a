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
//	ping                              is the process still running? It gets the text "pong" at once.
//
// Each "next" or "now" gets one binary message in return; see wire.go. Messages do not queue: the
// latest replaces any that has not been answered. So a viewer that is slow, hidden or stuck gets fewer
// frames, holds at most one, and costs the simulation nothing while it does not ask.

// viewRequest is one message from a viewer.
type viewRequest struct {
	query url.Values
	// urgent means that the user has just changed something.
	urgent bool
	// amends means that the message changes the view without asking for another update.
	amends bool
}

func parseViewRequest(message string) (viewRequest, error) {
	verb, rest, _ := strings.Cut(message, " ")
	query, err := url.ParseQuery(rest)
	knownVerb := verb == "next" || verb == "now" || verb == "amend"
	if err != nil || !knownVerb {
		return viewRequest{}, errors.New(`want "next", "now" or "amend", a space, and a URL query`)
	}
	return viewRequest{query: query, urgent: verb != "next", amends: verb == "amend"}, nil
}

func serveViewer(r *request) (object, error) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return nil, errors.New("/api/live is the page's WebSocket; the other routes answer plain requests")
	}
	// Skip the library's origin check: access.check has made one that allows for proxies.
	conn, err := websocket.Accept(r.writer, r.Request, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil, nil // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxMessageBytes)

	h := r.handler
	ctx, cancel := h.untilClosed(context.WithoutCancel(r.Context()))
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
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel() // deferred again, so that it runs before the Wait
	background.Go(func() {
		defer cancel()
		readViewRequests(ctx, conn, requests)
	})
	background.Go(func() {
		defer cancel()
		watchPeer(ctx, conn, h.timeouts.peer)
	})

	v := viewer{handler: h, requests: requests}
	for {
		// An error ends the socket, so there is nobody to report it to.
		message, err := v.next(ctx)
		if err != nil {
			return nil, nil
		}
		if err := sendMessage(ctx, conn, message, h.timeouts.peer); err != nil {
			return nil, nil
		}
	}
}

// readViewRequests forwards the viewer's messages until the socket ends. If the previous request is
// still in the channel, the new one is merged with it.
func readViewRequests(ctx context.Context, conn *websocket.Conn, requests chan viewRequest) {
	for {
		_, message, err := conn.Read(ctx)
		if err != nil {
			return
		}
		if string(message) == "ping" {
			_ = conn.Write(ctx, websocket.MessageText, []byte("pong")) // the next Read reports a failure
			continue
		}
		latest, err := parseViewRequest(string(message))
		if err != nil {
			conn.Close(websocket.StatusPolicyViolation, err.Error())
			return
		}
		select {
		case unanswered := <-requests:
			latest.urgent = latest.urgent || unanswered.urgent
			latest.amends = latest.amends && unanswered.amends
		default:
		}
		requests <- latest
	}
}

// watchPeer pings the peer, and returns when it stops answering, so that its slot is freed. A browser
// answers pings even for a hidden tab.
func watchPeer(ctx context.Context, conn *websocket.Conn, timeout time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(timeout):
		}
		pingCtx, cancel := context.WithTimeout(ctx, timeout)
		err := conn.Ping(pingCtx)
		cancel()
		if err != nil {
			return
		}
	}
}

func sendMessage(ctx context.Context, conn *websocket.Conn, message []byte, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return conn.Write(ctx, websocket.MessageBinary, message)
}
