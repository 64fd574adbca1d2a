package panel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

// The routes in this file go through many ticks of a recording.

func overTicks(params ...string) []string { return atTick(append(params, "from", "to")...) }

// chosenTicks returns the part of a world's recording that the request is about. A tick stands for
// both from and to.
func (r *request) chosenTicks(world *debugcore.Debugger) (*record.Recording, error) {
	at, err := parseWhen(r.Form, world)
	if err != nil {
		return nil, err
	}
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	if err := apply([]viewKey{{"from", into(&from, parse.Tick)}, {"to", into(&to, parse.Tick)}}, r.Form); err != nil {
		return nil, err
	}
	switch {
	case r.Form.Has("tick") && (r.Form.Has("from") || r.Form.Has("to")):
		return nil, errors.New("give tick, or else from and to")
	case r.Form.Has("tick"):
		from, to = at.tick, at.tick
	case from > to:
		return nil, fmt.Errorf("from is %d, which is after to", from)
	}
	recording, err := at.recording(world)
	if err != nil {
		return nil, err
	}
	return recording.Between(from, to), nil
}

// askRecording puts a question to the chosen ticks, and gives its answer a name.
func askRecording[T any](r *request, name string, question func(context.Context, *record.Recording) (T, error)) (object, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	recording, err := r.chosenTicks(world)
	if err != nil {
		return nil, err
	}
	answer := object{}
	return answer, r.replay(r.handler.searching, world, func(ctx context.Context) (err error) {
		answer[name], err = question(ctx, recording)
		return err
	})
}

func findFirst(r *request) (object, error) {
	where, err := r.required("where", "nan(Position)")
	if err != nil {
		return nil, err
	}
	return askRecording(r, "first", func(ctx context.Context, ticks *record.Recording) (record.Onset, error) {
		return ticks.First(ctx, where)
	})
}

func traceHistory(r *request) (object, error) {
	subject, err := r.required("of", "42")
	if err != nil {
		return nil, err
	}
	return askRecording(r, "history", func(ctx context.Context, ticks *record.Recording) (record.History, error) {
		return ticks.History(ctx, parse.Subject(subject), r.Form["field"]...)
	})
}

func takeSeries(r *request) (object, error) {
	if _, err := r.required("value", "Health.Current"); err != nil {
		return nil, err
	}
	return askRecording(r, "series", func(ctx context.Context, ticks *record.Recording) (record.Series, error) {
		return ticks.Series(ctx, r.Form["value"]...)
	})
}

// describeSystems gives a live world's own times, which need no recorder, unless ticks are chosen.
func describeSystems(r *request) (object, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	if isRecorded(world) || slices.ContainsFunc(overTicks(), r.Form.Has) {
		return askRecording(r, "systems", func(ctx context.Context, ticks *record.Recording) (record.Systems, error) {
			return ticks.Systems(ctx)
		})
	}
	return r.askLive(func(d *debugcore.Debugger) (object, error) {
		return object{"systems": object{"counted": false, "list": orEmpty(d.Systems())}}, nil
	})
}
