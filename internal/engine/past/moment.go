// Package past knows when things happened in a recording, and to whom.
//
//   - To read a file, call [Stored]; to read a recorder's memory, [Live].
//   - To find a tick or go through the moments, use a [Timeline].
//   - To run a pass on a moment, use a [Cursor].
//   - To read or print the name of an entity, use an [EntityRef].
//   - To find every entity that has gone by a name, call [Cursor.Lives].
//   - To cut some ticks out as a recording of their own, call [Recording.Part].
//   - To name the system that made a search match, call [Cursor.Blame].
//
// A recording is a row of moments, in the order of their sequence numbers. Tick numbers are only labels:
// the host's clock may repeat them, skip them or go back. The timeline groups the moments into ticks, and
// the ticks into runs. The state of a tick is the world at the host's last call of Tick with that number or, if there
// was none, at its last moment.
//
//	sequence   0      1       2       3     4        5       6
//	kind       Start  System  System  End   Between  System  Panic
//	tick       0      1       1       1     1        2       2
//	step       1      1       2       3     4        1       2
//	state      *                            *                *
package past

import (
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Kind says what the host was doing at a moment.
type Kind uint8

// The kinds of moment.
const (
	// Start is the world before the first system of the first tick.
	Start Kind = iota
	// System is the end of a system, in the middle of a tick.
	System
	// End is the end of a tick.
	End
	// BetweenTicks is a change after the end of a tick, while the clock stood still.
	BetweenTicks
	// Closing is a change between the last call of Tick and the recorder's Close.
	Closing
	// Panic is the world as a panic left it.
	Panic
	// Gap is the end of the first tick after some that were skipped.
	Gap
)

func kindOf(header tape.Moment) Kind {
	switch {
	case header.Start:
		return Start
	case header.Panic:
		return Panic
	case header.Closing:
		return Closing
	case header.Repeated:
		return BetweenTicks
	case header.Partial:
		return System
	case header.AfterGap:
		return Gap
	}
	return End
}

// EndsTick reports whether the host called Tick at a moment of this kind, and so checked its tripwires.
func (k Kind) EndsTick() bool { return k == End || k == Gap || k == BetweenTicks }

// Moment is one state of the world on a [Timeline].
type Moment struct {
	replay.Position
	Kind Kind
	// System made all of the changes since the moment before. It is empty if no one system is known to have.
	System string
	// Stage is that of the moment's tick.
	Stage Stage

	place place
	// afterReset means that the moment before, if there is one, is of another world.
	afterReset bool
}

// AfterReset reports whether the moment before, if there is one, is of another world.
func (m Moment) AfterReset() bool { return m.afterReset }

// Stage says how far a tick got.
type Stage uint8

// The stages of a tick.
const (
	// Finished is a tick that reached its end.
	Finished Stage = iota
	// Starting is the starting state, which counts as the tick before the first.
	Starting
	// Panicked is a tick that ended in a panic.
	Panicked
	// Unfinished is a tick whose end is missing for another reason, such as a kill or a reset.
	Unfinished
	// Running is the tick that a live world is in the middle of.
	Running
)
