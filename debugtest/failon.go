package debugtest

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/render"
)

// maxOffenders is the number of offenders to show, which is the same as a trip lists.
const maxOffenders = 10

// FailOn fails the test at the first [debugcore.Debugger.Tick] after which an entity matches the
// search. It logs the file and line of the FailOn call, the tick, the system, the offenders, and the path of a
// picture of the first 10 offenders at that tick. The test keeps running. If nothing has matched when the test
// ends, the search is checked once more, unless a scheduler has closed the debugger by then. A search of
// resources and totals alone, such as "count(Enemy) == 0", fails the test when it is true.
//
// The test also fails if a match could have gone unseen: if the search passed over private or locked
// values, if a check ended in an error, if the search looks back and no Tick had a previous tick, or if
// an enum's name in it looks misspelt. Any other name, field or UID that never occurred is logged.
func FailOn(t testing.TB, d *debugcore.Debugger, where string) {
	t.Helper()
	requireDebugger(t, d)
	endingOf(t, d)
	// A trip is reported from inside Tick, where t.Helper cannot find the test's line, so note it now.
	_, file, line, _ := runtime.Caller(1)
	origin := fmt.Sprintf("FailOn at %s:%d", filepath.Base(file), line)
	name := unusedName(d, where)
	tripped := false
	err := d.AddTripwire(debugcore.Tripwire{Name: name, Where: where, EachSystem: true, OnTrip: func(trip debugcore.Trip) {
		tripped = true
		t.Errorf("%s: %v", origin, trip)
		var offenders []debugcore.Entity
		for _, offender := range trip.Offenders {
			offenders = append(offenders, offender.Entity)
		}
		if len(offenders) > 0 { // a search of resources and counts has none
			showOffenders(t, d, offenders, trip.Matched)
		}
	}})
	if err != nil {
		t.Fatalf("setting the tripwire: %v", err)
	}
	t.Cleanup(func() {
		t.Helper()
		defer d.RemoveTripwire(name) // the debugger may outlive a subtest
		if tripped {
			return
		}
		found, err := findAtEnd(d, name, where)
		switch {
		case err != nil:
			t.Errorf("%s: checking %s at the end of the test: %v", origin, where, err)
		case found.Matched > 0 && found.OfWorld:
			t.Errorf("%s: at the end of the test, %s is true", origin, where)
		case found.Matched > 0:
			t.Errorf("%s: at the end of the test, %d matched %s; the first is %s",
				origin, found.Matched, where, label(found.Entities[0]))
			showOffenders(t, d, found.Entities, found.Matched)
		default:
			if doubt := doubtOf(d, name, found); doubt != "" {
				t.Errorf("%s: %s could not be checked in full: %s\n%s", origin, where, doubt, howToMend)
			} else if note := unseenIn(d, name, found); note != "" {
				t.Logf("%s: nothing matched %s, but %s", origin, where, note)
			}
		}
	})
}

// unusedName returns a name for a new tripwire, so that it does not replace one of the program's or of another test's.
func unusedName(d *debugcore.Debugger, where string) string {
	name := where
	for n := 2; statusOf(d, name).Name != ""; n++ {
		name = fmt.Sprintf("%s (%d)", where, n)
	}
	return name
}

// statusOf returns the status of a tripwire, or the zero status if none has the name.
func statusOf(d *debugcore.Debugger, name string) debugcore.TripwireStatus {
	for _, status := range d.Tripwires() {
		if status.Name == name {
			return status
		}
	}
	return debugcore.TripwireStatus{}
}

// findAtEnd searches once more. If the debugger has been closed, the checks at its ticks must do, if there were any.
func findAtEnd(d *debugcore.Debugger, name, where string) (debugcore.Matches, error) {
	wasChecked := statusOf(d, name).Verdict != ""
	found, err := d.Find(where, maxOffenders)
	if errors.Is(err, debugcore.ErrClosed) && wasChecked {
		return debugcore.Matches{}, nil
	}
	return found, err
}

const howToMend = `To check private or locked values, attach with debugcore.WithOpen for their component or resource.
To pass over them on purpose, use debugcore.WithClosed for their type, or name the other fields.
For prev, changed, added and removed, call Tick after each step, and let the clock advance.`

// doubtOf returns why a match could have gone unseen, in a tripwire's checks or in the last search, or "".
func doubtOf(d *debugcore.Debugger, name string, last debugcore.Matches) string {
	if status := statusOf(d, name); status.Verdict == debugcore.VerdictUnknown {
		return status.LeftOut
	}
	if last.Unread {
		return last.LeftOut
	}
	return ""
}

// unseenIn returns what a tripwire's checks passed over or, if there were none, what the last search did. It returns
// "" unless something in the search never occurred.
func unseenIn(d *debugcore.Debugger, name string, last debugcore.Matches) string {
	leftOut, unseen := last.LeftOut, last.Unseen
	if status := statusOf(d, name); status.Verdict == debugcore.VerdictPassed {
		leftOut, unseen = status.LeftOut, status.Unseen
	}
	if !unseen {
		return ""
	}
	return leftOut
}

// showOffenders saves a picture of the offenders. It builds its own frame, because DrawWorld would
// overwrite a frame that the test may still hold, and would miss an entity that no layer draws.
func showOffenders(t testing.TB, d *debugcore.Debugger, offenders []debugcore.Entity, matched int) {
	t.Helper()
	space := d.Describe().Space
	var buffer drawq.Buffer
	drawn := 0
	for _, e := range offenders {
		if e.HasPosition && e.Position.Finite() {
			buffer.Begin(e.UID, 0, e.Index)
			buffer.Sphere(e.Position, space.Unit/2, drawq.Red)
			buffer.Text(e.Position, label(e), drawq.Yellow)
			drawn++
		}
	}
	if drawn == 0 {
		t.Logf("there is no picture of the offenders: none of those listed has a finite position")
		return
	}
	frame := buffer.Frame(space)
	frame.Categories = []drawq.CategoryCount{{Key: "offenders", Drawn: drawn, Total: matched}}
	view := render.View{Caption: fmt.Sprintf("%s at tick %d", t.Name(), d.TickNumber())}
	// If the offenders are close together, use a fixed span. A fitted view would fill the picture with
	// a single marker.
	const (
		closeMetres = 20
		spanMetres  = 50
	)
	if lo, hi, _ := frame.Bounds(); hi.Sub(lo).Length() < closeMetres*space.Unit {
		view.Target = lo.Add(hi.Sub(lo).Scale(0.5))
		view.Span = spanMetres * space.Unit
	}
	savePicture(t, "offenders", view, &frame)
}

// label returns the shortest name of an entity.
func label(e debugcore.Entity) string {
	if e.LacksUID {
		return e.Ref()
	}
	return "#" + e.UID.String()
}
