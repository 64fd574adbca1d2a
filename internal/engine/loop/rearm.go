package loop

// restsAtTrip reports whether a tripwire that a viewer has armed again should not be checked yet, because the host
// still stands at the tick of its trip. It would trip there again, and the ticks that follow would go unwatched.
func (l *Loop) restsAtTrip(wire *Tripwire, last SystemEnd) bool {
	if wire.rearmedAfter == nil {
		return false
	}
	rests := l.TickNumber() == wire.rearmedAfter.Tick && len(last.Times) == 0
	if rests && l.systems == nil {
		// With no systems to go by, a clock that repeats may hide a tick of a host that is running.
		rests = false
		_ = Guard(func() { rests = l.config.Controls != nil && l.config.Controls.Paused() })
	}
	if !rests {
		wire.rearmedAfter = nil
	}
	return rests
}
