package panel

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// A trail goes back for so many ticks, or for as long as it can within trailWindow.
const (
	trailTicks  = 200
	trailWindow = 250 * time.Millisecond
)

// traceTrail gives the places of an entity in the recorded ticks up to one, oldest first.
func traceTrail(r *request) (object, error) {
	text, err := r.required("of", "7.0:42")
	if err != nil {
		return nil, err
	}
	id, err := parseIdentity(text)
	if err != nil {
		return nil, badParam("of", text, err)
	}
	world, at, err := r.worldAndTick()
	if err != nil {
		return nil, err
	}
	recording, err := at.recording(world)
	if err != nil {
		return nil, err
	}
	points := []object{}
	err = r.replay(r.handler.reading, world, func(ctx context.Context) error {
		past, err := at.open(world)
		for start := time.Now(); err == nil && past != nil; {
			var entity debugcore.Entity
			if entity, _, err = id.locate(past); err != nil {
				break
			}
			if entity.HasPosition && entity.Position.Finite() {
				points = append(points, object{"tick": tickOf(past), "position": array(entity.Position)})
			}
			if len(points) == trailTicks || time.Since(start) > trailWindow {
				break
			}
			past, err = tickBefore(ctx, recording, past.TickNumber())
		}
		if errors.Is(err, debugcore.ErrGone) {
			return nil
		}
		return err
	})
	slices.Reverse(points)
	return object{"trail": points}, err
}
