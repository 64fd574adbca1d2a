package debugcore

// Controls is how a host lets itself be paused. The debugger calls it inside [Debugger.Tick].
type Controls interface {
	Paused() bool
	// SetPaused stops or resumes the simulation. A paused host must go on calling Tick.
	SetPaused(paused bool)
	// Step asks a paused host to run one tick, after the current call of Tick has returned.
	Step()
}

// TickNumber returns the host's tick, from [WithClock]. Without a clock it is
// the number of calls of Tick that followed a step: all of them, unless [Controls] say otherwise.
func (d *Debugger) TickNumber() int64 {
	if d.detached() {
		return 0
	}
	return d.host.TickNumber()
}

// Controls returns the host's controls, or nil without [WithControls].
func (d *Debugger) Controls() Controls {
	if d.detached() {
		return nil
	}
	return d.host.Controls()
}
