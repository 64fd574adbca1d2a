package loop

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// maxLookbacks is how many expressions a workspace keeps the previous tick for. It drops the least
	// recently used ones to make room, but none that the current pass uses.
	maxLookbacks = 16
	// lookbackLife is the number of ticks after which an unused lookback is dropped.
	lookbackLife = 1000
)

// viewerMemory limits the bytes that the viewers' expressions and tripwires may keep in total. Tests
// lower it.
var viewerMemory int64 = 1 << 30

// lookback keeps values from tick to tick for one expression that reads the previous tick.
type lookback struct {
	key    programKey
	memory previous.Memory
	// kept is the last tick whose values were kept, if hasKept is set. In a recording, it is the number
	// of that tick's moment.
	kept    int64
	hasKept bool
	// keptBefore is the recorded moment that was kept before that one, or NoMoment.
	keptBefore int64
	// lastUsed is Loop.ticks when the expression was last asked for. viewer asked, or the host if it is nil.
	lastUsed int64
	viewer   *Viewer
	lastPass int64 // Workspace.passes at that time
	// wire is the tripwire that owns the lookback. It is set for all lookbacks in the tripwires'
	// workspace, and for no others.
	wire *Tripwire
}

// Program returns a compiled search, prepared for the current pass.
func (w *Workspace) Program(text string) (*search.Program, error) {
	return w.preparedProgram(programKey{text: text, known: w.schema.Known()})
}

// NumberProgram is like Program, but for an expression that gives a number.
func (w *Workspace) NumberProgram(text string) (*search.Program, error) {
	return w.preparedProgram(programKey{text: text, known: w.schema.Known(), use: search.AsValue})
}

// ColumnProgram is like Program, but for an expression that gives a value of any type, to be shown.
func (w *Workspace) ColumnProgram(text string) (*search.Program, error) {
	return w.preparedProgram(programKey{text: text, known: w.schema.Known(), use: search.AsColumn})
}

func (w *Workspace) preparedProgram(key programKey) (*search.Program, error) {
	program, err := w.compile(key)
	if err != nil {
		return nil, err
	}
	if !program.LooksBack() {
		return program, program.Prepare(&w.snapshot, w.Driver, nil, 0)
	}
	b := w.useLookback(key)
	if w.Loop.config.Past != nil {
		return program, w.preparePast(program, b)
	}
	if !b.hasKept || w.Loop.TickNumber() < b.kept { // the expression is new, or the world has been reset
		w.hasLookbacks = true
		w.Loop.hasLookbacks = true
		return program, w.prepareAndKeep(program, b)
	}
	return program, w.prepareWith(program, b, w.Loop.sinceTick())
}

// sinceTick says whether the next tick has begun since the last call of Tick.
func (l *Loop) sinceTick() previous.When {
	if l.systems != nil && l.systems.InTick() {
		return previous.InNextTick
	}
	return previous.AfterTick
}

// useLookback finds or creates the lookback of an expression, and marks it as the most recently used.
func (w *Workspace) useLookback(key programKey) *lookback {
	sameExpression := func(b *lookback) bool { return b.key.text == key.text && b.key.use == key.use }
	var b *lookback
	if i := slices.IndexFunc(w.lookbacks, sameExpression); i >= 0 {
		b = w.lookbacks[i]
		w.lookbacks = slices.Delete(w.lookbacks, i, i+1)
	} else {
		b = new(lookback)
		for len(w.lookbacks) >= maxLookbacks && w.lookbacks[0].lastPass != w.passes {
			oldest := w.lookbacks[0]
			w.dropLookbacks(func(other *lookback) bool { return other == oldest })
		}
	}
	b.key = key
	b.lastUsed = w.Loop.ticks
	b.lastPass = w.passes
	b.viewer = w.Loop.viewer
	w.lookbacks = append(w.lookbacks, b)
	return b
}

// dropLookbacks removes the lookbacks for which drop is true. It also empties their memory, since a cached
// program may still point to it.
func (w *Workspace) dropLookbacks(drop func(*lookback) bool) {
	w.lookbacks = slices.DeleteFunc(w.lookbacks, func(b *lookback) bool {
		if !drop(b) {
			return false
		}
		b.memory = previous.Memory{}
		return true
	})
}

// prepareWith prepares a program with a lookback's memory. A viewer's lookback may use only as much of
// viewerMemory as the viewers' other lookbacks leave.
func (w *Workspace) prepareWith(program *search.Program, b *lookback, when previous.When) error {
	b.memory.Limit = 0
	if b.viewer != nil {
		usedByOthers := w.Loop.viewerBytes() - b.memory.Bytes()
		b.memory.Limit = max(viewerMemory-usedByOthers, 1) // 0 would mean no limit
	}
	return program.Prepare(&w.snapshot, w.Driver, &b.memory, when)
}

// viewerBytes returns the memory of all lookbacks that belong to viewers.
func (l *Loop) viewerBytes() int64 {
	var bytes int64
	for _, w := range [...]*Workspace{l.tripwires.workspace.Load(), l.viewers.workspace.Load()} {
		if w == nil {
			continue
		}
		for _, b := range w.lookbacks {
			if b.viewer != nil {
				bytes += b.memory.Bytes()
			}
		}
	}
	return bytes
}

