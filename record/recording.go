package record

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Errors that a question about the past may wrap.
var (
	// ErrNoTick means that the recording does not have a tick or a run.
	ErrNoTick = past.ErrNoTick
	// ErrForgotten means that a live recorder dropped a tick before it could be read.
	ErrForgotten = tape.ErrForgotten
	// ErrDamaged means that a part of the file cannot be read.
	ErrDamaged = tape.ErrDamaged
	// ErrClosed means that the file or the recorder has been closed.
	ErrClosed = tape.ErrClosed
)

// Recording gives access to recorded ticks, in a file or in a [Recorder]'s memory. Any goroutine may
// call its methods.
//
// A new run begins wherever the world is reset or the tick numbers go back. A run continues the ticks before
// its first, so after a rollback it has the earlier run's ticks up to that point. Ticks and At refer to the
// latest run. Use [Recording.Run] for the others. A reset before the first tick starts no new run.
type Recording struct {
	past     *past.Recording // nil if there is no world
	options  []debugcore.Option
	recorder *Recorder // nil for a file

	run    int    // counting from 1, or 0 if none was chosen
	source Source // nil if answers name no statements
	scope
}

// Open opens a file that a recorder has written, in any process and on any architecture. It reads only
// the index, and reads a tick's columns later, when they are needed. If the file is truncated or damaged,
// the recording has the complete ticks before the damage; see [Info.Damage]. An open file takes about 40 bytes of
// memory for each tick, and 6 for each moment.
//
// The file stores the debugger's declarations, so no options are needed. Options can supply the typed
// layers, which are Go code and cannot be stored. They can also add declarations, or replace stored
// declarations of the same name. A typed layer gets its fields by name, and a value in an interface is nil for it
// unless the layer's types lead to that value's type, or [debugcore.WithComponents] announces it.
func Open(path string, options ...debugcore.Option) (*Recording, error) {
	file, err := mdrec.Open(path)
	if err != nil {
		return nil, err
	}
	return &Recording{past: past.Stored(file), options: options}, nil
}

// Of returns the past of a debugger's world: the recording that a past tick comes from, or that of a live world's
// latest recorder. It returns nil if there is none.
func Of(d *debugcore.Debugger) *Recording {
	r, _ := d.Recording().(*Recording)
	return r
}

// Close closes the file, after which its ticks can no longer be read. The results of Run, Between and
// WithProgress share the file, so closing any of them closes them all. Close may be called again.
//
// On a recorder's Recording it does nothing. Use [Recorder.Close] to stop a recorder.
func (r *Recording) Close() error {
	if r == nil || r.past == nil || r.past.IsLive() {
		return nil
	}
	return r.past.Close()
}

// view returns a copy of the recording, to be narrowed.
func (r *Recording) view() *Recording {
	if r == nil {
		return &Recording{}
	}
	return new(*r)
}

// everyRun returns the moments of all runs.
func (r *Recording) everyRun() past.Timeline {
	if r == nil || r.past == nil {
		return past.Timeline{}
	}
	return r.past.Timeline()
}

// oneRun returns the moments of the chosen run, or else of the latest.
func (r *Recording) oneRun() past.Timeline {
	all := r.everyRun()
	if r != nil && r.run != 0 {
		chosen, _ := all.Run(r.run)
		return chosen
	}
	// A run that has just begun has no tick to show yet.
	_, number := all.Runs()
	if _, last, ok := all.Ends(); ok {
		number = last.Run
	}
	if latest, ok := all.Run(number); ok {
		return latest
	}
	return all
}

// Run returns a view of the recording in which Ticks, At and all questions refer to the given run. Runs count
// from 1.
func (r *Recording) Run(run int) (*Recording, error) {
	if err := r.everyRun().CheckRun(run); err != nil {
		return nil, err
	}
	chosen := r.view()
	chosen.run = run
	return chosen, nil
}

