package host

// Handle lets this module's other packages reach the host of a *debugcore.Debugger, which embeds
// one under a private name. So none of that is part of the API.
type Handle struct{ of *Host }

// NewHandle returns the handle of a host.
func NewHandle(h *Host) Handle { return Handle{h} }

func (h *Handle) reach() *Host { return h.of }

// Of returns the host of a debugger that is not nil, or nil if that is not attached.
func Of(debugger interface{ reach() *Host }) *Host { return debugger.reach() }
