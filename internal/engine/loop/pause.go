package loop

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
func (l *Loop) Controls() Controls {
	if l.config.Controls == nil {
		return nil
	}
	return (*watchedControls)(l)
}

// watchedControls notes what is asked of the user's controls. Since those may keep their state in
// the world, it also voids the shared snapshot.
type watchedControls Loop

func (l *watchedControls) Paused() bool { return l.config.Controls.Paused() }

func (l *watchedControls) SetPaused(paused bool) {
	if l.listed = false; paused && l.viewer != nil {
		(*Loop)(l).pauseHost(true)
		return
	}
	l.pause.ours = false
	l.config.Controls.SetPaused(paused)
}

func (l *watchedControls) Step() {
	l.listed = false
	l.config.Controls.Step()
	l.pause.stepped = true
}

// pauseHost pauses the host. If it was running, the pause is ours to undo.
func (l *Loop) pauseHost(forViewers bool) {
	running := !l.config.Controls.Paused()
	if l.config.Controls.SetPaused(true); running {
		l.pause.ours, l.pause.forViewers = true, forViewers
	}
}

// undoOrphanedPause resumes a host that we have paused, if nobody is left to do so.
func (l *Loop) undoOrphanedPause() {
	orphaned := l.state.Load()&closed != 0 || l.pause.forViewers && !l.viewers.anyOpen()
	// Whoever uses the controls is told of their panic.
	_ = Guard(func() {
		paused := l.config.Controls.Paused() // or else the host has resumed by itself
		if l.pause.ours = paused && !orphaned; paused && orphaned {
			l.config.Controls.SetPaused(false)
		}
	})
}
