package loop

import (
	"reflect"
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
	// BetweenTicks means that what has ended is no part of the next tick; see [Loop.BeginBetweenTicks].
	BetweenTicks bool
}

// BeginSystem ends the current system, and starts the next.
func (l *Loop) BeginSystem(name string) {
	if !l.mayBeginSystem() {
		return
	}
	ended := l.CurrentSystem()
	l.betweenTicks = 0
	l.systems.Begin(name)
	l.systemEnded(ended)
}

// BeginBetweenTicks ends the current system, and starts one that is not timed and is no part of a tick.
func (l *Loop) BeginBetweenTicks(name string) {
	if !l.mayBeginSystem() {
		return
	}
	next := l.systems.Number(name)
	if next == l.betweenTicks {
		return
	}
	ended := l.CurrentSystem()
	ended.BetweenTicks = !l.systems.InTick()
	l.betweenTicks = next
	l.systems.End()
	l.systemEnded(ended)
}

// DeclareSystem gives the type of a system that has not begun yet.
func (l *Loop) DeclareSystem(name string, t reflect.Type) {
	if l.mayBeginSystem() {
		l.systems.DeclareType(name, t)
	}
}

// SystemOrigins says where in the host's source each system is.
func (l *Loop) SystemOrigins() []tape.Origin {
	if l.systems == nil {
		return nil
	}
	return l.systems.Origins()
}

// mayBeginSystem also creates the systems' clock.
func (l *Loop) mayBeginSystem() bool {
	if l.ticking || l.state.Load() != 0 || l.config.Past != nil {
		return false
	}
	if l.systems == nil {
		l.systems = timing.NewClock()
	}
	return true
}

// EndSystem ends the current system without starting another, and tells nobody.
func (l *Loop) EndSystem() {
	l.betweenTicks = 0
	if l.systems != nil {
		l.systems.End()
	}
}

// systemEnded notifies the recorder, and traces the EachSystem tripwires.
func (l *Loop) systemEnded(ended SystemEnd) {
	recorder := l.recorder.Load()
	if recorder != nil && (ended.System == timing.Outside || ended.BetweenTicks) {
		(*recorder).Entered()
	}
	records := recorder != nil && (ended.BetweenTicks || (*recorder).EachSystem())
	if !records && !l.tripwires.eachSystem {
		return
	}
	l.ticking = true
	defer l.endServing()
	l.setReadOnly(true)
	if records {
		ended.Names = l.systems.Names()
		(*recorder).SystemEnded(ended)
	}
	if l.tripwires.eachSystem {
		start := time.Now()
		l.traceTripwires(ended.System)
		l.cost.Tripwires += time.Since(start)
	}
	l.systems.Restart()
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
	if l.betweenTicks != 0 {
		return SystemEnd{System: l.betweenTicks, Names: l.systems.Names(), BetweenTicks: l.betweenTicks != timing.Outside}
	}
	return SystemEnd{System: l.systems.Current(), Names: l.systems.Names()}
}

// endTick ends the last system of a tick.
func (l *Loop) endTick() SystemEnd {
	last := l.CurrentSystem()
	l.betweenTicks = 0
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
