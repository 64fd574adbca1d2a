package debugcore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/search"
)

const (
	maxTripwires = 64
	maxOffenders = 10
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
}

// TripwireStatus is what has become of a tripwire.
type TripwireStatus struct {
	Name  string `json:"name"`
	Where string `json:"where"`
	// Trip is nil while the tripwire is armed.
	Trip *Trip `json:"trip,omitempty"`
	// Fault says why the last check failed, or how OnTrip or the host's controls panicked.
	Fault string `json:"fault,omitempty"`
}

// Trip is the first match of a tripwire. The debugger never changes one.
type Trip struct {
	Name    string `json:"name"`
	Where   string `json:"where"`
	Tick    int64  `json:"tick,string"`
	Matched int    `json:"matched"`
	// Offenders holds the first 10 matches by UID.
	Offenders []Offender `json:"offenders"`
}

// Offender is an entity that tripped a tripwire, with the fields that the search reads.
type Offender struct {
	Entity Entity  `json:"entity"`
	Values []Value `json:"values"`
}

// String returns a line for the trip, and one for each offender.
func (t Trip) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "tripwire %q tripped at tick %d: %d matched %s", t.Name, t.Tick, t.Matched, field.Clean(t.Where))
	for _, offender := range t.Offenders {
		text.WriteString("\n  " + offender.Entity.String())
		separator := ": "
		for _, value := range offender.Values {
			text.WriteString(separator + value.Name + " = " + value.Text)
			separator = ", "
		}
	}
	if more := t.Matched - len(t.Offenders); more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return text.String()
}

// tripwires is the searches that Tick checks.
type tripwires struct {
	list    []*tripwire
	waiting int // how many are armed
}

type tripwire struct {
	TripwireStatus
	program *search.Program
	onTrip  func(Trip)
}

func (t *tripwires) armed() bool { return t.waiting > 0 }

func (t *tripwires) recount() {
	t.waiting = 0
	for _, wire := range t.list {
		if wire.Trip == nil {
			t.waiting++
		}
	}
}

// AddTripwire arms a tripwire from the next Tick on, in place of any with the same name. There
// may be 64. A fault in the expression is a [*SearchError]; to name a type that the world will
// register later, announce it by [WithComponents].
func (d *Debugger) AddTripwire(t Tripwire) (err error) {
	if d == nil {
		return nil
	}
	if err := d.begin(phaseSearch); err != nil {
		return err
	}
	defer d.end(&err)
	wire := &tripwire{TripwireStatus: TripwireStatus{Name: cmp.Or(t.Name, t.Where), Where: t.Where}, onTrip: t.OnTrip}
	if wire.program, err = d.compile(t.Where); err != nil {
		return fmt.Errorf("tripwire %.80q: %w", wire.Name, err)
	}
	wires := d.tripwires
	switch i := slices.IndexFunc(wires.list, func(other *tripwire) bool { return other.Name == wire.Name }); {
	case i >= 0:
		wires.list[i] = wire
	case len(wires.list) == maxTripwires:
		return fmt.Errorf("tripwire %.80q is over the limit of %d; remove one first", wire.Name, maxTripwires)
	default:
		wires.list = append(wires.list, wire)
	}
	wires.recount()
	return nil
}

// RemoveTripwire forgets a tripwire and its trip. An unknown name is ignored.
func (d *Debugger) RemoveTripwire(name string) {
	if d.detached() {
		return
	}
	d.tripwires.list = slices.DeleteFunc(d.tripwires.list, func(wire *tripwire) bool { return wire.Name == name })
	d.tripwires.recount()
}

// Tripwires lists the tripwires in the order that they were first added.
func (d *Debugger) Tripwires() []TripwireStatus {
	if d.detached() {
		return nil
	}
	var list []TripwireStatus
	for _, wire := range d.tripwires.list {
		list = append(list, wire.TripwireStatus)
	}
	return list
}

// checkTripwires searches for all before it calls anyone back, so that every tripwire sees the
// same world, and the callbacks find the debugger free.
func (d *Debugger) checkTripwires() {
	tripped, err := d.searchTripwires()
	for _, wire := range d.tripwires.list {
		if err != nil && wire.Trip == nil {
			wire.Fault = err.Error()
		}
	}
	if len(tripped) == 0 {
		return
	}
	d.tripwires.recount()
	tick := d.TickNumber()
	for _, wire := range tripped {
		wire.Trip.Tick = tick
	}
	if controls := d.config.controls; controls != nil {
		tripped[0].guard("pausing", func() { controls.SetPaused(true) })
	}
	for _, wire := range tripped {
		if wire.onTrip != nil {
			wire.guard("OnTrip", func() { wire.onTrip(*wire.Trip) })
		}
	}
}

func (d *Debugger) searchTripwires() (tripped []*tripwire, err error) {
	if err := d.begin(phaseSearch); err != nil {
		return nil, err
	}
	defer d.end(&err)
	for _, wire := range d.tripwires.list {
		if wire.Trip != nil {
			continue
		}
		wire.Fault = ""
		matched, hits, err := d.analysis.finder.Find(d.world, wire.program, maxOffenders)
		if err != nil {
			wire.Fault = err.Error()
		} else if matched > 0 {
			wire.Trip = &Trip{Name: wire.Name, Where: wire.Where, Matched: matched, Offenders: d.offenders(wire.program, hits)}
			tripped = append(tripped, wire)
		}
	}
	return tripped, nil
}

func (d *Debugger) offenders(program *search.Program, hits []search.Hit) []Offender {
	offenders := make([]Offender, len(hits))
	for i, hit := range hits {
		handle := d.world.Handle(hit.Table, hit.Row)
		offenders[i] = Offender{d.entity(handle), []Value{}}
		for _, f := range program.Fields {
			if value, ok := d.fieldValue(handle, f); ok {
				offenders[i].Values = append(offenders[i].Values, value)
			}
		}
	}
	return offenders
}

func (w *tripwire) guard(what string, call func()) {
	defer func() {
		if value := recover(); value != nil {
			w.Fault = what + ": " + panicError(value).Error()
		}
	}()
	call()
}
