package debugcore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// Tripwire is a search that [Debugger.Tick] runs until it first matches. It then pauses the host,
// if [WithControls] allows, and rests until it is added again.
type Tripwire struct {
	// Name is Where if empty.
	Name string
	// Where is an expression as for [Debugger.Find].
	Where string
	// OnTrip, if set, is called inside Tick and may use the debugger. A panic in it is kept in
	// [TripwireStatus].Fault.
	OnTrip func(Trip)
	// EachSystem searches after each system too, so that the trip names the one to blame; see
	// [Debugger.BeginSystem]. It still trips only on what matches at the end of a tick.
	EachSystem bool
}

// TripwireStatus is what has become of a tripwire.
type TripwireStatus struct {
	Name  string `json:"name"`
	Where string `json:"where"`
	// Trip is nil while the tripwire is armed.
	Trip *Trip `json:"trip,omitempty"`
	// Fault says why the last check failed, or how OnTrip or the host's controls panicked.
	Fault string `json:"fault,omitempty"`
	// LeftOut is as in [Matches].
	LeftOut string `json:"left_out,omitempty"`
}

// Trip is the first match of a tripwire. The debugger never changes one.
type Trip struct {
	Name    string `json:"name"`
	Where   string `json:"where"`
	Tick    int64  `json:"tick,string"`
	Matched int    `json:"matched"`
	// Offenders holds the first 10 matches by UID.
	Offenders []Offender `json:"offenders"`
	// System is the earliest of the offenders' systems. It is empty without [Tripwire.EachSystem].
	System string `json:"system,omitempty"`
	// Values takes the place of Offenders if the search reads only resources and counts; see
	// [Matches.OfWorld].
	Values []Value `json:"values,omitempty"`
}

// Offender is an entity that matched a search, with the fields that the search reads.
type Offender struct {
	Entity Entity  `json:"entity"`
	Values []Value `json:"values"`
	// System is the one after which it began to match, and went on matching. It is empty without
	// [Tripwire.EachSystem].
	System string `json:"system,omitempty"`
}

// String returns a line such as "#42 (entity 7.0): Health.Current = -3".
func (o Offender) String() string {
	text, separator := o.Entity.String(), ": "
	for _, value := range o.Values {
		text, separator = text+separator+value.Name+" = "+value.Text, ", "
	}
	return printable.Clean(text)
}

// String returns a line for the trip, and one for each offender.
func (t Trip) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "tripwire %q tripped at tick %d%s: %d matched %s", t.Name, t.Tick, timing.After(t.System), t.Matched, printable.Clean(t.Where))
	for _, offender := range t.Offenders {
		if text.WriteString("\n  " + offender.String()); offender.System != t.System {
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

// AddTripwire arms a tripwire from the next Tick on, in place of any with the same name. There
// may be 64. A fault in the expression is a [*SearchError]; to name a type that the world will
// register later, announce it by [WithComponents].
func (d *Debugger) AddTripwire(t Tripwire) error {
	if d.detached() {
		return d.detachedError()
	}
	wire := &loop.Tripwire{Name: cmp.Or(t.Name, t.Where), Where: t.Where, EachSystem: t.EachSystem}
	if t.OnTrip != nil {
		wire.OnTrip = func(wire *loop.Tripwire) { t.OnTrip(*tripOf(wire)) }
	}
	if err := d.reader.AddTripwire(wire); err != nil {
		return fmt.Errorf("tripwire %.80q: %w", wire.Name, exportError(err))
	}
	return nil
}

// RemoveTripwire forgets a tripwire and its trip. An unknown name is ignored.
func (d *Debugger) RemoveTripwire(name string) {
	if !d.detached() {
		d.host.RemoveTripwire(name)
	}
}

// Tripwires lists the tripwires in the order that they were first added.
func (d *Debugger) Tripwires() []TripwireStatus {
	if d.detached() {
		return nil
	}
	var list []TripwireStatus
	for _, wire := range d.host.Tripwires() {
		list = append(list, TripwireStatus{wire.Name, wire.Where, tripOf(wire), wire.Fault, wire.LeftOut})
	}
	return list
}

func tripOf(wire *loop.Tripwire) *Trip {
	if wire.Trip == nil {
		return nil
	}
	if wire.Trip.Public == nil {
		offenders := convert(wire.Trip.Offenders, offenderOf)
		for i, system := range wire.Trip.Systems {
			offenders[i].System = system
		}
		var values []Value
		for _, value := range wire.Trip.Values {
			values = append(values, valueOf(value))
		}
		wire.Trip.Public = &Trip{wire.Name, wire.Where, wire.Trip.Tick, wire.Trip.Matched, offenders, wire.Trip.System, values}
	}
	return wire.Trip.Public.(*Trip)
}

func offenderOf(o inspect.Offender) Offender {
	return Offender{Entity: Entity(o.Entity), Values: convert(o.Values, valueOf)}
}
