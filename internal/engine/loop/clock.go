package loop

// standingStill reports whether the host has been paused since the last Tick, with no step asked for.
func (l *Loop) standingStill() (still bool) {
	stepped := l.pause.stepped
	l.pause.stepped = false
	// Whoever uses the controls is told of their panic.
	_ = Guard(func() { still = !stepped && l.config.Controls.Paused() })
	return still
}

// TickNumber returns the host's tick. Without a clock, or if that panics, it is the count of ticks.
func (l *Loop) TickNumber() int64 {
	tick := l.ticks
	if l.config.Clock != nil {
		_ = Guard(func() { tick = l.config.Clock() })
	}
	return tick
}
