package record

import (
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// A host may re-arm a tripwire, or recover from a panic, in every tick. These limits bound the memory of the marks.
const (
	maxMarks     = 65_536 // of one kind
	maxLongMarks = 1024   // trips, and panics with their whole stacks
	maxMarkBytes = 1024
)

// mark notes an event at the latest tick.
func (r *Recorder) mark(mark tape.Mark) {
	r.mu.Lock()
	mark.Run = r.last.Run
	mark.Tick = r.last.Tick
	r.mu.Unlock()
	r.addMark(mark)
}

// addMark adds a mark, unless there are too many of its kind.
func (r *Recorder) addMark(mark tape.Mark) {
	r.mu.Lock()
	r.marks[mark.Kind]++
	count := r.marks[mark.Kind]
	r.mu.Unlock()
	if count > maxMarks || count > maxLongMarks && mark.Kind == tape.TripMark {
		return
	}
	if count > maxLongMarks {
		mark.Stack = printable.CleanLinesWithin(mark.Stack, maxMarkBytes)
	}
	mark.Text = printable.CleanWithin(mark.Text, maxMarkBytes)
	r.ring.Mark(mark)
}
