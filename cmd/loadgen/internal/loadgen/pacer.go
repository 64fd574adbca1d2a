package loadgen

import (
	"time"

	"github.com/massdebug/massdebug/internal/sim"
)

// pacer slows a served simulation down to real time, and implements the panel's pause and step
// controls. The debugger calls it on the simulation's goroutine. A nil pacer runs at full speed.
type pacer struct {
	paused bool
	steps  int
	next   time.Time
}

func (p *pacer) Paused() bool { return p.paused }

func (p *pacer) SetPaused(paused bool) {
	p.paused = paused
	p.steps = 0
}

func (p *pacer) Step() {
	p.paused = true
	p.steps++
}

// due reports whether to run a frame now. While paused, each frame uses up one requested step.
func (p *pacer) due() bool {
	if p == nil || !p.paused {
		return true
	}
	if p.steps == 0 {
		return false
	}
	p.steps--
	return true
}

// wait sleeps for the rest of a tick. A run that is behind does not try to catch up.
func (p *pacer) wait() {
	if p == nil {
		return
	}
	time.Sleep(time.Until(p.next))
	p.next = time.Now().Add(time.Second / sim.TicksPerSecond)
}
