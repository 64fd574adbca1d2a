package panel

import (
	"context"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// recording returns the past of the request's world, at the run that was asked for.
func (r *request) recording() (*debugcore.Debugger, *record.Recording, error) {
	world, at, err := r.worldAndTick()
	if err != nil {
		return nil, nil, err
	}
	recording, err := at.recording(world)
	return world, recording, err
}

func describeRecording(r *request) (object, error) {
	world, recording, err := r.recording()
	if err != nil {
		return nil, err
	}
	defer r.restAfter(time.Now(), world)
	return object{"recording": recording.Info(), "live": !isRecorded(world)}, nil
}

// findNearest gives the recorded ticks on either side of one, which a recording may lack: it may
// keep every nth, have gaps, or come from a clock that jumps.
func findNearest(r *request) (object, error) {
	if _, err := r.required("tick", "300"); err != nil {
		return nil, err
	}
	world, at, err := r.worldAndTick()
	if err != nil {
		return nil, err
	}
	recording, err := at.recording(world)
	if err != nil {
		return nil, err
	}
	answer := object{"before": nil, "after": nil}
	return answer, r.replay(r.handler.reading, world, func(ctx context.Context) error {
		for side, step := range map[string]int64{"before": -1, "after": 1} {
			past, err := seek(ctx, recording, at.tick, step)
			if err != nil {
				return err
			}
			if past != nil {
				answer[side] = tickOf(past)
			}
		}
		return nil
	})
}

// seek returns the first recorded tick from one on, going by a step of 1 or -1, or nil at the end.
func seek(ctx context.Context, recording *record.Recording, tick, step int64) (*debugcore.Debugger, error) {
	if nearest, ok := recording.Nearest(tick, step > 0); ok {
		return recording.At(nearest)
	}
	return nil, ctx.Err()
}

func tickOf(d *debugcore.Debugger) string { return strconv.FormatInt(d.TickNumber(), 10) }
