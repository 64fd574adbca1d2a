package loadgen

import (
	"time"

	"github.com/massdebug/massdebug/internal/sim"
)

// pacer holds a served simulation to real time, and is the panel's pause and step. The debugger
// calls it on the simulation's goroutine. A nil pacer runs flat out.
type pacer struct {
	paused bool
	steps  int
	next   time.Time
}

func (p *pacer) Paused() bool { return p.paused }

func (p *pacer) SetPaused(paused bool) { p.paused, p.steps = paused, 0 }

func (p *pacer) Step() { p.paused, p.steps = true, p.steps+1 }

// due reports whether to run a frame now.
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

// wait sleeps out the rest of a tick. A run that is behind does not try to catch up.
func (p *pacer) wait() {
	if p == nil {
		return
	}
	time.Sleep(time.Until(p.next))
	p.next = time.Now().Add(time.Second / sim.TicksPerSecond)
}
