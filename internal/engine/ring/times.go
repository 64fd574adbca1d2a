package ring

import (
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// trackTimes has the nanoseconds that all workers have spent on each track.
type trackTimes [tape.Tracks]atomic.Int64

// TimeOf returns how long the workers have spent reading and comparing a track, in sum.
func (r *Ring) TimeOf(track tape.Track) time.Duration { return time.Duration(r.times[track].Load()) }

// stopwatch times one worker. It reads the clock only when the track changes.
type stopwatch struct {
	times   *trackTimes
	running bool
	track   tape.Track
	start   time.Duration
}

// epoch lets time.Since read the monotonic clock alone, which is twice as quick as time.Now.
var epoch = time.Now()

func (w *stopwatch) switchTo(track tape.Track) {
	if w.running && w.track == track {
		return
	}
	now := time.Since(epoch)
	if w.running {
		w.times[w.track].Add(int64(now - w.start))
	}
	w.running = true
	w.track = track
	w.start = now
}

func (w *stopwatch) stop() {
	if w.running {
		w.times[w.track].Add(int64(time.Since(epoch) - w.start))
		w.running = false
	}
}
