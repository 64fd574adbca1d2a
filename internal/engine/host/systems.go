package host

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
func (h *Host) BeginSystem(name string) {
	if h.ticking || h.state.Load() != 0 || h.config.Past != nil {
		return
	}
	if h.systems == nil {
		h.systems = timing.NewClock()
	}
	ended := h.systems.Current()
	h.systems.Begin(name)
	recorder := h.recorder.Load()
	if recorder != nil && !(*recorder).EachSystem() {
		recorder = nil
	}
	if recorder != nil || h.tripwires.eachSystem {
		h.betweenSystems(recorder, ended)
		h.systems.Restart()
	}
}

func (h *Host) betweenSystems(recorder *Recorder, ended tape.System) {
	h.ticking = true
	defer h.endServing()
	if h.share(true); recorder != nil {
		(*recorder).SystemEnded(SystemEnd{System: ended, Names: h.systems.Names()})
	}
	if h.tripwires.eachSystem {
		start := time.Now()
		h.traceTripwires(ended)
		h.cost.Tripwires += time.Since(start)
	}
}

// systemName returns "" for one that is not known.
func (h *Host) systemName(system tape.System) string {
	switch {
	case system == 0:
		return ""
	case h.systems == nil:
		return tape.Outside
	}
	return h.systems.Name(system)
}

var noSystems = []string{tape.Outside}

// endTick ends the last system of a tick.
func (h *Host) endTick() SystemEnd {
	if h.systems == nil {
		return SystemEnd{System: timing.Outside, Names: noSystems}
	}
	last := h.systems.Current()
	return SystemEnd{last, h.systems.Names(), h.systems.EndTick()}
}

// Systems describes the times of the latest ticks.
func (h *Host) Systems() []timing.Summary {
	if h.systems == nil {
		return nil
	}
	return h.systems.Summaries()
}

// SystemRecords copies out the times of the systems, so that another goroutine can sum them up.
func (h *Host) SystemRecords() []timing.Record {
	if h.systems == nil {
		return nil
	}
	return h.systems.Records()
}
