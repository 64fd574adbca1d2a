package debugcore

// Controls lets the debugger pause and step the host. The debugger calls these methods inside
// [Debugger.Tick].
type Controls interface {
	Paused() bool
	// SetPaused stops or resumes the simulation. A paused host must go on calling Tick.
	SetPaused(paused bool)
	// Step asks a paused host to run one tick, after the current call of Tick has returned.
	Step()
}

// TickNumber returns the host's tick number, from [WithClock]. Without a clock, it counts the calls of
// Tick that followed a step of the simulation. Every call counts, unless the [Controls] show that the
// host was paused.
func (d *Debugger) TickNumber() int64 {
	if d.detached() {
		return 0
	}
	return d.loop.TickNumber()
}

// Controls returns the host's controls, or nil without [WithControls].
func (d *Debugger) Controls() Controls {
	if d.detached() {
		return nil
	}
	return d.loop.Controls()
}
