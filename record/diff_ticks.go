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

// tickSteps holds the moments of a tick on each side.
type tickSteps [2][]past.Moment

// stepsOf returns the moments that lead up to the ends of a tick, including those.
func (d *differ) stepsOf(t sharedTick) tickSteps {
	var steps tickSteps
	for side, end := range t.ends {
		steps[side] = d.sides[side].timeline.Steps(end)[:end.Step]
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
	rest := sharedTick{number: t.number, since: &t.ends}
	for side, q := range d.sides {
		last, isClosed := q.timeline.AtClose()
		if !isClosed || last.Tick != t.number {
			return sharedTick{}, false
		}
		rest.ends[side] = last
	}
	return rest, true
}

// bounds returns the range that both recordings are limited to.
func (d *differ) bounds() (from, to int64) {
	fromA, toA := d.recordings[0].bounds()
	fromB, toB := d.recordings[1].bounds()
	return max(fromA, fromB), min(toA, toB)
}

// sharedTicks returns the ticks that both recordings have, or an error if there are none. It adds notes
// about the ticks that only one recording has.
func (d *differ) sharedTicks() ([]sharedTick, error) {
	from, to := d.bounds()
	var ticks [2][]past.Moment
	var spans []string
	for side, q := range d.sides {
		first, last, ok := q.timeline.Ends()
		if !ok {
			return nil, fmt.Errorf("recording %s: %w", sideNames[side], q.timeline.EmptyError())
		}
		spans = append(spans, fmt.Sprintf("%s has ticks %d to %d", sideNames[side], first.Tick, last.Tick))
		// With bounds, the starting state and a tick that is unfinished count too.
		inRange := q.timeline.Between(max(from, math.MinInt64+1), min(to, math.MaxInt64-1))
		ticks[side] = slices.Collect(inRange.Ticks().All())
	}

	start, hasStart := d.takeStarts(&ticks)
	shared, unshared := d.mergeTicks(ticks[0], ticks[1])
	// The starting states are enough if they are all that was asked for, or if a run never finished a tick.
	endsInFirstTick := func(list []past.Moment) bool { return len(list) == 1 && list[0].Stage != past.Finished }
	startIsEnough := hasStart && (from == to || slices.ContainsFunc(ticks[:], endsInFirstTick))
	if len(shared) == 0 && !startIsEnough {
		within := ""
		if from != math.MinInt64 || to != math.MaxInt64 {
			within = " within the range that was asked for"
		}
		return nil, fmt.Errorf("the recordings have no tick in common%s: %s", within, strings.Join(spans, ", and "))
	}
	for side, list := range unshared {
		if len(list) == 1 {
			d.notef("only %s has tick %d", sideNames[side], list[0])
		} else if len(list) > 1 {
			d.notef("only %s has %s between %d and %d",
				sideNames[side], human.Plural(len(list), "tick", "ticks"), list[0], list[len(list)-1])
		}
	}
	d.noteOrigins()
	if hasStart {
		shared = slices.Insert(shared, 0, start)
	}
	return shared, nil
}

// takeStarts removes the starting states from the ticks of the two sides, and returns them if they can be compared.
// Only with EachSystem does a starting state include what the host sets up before its first system.
func (d *differ) takeStarts(ticks *[2][]past.Moment) (sharedTick, bool) {
	var starts []past.Moment
	var eachSystem [2]bool
	for side, list := range ticks {
		eachSystem[side] = d.recordings[side].past.Player.Tape.Definitions().World.EachSystem
		if len(list) > 0 && list[0].Stage == past.Starting {
			starts = append(starts, list[0])
			ticks[side] = list[1:]
		}
	}
	if len(starts) < 2 || starts[0].Tick != starts[1].Tick || eachSystem[0] != eachSystem[1] {
		return sharedTick{}, false
	}
	return sharedTick{number: starts[0].Tick, ends: momentPair(starts)}, true
}

// mergeTicks merges the ticks of the two sides. It returns the ticks that both have, and for each side the numbers
// of the finished ticks that the other side lacks.
func (d *differ) mergeTicks(a, b []past.Moment) (shared []sharedTick, unshared [2][]int64) {
	addUnshared := func(side int, end past.Moment) {
		if unfinished := d.noteUnfinished(side, end); !unfinished {
			unshared[side] = append(unshared[side], end.Tick)
		}
	}
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || (len(a) > 0 && a[0].Tick < b[0].Tick):
			addUnshared(0, a[0])
			a = a[1:]
		case len(a) == 0 || b[0].Tick < a[0].Tick:
			addUnshared(1, b[0])
			b = b[1:]
		default:
			tick := sharedTick{number: a[0].Tick, ends: momentPair{a[0], b[0]}}
			if anyLeft := d.trim(&tick); anyLeft {
				shared = append(shared, tick)
			}
			a, b = a[1:], b[1:]
		}
	}
	return shared, unshared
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

// trim shortens an unfinished tick to the part that both sides have run, and reports whether anything is
// left. It leaves a finished tick as it is.
func (d *differ) trim(t *sharedTick) bool {
	unfinishedA := d.noteUnfinished(0, t.ends[0])
	unfinishedB := d.noteUnfinished(1, t.ends[1])
	t.unfinished = unfinishedA || unfinishedB
	if !t.unfinished {
		return true
	}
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
