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
	// Ticked is called at the end of a tick, which is also the end of the tick's last system.
	Ticked(tick int64, last SystemEnd)
	// EachSystem reports whether SystemEnded should be called for the tick's other systems.
	EachSystem() bool
	SystemEnded(ended SystemEnd)
	Tripped(tick int64, wires []*Tripwire)
}

// Recordable holds what a recorder needs from a debugger, besides its snapshots.
type Recordable struct {
	Kernels kernel.Set
	// Churn queries the pool source. It is nil if there is none.
	Churn func(key string) tape.PoolChurn
	// Option is a debugcore.Option that gives a past tick the live debugger's functions and settings.
	Option any
}

// StartRecorder calls start with a new workspace, and notifies the resulting recorder from then on.
func (l *Loop) StartRecorder(start func(*Workspace, Recordable) (Recorder, error)) error {
	switch {
	case l.config.Past != nil:
		return errors.New("a past tick cannot be recorded")
	case l.recorder.Load() != nil:
		return errors.New("the debugger has a recorder already; close that first")
	}
	recordable := Recordable{Kernels: l.config.Kernels, Churn: l.config.Churn, Option: l.config.PastOption}
	recorder, err := start(l.newFollowingWorkspace(), recordable)
	if err != nil {
		return err
	}
	l.recorder.Store(&recorder)
	return nil
}

// Recorder returns the running recorder, or nil. Any goroutine may call it.
func (l *Loop) Recorder() Recorder {
	if recorder := l.recorder.Load(); recorder != nil {
		return *recorder
	}
	return nil
}

// StopRecorder removes the recorder. Any goroutine may call it, so a Tick that is in progress may still
// notify the recorder.
func (l *Loop) StopRecorder() { l.recorder.Store(nil) }

// SetHistory stores the *record.Recording that holds this world's past. Any goroutine may call it.
func (l *Loop) SetHistory(recording any) { l.history.Store(&recording) }

// History returns what SetHistory was last given, or nil.
func (l *Loop) History() any {
	if recording := l.history.Load(); recording != nil {
		return *recording
	}
	return nil
}

// SetSave stores the function that writes the recorder's memory to a file. Any goroutine may call it.
func (l *Loop) SetSave(save func(path string) error) { l.save.Store(&save) }

// Save returns what SetSave was last given, or nil.
func (l *Loop) Save() func(path string) error {
	if save := l.save.Load(); save != nil {
		return *save
	}
	return nil
}

// Replay returns the past tick that the loop reads, or nil for a live world.
func (l *Loop) Replay() *replay.Playhead { return l.config.Past }
