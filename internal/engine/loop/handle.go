package loop

// Handle lets this module's other packages reach the host of a *debugcore.Debugger, which embeds
// one under a private name. So none of that is part of the API.
type Handle struct{ of *Workspace }

// NewHandle returns the handle of a reader and its host.
func NewHandle(r *Workspace) Handle { return Handle{r} }

func (h *Handle) reach() *Workspace { return h.of }

// WorkspaceOf returns the reader of a debugger that is not nil, or nil if that is not attached.
func WorkspaceOf(debugger interface{ reach() *Workspace }) *Workspace { return debugger.reach() }

// Of returns the host of a debugger that is not nil, or nil if that is not attached.
func Of(debugger interface{ reach() *Workspace }) *Loop {
	if r := debugger.reach(); r != nil {
		return r.Loop
	}
	return nil
}
