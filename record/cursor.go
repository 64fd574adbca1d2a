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

// scope holds the settings of Between and WithProgress, which apply to every question about the past.
type scope struct {
	limited  bool
	from, to int64
	progress func(done, total int)
}

// Between returns a view of the recording whose questions (First, History, Series, Systems and [Diff])
// look only at the ticks in the range from..to, inclusive. Either bound may lie outside the recording.
// The range replaces any earlier one, and does not affect Ticks or At.
func (r *Recording) Between(from, to int64) *Recording {
	other := *r
	other.limited = true
	other.from, other.to = from, to
	return &other
}

// WithProgress returns a view of the recording whose questions report their progress. A question calls
// report on the goroutine that asked it, and may finish before done reaches total.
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

// cursor is a debugger that can be moved to any moment of a run. Its read method always uses the types
// and the UID field of the moment that the cursor was made for, so a name means the same at every tick.
type cursor struct {
	*debugcore.Debugger
	workspace *loop.Workspace
	tick      *replay.Playhead
}

// beginQuestion returns the moments in scope, of which there is at least one, and a cursor that is made
// for the end of the run.
func (r *Recording) beginQuestion() ([]moment, *cursor, error) {
	oldest, newest, ok := r.tickRange()
	if !ok {
		return nil, nil, r.emptyError()
	}
	moments := slices.Collect(r.moments(r.bounds()))
	if len(moments) == 0 {
		return nil, nil, fmt.Errorf("the ticks that were asked for are %w, which has ticks %d to %d",
			ErrNoTick, oldest.Tick, newest.Tick)
	}
	c, err := r.cursorAt(max(newest.number, moments[len(moments)-1].number))
	return moments, c, err
}

func (r *Recording) cursorAt(last int64) (*cursor, error) {
	d, err := r.atMoment(last)
	if err != nil {
		return nil, err
	}
	return &cursor{Debugger: d, workspace: loop.WorkspaceOf(d), tick: loop.Of(d).Replay()}, nil
}

// read moves the cursor to the moment with the given number, and runs a pass there.
func (c *cursor) read(number int64, pass func(*snapshot.Snapshot) error) error {
	if err := c.tick.GoTo(number); err != nil {
		return err
	}
	return exportError(c.workspace.Read(loop.Search, pass))
}

// exportError converts an error in a search expression to the public type [*debugcore.SearchError].
func exportError(err error) error {
	return search.Export(err, func(fault *search.Error) error { return (*debugcore.SearchError)(fault) })
}

// errStop ends a walk over the moments early. It is never returned to the user.
var errStop = errors.New("enough")

// walkForward calls visit with the index of each moment in turn, until visit returns errStop or fails.
//
// A live recorder may forget its oldest moments during the walk. If visit hits a forgotten moment,
// walkForward skips ahead, calls restart and carries on. Each skip gets twice the lead of the one
// before, so that the walk eventually outruns the recorder.
func (r *Recording) walkForward(ctx context.Context, moments []moment, restart func(), visit func(i int) error) error {
	lead := 1
	for i := 0; i < len(moments); i++ {
		if err := r.reportProgress(ctx, i, len(moments)); err != nil {
			return err
		}
		err := visit(i)
		switch {
		case errors.Is(err, errStop):
			return nil
		case errors.Is(err, ring.ErrForgotten) && i+1 < len(moments):
			// Leave i just before the next moment to visit, and never skip the last moment.
			oldestHeld, _ := r.player.Tape.Span()
			for i+2 < len(moments) && moments[i+1].number < oldestHeld {
				i++
			}
			i = min(i+lead-1, len(moments)-2)
			lead *= 2
			restart()
		case err != nil:
			return atTick(moments[i], err)
		}
	}
	return nil
}

// reportProgress calls the progress function, if there is one, and returns the context's error.
func (r *Recording) reportProgress(ctx context.Context, done, total int) error {
	if r.progress != nil {
		r.progress(done, total)
	}
	return ctx.Err()
}

// atTick adds the tick number to an error about the recording's data. An error in the question itself
// is returned unchanged.
func atTick(at moment, err error) error {
	if errors.Is(err, tape.ErrDamaged) || errors.Is(err, ring.ErrForgotten) {
		return fmt.Errorf("tick %d: %w", at.tick, err)
	}
	return err
}

func endsOfTicks(moments []moment) []moment {
	return slices.DeleteFunc(slices.Clone(moments), func(m moment) bool { return !m.endOfTick })
}
