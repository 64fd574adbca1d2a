package host

// Controls is how a host lets itself be paused.
type Controls interface {
	Paused() bool
	SetPaused(paused bool)
	Step()
}

// clock counts the ticks of a host that has no clock of its own.
type clock struct {
	ticks   int64
	stepped bool // a step was asked for since the last Tick
}

func (h *Host) countTick() {
	if h.config.Clock != nil || h.config.Controls == nil || !h.standingStill() {
		h.clock.ticks++
	}
}

// standingStill reports whether the host has been paused since the last Tick, with no step asked for.
func (h *Host) standingStill() (still bool) {
	stepped := h.clock.stepped
	h.clock.stepped = false
	// Whoever uses the controls is told of their panic.
	_ = Guard(func() { still = !stepped && h.config.Controls.Paused() })
	return still
}

// TickNumber returns the host's tick. Without a clock, or if that panics, it is the count of ticks.
func (h *Host) TickNumber() int64 {
	tick := h.clock.ticks
	if h.config.Clock != nil {
		_ = Guard(func() { tick = h.config.Clock() })
	}
	return tick
}

// Controls returns the host's controls, or nil if it has none.
func (h *Host) Controls() Controls {
	if h.config.Controls == nil {
		return nil
	}
	return (*watchedControls)(h)
}

// watchedControls notices steps. Since the user's controls may keep their state in the world, it
// also voids the shared snapshot.
type watchedControls Host

func (h *watchedControls) Paused() bool { return h.config.Controls.Paused() }

func (h *watchedControls) SetPaused(paused bool) {
	h.listed = false
	h.config.Controls.SetPaused(paused)
}

func (h *watchedControls) Step() {
	h.listed = false
	h.config.Controls.Step()
	h.clock.stepped = true
}
