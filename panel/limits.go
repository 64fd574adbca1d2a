package panel

import "time"

const (
	maxViewers = 16
	// maxMessageBytes bounds a request's address, its body, and a message on the socket.
	maxMessageBytes = 1 << 20
	// maxItems bounds the shapes that a viewer or a picture gets and, separately, the overlay rows.
	maxItems      = 1 << 16
	maxLabelBytes = 1024
	maxMapSide    = 512
	// maxPlanes is the most planes that [debugcore.DrawSettings] takes for a view.
	maxPlanes = 6
	// maxFingerprints bounds the ticks that one request may watch.
	maxFingerprints = 1000
	// maxPastRequests bounds the requests that wait at each gate to a recording.
	maxPastRequests = 64
	// maxHeldBytes bounds the total size of the replies that clients have not yet read. Replies of
	// less than smallReply bytes are not counted.
	maxHeldBytes = 64 << 20
	smallReply   = 64 << 10
)

// timeouts are set for each handler, so that tests can shorten them.
type timeouts struct {
	// tick is how long a request waits for Tick.
	tick time.Duration
	// notice is how long a viewer waits for Tick before it is told that none has come.
	notice time.Duration
	// peer is how long a viewer may take to accept an update or to answer a ping.
	peer time.Duration
	// work is how long a request may hold up the simulation.
	work time.Duration
	// reply is how long a client may take to read its answer.
	reply time.Duration
	// past is how long a request may read a recording, and also how long it may wait at the gate.
	past time.Duration
	// grace is how long Close waits for the requests that it has cancelled to send their status.
	grace time.Duration
}

var defaultTimeouts = timeouts{
	tick:   5 * time.Second,
	notice: 1500 * time.Millisecond,
	peer:   15 * time.Second,
	work:   time.Second,
	reply:  time.Minute,
	past:   30 * time.Second,
	grace:  100 * time.Millisecond,
}
