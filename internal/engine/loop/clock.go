package loop

// standingStill reports whether the host is paused and has not been asked to step since the last Tick.
// It clears the record of that step.
func (l *Loop) standingStill() bool {
	stepped := l.pause.stepped
	l.pause.stepped = false
	still := false
	// A panic in the controls is ignored here. It is reported to whoever calls them directly.
	_ = Guard(func() { still = !stepped && l.config.Controls.Paused() })
	return still
}

// TickNumber returns the tick from the host's clock. If there is no clock, or the clock panics, it
// returns the loop's own count of ticks.
func (l *Loop) TickNumber() int64 {
	tick := l.ticks
	if l.config.Clock != nil {
		_ = Guard(func() { tick = l.config.Clock() })
	}
	return tick
}
