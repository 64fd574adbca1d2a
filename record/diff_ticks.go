package record

// This file lines up the moments of two recordings.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// sharedTick is a tick that both recordings have, with its moments in each recording.
type sharedTick struct {
	number  int64
	moments [2][]moment
	// unfinished reports that a recording ends within the tick. moments then holds only the part of
	// the tick that both recordings have.
	unfinished bool
}

// ends returns the tick's last moment on each side.
func (t *sharedTick) ends() momentPair {
	return t.momentsAt(checkpoint{len(t.moments[0]), len(t.moments[1])})
}

// momentsAt returns the moment that each side has reached at a checkpoint. For a count of 0, that is the
// end of an earlier tick.
func (t *sharedTick) momentsAt(c checkpoint) momentPair {
	return momentPair{
		t.moments[0][0].number + int64(c[0]) - 1,
		t.moments[1][0].number + int64(c[1]) - 1,
	}
}

// sharedTicks returns the ticks that both recordings have, or an error if there are none. It adds notes
// about the ticks that only one recording has.
func (d *differ) sharedTicks() ([]sharedTick, error) {
	from := int64(math.MinInt64)
	to := int64(math.MaxInt64)
	for _, r := range d.recordings {
		if r != nil && r.limited {
			from = max(from, r.from)
			to = min(to, r.to)
		}
	}
	var ticks [2][][]moment
	var spans []string
	for side, r := range d.recordings {
		first, last := r.Ticks()
		if last < first {
			return nil, fmt.Errorf("recording %s: %w", sideNames[side], r.emptyError())
		}
		spans = append(spans, fmt.Sprintf("%s has ticks %d to %d", sideNames[side], first, last))
		ticks[side] = r.momentsByTick(from, to)
	}

	shared, unshared := d.mergeTicks(ticks[0], ticks[1])
	if len(shared) == 0 || (shared[0].unfinished && from == math.MinInt64) {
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
				sideNames[side], plural(len(list), "tick", "ticks"), list[0], list[len(list)-1])
		}
	}
	d.noteOrigins()
	return shared, nil
}

// momentsByTick returns the moments of the ticks in a range, with one slice for each tick.
func (r *Recording) momentsByTick(from, to int64) [][]moment {
	var ticks [][]moment
	for m := range r.moments(from, to) {
		last := len(ticks) - 1
		if last >= 0 && ticks[last][0].tick == m.tick {
			ticks[last] = append(ticks[last], m)
		} else {
			ticks = append(ticks, []moment{m})
		}
	}
	return ticks
}

// mergeTicks merges two results of momentsByTick. It returns the ticks that both sides have, and for each
// side the numbers of the finished ticks that the other side lacks.
func (d *differ) mergeTicks(a, b [][]moment) (shared []sharedTick, unshared [2][]int64) {
	addUnshared := func(side int, moments []moment) {
		if unfinished := d.noteUnfinished(side, moments); !unfinished {
			unshared[side] = append(unshared[side], moments[0].tick)
		}
	}
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || (len(a) > 0 && a[0][0].tick < b[0][0].tick):
			addUnshared(0, a[0])
			a = a[1:]
		case len(a) == 0 || b[0][0].tick < a[0][0].tick:
			addUnshared(1, b[0])
			b = b[1:]
		default:
			tick := sharedTick{number: a[0][0].tick, moments: [2][]moment{a[0], b[0]}}
			if anyLeft := d.trim(&tick); anyLeft {
				shared = append(shared, tick)
			}
			a, b = a[1:], b[1:]
		}
	}
	return shared, unshared
}

// noteUnfinished reports whether a recording ends within the tick that has these moments, and if so adds
// a note.
func (d *differ) noteUnfinished(side int, moments []moment) bool {
	last := moments[len(moments)-1]
	if !last.endOfTick {
		where := ""
		if last.system != "" {
			where = ", after " + last.system
		}
		d.notef("%s ends within tick %d%s", sideNames[side], last.tick, where)
	}
	return !last.endOfTick
}

// trim shortens an unfinished tick to the part that both sides have run, and reports whether anything is
// left. It leaves a finished tick as it is.
func (d *differ) trim(t *sharedTick) bool {
	unfinishedA := d.noteUnfinished(0, t.moments[0])
	unfinishedB := d.noteUnfinished(1, t.moments[1])
	t.unfinished = unfinishedA || unfinishedB
	if !t.unfinished {
		return true
	}
	whole := t.moments
	for side, unfinished := range [...]bool{unfinishedA, unfinishedB} {
		// The other side may have run a system that this side also has, but had not reached yet. Stop the
		// other side before the first such system.
		known := d.recordings[side].Info().Systems
		ahead := slices.IndexFunc(whole[1-side], func(other moment) bool {
			if other.system == tape.Outside || !slices.Contains(known, other.system) {
				return false
			}
			return !slices.ContainsFunc(whole[side], func(own moment) bool { return own.system == other.system })
		})
		if unfinished && ahead >= 0 {
			t.moments[1-side] = whole[1-side][:ahead]
		}
	}
	_, last := checkpointsOf(t.moments)
	t.moments[0] = t.moments[0][:last[0]]
	t.moments[1] = t.moments[1][:last[1]]
	if last == (checkpoint{}) {
		d.notef("tick %d was not compared, since the two have no moment of it in common", t.number)
		return false
	}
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
		if len(own.Runs) > 1 && d.recordings[side].run == latestRun {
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
func checkpointsOf(moments [2][]moment) (checkpoints []checkpoint, lastShared checkpoint) {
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
func turnsOf(moments [2][]moment) (turns [2][]turn, sidesWith map[turn]int) {
	sidesWith = map[turn]int{}
	for side, list := range moments {
		occurrences := map[string]int{}
		for _, m := range list {
			t := turn{system: m.system, occurrence: occurrences[m.system], wholeTick: m.system == "" && m.endOfTick}
			occurrences[m.system]++
			sidesWith[t]++
			turns[side] = append(turns[side], t)
		}
	}
	return turns, sidesWith
}
