package panel

import (
	"context"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// replayed is what a viewer remembers while it looks at the past.
type replayed struct {
	past *debugcore.Debugger // on the session's tick
	pace pace
	// unchanged is the answer to query for as long as the viewer repeats it.
	query     string
	unchanged *update
	answered  time.Time
}

// pastDue spaces the reads by what they cost.
func (v *viewer) pastDue() time.Time {
	if v.repeats() {
		return v.replayed.answered.Add(idleInterval)
	}
	return v.replayed.pace.due(frameInterval, pastShare(v.world, v.view.share)/float64(max(v.handler.asking.Load(), 1)))
}

// repeats reports whether the viewer asks for what it has, so that nothing need be read.
func (v *viewer) repeats() bool {
	return !v.urgent && v.replayed.unchanged != nil && v.query.Encode() == v.replayed.query
}

// gatherPast fills an update from a recorded tick, on this goroutine, or says why it cannot.
func (v *viewer) gatherPast(ctx context.Context, first view, u *update) *update {
	h, r := v.handler, &v.replayed
	if r.answered = time.Now(); v.repeats() && stillHeld(r.past) {
		return r.unchanged
	}
	r.query, r.unchanged = v.query.Encode(), nil
	// All parts of an update are of one tick, so none waits for its own turn.
	v.stats, v.density = pace{}, pace{}
	err := h.reading.pass(ctx, h.timeouts.past, func() (err error) {
		r.pace.measure(func() {
			if r.past == nil || !stillHeld(r.past) {
				r.past, err = v.at.open(v.world)
			}
			if err == nil {
				err = h.readPast(r.past, func(d *debugcore.Debugger) { v.read(d, first, u) })
			}
		})
		return err
	})
	if err != nil {
		return v.noTick(err)
	}
	own, _ := ownTick(r.past)
	u.State, u.Run, u.Step = statePast, own.run, v.at.step
	if recording, err := own.recording(v.world); err == nil {
		u.Steps = recording.SystemsIn(own.tick)
	}
	v.complete(u)
	r.unchanged = &update{
		State: u.State, Tick: u.Tick, Run: u.Run, Step: u.Step, Steps: u.Steps, Ended: u.Ended, Warnings: u.Warnings, Selection: u.Selection,
	}
	return u
}

// noTick makes the page forget the world, so that it shows no other tick in place of the one asked for.
func (v *viewer) noTick(cause error) *update {
	v.described = nil
	return &update{State: stateNoTick, Warnings: []string{cause.Error()}}
}
