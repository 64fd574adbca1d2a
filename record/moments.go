package record

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// numberedMoment is a moment together with its number on the tape.
type numberedMoment struct {
	tape.Moment
	number int64
}

// firstTickFrom returns the first end of a tick at or after the given run and tick. If there is none, it
// returns false, and a moment whose number is the end of the tape.
func (r *Recording) firstTickFrom(run, tick int64) (numberedMoment, bool) {
	for {
		first, end := r.player.Tape.Span()
		offset := sort.Search(int(end-first), func(i int) bool {
			m, err := r.player.Tape.Moment(first + int64(i))
			if err != nil {
				return false
			}
			return int64(m.Run) > run || (int64(m.Run) == run && m.Tick >= tick)
		})
		n := first + int64(offset)
		for ; n < end; n++ {
			m, err := r.player.Tape.Moment(n)
			if err != nil {
				break // a live recorder has just forgotten the moment, so search again
			}
			if !m.Partial {
				return numberedMoment{m, n}, true
			}
		}
		if n == end {
			return numberedMoment{number: end}, false
		}
	}
}

// lastTickBefore returns the last end of a tick before the moment with the given number, or false if
// there is none.
func (r *Recording) lastTickBefore(number int64) (numberedMoment, bool) {
	n, m, ok := tape.TickBefore(r.player.Tape, number)
	return numberedMoment{m, n}, ok
}

// tickRange returns the first and the last tick of the run, or false if the run has no ticks.
func (r *Recording) tickRange() (oldest, newest numberedMoment, ok bool) {
	if r == nil || r.player == nil {
		return oldest, newest, false
	}
	for {
		first, end := r.player.Tape.Span()
		if r.run != latestRun {
			nextRun, _ := r.firstTickFrom(r.run+1, math.MinInt64)
			end = nextRun.number
		}
		newest, ok = r.lastTickBefore(end)
		if ok {
			oldest, ok = r.firstTickFrom(int64(newest.Run), math.MinInt64)
			isWantedRun := r.run == latestRun || r.run == int64(newest.Run)
			return oldest, newest, ok && oldest.Run == newest.Run && isWantedRun
		}
		// Try again only if a live recorder has forgotten moments during the search.
		if firstNow, _ := r.player.Tape.Span(); firstNow == first {
			return oldest, newest, false
		}
	}
}

// emptyError returns the error for a recording that has no ticks, which may be because it is closed.
func (r *Recording) emptyError() error {
	if r != nil && r.player != nil {
		if _, err := r.player.Tape.Moment(tape.NoMoment); errors.Is(err, tape.ErrClosed) {
			return err
		}
	}
	return fmt.Errorf("the tick is %w, which has none", ErrNoTick)
}

// find returns the end of a tick in the run, or an error that says which ticks there are instead.
func (r *Recording) find(tick int64) (numberedMoment, error) {
	oldest, newest, ok := r.tickRange()
	if !ok {
		return numberedMoment{}, r.emptyError()
	}
	if tick < oldest.Tick || tick > newest.Tick {
		err := fmt.Errorf("tick %d is %w, which has ticks %d to %d", tick, ErrNoTick, oldest.Tick, newest.Tick)
		if oldest.Run > 0 {
			err = fmt.Errorf("%w in run %d", err, oldest.Run+1)
		}
		return numberedMoment{}, err
	}
	next, _ := r.firstTickFrom(int64(oldest.Run), tick)
	if next.Tick == tick && next.Run == oldest.Run {
		return next, nil
	}
	previous, ok := r.lastTickBefore(next.number)
	if !ok {
		return numberedMoment{}, fmt.Errorf("tick %d is %w: %w", tick, ErrNoTick, ring.ErrForgotten)
	}
	why := ""
	if next.AfterGap {
		why = ", since the disk was behind"
	}
	return numberedMoment{}, fmt.Errorf("tick %d is %w%s; the nearest are %d and %d",
		tick, ErrNoTick, why, previous.Tick, next.Tick)
}
