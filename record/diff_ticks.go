package record

// This file lines up the moments of two recordings.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// sharedTick is a tick that both recordings have.
type sharedTick struct {
	number int64
	// ends has the tick's end on each side. If unfinished is set, a recording ends within the tick, and these are the
	// last moments that the two sides have in common.
	ends       momentPair
	unfinished bool
	// since is set if only the changes between the last Tick and Close are meant. It has that end, and ends has the last moments.
	since *momentPair
}

func (t sharedTick) isStart() bool { return t.ends[0].Stage == past.Starting }

// sharedTicks lists the ticks that both recordings have, in 16 bytes each.
type sharedTicks struct {
	timelines *[2]past.Timeline
	ids       [][2]past.TickID
	// trimmed has the ticks that are unfinished, by their number.
	trimmed map[int64]sharedTick
}

func (s sharedTicks) count() int { return len(s.ids) }

func (s sharedTicks) number(i int) int64 {
	number, _ := s.timelines[0].Label(s.ids[i][0])
	return number
}

func (s sharedTicks) at(i int) sharedTick {
	number := s.number(i)
	if tick, isTrimmed := s.trimmed[number]; isTrimmed {
		return tick
	}
	ends := momentPair{s.timelines[0].StateOf(s.ids[i][0]), s.timelines[1].StateOf(s.ids[i][1])}
	return sharedTick{number: number, ends: ends}
}

// from returns the ticks from an index on.
func (s sharedTicks) from(i int) sharedTicks {
	s.ids = s.ids[i:]
	return s
}

// finished returns the ticks that are not unfinished.
func (s sharedTicks) finished() sharedTicks {
	if len(s.trimmed) == 0 {
		return s
	}
	s.ids = slices.DeleteFunc(slices.Clone(s.ids), func(ids [2]past.TickID) bool {
		number, _ := s.timelines[0].Label(ids[0])
		_, isTrimmed := s.trimmed[number]
		return isTrimmed
	})
	return s
}

// tickSteps holds the moments of a tick on each side.
type tickSteps [2][]past.Moment

// stepsOf returns the moments that lead up to the ends of a tick, including those.
func (d *differ) stepsOf(t sharedTick) tickSteps { return d.stepsInto(new(tickSteps), t) }

// stepsInto is like stepsOf, but reuses some buffers.
func (d *differ) stepsInto(buffers *tickSteps, t sharedTick) tickSteps {
	var steps tickSteps
	for side, end := range t.ends {
		buffers[side] = d.sides[side].timeline.AppendSteps(buffers[side][:0], end)
		steps[side] = buffers[side][:end.Step]
		if t.since != nil {
			steps[side] = steps[side][t.since[side].Step:]
		}
	}
	return steps
}

// afterEnd returns what lies between the end of a tick and Close. It reports false unless both recordings were closed
// after this tick, and one of them changed first.
func (d *differ) afterEnd(t sharedTick) (sharedTick, bool) {
	if t.unfinished || !t.ends[0].Within && !t.ends[1].Within {
		return sharedTick{}, false
	}
	rest := sharedTick{number: t.number}
	for side, q := range d.sides {
		last, isClosed := q.timeline.AtClose()
		if !isClosed || last.Tick != t.number {
			return sharedTick{}, false
		}
		rest.ends[side] = last
	}
	rest.since = new(t.ends)
	return rest, true
}

// bounds returns the range that both recordings are limited to.
func (d *differ) bounds() (from, to int64) {
	fromA, toA := d.recordings[0].bounds()
	fromB, toB := d.recordings[1].bounds()
	return max(fromA, fromB), min(toA, toB)
}

// findSharedTicks returns the ticks that both recordings have, or an error if there are none. It adds notes
// about the ticks that only one recording has.
func (d *differ) findSharedTicks() (sharedTicks, error) {
	from, to := d.bounds()
	shared := sharedTicks{timelines: new([2]past.Timeline), trimmed: map[int64]sharedTick{}}
	var ticks [2][]past.TickID
	var spans []string
	for side, q := range d.sides {
		first, last, ok := q.timeline.Ends()
		if !ok {
			return sharedTicks{}, fmt.Errorf("recording %s: %w", sideNames[side], q.timeline.EmptyError())
		}
		spans = append(spans, fmt.Sprintf("%s has ticks %d to %d", sideNames[side], first.Tick, last.Tick))
		// With bounds, the starting state and a tick that is unfinished count too.
		inRange := q.timeline.Between(max(from, math.MinInt64+1), min(to, math.MaxInt64-1))
		shared.timelines[side] = inRange.Ticks()
		ticks[side] = shared.timelines[side].TickIDs()
	}

	shared.ids = make([][2]past.TickID, 0, min(len(ticks[0]), len(ticks[1])))
	d.takeStarts(&shared, &ticks)
	starts := shared.count()
	unshared := d.mergeTicks(&shared, ticks)
	// The starting states are enough if they are all that was asked for, or if a run never finished a tick.
	endsInFirstTick := func(side int) bool {
		return len(ticks[side]) == 1 && shared.timelines[side].StateOf(ticks[side][0]).Stage != past.Finished
	}
	startIsEnough := starts > 0 && (from == to || endsInFirstTick(0) || endsInFirstTick(1))
	if shared.count() == starts && !startIsEnough {
		within := ""
		if from != math.MinInt64 || to != math.MaxInt64 {
			within = " within the range that was asked for"
		}
		return sharedTicks{}, fmt.Errorf("the recordings have no tick in common%s: %s", within, strings.Join(spans, ", and "))
	}
	for side, only := range unshared {
		if only.count == 1 {
			d.notef("only %s has tick %d", sideNames[side], only.first)
		} else if only.count > 1 {
			d.notef("only %s has %s between %d and %d",
				sideNames[side], human.Plural(only.count, "tick", "ticks"), only.first, only.last)
		}
	}
	d.noteOrigins()
	return shared, nil
}