// Ticks returns the first and the last tick. For a recorder these are the ticks that are in memory, so
// they advance as it records. After a panic, the last is the tick that panicked. If there are no ticks, last is
// less than first.
func (r *Recording) Ticks() (first, last int64) {
	oldest, newest, ok := r.oneRun().Ends()
	if !ok {
		return 0, -1
	}
	return oldest.Tick, newest.Tick
}

// At returns a debugger on the world at the end of a tick, which gives the same answers as the live
// debugger did. A tick that never ended gives its last moment, and the tick before the first gives the starting
// state; see [RunInfo]. Any goroutine may use the debugger, but only one at a time. It is cheap to make, and need
// not be closed. If a tick was played again while the clock repeated, At gives it as it was played last.
//
// All ticks of a recording share the memory for one or two worlds, into which columns are rebuilt as
// they are read. Moving to a nearby tick is therefore faster than moving to a distant one. Once a
// recorder has forgotten the tick, calls that need more of its data return an error.
func (r *Recording) At(tick int64) (*debugcore.Debugger, error) {
	m, err := r.oneRun().Tick(tick)
	if err != nil {
		return nil, err
	}
	return r.debuggerAt(m)
}

// Last is like [Recording.At], for the last tick. After a panic, that is the world as the panic left it.
func (r *Recording) Last() (*debugcore.Debugger, error) {
	t := r.oneRun()
	_, last, ok := t.Ends()
	if !ok {
		return nil, t.EmptyError()
	}
	return r.debuggerAt(last)
}

// TickAtOrBefore returns the last recorded tick that is not after the given tick, or false if there is
// none. A recording can lack ticks because it keeps only every nth, has gaps, or comes from a clock that
// jumps.
func (r *Recording) TickAtOrBefore(tick int64) (int64, bool) {
	t := r.oneRun()
	first, last, ok := t.Ends()
	m, found := t.Between(first.Tick, min(tick, last.Tick)).Ticks().Last()
	return m.Tick, ok && found
}

// TickAtOrAfter returns the first recorded tick that is not before the given tick, or false if there is
// none.
func (r *Recording) TickAtOrAfter(tick int64) (int64, bool) {
	t := r.oneRun()
	first, last, ok := t.Ends()
	m, found := t.Between(max(tick, first.Tick), last.Tick).Ticks().First()
	return m.Tick, ok && found
}

// SystemsIn lists, in order, the systems of a tick after which the world was recorded; see
// [Options.EachSystem]. A name is empty if it is not known. In a tick that panicked, the last is the system that
// did not return.
func (r *Recording) SystemsIn(tick int64) []string {
	var systems []string
	for m := range r.oneRun().Between(tick, tick).All() {
		systems = append(systems, m.System)
	}
	return systems
}

// AfterSystem is like [Recording.At], for the world after one system of a tick. The system is given by
// its index in [Recording.SystemsIn], and not by name, because a system may run more than once.
func (r *Recording) AfterSystem(tick int64, index int) (*debugcore.Debugger, error) {
	steps := slices.Collect(r.oneRun().Between(tick, tick).All())
	if len(steps) == 0 {
		return r.At(tick) // At explains why the tick is missing
	}
	if index < 0 || index >= len(steps) {
		return nil, fmt.Errorf("that system of tick %d is %w, which has %s there",
			tick, ErrNoTick, human.Plural(len(steps), "system", "systems"))
	}
	return r.debuggerAt(steps[index])
}

func (r *Recording) debuggerAt(m past.Moment) (*debugcore.Debugger, error) {
	return r.debuggerOn(r.past.Playhead(m))
}

func (r *Recording) debuggerOn(head *replay.Playhead) (*debugcore.Debugger, error) {
	d, err := debugcore.AttachStorage(recordedStorage{head, r}, r.options...)
	if err != nil {
		return nil, fmt.Errorf("tick %d: %w", head.Tick, err)
	}
	return d, nil
}

// recordedStorage is a recorded moment, as debugcore attaches to it.
type recordedStorage struct {
	*replay.Playhead
	recording *Recording
}

func (s recordedStorage) Recorded() (*replay.Playhead, debugcore.Recording) {
	return s.Playhead, s.recording
}