// lookbackOf finds or creates a tripwire's lookback. The workspace holds it, and not the tripwire, so that
// Close frees it.
func (w *Workspace) lookbackOf(wire *Tripwire) *lookback {
	if i := slices.IndexFunc(w.lookbacks, func(b *lookback) bool { return b.wire == wire }); i >= 0 {
		return w.lookbacks[i]
	}
	b := &lookback{viewer: wire.viewer, wire: wire}
	w.lookbacks = append(w.lookbacks, b)
	return b
}

// holds reports whether a live world's lookback has the values of a tick.
func (b *lookback) holds(tick int64) bool { return b.hasKept && b.kept == tick }

// prepareAndKeep prepares a program for a live world at the end of a tick, and keeps that tick's values.
func (w *Workspace) prepareAndKeep(program *search.Program, b *lookback) error {
	tick := w.Loop.TickNumber()
	when := previous.NextTick
	if b.holds(tick) {
		when = previous.SameTick
	} else if tick < b.kept {
		b.memory.Forget() // the world has been reset
	}
	err := w.prepareWith(program, b, when)
	b.kept = tick
	b.hasKept = err == nil
	return err
}

// updateLookbacks keeps the values of the tick that has just ended, for the expressions of the host and
// the viewers. Tripwires keep their own values when they are checked.
func (l *Loop) updateLookbacks() {
	l.hasLookbacks = false
	for _, w := range [...]*Workspace{l.own, l.viewers.workspace.Load()} {
		if w == nil || !w.hasLookbacks {
			continue
		}
		l.setReadOnly(true)
		l.hasLookbacks = true
		_ = w.Read(Search, func(*snapshot.Snapshot) error {
			w.keepTick()
			return nil
		})
	}
}

// keepTick is one workspace's pass in updateLookbacks. It also drops the lookbacks that have expired.
func (w *Workspace) keepTick() {
	l := w.Loop
	defer l.setViewer(nil)
	w.dropLookbacks(func(b *lookback) bool { return l.ticks-b.lastUsed >= lookbackLife })
	w.hasLookbacks = len(w.lookbacks) > 0
	for _, b := range w.lookbacks {
		if b.viewer != l.viewer {
			l.setViewer(b.viewer)
			w.Driver.Deadline = l.deadline
		}
		program, err := w.compile(b.key)
		if err == nil {
			err = w.prepareAndKeep(program, b)
		}
		if err != nil {
			// Let the lookback expire. Whoever asks for the expression again will get the error.
			b.lastUsed = l.ticks - lookbackLife
		}
	}
}

// preparePast prepares a program for a recorded moment. It first loads the previous tick's values into the
// lookback, unless the lookback has them already.
func (w *Workspace) preparePast(program *search.Program, b *lookback) error {
	past := w.Loop.config.Past
	when := previous.NextTick
	if past.Within {
		when = previous.InNextTick
	}
	before := past.Previous
	hasPrevious := before != tape.NoMoment
	keptThisMoment := b.hasKept && b.kept == past.Seq && b.keptBefore == before && !past.Within
	keptPrevious := b.hasKept && hasPrevious && b.kept == before
	if keptThisMoment {
		when = previous.AfterTick
	} else if !keptPrevious {
		b.memory.Forget()
		b.kept = tape.NoMoment
		b.hasKept = false
		if hasPrevious {
			if err := w.keepEarlierTicks(program, b, before); err != nil {
				return err
			}
		}
	}
	err := w.prepareWith(program, b, when)
	if when == previous.NextTick {
		b.kept = past.Seq
		b.keptBefore = before
		b.hasKept = err == nil
	}
	return err
}

// keepEarlierTicks keeps as many ticks as the program looks back over, up to the one that ends with a moment.
func (w *Workspace) keepEarlierTicks(program *search.Program, b *lookback, last int64) error {
	if program.TicksBack() == 1 {
		return w.keepEarlierMoment(program, b, last)
	}
	for _, moment := range w.Loop.config.Past.TicksUpTo(last, program.TicksBack()) {
		if err := w.keepEarlierMoment(program, b, moment); err != nil {
			return err
		}
	}
	return nil
}

// keepEarlierMoment interrupts the pass to keep the values of an earlier moment in a lookback.
func (w *Workspace) keepEarlierMoment(program *search.Program, b *lookback, moment int64) error {
	current, err := w.Loop.config.Past.Visit(moment, func(earlier snapshot.Snapshot) error {
		// The workers must forget what they know of the world each time that it moves to another moment.
		defer w.Driver.EndPass()
		w.Driver.EndPass()
		w.snapshot = earlier
		b.kept = moment
		b.keptBefore = tape.NoMoment
		b.hasKept = true
		return w.prepareWith(program, b, previous.NextTick)
	})
	w.snapshot = current
	if err != nil {
		b.hasKept = false
	}
	return err
}
