package debugcore

import (
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
)

// Recording is the recorded past of a world. To ask questions about that past, pass the debugger to record.Of.
type Recording interface {
	// Ticks returns the first and the last tick.
	Ticks() (first, last int64)
	// At returns a debugger on the end of a tick.
	At(tick int64) (*Debugger, error)
}

// Recording returns the past of the debugger's world: the recording that a past tick comes from, or that of a
// live world's latest recorder. It returns nil if there is none. Any goroutine may call it.
func (d *Debugger) Recording() Recording {
	if d.detached() {
		return nil
	}
	if recording := d.recording.Load(); recording != nil {
		return *recording
	}
	return nil
}

// Moment says where in a recording a debugger stands.
type Moment struct {
	// Run counts from 1.
	Run  int
	Tick int64
	// Step counts the recorded moments of the tick up to this one, from 1.
	Step int
}

// Moment returns the recorded moment that the debugger reads, or false if its world is live. Any goroutine
// may call it.
func (d *Debugger) Moment() (Moment, bool) {
	if d.detached() || d.loop.Replay() == nil {
		return Moment{}, false
	}
	at := d.loop.Replay().Position
	return Moment{Run: at.Run, Tick: at.Tick, Step: at.Step}, true
}

// Recorder is what package record plugs into a debugger. No other package can implement it.
type Recorder interface {
	loop.Recorder
	// Start is called once, before the other methods. The option gives a past tick the debugger's own layers and
	// settings.
	Start(world loop.Recordable, forPast Option) (Recording, error)
}

// StartRecorder is for package record. To record a world, call record.Start.
func (d *Debugger) StartRecorder(recorder Recorder) error {
	if d.detached() || recorder == nil {
		return d.detachedError()
	}
	return d.loop.StartRecorder(recorder, func(world loop.Recordable) error {
		recording, err := recorder.Start(world, d.forPast)
		if err == nil {
			d.recording.Store(&recording)
		}
		return err
	})
}

// recordedStorage is the storage that package record attaches to for a past tick.
type recordedStorage interface {
	Recorded() (*replay.Playhead, Recording)
}
