package panel

import "time"

const (
	maxViewers = 16
	// maxMessageBytes bounds a request's address, its body, and a message on the socket.
	maxMessageBytes = 1 << 20
	// maxItems bounds the shapes that a viewer or a picture gets, and the overlay rows likewise.
	maxItems      = 1 << 16
	maxLabelBytes = 1024
	maxMapSide    = 512
	maxMatches    = 10_000
	// maxFingerprints bounds the ticks that one request may watch.
	maxFingerprints = 1000
	// maxPastRequests bounds the requests that wait to read a past tick, and those that wait to search the past.
	maxPastRequests = 64
	// maxHeldBytes bounds the replies that wait for their clients, but for those of under smallReply.
	maxHeldBytes = 64 << 20
	smallReply   = 64 << 10
)

// timeouts are a handler's own, so that tests need not wait them out.
type timeouts struct {
	// tick is how long a request waits for Tick, and notice how long a viewer waits before it is
	// told that none has come.
	tick, notice time.Duration
	// peer is how long a viewer may take to accept an update or to answer a ping.
	peer time.Duration
	// work is how long a request may hold up the simulation, and reply how long its client may take
	// to read the answer.
	work, reply time.Duration
	// past is how long a request may read a recording, and how long it may wait to.
	past time.Duration
	// grace is how long Close lets the requests that it has cut short deliver their status.
	grace time.Duration
}

var defaultTimeouts = timeouts{
	tick: 5 * time.Second, notice: 1500 * time.Millisecond, peer: 15 * time.Second, grace: 100 * time.Millisecond,
	work: time.Second, reply: time.Minute, past: 30 * time.Second,
}
