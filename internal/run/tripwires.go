package run

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/debugcore"
)

// arm adds the tripwires. It refuses one that has the name of an earlier one, which it would replace without a word.
func (r *Run) arm(tripwires []debugcore.Tripwire) error {
	var errs []error
	taken := map[string]bool{}
	for _, wire := range tripwires {
		name := cmp.Or(wire.Name, wire.Where)
		if taken[name] {
			errs = append(errs, fmt.Errorf("two tripwires are named %q; give each a Name of its own", name))
			continue
		}
		taken[name] = true
		errs = append(errs, r.Debugger.AddTripwire(wire))
	}
	return errors.Join(errs...)
}

// logTripwireFaults says, once, which tripwires may have missed a match, and whose OnTrip has panicked. Without it, a
// log that has no trip would pass for a healthy run.
func (r *Run) logTripwireFaults() {
	if r.loggedFaults {
		return
	}
	r.loggedFaults = true
	for _, wire := range r.Debugger.Tripwires() {
		if wire.Verdict == debugcore.VerdictUnknown {
			r.Log(fmt.Sprintf("tripwire %q has not tripped, but may have missed a match: %s", wire.Name, wire.LeftOut))
		}
		if wire.Trip != nil && wire.Fault != "" {
			r.Log(fmt.Sprintf("tripwire %q: %s", wire.Name, wire.Fault))
		}
	}
}
