package host

// Handle lets this module's other packages reach the host of a *debugcore.Debugger, which embeds
// one under a private name. So none of that is part of the API.
type Handle struct{ of *Reader }

// NewHandle returns the handle of a reader and its host.
func NewHandle(r *Reader) Handle { return Handle{r} }

func (h *Handle) reach() *Reader { return h.of }

// ReaderOf returns the reader of a debugger that is not nil, or nil if that is not attached.
func ReaderOf(debugger interface{ reach() *Reader }) *Reader { return debugger.reach() }

// Of returns the host of a debugger that is not nil, or nil if that is not attached.
func Of(debugger interface{ reach() *Reader }) *Host {
	if r := debugger.reach(); r != nil {
		return r.Host
	}
	return nil
}
