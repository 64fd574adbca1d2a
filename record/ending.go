package record

import (
	"time"

	"github.com/massdebug/massdebug/internal/base/goroutine"
	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// This file records the last moment of a run, outside Tick: at a panic, or when the recorder stops.

// ownTicker returns the ticker if the caller is the goroutine that owns the world, and otherwise nil. Any goroutine
// may stop a recorder or panic, but only that one may read the world.
func (r *Recorder) ownTicker() *ticker {
	if !r.owner.IsCaller() || isClosed(r.closing) {
		return nil
	}
	return r.ticker.Value()
}

// runningSystem returns the name of the system that has begun and not ended, or "".
func (t *ticker) runningSystem() string {
	current := t.loop.CurrentSystem()
	if current.System == timing.Outside {
		return ""
	}
	return current.Names[current.System-1]
}

// recordPanic adds the world as a panic has left it.
func (t *ticker) recordPanic() {
	if !t.canReadWorld() {
		t.log("the world cannot be read after the panic, so the recording ends just before it")
		return
	}
	t.starting = false
	t.recordLast(tape.Moment{Partial: true, Panic: true}, capture.Always)
	t.inTick = true
	t.loop.EndSystem() // if the host recovers, what it does next is not that system's work
}

// placeUnfinishedTick is called in the middle of a tick that will not reach Tick. If the world has been reset or
// the host's clock has jumped, it moves the recording on to the run and the tick that the host is in.
func (t *ticker) placeUnfinishedTick() {
	t.noticeReset()
	clock := t.loop.TickNumber()
	if clock == t.lastClock && !t.hasTicked || clock == tape.BeforeTicks {
		return
	}
	// A host may advance its clock before the systems of a tick, or after them.
	tickBefore := clock - 1
	if clock == t.lastClock {
		tickBefore = clock
	}
	if tickBefore < t.tick {
		t.startRun()
	}
	if tickBefore != t.tick {
		t.setTick(tickBefore)
	}
}

// canReadWorld tries to list the world's tables after a panic.
func (t *ticker) canReadWorld() bool {
	return goroutine.Try(func() error {
		return t.workspace.Read(loop.Record, func(*snapshot.Snapshot) error { return nil })
	})
}

// recordEnd adds the world as it is when the recorder stops, unless the recording has that already.
func (t *ticker) recordEnd() {
	if !t.loop.Between(func() {}) || t.loop.Resets() != t.resets {
		return // the world is being read or has been closed, or what is left of it belongs to no run
	}
	current := t.loop.CurrentSystem()
	switch {
	case current.System != timing.Outside && !current.BetweenTicks:
		t.placeUnfinishedTick()
		t.recordLast(tape.Moment{Partial: true}, capture.IfChanged)
	case t.tick == tape.BeforeTicks:
		t.recordLast(tape.Moment{Partial: true, Start: t.starting}, capture.IfChanged)
	case !t.recorded:
		t.recordLast(tape.Moment{}, capture.Always)
	default:
		t.recordLast(tape.Moment{Partial: true, Repeated: true, Closing: true}, capture.IfChanged)
	}
	if t.capturer != nil && !t.gap.open {
		t.mark(tape.Mark{Kind: tape.CloseMark})
	}
}

// recordLast records a moment that no later one can make up for, so it waits for the disk if it must, unless a
// panic has given up on that.
func (t *ticker) recordLast(header tape.Moment, keep capture.Keep) {
	if t.capturer == nil {
		return
	}
	current := t.loop.CurrentSystem()
	t.names = current.Names
	header.System = current.System
	capturer := t.capturer
	capturer.Skips = t.file.isStalled()
	t.gap.restUntil = time.Time{}
	t.tracker.AuditAll()
	t.record(header, keep)
	capturer.Skips = t.options.SkipWhenBehind
}
