package past

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// tick is the moments from first to last, which share a run and a tick number.
type tick struct {
	first, last int64
	state       int64 // the last end of the tick, or its last moment if it has no end
	number      int64
	run         uint32 // from 0, as it is stored
	stage       Stage
	// These mean that moments were skipped, or the world was reset, since the tick before.
	afterGap, afterReset bool
}

// index groups the moments of a tape into ticks. It is the only code that interprets the run and the tick
// in a moment's header.
//
// A tick has no number until it ends, because the host's clock is read in Tick. So the header of a moment
// between systems holds the run and the number of the tick before, and such moments wait in open until
// a later one tells which tick they belong to.
type index struct {
	next int64 // the first moment that has not been added

	sealed []tick // never changed, so timelines share it
	// latest can still gain moments between ticks, and open is the tick in progress.
	latest, open       tick
	hasLatest, hasOpen bool
	// lastHeader is that of the newest moment.
	lastHeader tape.Moment
}

// update adds the moments that the tape has gained, and drops the ticks that it has forgotten. It returns
// the oldest moment that the tape holds.
func (x *index) update(recorded tape.Tape) (oldest int64) {
	for {
		oldest, end := recorded.Span()
		if x.next <= oldest {
			*x = index{next: oldest}
		}
		if x.addUpTo(recorded, end) {
			x.dropBefore(oldest)
			return oldest
		}
	}
}

// addUpTo reports false if a recorder has forgotten one of the moments meanwhile.
func (x *index) addUpTo(recorded tape.Tape, end int64) bool {
	x.reserve(recorded, end)
	for ; x.next < end; x.next++ {
		header, err := recorded.Moment(x.next)
		if err != nil {
			return false
		}
		if header.Start {
			x.addStart(header, recorded.Definitions().World.StartTick)
		} else {
			x.add(header)
		}
		x.lastHeader = header
	}
	return true
}

// reserve makes room for the ticks of a long tape at once. Growing by steps would need over twice the memory.
func (x *index) reserve(recorded tape.Tape, end int64) {
	const long = 1 << 12
	if len(x.sealed) > 0 || end-x.next < long {
		return
	}
	ticks := 0
	for n := x.next; n < end; n++ {
		header, _ := recorded.Moment(n)
		if !header.Partial || header.Start || header.AfterGap || header.AfterReset {
			ticks++
		}
	}
	x.sealed = make([]tick, 0, ticks+1)
}

func (x *index) dropBefore(oldest int64) {
	held := sort.Search(len(x.sealed), func(i int) bool { return x.sealed[i].state >= oldest })
	x.sealed = x.sealed[held:]
	x.latest.state = max(x.latest.state, min(oldest, x.latest.last))
	if x.latest.last < oldest {
		x.hasLatest = false
	}
}

func (x *index) addStart(header tape.Moment, number int64) {
	if !x.hasLatest {
		x.latest = tick{first: x.next, number: number, run: header.Run, stage: Starting}
		x.hasLatest = true
	}
	x.latest.last = x.next
	x.latest.state = x.next
}

func (x *index) add(header tape.Moment) {
	if header.Closing && x.hasLatest && !x.hasOpen {
		x.latest.last = x.next
		return
	}
	endsTick := !header.Partial || header.Repeated
	number := header.Tick
	if !endsTick {
		number = x.numberAfter(header)
	}
	broken := header.AfterGap || header.AfterReset
	if x.hasOpen && broken && (x.open.run != header.Run || x.open.number < number) {
		x.closeOpen()
	}
	if !x.hasOpen {
		x.open = tick{first: x.next, number: number, run: header.Run, stage: Unfinished}
		x.hasOpen = true
	}
	x.open.last = x.next
	x.open.state = x.next
	x.open.afterGap = x.open.afterGap || header.AfterGap
	x.open.afterReset = x.open.afterReset || header.AfterReset
	// A later header knows better which tick this is, since the host's clock may have jumped.
	x.open.run = header.Run
	x.open.number = number
	if endsTick {
		x.open.stage = Finished
		x.closeOpen()
	}
}

// numberAfter returns the number of a tick that has yet to end, which is one more than the last.
func (x *index) numberAfter(header tape.Moment) int64 {
	last := header.Tick
	if last == tape.BeforeTicks { // it is the first of its run
		switch {
		case x.hasOpen:
			return x.open.number
		case !x.hasLatest:
			return 1
		}
		last = x.latest.number
	}
	return min(last, math.MaxInt64-1) + 1
}

func (x *index) closeOpen() {
	x.hasOpen = false
	sameRun := x.hasLatest && x.latest.run == x.open.run
	switch {
	case sameRun && x.latest.stage == Starting:
		// The clock may have shown the first tick's number from the start.
		x.latest.number = min(x.latest.number, max(x.open.number, math.MinInt64+1)-1)
	case sameRun && x.open.number <= x.latest.number:
		x.latest.last = x.open.last
		x.latest.state = x.open.state
		x.latest.afterGap = x.latest.afterGap || x.open.afterGap
		return
	}
	if x.hasLatest {
		x.sealed = append(x.sealed, x.latest)
	}
	x.latest = x.open
	x.hasLatest = true
}

// tail returns the ticks after the sealed ones, which may still change.
func (x *index) tail(marks []tape.Mark, live bool) []tick {
	var tail []tick
	if x.hasLatest {
		tail = append(tail, x.latest)
	}
	if !x.hasOpen {
		return tail
	}
	open := x.open
	switch {
	case x.endsInPanic(marks):
		open.stage = Panicked
	case live:
		open.stage = Running
	}
	return append(tail, open)
}

// endsInPanic also asks the marks, because a file may tell of a panic and lack the moment of it.
func (x *index) endsInPanic(marks []tape.Mark) bool {
	return x.lastHeader.Panic || slices.ContainsFunc(marks, func(mark tape.Mark) bool {
		return mark.Kind == tape.PanicMark && mark.Run == x.lastHeader.Run && mark.Tick == x.lastHeader.Tick
	})
}

// endsInGap returns an error if the recorder has skipped moments since the last one.
func (x *index) endsInGap(marks []tape.Mark) error {
	last := x.lastHeader
	for _, mark := range slices.Backward(marks) {
		if mark.Kind != tape.GapMark {
			continue
		}
		order := cmp.Or(cmp.Compare(last.Run, mark.Run), cmp.Compare(last.Tick, mark.Tick))
		// A moment that is not the end of a tick has the number of the one before, as the mark has.
		if order > 0 || order == 0 && last.Partial && last.AfterGap {
			return nil
		}
		return errors.New("what came later was not recorded, since " + mark.Text)
	}
	return nil
}
