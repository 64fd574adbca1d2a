package loop

import (
	"time"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// SystemEnd describes the end of a system, or the end of the time outside any system.
type SystemEnd struct {
	System tape.System
	// Names lists all systems so far. If a tick ends here too, Times holds its systems' times.
	Names []string
	Times []tape.SystemTime
}

// BeginSystem ends the current system, and starts the next.
func (l *Loop) BeginSystem(name string) {
	if l.ticking || l.state.Load() != 0 || l.config.Past != nil {
		return
	}
	if l.systems == nil {
		l.systems = timing.NewClock()
	}
	ended := l.systems.Current()
	l.systems.Begin(name)
	recorder := l.recorder.Load()
	if recorder != nil && ended == timing.Outside {
		(*recorder).Entered()
	}
	if recorder != nil && !(*recorder).EachSystem() {
		recorder = nil
	}
	if recorder != nil || l.tripwires.eachSystem {
		l.betweenSystems(recorder, ended)
		l.systems.Restart()
	}
}

// EndSystem ends the current system without starting another, and tells nobody.
func (l *Loop) EndSystem() {
	if l.systems != nil {
		l.systems.End()
	}
}

// betweenSystems notifies the recorder, unless that is nil, and traces the EachSystem tripwires.
func (l *Loop) betweenSystems(recorder *Recorder, ended tape.System) {
	l.ticking = true
	defer l.endServing()
	l.setReadOnly(true)
	if recorder != nil {
		(*recorder).SystemEnded(SystemEnd{System: ended, Names: l.systems.Names()})
	}
	if l.tripwires.eachSystem {
		start := time.Now()
		l.traceTripwires(ended)
		l.cost.Tripwires += time.Since(start)
	}
}

// systemName returns the name of a system, or "" if the system is unknown.
func (l *Loop) systemName(system tape.System) string {
	switch {
	case system == 0:
		return ""
	case l.systems == nil:
		return tape.Outside
	}
	return l.systems.Name(system)
}

// noSystems is the list of names for a host that has never called BeginSystem.
var noSystems = []string{tape.Outside}

// CurrentSystem describes the system that is running, as if it ended now. It may be the time outside any system.
func (l *Loop) CurrentSystem() SystemEnd {
	if l.systems == nil {
		return SystemEnd{System: timing.Outside, Names: noSystems}
	}
	return SystemEnd{System: l.systems.Current(), Names: l.systems.Names()}
}

// endTick ends the last system of a tick.
func (l *Loop) endTick() SystemEnd {
	last := l.CurrentSystem()
	if l.systems != nil {
		last.Times = l.systems.EndTick()
	}
	return last
}

// Systems summarizes the systems' times in the latest ticks.
func (l *Loop) Systems() []timing.Summary {
	if l.systems == nil {
		return nil
	}
	return l.systems.Summaries()
}

// SystemRecords returns a copy of the systems' times, so that another goroutine can summarize them.
func (l *Loop) SystemRecords() []timing.Record {
	if l.systems == nil {
		return nil
	}
	return l.systems.Records()
}
