package record

import (
	"errors"
	"fmt"
	"time"

	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// ticker is a recorder's part in Tick. Only the host refers to it, so its memory goes when the host
// lets go.
type ticker struct {
	*Recorder
	reader   *loop.Workspace
	capturer *capture.Capturer // nil once it has failed

	now tape.Moment // of the last tick
	// tried says that now is recorded or skipped, and paused that systems have run since without a new tick.
	tried, paused bool
	// runHasTicks says that some of the current run is recorded. If not, its number is used again.
	runHasTicks bool
	wasBehind   bool
	trips       int

	names []string
	times []tape.SystemTime // of the last tick
}

// EachSystem implements [loop.Recorder].
func (t *ticker) EachSystem() bool { return t.options.EachSystem }

// SystemEnded implements [loop.Recorder].
func (t *ticker) SystemEnded(ended loop.SystemEnd) {
	if t.now.AfterGap {
		return // a gap ends with a whole tick
	}
	// What changes nothing outside the ticks would only push them out of memory.
	keep := capture.Always
	if t.paused || ended.System == timing.Outside {
		keep = capture.IfChanged
	}
	t.names = ended.Names
	t.record(tape.Moment{Run: t.now.Run, Tick: t.now.Tick, Partial: true, System: ended.System}, keep)
}

// Ticked implements [loop.Recorder].
func (t *ticker) Ticked(tick int64, last loop.SystemEnd) {
	repeated := tick == t.now.Tick
	if t.paused = repeated && (t.paused || len(last.Times) > 0); repeated {
		if t.options.EachSystem && last.System != timing.Outside {
			t.SystemEnded(last)
		}
		return
	}
	if tick < t.now.Tick && t.runHasTicks {
		t.now.Run, t.runHasTicks = t.now.Run+1, false
	}
	t.now.Tick, t.now.System, t.tried = tick, 0, false
	if t.options.EachSystem && !t.now.AfterGap {
		t.now.System = last.System
	}
	t.names, t.times = last.Names, append(t.times[:0], last.Times...)
	t.mu.Lock()
	t.last = t.now
	t.mu.Unlock()
	if tick%int64(t.options.Every) == 0 {
		t.record(t.now, capture.Always)
	}
}

func (t *ticker) record(at tape.Moment, keep capture.Keep) {
	if t.capturer == nil {
		return
	}
	start := time.Now()
	var waited time.Duration
	t.capturer.SetSystems(t.names, t.times)
	err := t.reader.Read(loop.Record, func(s *snapshot.Snapshot) (err error) {
		waited, err = t.capturer.Capture(s, t.reader.Guesses(), t.reader.Driver.Pool, at, keep)
		return err
	})
	if errors.Is(err, capture.ErrNotKept) {
		err = nil
	}
	skipped := errors.Is(err, ring.ErrBehind)
	if t.now.AfterGap = skipped; !at.Partial {
		t.tried, t.runHasTicks = true, t.runHasTicks || err == nil
	}

	t.mu.Lock()
	status := &t.status
	status.Time, status.Waited = status.Time+time.Since(start), status.Waited+waited
	if !at.Partial && skipped {
		status.Skipped++
	} else if !at.Partial && err == nil {
		status.Recorded++
	}
	t.mu.Unlock()

	firstBehind := (skipped || waited > 0) && !t.wasBehind
	t.wasBehind = t.wasBehind || firstBehind
	switch {
	case err != nil && !skipped:
		if t.capturer = nil; !errors.Is(err, tape.ErrClosed) && !errors.Is(err, loop.ErrClosed) {
			t.fail(fmt.Errorf("recording stopped at tick %d: %w", max(t.now.Tick, 0), t.explain(err)))
		}
	case firstBehind && skipped:
		t.log("the disk is behind the recorder at tick %d, so ticks are skipped", max(t.now.Tick, 0))
	case firstBehind:
		t.log("the disk is behind the recorder at tick %d, so Tick waits for it; see record.Options.SkipWhenBehind", max(t.now.Tick, 0))
	}
}

// Tripped implements [loop.Recorder].
func (t *ticker) Tripped(tick int64, wires []*loop.Tripwire) {
	if !t.tried {
		t.record(t.now, capture.Always)
	}
	for _, wire := range wires {
		t.mark(tape.TripMark, fmt.Sprintf("tripwire %q: %d matched %s", wire.Name, wire.Trip.Matched, wire.Where))
	}
	if t.options.SaveOnTrip != "" {
		t.saveTrip(tick)
	}
}
