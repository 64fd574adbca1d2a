package host

// Controls is how a host lets itself be paused.
type Controls interface {
	Paused() bool
	SetPaused(paused bool)
	Step()
}

// TripHandler is for Controls that decide for themselves whether a trip pauses the host.
type TripHandler interface {
	// HandleTrip is called before the trip's OnTrip. The host is paused if it is watched, by a viewer
	// that could resume it, or if it says that it resumes by itself.
	HandleTrip(wire *Tripwire, watched bool) (resumes bool)
}

// pause is what the debugger has asked of the host's controls.
type pause struct {
	stepped bool // since the last Tick
	// ours says that a trip or a viewer has paused the host. Nobody else would know to resume it,
	// so it is resumed once the debugger closes or, if it was forViewers, the last of those.
	ours, forViewers bool
}

// Controls returns the host's controls, or nil if it has none.
func (h *Host) Controls() Controls {
	if h.config.Controls == nil {
		return nil
	}
	return (*watchedControls)(h)
}

// watchedControls notes what is asked of the user's controls. Since those may keep their state in
// the world, it also voids the shared snapshot.
type watchedControls Host

func (h *watchedControls) Paused() bool { return h.config.Controls.Paused() }

func (h *watchedControls) SetPaused(paused bool) {
	if h.listed = false; paused && h.viewer != nil {
		(*Host)(h).pauseHost(true)
		return
	}
	h.pause.ours = false
	h.config.Controls.SetPaused(paused)
}

func (h *watchedControls) Step() {
	h.listed = false
	h.config.Controls.Step()
	h.pause.stepped = true
}

// pauseHost pauses the host. If it was running, the pause is ours to undo.
func (h *Host) pauseHost(forViewers bool) {
	running := !h.config.Controls.Paused()
	if h.config.Controls.SetPaused(true); running {
		h.pause.ours, h.pause.forViewers = true, forViewers
	}
}

// undoOrphanedPause resumes a host that we have paused, if nobody is left to do so.
func (h *Host) undoOrphanedPause() {
	orphaned := h.state.Load()&closed != 0 || h.pause.forViewers && !h.viewers.anyOpen()
	// Whoever uses the controls is told of their panic.
	_ = Guard(func() {
		paused := h.config.Controls.Paused() // or else the host has resumed by itself
		if h.pause.ours = paused && !orphaned; paused && orphaned {
			h.config.Controls.SetPaused(false)
		}
	})
}
