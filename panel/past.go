package panel

import (
	"net/http"
	"net/url"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/query"
	"github.com/massdebug/massdebug/record"
)

var (
	errNoRecorder = statusErrorf(http.StatusConflict,
		"this world keeps no past ticks: give it a recorder with record.Start")
	errNotLive = statusErrorf(http.StatusConflict,
		"a recorded tick has no controls and no tripwires; "+
			"/api/recording lists its trips, and /api/first tries a search on every tick")
)

// tickSelector is the moment that a request asks for. The zero value selects the live world.
type tickSelector struct{ query.Moment }

// tickParams returns params plus the parameters that select one tick.
func tickParams(params ...string) []string {
	declared := query.NewParams(query.Route)
	new(query.Moment).Declare(declared)
	return append(params, declared.Names()...)
}

// parseTickSelector reads the parameters that select one tick. If world is itself a recorded moment and
// the form names no run, the run and the moment default to the world's own.
func parseTickSelector(form url.Values, world *debugcore.Debugger) (tickSelector, error) {
	var at tickSelector
	params := query.NewParams(query.Route)
	at.Declare(params)
	err := params.SetForm(form)
	if own, recorded := recordedTick(world); recorded && at.Run == 0 {
		if at.HasTick {
			at.Run = own.Run
		} else {
			at = own
		}
	}
	return at, err
}

// recordedTick returns the recorded moment that a debugger shows, or false if its world is live. The moment has its
// step even if it is the end of the tick.
func recordedTick(d *debugcore.Debugger) (tickSelector, bool) {
	at, isPast := d.Moment()
	if !isPast {
		return tickSelector{}, false
	}
	return tickSelector{query.Moment{Run: at.Run, Tick: at.Tick, HasTick: true, Step: at.Step}}, true
}

func isRecorded(d *debugcore.Debugger) bool {
	_, recorded := d.Moment()
	return recorded
}

func (at tickSelector) isPast() bool { return at != tickSelector{} }

// recordingOf returns a run of a world's recording or, for 0, the recording as the world has it.
func recordingOf(world *debugcore.Debugger, run int) (*record.Recording, error) {
	recording := record.Of(world)
	if recording == nil {
		return nil, errNoRecorder
	}
	return query.InRun(recording, run)
}

// recordedWorldAndTick is worldAndTick for a route that needs a recording. It also returns the selected run of that.
func (r *request) recordedWorldAndTick() (*debugcore.Debugger, tickSelector, *record.Recording, error) {
	world, at, err := r.worldAndTick()
	if err != nil {
		return nil, at, nil, err
	}
	recording, err := recordingOf(world, at.Run)
	return world, at, recording, err
}

// open returns a debugger on the selected moment, or on the run's last if no tick is selected. The
// debugger is not shared with any other caller.
func (at tickSelector) open(world *debugcore.Debugger) (*debugcore.Debugger, error) {
	recording, err := recordingOf(world, at.Run)
	if err != nil {
		return nil, err
	}
	return at.Open(recording)
}

// stepWithinTick returns a moment's step, or 0 if the tick's number alone selects the same moment.
func stepWithinTick(recording *record.Recording, at tickSelector) int {
	if end, err := recording.At(at.Tick); err == nil {
		if ofEnd, _ := end.Moment(); ofEnd.Step == at.Step {
			return 0
		}
	}
	return at.Step
}

// isStillRecorded reports whether the recording still has a past debugger's tick. A recorder evicts
// its oldest ticks.
func isStillRecorded(past *debugcore.Debugger) bool {
	at, _ := recordedTick(past)
	recording, err := recordingOf(past, at.Run)
	if err != nil {
		return false
	}
	first, last := recording.Ticks()
	return first <= at.Tick && at.Tick <= last
}
