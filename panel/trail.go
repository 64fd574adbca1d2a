package panel

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/query"
)

// A trail ends once it has trailTicks points, or once tracing it has taken trailWindow.
const (
	trailTicks  = 200
	trailWindow = 250 * time.Millisecond
)

// traceTrail returns an entity's positions in the recorded ticks up to the selected one, oldest first.
func traceTrail(r *request) (object, error) {
	text, err := r.requiredParam("of", "7.0:42")
	if err != nil {
		return nil, err
	}
	id, err := parseSelected(text)
	if err != nil {
		return nil, query.Invalid("of", text, err)
	}
	world, at, recording, err := r.recordedWorldAndTick()
	if err != nil {
		return nil, err
	}
	points := []object{}
	err = r.replay(r.handler.readGate, world, func(ctx context.Context) error {
		past, err := at.open(world)
		start := time.Now()
		for err == nil && past != nil {
			var entity debugcore.Entity
			entity, err = past.EntityByRef(id)
			if err != nil {
				break
			}
			if entity.HasPosition && entity.Position.Finite() {
				points = append(points, object{"tick": tickOf(past), "position": vecArray(entity.Position)})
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
