package past

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// ErrNoTick is wrapped by the error for a tick or a run that a recording does not have.
var ErrNoTick = errors.New("not in the recording")

// Ends returns the first and the last tick that are finished or have panicked. A file that has none gives what
// it does have, such as its starting state.
func (t Timeline) Ends() (first, last Moment, ok bool) {
	t.limited = false
	ticks := t.Ticks()
	first, ok = ticks.First()
	if !ok && !t.live {
		ticks = ticks.Between(math.MinInt64+1, math.MaxInt64-1)
		first, ok = ticks.First()
	}
	last, _ = ticks.Last()
	return first, last, ok
}

// AtClose returns the last moment, and reports whether that is the world as it was when the recorder was closed. A
// recording may end without that, as after a kill, or in a Save.
func (t Timeline) AtClose() (Moment, bool) {
	t.limited = false
	last, ok := t.Last()
	if !ok {
		return Moment{}, false
	}
	_, end := t.recorded.Span()
	isClose := func(mark tape.Mark) bool { return mark.Kind == tape.CloseMark }
	return last, last.Seq == end-1 && slices.ContainsFunc(t.defined.Marks, isClose)
}

// CheckRun returns an error if the timeline does not have a run.
func (t Timeline) CheckRun(run int) error {
	first, last := t.Runs()
	_, found := t.findSpan(run)
	switch {
	case last == 0:
		return t.EmptyError()
	case !found:
		return fmt.Errorf("run %d is %w, which has runs %d to %d", run, ErrNoTick, first, last)
	}
	return nil
}

// Tick returns the state of the tick with a number. The timeline must be that of one [Timeline.Run].
func (t Timeline) Tick(number int64) (Moment, error) {
	for m := range t.Between(number, number).All() {
		if m.Stage == Running {
			break
		}
		return t.moment(m.place, t.tick(m.place.tick).state), nil
	}
	return Moment{}, t.missing(number)
}

// missing explains why there is no tick with a number.
func (t Timeline) missing(number int64) error {
	first, last, ok := t.Ends()
	if !ok {
		return t.EmptyError()
	}
	if number < first.Tick || number > last.Tick {
		err := fmt.Errorf("tick %d is %w, which has ticks %d to %d", number, ErrNoTick, first.Tick, last.Tick)
		if last.Run > 1 {
			err = fmt.Errorf("%w in run %d", err, last.Run)
		}
		return err
	}
	before, _ := t.Between(first.Tick, number).Ticks().Last()
	after, _ := t.Between(number, last.Tick).Ticks().First()
	why := ""
	if t.tick(after.place.tick).afterGap {
		why = ", since it was skipped"
	}
	return fmt.Errorf("tick %d is %w%s; the nearest are %d and %d", number, ErrNoTick, why, before.Tick, after.Tick)
}

// EmptyError explains why a timeline has no moments.
func (t Timeline) EmptyError() error {
	if first, last, ok := t.Ends(); ok {
		return fmt.Errorf("the ticks that were asked for are %w, which has ticks %d to %d", ErrNoTick, first.Tick, last.Tick)
	}
	if t.recorded != nil {
		if _, err := t.recorded.Moment(tape.NoMoment); errors.Is(err, tape.ErrClosed) {
			return err
		}
	}
	return fmt.Errorf("the tick is %w, which has none", ErrNoTick)
}
