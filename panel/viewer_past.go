package panel

import (
	"context"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// pastState is what a viewer remembers while it looks at the past.
type pastState struct {
	debugger *debugcore.Debugger // on the session's tick
	pace     pace
	// query is the last query, and unchanged is the update to send for as long as the viewer repeats it.
	query      string
	unchanged  *update
	answeredAt time.Time
}

// pastDue returns when the viewer may next read the past. Costlier reads are spaced further apart.
func (v *viewer) pastDue() time.Time {
	if v.repeatsQuery() {
		return v.pastState.answeredAt.Add(idleInterval)
	}
	share := v.splitAmongViewers(pastShare(v.world, v.view.share))
	return v.pastState.pace.due(frameInterval, share)
}

// repeatsQuery reports whether the viewer is asking for what it already has, so nothing needs reading.
func (v *viewer) repeatsQuery() bool {
	return !v.urgent && v.pastState.unchanged != nil && v.query.Encode() == v.pastState.query
}

// gatherPast fills u from a recorded tick, on the calling goroutine. If the tick cannot be read, it
// returns an update that says why.
func (v *viewer) gatherPast(ctx context.Context, initial view, u *update) *update {
	h := v.handler
	state := &v.pastState
	state.answeredAt = time.Now()
	if v.repeatsQuery() && isStillRecorded(state.debugger) {
		return state.unchanged
	}
	state.query = v.query.Encode()
	state.unchanged = nil
	// Make every job due, so that all parts of the update show the same tick.
	v.stats = pace{}
	v.density = pace{}
	err := h.readGate.do(ctx, h.timeouts.past, func() error {
		var err error
		state.pace.measure(func() { err = v.readPastTick(initial, u) })
		return err
	})
	if err != nil {
		return v.noTick(err)
	}

	shown, _ := recordedTick(state.debugger)
	u.State = statePast
	u.Run = shown.Run
	u.Step = v.at.Step
	if recording, err := recordingOf(v.world, shown.Run); err == nil {
		u.Steps = recording.SystemsIn(shown.Tick)
		if !v.query.Has("tick") {
			u.Step = stepWithinTick(recording, shown)
		}
	}
	v.complete(u)
	state.unchanged = &update{
		State:     u.State,
		Tick:      u.Tick,
		Run:       u.Run,
		Step:      u.Step,
		Steps:     u.Steps,
		Ended:     u.Ended,
		Warnings:  u.Warnings,
		Selection: u.Selection,
	}
	return u
}

// readPastTick reads the session's tick into u, and opens the tick first if necessary.
func (v *viewer) readPastTick(initial view, u *update) error {
	state := &v.pastState
	if state.debugger == nil || !isStillRecorded(state.debugger) {
		var err error
		state.debugger, err = v.at.open(v.world)
		if err != nil {
			return err
		}
	}
	return v.handler.readPast(state.debugger, func(d *debugcore.Debugger) { v.read(d, initial, u) })
}

// noTick returns an update that makes the page forget the world. Otherwise the page would go on
// showing another tick in place of the requested one.
func (v *viewer) noTick(cause error) *update {
	v.described = nil
	return &update{State: stateNoTick, Warnings: []string{cause.Error()}}
}
