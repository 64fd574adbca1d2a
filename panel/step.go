package panel

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/parse"
)

var (
	errNoControls = statusErrorf(http.StatusConflict,
		"this world cannot be paused: attach it with debugcore.WithControls")
	errEnded = statusErrorf(http.StatusConflict, "this world's run has ended")
)

// control returns a route's function that calls act on the host's controls.
func control(act func(debugcore.Controls)) func(*request) (object, error) {
	return func(r *request) (object, error) {
		return r.askControls(func(d *debugcore.Debugger) (object, error) {
			act(d.Controls())
			return object{"paused": isPaused(d)}, nil
		})
	}
}

// askControls is like askLive, but fails if the host has no controls or its run has ended.
func (r *request) askControls(question question) (object, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	if r.handler.hasEnded(world) {
		return nil, errEnded
	}
	return r.askLive(func(d *debugcore.Debugger) (object, error) {
		if d.Controls() == nil {
			return nil, errNoControls
		}
		return question(d)
	})
}

func isPaused(d *debugcore.Debugger) bool { return d.Controls() != nil && d.Controls().Paused() }

// step advances the host. Without parameters, it asks for one tick and answers at once. With ticks or
// until, it answers after the last tick.
func step(r *request) (object, error) {
	if r.Form.Has("ticks") && r.Form.Has("until") {
		return nil, errors.New("give ticks, or else until")
	}
	if !r.Form.Has("ticks") && !r.Form.Has("until") {
		return control(stepOnce)(r)
	}
	ticks, err := r.intParam("ticks", math.MaxInt32, 1, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	s := stepper{ticksLeft: ticks, until: math.MaxInt64, timeout: r.handler.timeouts.tick}
	if err := parseQuery([]queryKey{{"until", parseInto(&s.until, parse.Tick)}}, r.Form); err != nil {
		return nil, err
	}
	for {
		// Renew the deadlines, since the ticks may take longer than the server's own timeouts.
		deadline := time.Now().Add(r.handler.timeouts.reply)
		controller := http.NewResponseController(r.writer)
		_ = controller.SetWriteDeadline(deadline)
		_ = controller.SetReadDeadline(deadline)

		answer, err := r.askControls(s.advance)
		if err != nil || s.stopReason != "" {
			return answer, err
		}
	}
}

func stepOnce(c debugcore.Controls) {
	c.SetPaused(true)
	c.Step()
}

// stepper steps a paused host one tick at a time. That way the host stops at exactly the right tick,
// and stays paused if the client goes away.
type stepper struct {
	ticksLeft int
	until     int64
	timeout   time.Duration // for one step to change the tick number

	// The time, the tick and the number of trips when the last step was requested.
	lastTime  time.Time
	lastTick  int64
	lastTrips int

	stopReason string // empty until the stepper is done
}

// advance runs inside Tick. It requests the next step, keeps waiting for the last one, or sets
// stopReason.
func (s *stepper) advance(d *debugcore.Debugger) (object, error) {
	tick := d.TickNumber()
	trips := countTrips(d)
	started := !s.lastTime.IsZero()
	switch {
	case !started && tick >= s.until:
		return nil, fmt.Errorf("the world is at tick %d already, and cannot run to %d", tick, s.until)
	case started && !isPaused(d):
		s.stopReason = "resumed"
	case started && tick == s.lastTick:
		if time.Since(s.lastTime) > s.timeout {
			return nil, statusErrorf(http.StatusServiceUnavailable,
				"the tick number has stayed at %d for %v after a step", tick, s.timeout)
		}
	case s.ticksLeft == 0 || tick >= s.until:
		s.stopReason = "reached"
	case started && trips > s.lastTrips:
		s.stopReason = "tripped"
	default:
		stepOnce(d.Controls())
		s.ticksLeft--
		s.lastTime = time.Now()
		s.lastTick = tick
		s.lastTrips = trips
	}
	return object{"paused": isPaused(d), "stopped": s.stopReason}, nil
}

func countTrips(d *debugcore.Debugger) int {
	n := 0
	for _, wire := range d.Tripwires() {
		if wire.Trip != nil {
			n++
		}
	}
	return n
}
