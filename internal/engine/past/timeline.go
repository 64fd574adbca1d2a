package past

import (
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Timeline is some of a recording's moments, in order. It does not change, even while a recorder runs on,
// and any goroutine may use it. The zero value is empty.
//
// [Recording.Timeline] has every moment of every run. [Timeline.Run], [Timeline.Between] and
// [Timeline.Ticks] narrow that down.
type Timeline struct {
	recorded tape.Tape
	defined  *tape.Definitions
	damage   error
	live     bool
	oldest   int64 // the first moment that the tape held

	sealed, tail []tick
	spans        []span

	limited   bool // to the ticks from one number to another
	from, to  int64
	ticksOnly bool
}

// span is a stretch of ticks whose numbers ascend.
type span struct {
	first, end int
	run        int
	// origin is the tick of an earlier run that the first tick continues, or noTick. rolledBack says that the host
	// went back to that tick, and did not go on from it with another world.
	origin     int
	rolledBack bool
}

const noTick = -1

// place is a tick of a timeline.
type place struct{ span, tick int }

func (t *Timeline) tick(i int) *tick {
	if i < len(t.sealed) {
		return &t.sealed[i]
	}
	return &t.tail[i-len(t.sealed)]
}

// tickCount counts the ticks of all runs, whatever the spans.
func (t *Timeline) tickCount() int { return len(t.sealed) + len(t.tail) }

// findRuns gives each run a span.
func (t *Timeline) findRuns() {
	count := t.tickCount()
	for first := 0; first < count; {
		run := t.tick(first).run
		end := first + sort.Search(count-first, func(i int) bool { return t.tick(first+i).run > run })
		s := span{first: first, end: end, run: int(run) + 1}
		s.origin, s.rolledBack = t.findOrigin(first)
		t.spans = append(t.spans, s)
		first = end
	}
}

// findOrigin returns the tick that the first tick of a run continues, and whether the host rolled back to it. The
// earlier runs must have their spans.
func (t *Timeline) findOrigin(first int) (origin int, rolledBack bool) {
	start := t.tick(first)
	for last := first - 1; last != noTick; {
		earlier := t.spans[t.placeOf(last).span]
		if t.tick(earlier.first).stage == Starting && start.number <= t.firstAfterStart(earlier) {
			break // a restart shares nothing with the run before, not even its starting state
		}
		end := min(t.search(earlier, start.number), last+1)
		if end > earlier.first {
			dropsTicks := end < earlier.end && t.tick(end).stage == Finished
			return end - 1, dropsTicks || !start.afterReset
		}
		last = earlier.origin
	}
	return noTick, false
}

// placeOf returns the place of a tick that is in one of the spans.
func (t *Timeline) placeOf(tick int) place {
	return place{sort.Search(len(t.spans), func(i int) bool { return t.spans[i].end > tick }), tick}
}

// search returns the first tick of a span whose number is at least the given one, or the span's end.
func (t *Timeline) search(s span, number int64) int {
	return s.first + sort.Search(s.end-s.first, func(i int) bool { return t.tick(s.first+i).number >= number })
}

// Runs returns the numbers of the first and the last run, which count from 1. Both are 0 if it is empty.
func (t Timeline) Runs() (first, last int) {
	if len(t.spans) == 0 {
		return 0, 0
	}
	return t.spans[0].run, t.spans[len(t.spans)-1].run
}

// Run returns one run, in which each tick number occurs once, or false if there is no such run.
//
// A run continues the ticks before its first. After a rollback from tick 10 to tick 8, the ticks up to 8
// are the earlier run's, and count as this run's own. Where the numbers go on rising across a reset,
// the earlier ticks are included too, but keep their run, since they hold other entities.
func (t Timeline) Run(number int) (Timeline, bool) {
	last := slices.IndexFunc(t.spans, func(s span) bool { return s.run == number })
	if last < 0 {
		return Timeline{}, false
	}
	spans := []span{t.spans[last]} // the latest first
	for later := spans[0]; later.origin != noTick; later = spans[len(spans)-1] {
		earlier := t.spans[t.placeOf(later.origin).span]
		earlier.end = later.origin + 1
		if later.rolledBack {
			earlier.run = later.run // the same entities live on
		}
		spans = append(spans, earlier)
	}
	slices.Reverse(spans)
	t.spans = spans
	return t, true
}

func (t *Timeline) findSpan(run int) (int, bool) {
	return slices.BinarySearchFunc(t.spans, run, func(s span, run int) int { return s.run - run })
}

// RecordedIn yields the moments that were recorded in one run, without those that it continues.
func (t Timeline) RecordedIn(run int) iter.Seq[Moment] {
	return func(yield func(Moment) bool) {
		if s, found := t.findSpan(run); found {
			t.walkSpan(s, +1, yield)
		}
	}
}

func (t *Timeline) firstAfterStart(s span) int64 {
	return t.tick(min(s.first+1, s.end-1)).number
}

// Between keeps the ticks from one number to another, both included. The least and the greatest int64
// stand for no bound.
func (t Timeline) Between(from, to int64) Timeline {
	t.limited = true
	t.from = from
	t.to = to
	return t
}

func (t *Timeline) bounds() (from, to int64) {
	if t.limited {
		return t.from, t.to
	}
	return math.MinInt64, math.MaxInt64
}

// Ticks keeps only the state of each tick that is finished or has panicked: one moment for each tick.
//
// The starting state may be a world that is half built, and an unfinished tick is half done. Either would
// be a false spike in a series, so each is kept only if the range has a bound on its side.
func (t Timeline) Ticks() Timeline {
	t.ticksOnly = true
	return t
}

// includes reports whether a tick is within the timeline's limits.
func (t *Timeline) includes(tk *tick) bool {
	from, to := t.bounds()
	switch {
	case tk.number < from || tk.number > to:
		return false
	case !t.ticksOnly:
		return true
	case tk.stage == Starting:
		return from != math.MinInt64
	case tk.stage == Unfinished:
		return to != math.MaxInt64
	}
	return tk.stage != Running
}

// Has reports whether a moment's tick is within the timeline's limits.
func (t Timeline) Has(m Moment) bool { return t.includes(t.tick(m.place.tick)) }

// All yields the moments in order.
func (t Timeline) All() iter.Seq[Moment] { return t.walk(+1) }

// Backward yields the moments from the last to the first.
func (t Timeline) Backward() iter.Seq[Moment] { return t.walk(-1) }

func (t Timeline) walk(direction int) iter.Seq[Moment] {
	return func(yield func(Moment) bool) {
		for s := range count(0, len(t.spans), direction) {
			if !t.walkSpan(s, direction, yield) {
				return
			}
		}
	}
}

func (t *Timeline) walkSpan(s, direction int, yield func(Moment) bool) bool {
	first, end := t.within(t.spans[s])
	for i := range count(first, end, direction) {
		if t.includes(t.tick(i)) && !t.walkTick(place{s, i}, direction, yield) {
			return false
		}
	}
	return true
}

func (t *Timeline) walkTick(at place, direction int, yield func(Moment) bool) bool {
	tk := t.tick(at.tick)
	if t.ticksOnly {
		return yield(t.moment(at, tk.state))
	}
	for seq := range count(max(tk.first, t.oldest), tk.last+1, int64(direction)) {
		if !yield(t.moment(at, seq)) {
			return false
		}
	}
	return true
}

// count yields the numbers from first up to end, or the same in reverse if the direction is negative.
func count[N int | int64](first, end, direction N) iter.Seq[N] {
	return func(yield func(N) bool) {
		n := first
		if direction < 0 {
			n = end - 1
		}
		for first <= n && n < end && yield(n) {
			n += direction
		}
	}
}

// within returns the ticks of a span whose numbers are in range.
func (t *Timeline) within(s span) (first, end int) {
	from, to := t.bounds()
	if to == math.MaxInt64 {
		return t.search(s, from), s.end
	}
	return t.search(s, from), t.search(s, to+1)
}

// TickID stands for a tick of one timeline, in far less memory than a [Moment].
type TickID struct{ span, tick uint32 }

// TickIDs lists the timeline's ticks.
func (t Timeline) TickIDs() []TickID {
	ids := make([]TickID, 0, t.Len())
	for number, s := range t.spans {
		first, end := t.within(s)
		for i := first; i < end; i++ {
			if t.includes(t.tick(i)) {
				ids = append(ids, TickID{uint32(number), uint32(i)})
			}
		}
	}
	return ids
}

// Label returns the number and the stage of a tick.
func (t *Timeline) Label(id TickID) (int64, Stage) {
	tk := t.tick(int(id.tick))
	return tk.number, tk.stage
}

// StateOf returns the moment that is the state of a tick.
func (t *Timeline) StateOf(id TickID) Moment {
	return t.moment(place{int(id.span), int(id.tick)}, t.tick(int(id.tick)).state)
}

// First returns the first moment, or false if there is none.
func (t Timeline) First() (Moment, bool) { return firstOf(t.All()) }

// Last returns the last moment, or false if there is none.
func (t Timeline) Last() (Moment, bool) { return firstOf(t.Backward()) }

func firstOf(moments iter.Seq[Moment]) (Moment, bool) {
	for m := range moments {
		return m, true
	}
	return Moment{}, false
}

// Before returns the moment before another in the same world, or false at the start of a run. It goes past
// the limits of [Timeline.Between].
func (t Timeline) Before(m Moment) (Moment, bool) {
	if m.afterReset {
		return Moment{}, false
	}
	if !t.ticksOnly && m.Step > 1 {
		return t.moment(m.place, m.Seq-1), true
	}
	earlier, ok := t.placeBefore(m.place)
	if !ok {
		return Moment{}, false
	}
	if t.ticksOnly {
		return t.moment(earlier, t.tick(earlier.tick).state), true
	}
	return t.moment(earlier, t.tick(earlier.tick).last), true
}

// MadeFrom is like [Timeline.Before]. But at the start of a run that a rollback began, it returns the moment that
// the host went back to.
func (t Timeline) MadeFrom(m Moment) (Moment, bool) {
	if m.Step > 1 || !t.followsRollback(m.place) {
		return t.Before(m)
	}
	origin := t.spans[m.place.span].origin
	return t.moment(t.placeOf(origin), t.tick(origin).last), true
}

// followsRollback reports whether a tick is the first after a rollback.
func (t *Timeline) followsRollback(at place) bool {
	s := &t.spans[at.span]
	return s.rolledBack && at.tick == s.first
}

// After is the reverse of [Timeline.Before].
func (t Timeline) After(m Moment) (Moment, bool) {
	if !t.ticksOnly && m.Seq < t.tick(m.place.tick).last {
		next := t.moment(m.place, m.Seq+1)
		return next, !next.afterReset
	}
	later, ok := t.placeAfter(m.place)
	if !ok {
		return Moment{}, false
	}
	seq := t.tick(later.tick).first
	if t.ticksOnly {
		seq = t.tick(later.tick).state
	}
	next := t.moment(later, seq)
	return next, !next.afterReset
}

// Steps returns every moment of a moment's tick, whatever the timeline's limits.
func (t Timeline) Steps(m Moment) []Moment { return t.AppendSteps(nil, m) }

// AppendSteps appends the result of Steps.
func (t Timeline) AppendSteps(steps []Moment, m Moment) []Moment {
	t.ticksOnly = false
	t.walkTick(m.place, +1, func(step Moment) bool {
		steps = append(steps, step)
		return true
	})
	return steps
}

// placeBefore returns the tick before another in the same run.
func (t *Timeline) placeBefore(at place) (place, bool) {
	s := t.spans[at.span]
	switch {
	case at.tick > s.first:
		return place{at.span, at.tick - 1}, true
	case at.span > 0 && t.spans[at.span-1].run == s.run:
		return place{at.span - 1, t.spans[at.span-1].end - 1}, true
	}
	return place{}, false
}

// placeAfter returns the tick after another in the same run.
func (t *Timeline) placeAfter(at place) (place, bool) {
	s := t.spans[at.span]
	switch {
	case at.tick+1 < s.end:
		return place{at.span, at.tick + 1}, true
	case at.span+1 < len(t.spans) && t.spans[at.span+1].run == s.run:
		return place{at.span + 1, t.spans[at.span+1].first}, true
	}
	return place{}, false
}

// moment describes one moment of a tick.
func (t *Timeline) moment(at place, seq int64) Moment {
	tk := t.tick(at.tick)
	// If a recorder has forgotten the moment since, reading it will say so.
	header, _ := t.recorded.Moment(seq)
	m := Moment{
		Position: replay.Position{
			Seq:      seq,
			Run:      t.spans[at.span].run,
			Tick:     tk.number,
			Step:     int(seq-max(tk.first, t.oldest)) + 1,
			Within:   seq < tk.last || tk.stage == Running,
			Previous: tape.NoMoment,
		},
		Kind:       kindOf(header),
		System:     t.defined.SystemName(header.System),
		Stage:      tk.stage,
		place:      at,
		afterReset: header.AfterReset || t.ticksOnly && tk.afterReset,
	}
	earlier, hasPrevious := t.placeBefore(at)
	hasPrevious = hasPrevious && !tk.afterReset
	rolledBack := t.followsRollback(at)
	if rolledBack {
		earlier.tick = t.spans[at.span].origin
		hasPrevious = true
		m.afterReset = false // a rollback may load its snapshot into a world that it has reset
	}
	if hasPrevious && !tk.afterGap {
		m.Previous = t.tick(earlier.tick).last
	}
	if header.AfterGap || rolledBack && m.Step == 1 {
		m.System = ""
	}
	return m
}
