package debugtest

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/render"
)

// maxOffenders is as many as a trip lists.
const maxOffenders = 10

// FailOn fails the test at the first [debugcore.Debugger.Tick] after which an entity matches the
// search. It logs the file and line of this call, the tick, the offenders, and the path of a picture
// of them at that tick. The test goes on. The search is checked once more when the test ends.
func FailOn(t testing.TB, d *debugcore.Debugger, where string) {
	t.Helper()
	// A trip comes from inside Tick, where t.Helper cannot lead back to the test.
	_, file, line, _ := runtime.Caller(1)
	origin := fmt.Sprintf("FailOn at %s:%d", filepath.Base(file), line)
	tripped := false
	err := d.AddTripwire(debugcore.Tripwire{Name: where, Where: where, OnTrip: func(trip debugcore.Trip) {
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
		if tripped {
			return
		}
		if found, err := d.Find(where, maxOffenders); err != nil {
			t.Errorf("%s: checking %s at the end of the test: %v", origin, where, err)
		} else if found.Matched > 0 && found.OfWorld {
			t.Errorf("%s: at the end of the test, %s is true", origin, where)
		} else if found.Matched > 0 {
			t.Errorf("%s: at the end of the test, %d matched %s; the first is #%s", origin, found.Matched, where, found.Entities[0].UID)
			showOffenders(t, d, found.Entities, found.Matched)
		}
	})
}

// showOffenders draws a frame of its own: DrawWorld would overwrite one that the test may still
// hold, and would miss an entity that no layer draws.
func showOffenders(t testing.TB, d *debugcore.Debugger, offenders []debugcore.Entity, matched int) {
	t.Helper()
	space := d.Describe().Space
	var buffer drawq.Buffer
	drawn := 0
	for _, e := range offenders {
		if e.HasPosition && e.Position.Finite() {
			buffer.Begin(e.UID, 0, e.Index)
			buffer.Sphere(e.Position, space.Unit/2, drawq.Red)
			buffer.Text(e.Position, "#"+e.UID.String(), drawq.Yellow)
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
	// Fitted to the picture, a lone marker would fill it.
	const closeMetres, spanMetres = 20, 50
	if lo, hi, _ := frame.Bounds(); hi.Sub(lo).Length() < closeMetres*space.Unit {
		view.Target, view.Span = lo.Add(hi.Sub(lo).Scale(0.5)), spanMetres*space.Unit
	}
	savePicture(t, "offenders", view, &frame)
}