// takeStarts removes the starting states from the ticks of the two sides, and shares them if they can be compared.
// Only with EachSystem does a starting state include what the host sets up before its first system.
func (d *differ) takeStarts(shared *sharedTicks, ticks *[2][]past.TickID) {
	var starts []past.TickID
	var numbers [2]int64
	var eachSystem [2]bool
	for side, list := range ticks {
		eachSystem[side] = d.recordings[side].past.Player.Tape.Definitions().World.EachSystem
		if len(list) == 0 {
			continue
		}
		number, stage := shared.timelines[side].Label(list[0])
		if stage == past.Starting {
			starts = append(starts, list[0])
			numbers[side] = number
			ticks[side] = list[1:]
		}
	}
	if len(starts) == 2 && numbers[0] == numbers[1] && eachSystem[0] == eachSystem[1] {
		shared.ids = append(shared.ids, [2]past.TickID(starts))
	}
}

// tickTally counts some ticks, which it is given in order.
type tickTally struct {
	count       int
	first, last int64
}

func (t *tickTally) add(number int64) {
	if t.count == 0 {
		t.first = number
	}
	t.last = number
	t.count++
}

// mergeTicks adds the ticks that both sides have to shared. It counts, for each side, the finished ticks that the other lacks.
func (d *differ) mergeTicks(shared *sharedTicks, ticks [2][]past.TickID) (unshared [2]tickTally) {
	for len(ticks[0]) > 0 || len(ticks[1]) > 0 {
		numbers := [2]int64{math.MaxInt64, math.MaxInt64} // higher than any in the range
		var stages [2]past.Stage
		for side, list := range ticks {
			if len(list) > 0 {
				numbers[side], stages[side] = shared.timelines[side].Label(list[0])
			}
		}
		if numbers[0] == numbers[1] {
			d.share(shared, [2]past.TickID{ticks[0][0], ticks[1][0]}, stages)
			ticks[0] = ticks[0][1:]
			ticks[1] = ticks[1][1:]
			continue
		}
		side := slices.Index(numbers[:], min(numbers[0], numbers[1]))
		if stages[side] == past.Finished {
			unshared[side].add(numbers[side])
		} else {
			d.noteUnfinished(side, shared.timelines[side].StateOf(ticks[side][0]))
		}
		ticks[side] = ticks[side][1:]
	}
	return unshared
}

// share adds a tick that both sides have, unless they have no moment of it in common.
func (d *differ) share(shared *sharedTicks, ids [2]past.TickID, stages [2]past.Stage) {
	shared.ids = append(shared.ids, ids)
	if stages == [2]past.Stage{past.Finished, past.Finished} {
		return
	}
	last := shared.count() - 1
	tick := shared.at(last)
	if anyLeft := d.trim(&tick); anyLeft {
		shared.trimmed[tick.number] = tick
	} else {
		shared.ids = shared.ids[:last]
	}
}

// noteUnfinished reports whether a recording ends within the tick that has this last moment, and if so adds a note.
func (d *differ) noteUnfinished(side int, last past.Moment) bool {
	if last.Stage == past.Finished {
		return false
	}
	where := ""
	if last.System != "" && last.Kind == past.Panic {
		where = ", in " + last.System
	} else if last.System != "" {
		where = ", after " + last.System
	}
	d.notef("%s ends within tick %d%s", sideNames[side], last.Tick, where)
	return true
}

