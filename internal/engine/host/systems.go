package host

import (
	"time"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// Step is the time since the world was last looked at: a system, or all that is outside any.
type Step struct {
	System tape.System
	// Names has all systems so far. Times has those of a tick that ends with the step.
	Names []string
	Times []tape.SystemTime
}

// BeginSystem ends a step, and starts the next.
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
		(*recorder).SystemEnded(Step{System: ended, Names: h.systems.Names()})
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

// endTick returns the last step of a tick.
func (h *Host) endTick() Step {
	if h.systems == nil {
		return Step{System: timing.Outside, Names: noSystems}
	}
	last := h.systems.Current()
	return Step{last, h.systems.Names(), h.systems.EndTick()}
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
