package panel

import (
	"context"
	"math"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// findNearest returns the nearest recorded ticks at or before, and at or after, the requested tick.
// The requested tick itself may be missing from the recording. It also lists that tick's systems.
func findNearest(r *request) (object, error) {
	if _, err := r.requiredParam("tick", "300"); err != nil {
		return nil, err
	}
	_, at, recording, err := r.recordedWorldAndTick()
	if err != nil {
		return nil, err
	}
	answer := object{"before": nil, "after": nil, "steps": orEmpty(recording.SystemsIn(at.Tick))}
	if before, ok := recording.TickAtOrBefore(at.Tick); ok {
		answer["before"] = strconv.FormatInt(before, 10)
	}
	if after, ok := recording.TickAtOrAfter(at.Tick); ok {
		answer["after"] = strconv.FormatInt(after, 10)
	}
	return answer, nil
}

// tickBefore opens the recorded tick that precedes tick. It returns nil at the start of the run.
func tickBefore(ctx context.Context, recording *record.Recording, tick int64) (*debugcore.Debugger, error) {
	before, ok := recording.TickAtOrBefore(tick - 1)
	if !ok || tick == math.MinInt64 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return recording.At(before)
}

// tickAfter opens the recorded tick that follows tick. It returns nil at the end of the run.
func tickAfter(ctx context.Context, recording *record.Recording, tick int64) (*debugcore.Debugger, error) {
	after, ok := recording.TickAtOrAfter(tick + 1)
	if !ok || tick == math.MaxInt64 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return recording.At(after)
}

func tickOf(d *debugcore.Debugger) string { return strconv.FormatInt(d.TickNumber(), 10) }