// trim shortens an unfinished tick to the part that both sides have run, and reports whether anything is left.
func (d *differ) trim(t *sharedTick) bool {
	unfinishedA := d.noteUnfinished(0, t.ends[0])
	unfinishedB := d.noteUnfinished(1, t.ends[1])
	t.unfinished = true
	whole := d.stepsOf(*t)
	steps := whole
	for side, unfinished := range [...]bool{unfinishedA, unfinishedB} {
		// The other side may have run a system that this side also has, but had not reached yet. Stop the
		// other side before the first such system.
		known := d.recordings[side].Info().Systems
		ahead := slices.IndexFunc(whole[1-side], func(other past.Moment) bool {
			if other.System == tape.Outside || !slices.Contains(known, other.System) {
				return false
			}
			return !slices.ContainsFunc(whole[side], func(own past.Moment) bool { return own.System == other.System })
		})
		if unfinished && ahead >= 0 {
			steps[1-side] = whole[1-side][:ahead]
		}
	}
	_, last := checkpointsOf(steps)
	if last == (checkpoint{}) {
		d.notef("tick %d was not compared, since the two have no moment of it in common", t.number)
		return false
	}
	t.ends = momentPair{steps[0][last[0]-1], steps[1][last[1]-1]}
	return true
}

// noteOrigins adds notes about the recordings as a whole: their platforms, damage, runs and systems.
func (d *differ) noteOrigins() {
	info := [2]Info{d.recordings[0].Info(), d.recordings[1].Info()}
	if info[0].Platform != info[1].Platform {
		d.notef("A ran on %s, and B on %s", info[0].Platform, info[1].Platform)
	}
	for side, own := range info {
		other := info[1-side]
		if own.Damage != "" {
			d.notef("%s is damaged: %s", sideNames[side], own.Damage)
		}
		if d.sides[side].omitted.Has(omit.OtherRuns) {
			d.notef("%s has %d runs, of which the last was compared", sideNames[side], len(own.Runs))
		}
		extra := slices.DeleteFunc(slices.Clone(own.Systems), func(name string) bool {
			return slices.Contains(other.Systems, name)
		})
		if len(extra) > 0 && len(other.Systems) > 0 {
			d.notef("only %s has these systems: %s", sideNames[side], strings.Join(extra, ", "))
		}
	}
}

// A checkpoint is a point within a tick. It holds, for each side, how many of the tick's moments have
// passed.
type checkpoint [2]int

// checkpointsOf returns the checkpoints at which the two sides can be compared, because both have run the
// same set of systems, ignoring systems that only one side has. The first is the start of the tick. If
// both sides finish the tick, the last is its end. The bars mark the checkpoints in this example:
//
//	A   Move         Fight  Heal   Draw
//	B   Move  Trace  Heal   Fight  Draw
//	  |      |      |             |     |
//
// lastShared is the last checkpoint that directly follows a system that both sides have.
func checkpointsOf(moments tickSteps) (checkpoints []checkpoint, lastShared checkpoint) {
	turns, sidesWith := turnsOf(moments)
	var at checkpoint
	// nextShared returns the index of a side's next turn that both sides have, or the end of its turns.
	nextShared := func(side int) int {
		i := at[side]
		for i < len(turns[side]) && sidesWith[turns[side][i]] == 1 {
			i++
		}
		return i
	}
	pending := map[turn]bool{} // shared turns that only one side has taken so far
	checkpoints = []checkpoint{at}
	for {
		// Step over the turns that only one side has.
		next := checkpoint{nextShared(0), nextShared(1)}
		for at != next {
			switch {
			case at[0] < next[0] && at[1] < next[1]:
				// Both sides have such turns here. They may do the same job under different names, so there
				// is no checkpoint between them.
				at = next
			case at[0] < next[0]:
				at[0]++
			default:
				at[1]++
			}
			if len(pending) == 0 {
				checkpoints = append(checkpoints, at)
			}
		}
		if at[0] == len(turns[0]) {
			return checkpoints, lastShared
		}

		// Take one shared turn on each side.
		for side := range at {
			t := turns[side][at[side]]
			if pending[t] {
				delete(pending, t)
			} else {
				pending[t] = true
			}
			at[side]++
		}
		if len(pending) == 0 {
			checkpoints = append(checkpoints, at)
			lastShared = at
		}
	}
}

// A turn identifies one execution of a system within a tick, so that it can be matched with the same
// execution on the other side.
type turn struct {
	system string
	// occurrence counts the system's earlier turns in the tick, since a system may run more than once.
	occurrence int
	// wholeTick is set for a moment that has no system and ends the tick. Any other moment without a
	// system covers the tick only up to a panic.
	wholeTick bool
}

// turnsOf returns the turn of each moment, and for each turn the number of sides that have it.
func turnsOf(moments tickSteps) (turns [2][]turn, sidesWith map[turn]int) {
	sidesWith = map[turn]int{}
	for side, list := range moments {
		occurrences := map[string]int{}
		for _, m := range list {
			t := turn{system: m.System, occurrence: occurrences[m.System], wholeTick: m.System == "" && m.Kind.EndsTick()}
			occurrences[m.System]++
			sidesWith[t]++
			turns[side] = append(turns[side], t)
		}
	}
	return turns, sidesWith
}
