package debugcore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// Tripwire is a search that [Debugger.Tick] runs until it first matches. The tripwire then trips: it
// pauses the host, if [WithControls] allows, and is not checked again until it is added again.
type Tripwire struct {
	// Name identifies the tripwire. It defaults to Where.
	Name string
	// Where is an expression as for [Debugger.Find].
	Where string
	// OnTrip, if set, is called inside Tick when the tripwire trips, and may use the debugger. If it
	// panics, the panic is reported in [TripwireStatus.Fault].
	OnTrip func(Trip)
	// EachSystem also runs the search after each system, so that the trip can name the system to
	// blame; see [Debugger.BeginSystem]. The tripwire still trips only on a match at the end of a tick.
	// Only the first 1,024 matches by UID are tracked. No system is named for the others, nor for a search
	// that uses prev while the clock stands still.
	EachSystem bool
}

// TripwireStatus is the current state of a tripwire.
type TripwireStatus struct {
	Name  string `json:"name"`
	Where string `json:"where"`
	// Trip is nil while the tripwire is armed.
	Trip *Trip `json:"trip,omitempty"`
	// Fault says why the last check failed, or how OnTrip or the host's controls panicked.
	Fault string `json:"fault,omitempty"`
	// LeftOut says what the checks so far have passed over: values as in [Matches], and the first check
	// that failed.
	LeftOut string `json:"left_out,omitempty"`
	// Unseen is as in [Matches], for the last check.
	Unseen bool `json:"-"`
	// Verdict judges all checks so far. It is empty before the first, unless it is already clear that the
	// verdict is unknown.
	Verdict Verdict `json:"verdict,omitempty"`
}

// Verdict is the outcome of a tripwire's checks.
type Verdict string

// The verdicts.
const (
	// VerdictPassed means that nothing has matched. The checks saw all of their data, apart from types
	// that are closed.
	VerdictPassed Verdict = "passed"
	// VerdictFailed means that the tripwire has tripped.
	VerdictFailed Verdict = "failed"
	// VerdictUnknown means that nothing has matched, but that a match may have gone unseen.
	// [TripwireStatus.LeftOut] says why.
	VerdictUnknown Verdict = "unknown"
)

func verdictOf(wire *loop.Tripwire) Verdict {
	verdict, judged := wire.Verdict()
	switch {
	case !judged:
		return ""
	case verdict == omit.Pass:
		return VerdictPassed
	case verdict == omit.Fail:
		return VerdictFailed
	}
	return VerdictUnknown
}

// Trip describes the first match of a tripwire. The debugger never modifies a Trip that it has returned.
type Trip struct {
	Name    string `json:"name"`
	Where   string `json:"where"`
	Tick    int64  `json:"tick,string"`
	Matched int    `json:"matched"`
	// Offenders holds the first 10 matches by UID.
	Offenders []Offender `json:"offenders"`
	// System is the earliest system that is blamed for any of the Offenders. It is empty without
	// [Tripwire.EachSystem].
	System string `json:"system,omitempty"`
	// Values takes the place of Offenders if the search reads only resources and totals; see
	// [Matches.OfWorld].
	Values []Value `json:"values,omitempty"`
}

// Offender is an entity that matched a search, with the fields that the search reads.
type Offender struct {
	Entity Entity  `json:"entity"`
	Values []Value `json:"values"`
	// System is the system after which the entity began to match and kept matching. It is empty
	// without [Tripwire.EachSystem].
	System string `json:"system,omitempty"`
}

// String returns a line such as "#42 (entity 7.0): Health.Current = -3".
func (o Offender) String() string {
	text := o.Entity.String()
	separator := ": "
	for _, value := range o.Values {
		text += separator + value.Name + " = " + value.Text
		separator = ", "
	}
	return printable.Clean(text)
}

// String returns a line for the trip, and one for each offender.
func (t Trip) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "tripwire %q tripped at tick %d%s: ", t.Name, t.Tick, timing.After(t.System))
	if len(t.Values) == 0 {
		fmt.Fprintf(&text, "%d matched ", t.Matched)
	}
	text.WriteString(printable.Clean(t.Where))
	for _, offender := range t.Offenders {
		text.WriteString("\n  " + offender.String())
		if offender.System != t.System {
			text.WriteString(timing.After(offender.System))
		}
	}
	for _, value := range t.Values {
		text.WriteString("\n  " + printable.Clean(value.Name) + " = " + value.Text)
	}
	if more := t.Matched - len(t.Offenders); more > 0 && len(t.Offenders) > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return text.String()
}

// AddTripwire arms a tripwire from the next Tick on, replacing any that has the same name. A debugger
// can have up to 64 tripwires.
//
// An error in the expression is returned as a [*SearchError]. To name a type that the world will
// register later, announce it with [WithComponents].
func (d *Debugger) AddTripwire(t Tripwire) error {
	if d.detached() {
		return d.detachedError()
	}
	wire := &loop.Tripwire{Name: cmp.Or(t.Name, t.Where), Where: t.Where, EachSystem: t.EachSystem}
	if t.OnTrip != nil {
		wire.OnTrip = func(wire *loop.Tripwire) { t.OnTrip(*tripOf(wire)) }
	}
	if err := d.workspace.AddTripwire(wire); err != nil {
		return fmt.Errorf("tripwire %.80q: %w", wire.Name, exportError(snapshot.WithAdvice(err)))
	}
	return nil
}

// RemoveTripwire forgets a tripwire and its trip. An unknown name is ignored.
func (d *Debugger) RemoveTripwire(name string) {
	if !d.detached() {
		d.loop.RemoveTripwire(name)
	}
}

// Tripwires lists the tripwires in the order that they were first added.
func (d *Debugger) Tripwires() []TripwireStatus {
	if d.detached() {
		return nil
	}
	var list []TripwireStatus
	for _, wire := range d.loop.Tripwires() {
		omissions := wire.Omissions()
		list = append(list, TripwireStatus{
			Name:    wire.Name,
			Where:   wire.Where,
			Trip:    tripOf(wire),
			Fault:   wire.Fault,
			LeftOut: omissions.String(),
			Unseen:  omissions.Has(omit.UnseenName),
			Verdict: verdictOf(wire),
		})
	}
	return list
}

// tripOf returns a tripwire's trip in its public form, or nil if it has not tripped.
func tripOf(wire *loop.Tripwire) *Trip {
	trip := wire.Trip
	if trip == nil {
		return nil
	}
	offenders := convert(trip.Offenders, offenderOf)
	for i, system := range trip.Systems {
		offenders[i].System = system
	}
	var values []Value
	for _, value := range trip.Values {
		values = append(values, valueOf(value))
	}
	return &Trip{
		Name:      wire.Name,
		Where:     wire.Where,
		Tick:      trip.Tick,
		Matched:   trip.Matched,
		Offenders: offenders,
		System:    trip.System,
		Values:    values,
	}
}

func offenderOf(o inspect.Offender) Offender {
	return Offender{Entity: Entity(o.Entity), Values: convert(o.Values, valueOf)}
}
