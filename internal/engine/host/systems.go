package host

import (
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
	if recorder := h.recorder.Load(); recorder != nil && (*recorder).EachSystem() {
		h.betweenSystems(*recorder, Step{System: ended, Names: h.systems.Names()})
		h.systems.Restart()
	}
}

func (h *Host) betweenSystems(recorder Recorder, ended Step) {
	h.ticking = true
	defer h.endServing()
	h.share(true)
	recorder.SystemEnded(ended)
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
