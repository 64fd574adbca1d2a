package record

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// scope is how a question goes through the ticks.
type scope struct {
	limited  bool
	from, to int64
	progress func(done, total int)
}

// Between returns the same recording, whose questions (First, History, Series, Systems and [Diff])
// look only at the ticks from one to another, both included. Either may be past its end. It replaces
// an earlier range, and does not limit Ticks or At.
func (r *Recording) Between(from, to int64) *Recording {
	other := *r
	other.limited, other.from, other.to = true, from, to
	return &other
}

// WithProgress returns the same recording, whose questions say how far they have got. They call
// report on their own goroutine, and may finish before done reaches total.
func (r *Recording) WithProgress(report func(done, total int)) *Recording {
	other := *r
	other.progress = report
	return &other
}

func (s *scope) bounds() (from, to int64) {
	if s.limited {
		return s.from, s.to
	}
	return math.MinInt64, math.MaxInt64
}

// cursor is a debugger that can be moved to any moment of a run. Its read keeps the types and the
// UID of the moment that it was made for.
type cursor struct {
	*debugcore.Debugger
	reader *loop.Workspace
	tick   *replay.Tick
}

// begin returns the moments that a question is about, at least one, and a cursor on the run's end.
func (r *Recording) begin() ([]moment, *cursor, error) {
	oldest, newest, ok := r.ends()
	if !ok {
		return nil, nil, r.empty()
	}
	moments := slices.Collect(r.moments(r.bounds()))
	if len(moments) == 0 {
		return nil, nil, fmt.Errorf("the ticks that were asked for are %w, which has ticks %d to %d", ErrNoTick, oldest.Tick, newest.Tick)
	}
	c, err := r.cursorAt(max(newest.number, moments[len(moments)-1].number))
	return moments, c, err
}

func (r *Recording) cursorAt(last int64) (*cursor, error) {
	d, err := r.atMoment(last)
	if err != nil {
		return nil, err
	}
	return &cursor{d, loop.WorkspaceOf(d), loop.Of(d).Replay()}, nil
}

// read runs a pass on a moment.
func (c *cursor) read(number int64, pass func(*snapshot.Snapshot) error) error {
	if err := c.tick.GoTo(number); err != nil {
		return err
	}
	return exportError(c.reader.Read(loop.Search, pass))
}

// exportError gives a fault in an expression the type that users can ask for.
func exportError(err error) error {
	return search.Export(err, func(fault *search.Error) error { return (*debugcore.SearchError)(fault) })
}

// errEnough ends a walk early.
var errEnough = errors.New("enough")

// forward visits moments in turn. A recorder may forget the oldest meanwhile: then it calls restart, and
// goes on from far enough ahead to outrun that.
func (r *Recording) forward(ctx context.Context, moments []moment, restart func(), visit func(i int) error) error {
	for i, lead := 0, 1; i < len(moments); i++ {
		err := r.reportProgress(ctx, i, len(moments))
		if err == nil {
			err = visit(i)
		}
		switch {
		case errors.Is(err, errEnough):
			return nil
		case errors.Is(err, ring.ErrForgotten) && i+1 < len(moments):
			first, _ := r.player.Tape.Span()
			for i+2 < len(moments) && moments[i+1].number < first {
				i++
			}
			i, lead = min(i+lead-1, len(moments)-2), 2*lead
			restart()
		case err != nil:
			return atTick(moments[i], err)
		}
	}
	return nil
}

func (r *Recording) reportProgress(ctx context.Context, done, total int) error {
	if r.progress != nil {
		r.progress(done, total)
	}
	return ctx.Err()
}

// atTick adds the tick to an error that is about the recording, not about the question.
func atTick(at moment, err error) error {
	if errors.Is(err, tape.ErrDamaged) || errors.Is(err, ring.ErrForgotten) {
		return fmt.Errorf("tick %d: %w", at.tick, err)
	}
	return err
}

func endsOfTicks(moments []moment) []moment {
	return slices.DeleteFunc(slices.Clone(moments), func(s moment) bool { return !s.endOfTick })
}
