package loop

// Controls lets the debugger pause and step the host.
type Controls interface {
	Paused() bool
	SetPaused(paused bool)
	Step()
}

// pause records what the debugger has asked of the host's controls.
type pause struct {
	stepped bool // Step has been called since the last Tick
	// ours is set if a trip or a viewer has paused the host. Nobody else would know to resume the host,
	// so the loop does when the debugger closes. With forViewers, it also does when the last viewer goes.
	ours, forViewers bool
}

// Controls returns the host's controls, or nil if it has none.
func (l *Loop) Controls() Controls {
	if l.config.Controls == nil {
		return nil
	}
	return (*controlsProxy)(l)
}

// controlsProxy forwards calls to the user's controls, and records them in Loop.pause. It also invalidates
// the shared snapshot, since the controls may keep their state in the world.
type controlsProxy Loop

func (l *controlsProxy) Paused() bool { return l.config.Controls.Paused() }

func (l *controlsProxy) SetPaused(paused bool) {
	l.snapshotValid = false
	if paused && l.viewer != nil {
		(*Loop)(l).pauseHost(true)
		return
	}
	l.pause.ours = false
	l.config.Controls.SetPaused(paused)
}

func (l *controlsProxy) Step() {
	l.snapshotValid = false
	l.config.Controls.Step()
	l.pause.stepped = true
}

// pauseHost pauses the host. If the host was running, the loop becomes responsible for resuming it.
func (l *Loop) pauseHost(forViewers bool) {
	wasRunning := !l.config.Controls.Paused()
	l.config.Controls.SetPaused(true)
	if wasRunning {
		l.pause.ours = true
		l.pause.forViewers = forViewers
	}
}

// undoOrphanedPause resumes a host that the loop has paused, if nobody is left to resume it.
func (l *Loop) undoOrphanedPause() {
	isClosed := l.state.Load()&closed != 0
	orphaned := isClosed || (l.pause.forViewers && !l.viewers.anyOpen())
	// A panic in the controls is ignored here. It is reported to whoever calls them directly.
	_ = Guard(func() {
		if !l.config.Controls.Paused() { // the host has resumed by itself
			l.pause.ours = false
			return
		}
		l.pause.ours = !orphaned
		if orphaned {
			l.config.Controls.SetPaused(false)
		}
	})
}
