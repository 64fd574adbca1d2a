package debugcore

// Controls is how a host lets itself be paused. The debugger calls it inside [Debugger.Tick].
type Controls interface {
	Paused() bool
	// SetPaused stops or resumes the simulation. A paused host must go on calling Tick.
	SetPaused(paused bool)
	// Step asks a paused host to run one tick, after the current call of Tick has returned.
	Step()
}

// watchedControls notices steps, so that ticks can be counted for a host without a clock.
type watchedControls struct {
	Controls
	stepped bool
}

func (c *watchedControls) Step() {
	c.Controls.Step()
	c.stepped = true
}

func (c *watchedControls) takeStep() bool {
	stepped := c.stepped
	c.stepped = false
	return stepped
}

// standingStill reports whether the host has been paused since the last Tick, with no step asked for.
func (d *Debugger) standingStill() (still bool) {
	c := d.config.controls
	if c == nil {
		return false
	}
	defer func() { _ = recover() }() // whoever uses the controls is told of their panic
	return !c.takeStep() && c.Paused()
}

// TickNumber returns the host's tick, from [WithClock]. Without a clock it is
// the number of calls of Tick that followed a step: all of them, unless [Controls] say otherwise.
func (d *Debugger) TickNumber() (tick int64) {
	if d.detached() {
		return 0
	}
	tick = d.requests.ticks
	if d.config.clock != nil {
		defer func() { _ = recover() }()
		tick = d.config.clock()
	}
	return tick
}

// Controls returns the host's controls, or nil without [WithControls].
func (d *Debugger) Controls() Controls {
	if d.detached() || d.config.controls == nil {
		return nil
	}
	return d.config.controls
}
