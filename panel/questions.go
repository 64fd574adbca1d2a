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

func overTicks(params ...string) []string { return append(params, "from", "to", "tick", "run") }

// tickRange returns the first and the last tick that the request is about. A tick stands for both.
func (r *request) tickRange() (from, to int64, err error) {
	from, to = math.MinInt64, math.MaxInt64
	err = apply([]viewKey{
		{"from", into(&from, parse.Tick)}, {"to", into(&to, parse.Tick)},
		{"tick", into(&from, parse.Tick)}, {"tick", into(&to, parse.Tick)},
	}, r.Form)
	switch {
	case err != nil:
	case r.Form.Has("tick") && (r.Form.Has("from") || r.Form.Has("to")):
		err = errors.New("give tick, or else from and to")
	case from > to:
		err = fmt.Errorf("from is %d, which is after to", from)
	}
	return from, to, err
}

// askRecording puts a question to the chosen ticks, and gives its answer a name.
func askRecording[T any](r *request, name string, question func(context.Context, *record.Recording) (T, error)) (object, error) {
	from, to, err := r.tickRange()
	if err != nil {
		return nil, err
	}
	world, recording, err := r.recording()
	if err != nil {
		return nil, err
	}
	answer := object{}
	return answer, r.replay(r.handler.searching, world, func(ctx context.Context) (err error) {
		answer[name], err = question(ctx, recording.Between(from, to))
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
		return ticks.History(ctx, subject, r.Form["field"]...)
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

func (r *request) diffOptions() (options record.DiffOptions, err error) {
	options = record.DiffOptions{Skip: r.Form.Get("skip"), PairBy: r.Form.Get("pair_by"), Exclude: r.Form["exclude"]}
	options.Limit, err = r.whole("limit", defaultDifferences, 1, maxMatches)
	return options, err
}

func (r *request) otherRecording() (*record.Recording, error) {
	world, err := r.handler.world(cmp.Or(r.Form.Get("with"), r.Form.Get("world")))
	if err != nil {
		return nil, err
	}
	var at when
	if err := apply([]viewKey{{"with_run", into(&at.run, parse.Run)}}, r.Form); err != nil {
		return nil, err
	}
	recording, err := at.recording(world)
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", world.Name(), err)
	}
	return recording, nil
}
