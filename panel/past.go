package panel

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

var (
	errNoRecorder = refuse(http.StatusConflict, "this world keeps no past ticks: give it a recorder with record.Start")
	errNotLive    = refuse(http.StatusConflict,
		"a recorded tick has no controls and no tripwires; /api/recording lists its trips, and /api/first tries a search on every tick")
)

// when is the tick that a query asks for. The zero value is the world as it is.
type when struct {
	tick    int64
	hasTick bool
	run     int // from 1, or 0 for the world's own
	step    int // how many of the tick's systems have run, or 0 for all
}

// parseWhen reads tick, run and step. A world that is itself a past tick stands in for what they leave out.
func parseWhen(query url.Values, world *debugcore.Debugger) (w when, err error) {
	w.hasTick = query.Has("tick")
	err = apply([]viewKey{{"tick", into(&w.tick, parse.Tick)}, {"run", into(&w.run, parse.Run)}, {"step", into(&w.step, parseCount)}}, query)
	if err == nil && w.step > 0 && !w.hasTick {
		err = errors.New("a step needs a tick")
	}
	if own, recorded := ownTick(world); recorded && w.run == 0 {
		if w.run = own.run; !w.hasTick {
			w = own
		}
	}
	return w, err
}

// ownTick returns the tick that a debugger stands on, or false if its world is live.
func ownTick(d *debugcore.Debugger) (when, bool) {
	h := loop.Of(d)
	if h == nil {
		return when{}, false
	}
	past := h.Replay()
	if past == nil {
		return when{hasTick: true, run: 1}, false
	}
	return when{tick: past.Tick, hasTick: true, run: int(past.Run) + 1}, true
}

func isRecorded(d *debugcore.Debugger) bool {
	_, recorded := ownTick(d)
	return recorded
}

func (w when) isPast() bool { return w != when{} }

// recording returns a world's past, at the run that was asked for.
func (w when) recording(world *debugcore.Debugger) (*record.Recording, error) {
	var recording *record.Recording
	if h := loop.Of(world); h != nil {
		recording, _ = h.History().(*record.Recording)
	}
	switch {
	case recording == nil:
		return nil, errNoRecorder
	case w.run == 0:
		return recording, nil
	}
	return recording.Run(w.run)
}

// open returns a debugger on the tick, or on the last of the run. It is the caller's alone.
func (w when) open(world *debugcore.Debugger) (*debugcore.Debugger, error) {
	recording, err := w.recording(world)
	if err != nil {
		return nil, err
	}
	if !w.hasTick {
		_, w.tick = recording.Ticks()
	}
	if w.step > 0 {
		return recording.AfterSystem(w.tick, w.step-1)
	}
	return recording.At(w.tick)
}

// stillHeld reports whether a past debugger's tick has not yet been forgotten by its recorder.
func stillHeld(past *debugcore.Debugger) bool {
	at, _ := ownTick(past)
	recording, err := at.recording(past)
	if err != nil {
		return false
	}
	first, last := recording.Ticks()
	return first <= at.tick && at.tick <= last
}
