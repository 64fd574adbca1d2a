package record

import (
	"iter"
	"math"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// moment is the end of a tick or of a system, as an answer names it.
type moment struct {
	number int64
	// tick is the one that it belongs to. For those after the last, as before a panic, it is one more.
	tick int64
	// system is "" if it is not known.
	system    string
	endOfTick bool
	// follows says that the recording has the moment before it, in the same run.
	follows bool
}

// moments yields the moments of the run from a tick to another, with those between their systems. It
// skips any that a recorder forgets before they are reached.
func (r *Recording) moments(from, to int64) iter.Seq[moment] {
	return func(yield func(moment) bool) {
		_, newest, ok := r.ends()
		if !ok {
			return
		}
		_, end := r.player.Tape.Span()
		defined := r.player.Tape.Definitions()
		for next := from; ; {
			last, finished := r.firstFrom(int64(newest.Run), next)
			if finished = finished && last.number <= newest.number; !finished {
				if last.number > newest.number && last.number < end {
					return // what follows belongs to the next run
				}
				last = numbered{tape.Moment{Tick: newest.Tick + 1}, end - 1}
			}
			if last.Tick > to || last.Tick < next {
				return
			}
			before, follows := newest, true
			if finished {
				before, follows = r.lastBefore(last.number)
				follows = follows && before.Run == last.Run
			}
			for n := before.number + 1; n <= last.number; n++ {
				m, err := r.player.Tape.Moment(n)
				if err == nil && (finished || m.Partial) && !yield(moment{n, last.Tick, defined.SystemName(m.System), !m.Partial, follows}) {
					return
				}
				follows = err == nil
			}
			if next = last.Tick + 1; !finished || last.Tick == math.MaxInt64 {
				return
			}
		}
	}
}
