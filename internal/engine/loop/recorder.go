package loop

import (
	"errors"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Recorder is told of each Tick, before the tripwires are checked, and of each trip. It reads the
// world through the reader that it was started with, and must leave it alone.
type Recorder interface {
	Ticked(tick int64, last SystemEnd)
	// SystemEnded is called for the other systems, if EachSystem says so.
	EachSystem() bool
	SystemEnded(ended SystemEnd)
	Tripped(tick int64, wires []*Tripwire)
}

// Recordable is what a recorder needs of a debugger, beyond its snapshots.
type Recordable struct {
	Kernels kernel.Set
	// Churn asks the pool source, and is nil without one.
	Churn func(key string) tape.Pool
	// Option is a debugcore.Option, which gives a past tick the debugger's functions and settings.
	Option any
}

// StartRecorder gives start a reader of its own, and from then on tells the result of each Tick.
func (l *Loop) StartRecorder(start func(*Workspace, Recordable) (Recorder, error)) error {
	switch {
	case l.config.Past != nil:
		return errors.New("a past tick cannot be recorded")
	case l.recorder.Load() != nil:
		return errors.New("the debugger has a recorder already; close that first")
	}
	reader := l.newWorkspace()
	reader.followsHost = true
	recorder, err := start(reader, Recordable{l.config.Kernels, l.config.Churn, l.config.PastOption})
	if err == nil {
		l.recorder.Store(&recorder)
	}
	return err
}

// Recorder returns the one that is running, or nil. Any goroutine may call it.
func (l *Loop) Recorder() Recorder {
	if recorder := l.recorder.Load(); recorder != nil {
		return *recorder
	}
	return nil
}

// StopRecorder may be called on any goroutine. A Tick in progress may still tell the recorder.
func (l *Loop) StopRecorder() { l.recorder.Store(nil) }

// SetHistory says where the past of this world is, as a *record.Recording. Any goroutine may call it.
func (l *Loop) SetHistory(recording any) { l.history.Store(&recording) }

// History returns what SetHistory was last given, or nil.
func (l *Loop) History() any {
	if recording := l.history.Load(); recording != nil {
		return *recording
	}
	return nil
}

// SetSave says how to write the recorder's memory to a file. Any goroutine may call it.
func (l *Loop) SetSave(save func(path string) error) { l.save.Store(&save) }

// Save returns what SetSave was last given, or nil.
func (l *Loop) Save() func(path string) error {
	if save := l.save.Load(); save != nil {
		return *save
	}
	return nil
}

// Replay returns the past tick that the host shows, or nil.
func (l *Loop) Replay() *replay.Tick { return l.config.Past }
