package record

// This file handles the moments that cannot be recorded. Each stretch of them is a gap, which the log and the
// recording both tell of.

import (
	"errors"
	"fmt"
	"time"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// A world that stays too large is tried at eagerTries ticks in a row. After that, trying takes at most one part
	// in restPerTry of the host's time.
	eagerTries = 16
	restPerTry = 20
	// maxLoggedGaps limits the gaps that get a line in the log.
	maxLoggedGaps = 8
)

// gap is a stretch of moments that are being skipped.
type gap struct {
	open bool
	// tries counts the moments of this gap that were too large. No other is tried before restUntil.
	tries     int
	restUntil time.Time
	logged    bool
}

func (g *gap) isResting() bool { return g.tries > eagerTries && time.Now().Before(g.restUntil) }

// noteMissed handles the error of a moment that was not recorded. cost is how long it took to try.
func (t *ticker) noteMissed(header tape.Moment, err error, cost time.Duration) {
	tick := t.tickOf(header)
	_, tooLarge := errors.AsType[*ring.TooLargeError](err)
	switch {
	case errors.Is(err, tape.ErrClosed) || errors.Is(err, loop.ErrClosed):
		t.capturer = nil
		return
	case errors.Is(err, ring.ErrBehind):
		t.logOnce(&t.loggedBehind, "the disk is behind the recorder at tick %d, so ticks are skipped", tick)
	case tooLarge:
		t.noteTooLarge(tick, err, cost)
	default:
		t.capturer = nil
		t.finish()
		t.gap.open = false // so that the recording gets this reason too
		t.fail(fmt.Errorf("recording stopped at tick %d: %w", tick, err))
	}
	if !t.gap.open {
		t.gap.open = true
		t.markGap(header, t.explain(err))
	}
}

func (t *ticker) noteTooLarge(tick int64, err error, cost time.Duration) {
	t.gap.tries++
	t.gap.restUntil = time.Now().Add(restPerTry * cost)
	if t.gap.tries == 1 && t.loggedGaps < maxLoggedGaps {
		t.loggedGaps++
		t.gap.logged = true
		t.fail(fmt.Errorf("at tick %d, nothing is recorded until the world fits: %w", tick, t.explain(err)))
	}
}

// markGap puts the reason for a gap in the recording, so that one which ends in the gap does not look whole.
func (t *ticker) markGap(header tape.Moment, reason error) {
	mark := tape.Mark{Kind: tape.GapMark, Run: t.run, Tick: t.tick, Text: reason.Error()}
	if endOfTick := !header.Partial; endOfTick && t.tick != tape.BeforeTicks {
		mark.Tick--
	}
	t.addMark(mark)
}

// markDoubt says that the tracking of pages has missed a write, which the moments so far may lack.
func (t *ticker) markDoubt(header tape.Moment, reason error) {
	tick := t.tickOf(header)
	t.addMark(tape.Mark{Kind: tape.DoubtMark, Run: t.run, Tick: tick, Text: "earlier ticks may lack changes: " + reason.Error()})
	t.fail(fmt.Errorf("the ticks before tick %d may lack changes: %w; "+
		"later ticks are exact, and the option CompareAll avoids this", tick, reason))
}

// closeGap is called when a moment has been recorded.
func (t *ticker) closeGap(header tape.Moment) {
	if t.gap.logged {
		t.log("recording goes on at tick %d", t.tickOf(header))
	}
	t.gap = gap{}
}

// logOnce logs a line with a tick's number, unless done is set.
func (t *ticker) logOnce(done *bool, format string, tick int64) {
	if !*done {
		*done = true
		t.log(format, tick)
	}
}

// tickOf returns the number that answers give to the tick of a moment that is being recorded. A tick in progress has
// no number yet, and counts as the one after the last.
func (t *ticker) tickOf(header tape.Moment) int64 {
	last := t.tick
	if last == tape.BeforeTicks {
		last = t.lastClock
	}
	inProgress := header.Partial && !header.Start && !header.Repeated
	if inProgress {
		return last + 1
	}
	return last
}
