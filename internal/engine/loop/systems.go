package loop

import (
	"time"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// SystemEnd is the end of a system, or of the time outside any.
type SystemEnd struct {
	System tape.System
	// Names has all systems so far. Times has those of a tick that ends here.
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
	if recorder != nil && !(*recorder).EachSystem() {
		recorder = nil
	}
	if recorder != nil || l.tripwires.eachSystem {
		l.betweenSystems(recorder, ended)
		l.systems.Restart()
	}
}

func (l *Loop) betweenSystems(recorder *Recorder, ended tape.System) {
	l.ticking = true
	defer l.endServing()
	if l.share(true); recorder != nil {
		(*recorder).SystemEnded(SystemEnd{System: ended, Names: l.systems.Names()})
	}
	if l.tripwires.eachSystem {
		start := time.Now()
		l.traceTripwires(ended)
		l.cost.Tripwires += time.Since(start)
	}
}

// systemName returns "" for one that is not known.
func (l *Loop) systemName(system tape.System) string {
	switch {
	case system == 0:
		return ""
	case l.systems == nil:
		return tape.Outside
	}
	return l.systems.Name(system)
}

var noSystems = []string{tape.Outside}

// endTick ends the last system of a tick.
func (l *Loop) endTick() SystemEnd {
	if l.systems == nil {
		return SystemEnd{System: timing.Outside, Names: noSystems}
	}
	last := l.systems.Current()
	return SystemEnd{last, l.systems.Names(), l.systems.EndTick()}
}

// Systems describes the times of the latest ticks.
func (l *Loop) Systems() []timing.Summary {
	if l.systems == nil {
		return nil
	}
	return l.systems.Summaries()
}

// SystemRecords copies out the times of the systems, so that another goroutine can sum them up.
func (l *Loop) SystemRecords() []timing.Record {
	if l.systems == nil {
		return nil
	}
	return l.systems.Records()
}
