package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// maxTripFiles limits the files of Options.SaveOnTrip, since a host may re-arm a tripwire in every tick.
const maxTripFiles = 16

// Tripped implements [loop.Recorder].
func (t *ticker) Tripped(tick int64, wires []*loop.Tripwire) {
	if !t.tried {
		t.record(tape.Moment{}, capture.Always)
	}
	for _, wire := range wires {
		t.mark(tape.Mark{Kind: tape.TripMark, Text: t.describeTrip(wire)})
	}
	if t.options.SaveOnTrip != "" {
		t.saveTrip(tick)
	}
	// The host's own code runs next, and may well end the process.
	if slices.ContainsFunc(wires, func(wire *loop.Tripwire) bool { return wire.OnTrip != nil }) {
		t.flushFile()
		t.saves.Wait()
	}
}

// describeTrip returns the text of a trip's mark. A search that has matched gives away the values that it names,
// so it is not quoted if those are left out.
func (t *ticker) describeTrip(wire *loop.Tripwire) string {
	trip := wire.Trip
	isHidden := func(f snapshot.Field) bool { return t.selection.Hides(trip.Schema, f) }
	mayQuote := !slices.ContainsFunc(trip.Fields, isHidden)
	switch {
	case mayQuote && len(trip.Offenders) == 0: // the search reads only resources and totals
		return fmt.Sprintf("tripwire %q: %s", wire.Name, wire.Where)
	case mayQuote:
		return fmt.Sprintf("tripwire %q: %d matched %s", wire.Name, trip.Matched, wire.Where)
	case strings.Contains(wire.Name, wire.Where):
		return "a tripwire on values that are not recorded"
	}
	return fmt.Sprintf("tripwire %q, on values that are not recorded", wire.Name)
}

// saveTrip starts to save the ticks in memory to the next SaveOnTrip file, on another goroutine.
func (t *ticker) saveTrip(tick int64) {
	t.trips++
	if t.trips == maxTripFiles+1 {
		t.log("the trip at tick %d and later ones are not saved, as %d have been", tick, maxTripFiles)
	}
	if t.trips > maxTripFiles {
		return
	}
	path := t.options.SaveOnTrip
	if t.trips > 1 {
		path = outfile.Numbered(path, "", t.trips)
	}
	what := fmt.Sprintf("the ticks up to the trip at %d", tick)
	if t.gap.open {
		what = fmt.Sprintf("the ticks before the trip at %d, which was skipped", tick)
	}
	r := t.Recorder // so that the goroutine does not keep the ticker alive
	save, err := r.beginSave(path)
	if err != nil {
		if !errors.Is(err, tape.ErrClosed) {
			r.fail(err)
		}
		return
	}
	r.saves.Add() // so that whoever waits for the save also gets its line in the log
	go func() {
		defer r.saves.Done()
		if err := save(); err != nil {
			r.fail(err)
			return
		}
		r.log("saved %s; %s", what, nextStep(path))
	}()
}
