package loop

import (
	"errors"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Recorder is notified of each Tick, before the tripwires are checked, and of each trip. It reads the
// world through the workspace that it was started with, and must not change the world.
type Recorder interface {
	// Entered is called on the goroutine that owns the world, before a tick's first system and before Ticked.
	Entered()
	// Ticked is called at the end of a tick, which is also the end of the tick's last system.
	Ticked(tick int64, last SystemEnd)
	// EachSystem reports whether SystemEnded should be called for the tick's other systems. It is always
	// called for those between ticks.
	EachSystem() bool
	SystemEnded(ended SystemEnd)
	Tripped(tick int64, wires []*Tripwire)
	// Closed is called, on any goroutine, if the loop is closed before the recorder is stopped.
	Closed()
}

// Recordable holds what a recorder needs from a debugger, besides its snapshots.
type Recordable struct {
	Kernels kernel.Set
	// Churn queries the pool source. It is nil if there is none.
	Churn func(key string) tape.PoolChurn
	// Workspace is the recorder's own.
	Workspace *Workspace
}

// StartRecorder calls start, and if that succeeds, notifies the recorder from then on.
func (l *Loop) StartRecorder(recorder Recorder, start func(Recordable) error) error {
	switch {
	case l.config.Past != nil:
		return errors.New("a past tick cannot be recorded")
	case l.recorder.Load() != nil:
		return errors.New("the debugger has a recorder already; close that first")
	}
	err := start(Recordable{Kernels: l.config.Kernels, Churn: l.config.Churn, Workspace: l.newFollowingWorkspace()})
	if err != nil {
		return err
	}
	l.recorder.Store(&recorder)
	return nil
}

// Resets returns a number that changes whenever the live world is reset; see [snapshot.Snapshot.Resets].
func (l *Loop) Resets() int { return l.config.Source.Resets() }

// StopRecorder removes the recorder. Any goroutine may call it, so a Tick that is in progress may still
// notify the recorder.
func (l *Loop) StopRecorder() { l.recorder.Store(nil) }

// Replay returns the playhead that the loop reads, or nil for a live world.
func (l *Loop) Replay() *replay.Playhead { return l.config.Past }
