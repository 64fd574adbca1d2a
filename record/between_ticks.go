package record

import (
	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// recordBetweenTicks is for the end of a system that is no part of a tick. It returns false if there is no finished
// tick or starting state to add its changes to, as after a reset. They then count as part of the next tick.
func (t *ticker) recordBetweenTicks(ended loop.SystemEnd) (handled bool) {
	t.names = ended.Names
	switch {
	case t.starting:
		// Setting up happens once, so it has its writers even without EachSystem. A guess that was made on a world
		// half built would be kept for as long as it is not plainly wrong.
		t.noticeReset()
		t.workspace.ForgetGuesses()
		t.record(tape.Moment{Partial: true, Start: true, System: ended.System}, capture.IfChanged)
	case !t.options.EachSystem:
		// The next Tick, or Close, records the changes.
	case !t.recorded || t.inTick || t.loop.Resets() != t.resets:
		return false
	default:
		header := tape.Moment{Partial: true, Repeated: true, Closing: true, System: ended.System}
		added := t.record(header, capture.IfChanged)
		t.changedSinceTick = t.changedSinceTick || added
	}
	return true
}
