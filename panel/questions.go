package panel

import (
	"cmp"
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

const defaultDifferences = 20

// rangeParams returns params plus the parameters that select a range of ticks.
func rangeParams(params ...string) []string { return append(params, "from", "to", "tick", "run") }

// tickRange returns the first and the last tick that the request selects. The parameter tick sets both.
func (r *request) tickRange() (from, to int64, err error) {
	from, to = math.MinInt64, math.MaxInt64
	err = parseQuery([]queryKey{
		{"from", parseInto(&from, parse.Tick)},
		{"to", parseInto(&to, parse.Tick)},
		{"tick", parseInto(&from, parse.Tick)},
		{"tick", parseInto(&to, parse.Tick)},
	}, r.Form)
	if err != nil {
		return 0, 0, err
	}
	if r.Form.Has("tick") && (r.Form.Has("from") || r.Form.Has("to")) {
		return 0, 0, errors.New("give tick, or else from and to")
	}
	if from > to {
		return 0, 0, fmt.Errorf("from is %d, which is after to", from)
	}
	return from, to, nil
}

// askRecording calls question on the selected ticks, and returns its result under the key name.
func askRecording[T any](
	r *request, name string, question func(context.Context, *record.Recording) (T, error),
) (object, error) {
	from, to, err := r.tickRange()
	if err != nil {
		return nil, err
	}
	world, recording, err := r.recording()
	if err != nil {
		return nil, err
	}
	answer := object{}
	err = r.replay(r.handler.searchGate, world, func(ctx context.Context) error {
		result, err := question(ctx, recording.Between(from, to))
		answer[name] = result
		return err
	})
	return answer, err
}

func findFirst(r *request) (object, error) {
	where, err := r.requiredParam("where", "nan(Position)")
	if err != nil {
		return nil, err
	}
	return askRecording(r, "first", func(ctx context.Context, ticks *record.Recording) (record.Onset, error) {
		return ticks.First(ctx, where)
	})
}

func traceHistory(r *request) (object, error) {
	subject, err := r.requiredParam("of", "42")
	if err != nil {
		return nil, err
	}
	return askRecording(r, "history", func(ctx context.Context, ticks *record.Recording) (record.History, error) {
		return ticks.History(ctx, subject, r.Form["field"]...)
	})
}

func takeSeries(r *request) (object, error) {
	if _, err := r.requiredParam("value", "Health.Current"); err != nil {
		return nil, err
	}
	return askRecording(r, "series", func(ctx context.Context, ticks *record.Recording) (record.Series, error) {
		return ticks.Series(ctx, r.Form["value"]...)
	})
}

// describeSystems reports the systems' times. It reads the recording if the request selects ticks or
// the world is a recorded tick. Otherwise it gives the live world's own times, which need no recorder.
func describeSystems(r *request) (object, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	if isRecorded(world) || slices.ContainsFunc(rangeParams(), r.Form.Has) {
		return askRecording(r, "systems", func(ctx context.Context, ticks *record.Recording) (record.Systems, error) {
			return ticks.Systems(ctx)
		})
	}
	return r.askLive(func(d *debugcore.Debugger) (object, error) {
		return object{"systems": object{"counted": false, "list": orEmpty(d.Systems())}}, nil
	})
}

// diffRuns compares the world's recording with that of another world, or with another of its runs.
func diffRuns(r *request) (object, error) {
	if !r.Form.Has("with") && !r.Form.Has("with_run") {
		return nil, errors.New("name what to compare with: another world in with, or a run in with_run")
	}
	options, err := r.diffOptions()
	if err != nil {
		return nil, err
	}
	other, err := r.otherRecording()
	if err != nil {
		return nil, err
	}
	return askRecording(r, "diff", func(ctx context.Context, ticks *record.Recording) (record.DiffResult, error) {
		return record.Diff(ctx, ticks, other, options)
	})
}

func (r *request) diffOptions() (record.DiffOptions, error) {
	limit, err := r.intParam("limit", defaultDifferences, 1, maxMatches)
	return record.DiffOptions{
		Skip:    r.Form.Get("skip"),
		PairBy:  r.Form.Get("pair_by"),
		Exclude: r.Form["exclude"],
		Limit:   limit,
	}, err
}

func (r *request) otherRecording() (*record.Recording, error) {
	world, err := r.handler.world(cmp.Or(r.Form.Get("with"), r.Form.Get("world")))
	if err != nil {
		return nil, err
	}
	var at tickSelector
	if err := parseQuery([]queryKey{{"with_run", parseInto(&at.run, parse.Run)}}, r.Form); err != nil {
		return nil, err
	}
	recording, err := at.recording(world)
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", world.Name(), err)
	}
	return recording, nil
}
