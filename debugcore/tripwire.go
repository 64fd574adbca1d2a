package debugcore

// tripwires is the searches that Tick checks.
type tripwires struct{ waiting int }

func (t *tripwires) armed() bool { return t.waiting > 0 }

func (d *Debugger) checkTripwires() {}
