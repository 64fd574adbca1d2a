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
	errNoControls = refuse(http.StatusConflict, "this world cannot be paused: attach it with debugcore.WithControls")
	errEnded      = refuse(http.StatusConflict, "this world's run has ended")
)

func control(act func(debugcore.Controls)) func(*request) (object, error) {
	return func(r *request) (object, error) {
		return r.askControls(func(d *debugcore.Debugger) (object, error) {
			act(d.Controls())
			return object{"paused": isPaused(d)}, nil
		})
	}
}

// askControls is askLive for a question that needs the host's controls.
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

// step runs one tick and answers at once, or runs several and answers after the last.
func step(r *request) (object, error) {
	if r.Form.Has("ticks") && r.Form.Has("until") {
		return nil, errors.New("give ticks, or else until")
	}
	if !r.Form.Has("ticks") && !r.Form.Has("until") {
		return control(func(c debugcore.Controls) { c.SetPaused(true); c.Step() })(r)
	}
	s := stepper{until: math.MaxInt64, patience: r.handler.timeouts.tick}
	var err error
	if s.left, err = r.whole("ticks", math.MaxInt32, 1, math.MaxInt32); err != nil {
		return nil, err
	}
	if err := apply([]viewKey{{"until", into(&s.until, parse.Tick)}}, r.Form); err != nil {
		return nil, err
	}
	for {
		// It takes as long as the ticks do, whatever the server's own timeouts.
		deadline, limits := time.Now().Add(r.handler.timeouts.reply), http.NewResponseController(r.writer)
		_, _ = limits.SetWriteDeadline(deadline), limits.SetReadDeadline(deadline)
		if answer, err := r.askControls(s.advance); err != nil || s.stopped != "" {
			return answer, err
		}
	}
}

// stepper takes a paused host through its ticks one at a time, so that it stops exactly and a
// client that goes away leaves it paused.
type stepper struct {
	left     int
	until    int64
	patience time.Duration

	asked   time.Time // when the last step was
	from    int64     // the tick that it was asked for in
	trips   int
	stopped string // why
}

func (s *stepper) advance(d *debugcore.Debugger) (object, error) {
	tick, trips, begun := d.TickNumber(), countTrips(d), !s.asked.IsZero()
	switch {
	case !begun && tick >= s.until:
		return nil, fmt.Errorf("the world is at tick %d already, and cannot run to %d", tick, s.until)
	case begun && !isPaused(d):
		s.stopped = "resumed"
	case begun && tick == s.from:
		if time.Since(s.asked) > s.patience {
			return nil, refuse(http.StatusServiceUnavailable, "the tick number has stayed at %d for %v after a step", tick, s.patience)
		}
	case s.left == 0 || tick >= s.until:
		s.stopped = "reached"
	case begun && trips > s.trips:
		s.stopped = "tripped"
	default:
		d.Controls().SetPaused(true)
		d.Controls().Step()
		s.left, s.asked, s.from, s.trips = s.left-1, time.Now(), tick, trips
	}
	return object{"paused": isPaused(d), "stopped": s.stopped}, nil
}

func countTrips(d *debugcore.Debugger) (n int) {
	for _, wire := range d.Tripwires() {
		if wire.Trip != nil {
			n++
		}
	}
	return n
}
