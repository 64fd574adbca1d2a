package loop

// Handle lets this module's other packages reach the workspace and the loop of a *debugcore.Debugger.
// The debugger embeds a Handle under an unexported name, so none of this becomes public API.
type Handle struct{ target *Workspace }

// NewHandle returns a handle to a workspace and its loop.
func NewHandle(w *Workspace) Handle { return Handle{w} }

func (h *Handle) reach() *Workspace { return h.target }

// WorkspaceOf returns a debugger's workspace, or nil if the debugger is not attached. The debugger must
// not be nil.
func WorkspaceOf(debugger interface{ reach() *Workspace }) *Workspace { return debugger.reach() }

// Of returns a debugger's loop, or nil if the debugger is not attached. The debugger must not be nil.
func Of(debugger interface{ reach() *Workspace }) *Loop {
	if w := debugger.reach(); w != nil {
		return w.Loop
	}
	return nil
}
