package record

import (
	"errors"
	"fmt"
	"time"

	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/host"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// ticker is a recorder's part in Tick. Only the host refers to it, so its memory goes when the host
// lets go.
type ticker struct {
	*Recorder
	reader   *host.Reader
	capturer *capture.Capturer // nil once it has failed

	now tape.Moment
	// started says that there has been a tick, and recorded that now is recorded.
	started, recorded bool
	// runHasTicks says that some of the current run is recorded. If not, its number is used again.
	runHasTicks bool
	trips       int
}

// Ticked implements [host.Recorder].
func (t *ticker) Ticked(tick int64) {
	switch {
	case t.started && tick == t.now.Tick:
		return // the host is paused
	case t.started && tick < t.now.Tick && t.runHasTicks:
		t.now.Run, t.runHasTicks = t.now.Run+1, false
	}
	t.now.Tick, t.started, t.recorded = tick, true, false
	t.mu.Lock()
	t.last = t.now
	t.mu.Unlock()
	if tick%int64(t.options.Every) == 0 {
		t.record()
	}
}

func (t *ticker) record() {
	if t.capturer == nil {
		return
	}
	start := time.Now()
	var waited time.Duration
	err := t.reader.Read(host.Record, func(s *snapshot.Snapshot) (err error) {
		waited, err = t.capturer.Capture(s, t.reader.Guesses(), t.reader.Driver.Pool, t.now)
		return err
	})
	skipped := errors.Is(err, ring.ErrBehind)
	t.now.AfterGap, t.recorded, t.runHasTicks = skipped, err == nil, t.runHasTicks || err == nil

	t.mu.Lock()
	status := &t.status
	firstBehind := (skipped || waited > 0) && status.Skipped == 0 && status.Waited == 0
	if status.Time, status.Waited = status.Time+time.Since(start), status.Waited+waited; skipped {
		status.Skipped++
	} else if err == nil {
		status.Recorded++
	}
	t.mu.Unlock()

	switch {
	case err != nil && !skipped:
		if t.capturer = nil; !errors.Is(err, tape.ErrClosed) && !errors.Is(err, host.ErrClosed) {
			t.fail(fmt.Errorf("recording stopped at tick %d: %w", t.now.Tick, t.explain(err)))
		}
	case firstBehind && skipped:
		t.log("the disk is behind the recorder at tick %d, so ticks are skipped", t.now.Tick)
	case firstBehind:
		t.log("the disk is behind the recorder at tick %d, so Tick waits for it; see record.Options.SkipWhenBehind", t.now.Tick)
	}
}

// Tripped implements [host.Recorder].
func (t *ticker) Tripped(tick int64, wires []*host.Tripwire) {
	if t.Ticked(tick); !t.recorded {
		t.record()
	}
	for _, wire := range wires {
		t.mark(tape.TripMark, fmt.Sprintf("tripwire %q: %d matched %s", wire.Name, wire.Trip.Matched, wire.Where))
	}
	if t.options.SaveOnTrip != "" {
		t.saveTrip(tick)
	}
}
