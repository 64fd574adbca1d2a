package record

import (
	"iter"
	"math"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// moment is the end of a tick or of a system, labelled with the tick and the system that answers report.
type moment struct {
	number int64 // on the tape
	// tick is the tick that the moment belongs to. Moments after the last finished tick, such as those
	// before a panic, belong to that tick plus one.
	tick int64
	// system is "" if it is not known.
	system    string
	endOfTick bool
	// hasPrevious reports that the recording has the moment before this one, in the same run.
	hasPrevious bool
}

// moments yields the moments of the run's ticks in the range from..to, including the moments between
// systems. It skips any that a live recorder forgets before they are reached.
func (r *Recording) moments(from, to int64) iter.Seq[moment] {
	return func(yield func(moment) bool) {
		_, newest, ok := r.tickRange()
		if !ok {
			return
		}
		_, end := r.player.Tape.Span()
		defined := r.player.Tape.Definitions()
		nextTick := from
		for {
			// Find the last moment of the next tick.
			last, found := r.firstTickFrom(int64(newest.Run), nextTick)
			finished := found && last.number <= newest.number
			if !finished {
				if last.number > newest.number && last.number < end {
					return // what follows belongs to the next run
				}
				// Any moments after the newest tick form one unfinished tick.
				last = numberedMoment{Moment: tape.Moment{Tick: newest.Tick + 1}, number: end - 1}
			}
			if last.Tick > to || last.Tick < nextTick {
				return
			}

			// Yield every moment from the end of the previous tick up to that last moment.
			previous := newest
			hasPrevious := true
			if finished {
				previous, found = r.lastTickBefore(last.number)
				hasPrevious = found && previous.Run == last.Run
			}
			for n := previous.number + 1; n <= last.number; n++ {
				stored, err := r.player.Tape.Moment(n)
				if err == nil && (finished || stored.Partial) {
					m := moment{
						number:      n,
						tick:        last.Tick,
						system:      defined.SystemName(stored.System),
						endOfTick:   !stored.Partial,
						hasPrevious: hasPrevious,
					}
					if !yield(m) {
						return
					}
				}
				hasPrevious = err == nil
			}
			if !finished || last.Tick == math.MaxInt64 {
				return
			}
			nextTick = last.Tick + 1
		}
	}
}
