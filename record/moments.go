package record

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// numbered is a moment and its number.
type numbered struct {
	tape.Moment
	number int64
}

// firstFrom returns the first end of a tick that is not before a tick of a run. If there is none, it
// returns the end of the tape and false.
func (r *Recording) firstFrom(run, tick int64) (numbered, bool) {
	for {
		first, end := r.player.Tape.Span()
		n := first + int64(sort.Search(int(end-first), func(i int) bool {
			m, err := r.player.Tape.Moment(first + int64(i))
			return err == nil && (int64(m.Run) > run || int64(m.Run) == run && m.Tick >= tick)
		}))
		for ; n < end; n++ {
			m, err := r.player.Tape.Moment(n)
			if err != nil {
				break // a recorder has forgotten it meanwhile
			}
			if !m.Partial {
				return numbered{m, n}, true
			}
		}
		if n == end {
			return numbered{number: end}, false
		}
	}
}

// lastBefore returns the last end of a tick before a moment, if there is any.
func (r *Recording) lastBefore(number int64) (numbered, bool) {
	n, m, ok := tape.TickBefore(r.player.Tape, number)
	return numbered{m, n}, ok
}

// ends returns the first and the last tick of the run.
func (r *Recording) ends() (oldest, newest numbered, ok bool) {
	if r == nil || r.player == nil {
		return oldest, newest, false
	}
	for {
		first, end := r.player.Tape.Span()
		if r.run != latestRun {
			next, _ := r.firstFrom(r.run+1, math.MinInt64)
			end = next.number
		}
		if newest, ok = r.lastBefore(end); ok {
			oldest, ok = r.firstFrom(int64(newest.Run), math.MinInt64)
			return oldest, newest, ok && oldest.Run == newest.Run && (r.run == latestRun || r.run == int64(newest.Run))
		}
		if now, _ := r.player.Tape.Span(); now == first {
			return oldest, newest, false
		}
	}
}

func (r *Recording) empty() error {
	if r != nil && r.player != nil {
		if _, err := r.player.Tape.Moment(tape.NoMoment); errors.Is(err, tape.ErrClosed) {
			return err
		}
	}
	return fmt.Errorf("the tick is %w, which has none", ErrNoTick)
}

func (r *Recording) find(tick int64) (numbered, error) {
	oldest, newest, ok := r.ends()
	if !ok {
		return numbered{}, r.empty()
	}
	if tick < oldest.Tick || tick > newest.Tick {
		err := fmt.Errorf("tick %d is %w, which has ticks %d to %d", tick, ErrNoTick, oldest.Tick, newest.Tick)
		if oldest.Run > 0 {
			err = fmt.Errorf("%w in run %d", err, oldest.Run+1)
		}
		return numbered{}, err
	}
	next, _ := r.firstFrom(int64(oldest.Run), tick)
	if next.Tick == tick && next.Run == oldest.Run {
		return next, nil
	}
	previous, ok := r.lastBefore(next.number)
	if !ok {
		return numbered{}, fmt.Errorf("tick %d is %w: %w", tick, ErrNoTick, ring.ErrForgotten)
	}
	why := ""
	if next.AfterGap {
		why = ", since the disk was behind"
	}
	return numbered{}, fmt.Errorf("tick %d is %w%s; the nearest are %d and %d", tick, ErrNoTick, why, previous.Tick, next.Tick)
}
