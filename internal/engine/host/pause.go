package host

// Controls is how a host lets itself be paused.
type Controls interface {
	Paused() bool
	SetPaused(paused bool)
	Step()
}

// TripHandler is for Controls that decide for themselves whether a trip pauses the host.
type TripHandler interface {
	// HandleTrip is called before the trip's OnTrip, and returns whether to pause. Watched says
	// that a viewer has been served lately, and so could resume.
	HandleTrip(wire *Tripwire, watched bool) (pause bool)
}

// pause is what the debugger has asked of the host's controls.
type pause struct {
	stepped bool // since the last Tick
	// ours says that a trip or a viewer has paused the host. Nobody else would know to resume it,
	// so it is resumed once the debugger closes, or viewerGone does.
	ours       bool
	viewerGone <-chan struct{}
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
		(*Host)(h).pauseUntil(h.viewer.Gone)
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

// pauseUntil pauses the host. If it was running, the pause is ours to undo.
func (h *Host) pauseUntil(viewerGone <-chan struct{}) {
	running := !h.config.Controls.Paused()
	if h.config.Controls.SetPaused(true); running {
		h.pause.ours, h.pause.viewerGone = true, viewerGone
	}
}

// undoOrphanedPause resumes a host that we have paused, if nobody is left to do so.
func (h *Host) undoOrphanedPause() {
	orphaned := h.state.Load()&closed != 0
	select {
	case <-h.pause.viewerGone:
		orphaned = true
	default:
	}
	// Whoever uses the controls is told of their panic.
	_ = Guard(func() {
		paused := h.config.Controls.Paused() // or else the host has resumed by itself
		if h.pause.ours = paused && !orphaned; paused && orphaned {
			h.config.Controls.SetPaused(false)
		}
	})
}
