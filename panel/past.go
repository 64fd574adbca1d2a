package panel

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

var (
	errNoRecorder = statusErrorf(http.StatusConflict,
		"this world keeps no past ticks: give it a recorder with record.Start")
	errNotLive = statusErrorf(http.StatusConflict,
		"a recorded tick has no controls and no tripwires; "+
			"/api/recording lists its trips, and /api/first tries a search on every tick")
)

// tickSelector is the tick that a query asks for. The zero value selects the live world.
type tickSelector struct {
	tick    int64
	hasTick bool
	run     int // counted from 1; 0 is the world's own run
	step    int // how many of the tick's systems have run, or 0 for all
}

// parseTickSelector reads the parameters tick, run and step. If world is itself a recorded tick and
// the query names no run, the run and the tick default to the world's own.
func parseTickSelector(query url.Values, world *debugcore.Debugger) (tickSelector, error) {
	at := tickSelector{hasTick: query.Has("tick")}
	err := parseQuery([]queryKey{
		{"tick", parseInto(&at.tick, parse.Tick)},
		{"run", parseInto(&at.run, parse.Run)},
		{"step", parseInto(&at.step, parseCount)},
	}, query)
	if err == nil && at.step > 0 && !at.hasTick {
		err = errors.New("a step needs a tick")
	}
	if own, recorded := recordedTick(world); recorded && at.run == 0 {
		if at.hasTick {
			at.run = own.run
		} else {
			at = own
		}
	}
	return at, err
}

// recordedTick returns the recorded tick that a debugger shows, or false if its world is live.
func recordedTick(d *debugcore.Debugger) (tickSelector, bool) {
	at, isPast := d.Moment()
	if !isPast {
		return tickSelector{}, false
	}
	return tickSelector{tick: at.Tick, hasTick: true, run: at.Run}, true
}

func isRecorded(d *debugcore.Debugger) bool {
	_, recorded := recordedTick(d)
	return recorded
}

func (at tickSelector) isPast() bool { return at != tickSelector{} }

// recording returns the selected run of a world's recording.
func (at tickSelector) recording(world *debugcore.Debugger) (*record.Recording, error) {
	recording := record.Of(world)
	if recording == nil {
		return nil, errNoRecorder
	}
	if at.run == 0 {
		return recording, nil
	}
	return recording.Run(at.run)
}

// open returns a debugger on the selected tick, or on the run's last tick if none is selected. The
// debugger is not shared with any other caller.
func (at tickSelector) open(world *debugcore.Debugger) (*debugcore.Debugger, error) {
	recording, err := at.recording(world)
	if err != nil {
		return nil, err
	}
	switch {
	case !at.hasTick:
		return recording.Last()
	case at.step > 0:
		return recording.AfterSystem(at.tick, at.step-1)
	}
	return recording.At(at.tick)
}

// isStillRecorded reports whether the recording still has a past debugger's tick. A recorder evicts
// its oldest ticks.
func isStillRecorded(past *debugcore.Debugger) bool {
	at, _ := recordedTick(past)
	recording, err := at.recording(past)
	if err != nil {
		return false
	}
	first, last := recording.Ticks()
	return first <= at.tick && at.tick <= last
}
