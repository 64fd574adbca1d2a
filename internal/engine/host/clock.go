package host

// standingStill reports whether the host has been paused since the last Tick, with no step asked for.
func (h *Host) standingStill() (still bool) {
	stepped := h.pause.stepped
	h.pause.stepped = false
	// Whoever uses the controls is told of their panic.
	_ = Guard(func() { still = !stepped && h.config.Controls.Paused() })
	return still
}

// TickNumber returns the host's tick. Without a clock, or if that panics, it is the count of ticks.
func (h *Host) TickNumber() int64 {
	tick := h.ticks
	if h.config.Clock != nil {
		_ = Guard(func() { tick = h.config.Clock() })
	}
	return tick
}
