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

// ticker is the part of a recorder that runs inside Tick. Only the loop refers to it, so its buffers are
// freed when the loop drops it, even if the user keeps the Recorder.
type ticker struct {
	*Recorder
	workspace *loop.Workspace
	capturer  *capture.Capturer // nil after recording has failed

	now tape.Moment // the latest tick
	// tried reports that the latest tick has been recorded, or skipped because the disk was behind.
	tried bool
	// paused reports that systems have run since the latest tick without the tick number advancing.
	paused bool
	// runHasTicks reports that a tick of the current run has been recorded. If none has, the next run
	// reuses this run's number.
	runHasTicks bool
	wasBehind   bool // the disk has been behind before, and that has been logged
	trips       int

	names []string          // the names of all systems so far
	times []tape.SystemTime // the systems' times in the latest tick
}

// EachSystem implements [loop.Recorder].
func (t *ticker) EachSystem() bool { return t.options.EachSystem }

// SystemEnded implements [loop.Recorder].
func (t *ticker) SystemEnded(ended loop.SystemEnd) {
	if t.now.AfterGap {
		return // after a gap, recording resumes only at the end of a tick
	}
	// Between ticks, record only if something changed. Empty moments would evict real ticks.
	keep := capture.Always
	if t.paused || ended.System == timing.Outside {
		keep = capture.IfChanged
	}
	t.names = ended.Names
	t.record(tape.Moment{Run: t.now.Run, Tick: t.now.Tick, Partial: true, System: ended.System}, keep)
}

// Ticked implements [loop.Recorder].
func (t *ticker) Ticked(tick int64, last loop.SystemEnd) {
	// A repeated tick number means that the host is paused, and adds no tick.
	repeated := tick == t.now.Tick
	systemsRan := len(last.Times) > 0
	t.paused = repeated && (t.paused || systemsRan)
	if repeated {
		if t.options.EachSystem && last.System != timing.Outside {
			t.SystemEnded(last)
		}
		return
	}
	// A lower tick number starts a new run.
	if tick < t.now.Tick && t.runHasTicks {
		t.now.Run++
		t.runHasTicks = false
	}
	t.now.Tick = tick
	t.now.System = 0
	if t.options.EachSystem && !t.now.AfterGap {
		t.now.System = last.System
	}
	t.tried = false
	t.names = last.Names
	t.times = append(t.times[:0], last.Times...)
	t.mu.Lock()
	t.last = t.now
	t.mu.Unlock()
	if tick%int64(t.options.Every) == 0 {
		t.record(t.now, capture.Always)
	}
}

// record captures the world as the moment at, and updates the status. Any failure, other than a skip
// because the disk is behind, stops the recording.
func (t *ticker) record(at tape.Moment, keep capture.Keep) {
	if t.capturer == nil {
		return
	}
	start := time.Now()
	var waited time.Duration
	t.capturer.SetSystems(t.names, t.times)
	err := t.workspace.Read(loop.Record, func(s *snapshot.Snapshot) error {
		var err error
		waited, err = t.capturer.Capture(s, t.workspace.Guesses(), t.workspace.Driver.Pool, at, keep)
		return err
	})
	if errors.Is(err, capture.ErrNotKept) {
		err = nil
	}
	skipped := errors.Is(err, ring.ErrBehind)
	endOfTick := !at.Partial
	t.now.AfterGap = skipped
	if endOfTick {
		t.tried = true
		t.runHasTicks = t.runHasTicks || err == nil
	}

	t.mu.Lock()
	t.status.Time += time.Since(start)
	t.status.Waited += waited
	if endOfTick && skipped {
		t.status.Skipped++
	} else if endOfTick && err == nil {
		t.status.Recorded++
	}
	t.mu.Unlock()

	firstBehind := (skipped || waited > 0) && !t.wasBehind
	t.wasBehind = t.wasBehind || firstBehind
	tick := max(t.now.Tick, 0) // t.now.Tick starts as tape.BeforeTicks
	switch {
	case err != nil && !skipped:
		t.capturer = nil
		if !errors.Is(err, tape.ErrClosed) && !errors.Is(err, loop.ErrClosed) {
			t.fail(fmt.Errorf("recording stopped at tick %d: %w", tick, t.explain(err)))
		}
	case firstBehind && skipped:
		t.log("the disk is behind the recorder at tick %d, so ticks are skipped", tick)
	case firstBehind:
		t.log("the disk is behind the recorder at tick %d, so Tick waits for it; "+
			"see record.Options.SkipWhenBehind", tick)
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
