package record

// This file lines up the moments of two recordings.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// sharedTick is a tick that both recordings have, with its moments in each.
type sharedTick struct {
	number  int64
	moments [2][]moment
	// unfinished says that a recording ends within it. The moments then stop where both have come.
	unfinished bool
}

func (t *sharedTick) ends() momentPair { return t.after(cut{len(t.moments[0]), len(t.moments[1])}) }

// after returns the moments at a cut. Before a tick's first moment lies the end of an earlier tick.
func (t *sharedTick) after(c cut) momentPair {
	return momentPair{t.moments[0][0].number + int64(c[0]) - 1, t.moments[1][0].number + int64(c[1]) - 1}
}

// sharedTicks returns at least one tick, and notes those that only one recording has.
func (d *runDiffer) sharedTicks() (shared []sharedTick, err error) {
	var ticks [2][][]moment
	var spans []string
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	for _, r := range d.runs {
		if r != nil && r.limited {
			from, to = max(from, r.from), min(to, r.to)
		}
	}
	for i, r := range d.runs {
		first, last := r.Ticks()
		if last < first {
			return nil, fmt.Errorf("recording %s: %w", sideNames[i], r.empty())
		}
		spans = append(spans, fmt.Sprintf("%s has ticks %d to %d", sideNames[i], first, last))
		for s := range r.moments(from, to) {
			if n := len(ticks[i]); n == 0 || ticks[i][n-1][0].tick != s.tick {
				ticks[i] = append(ticks[i], nil)
			}
			ticks[i][len(ticks[i])-1] = append(ticks[i][len(ticks[i])-1], s)
		}
	}
	var alone [2][]int64
	for len(ticks[0])+len(ticks[1]) > 0 {
		side := 0
		if len(ticks[0]) == 0 || len(ticks[1]) > 0 && ticks[1][0][0].tick < ticks[0][0][0].tick {
			side = 1
		}
		moments := ticks[side][0]
		if ticks[side] = ticks[side][1:]; side == 1 || len(ticks[1]) == 0 || ticks[1][0][0].tick != moments[0].tick {
			if !d.noteUnfinished(side, moments) {
				alone[side] = append(alone[side], moments[0].tick)
			}
			continue
		}
		tick := sharedTick{number: moments[0].tick, moments: [2][]moment{moments, ticks[1][0]}}
		if ticks[1] = ticks[1][1:]; d.trim(&tick) {
			shared = append(shared, tick)
		}
	}
	if len(shared) == 0 || shared[0].unfinished && from == math.MinInt64 {
		within := ""
		if from != math.MinInt64 || to != math.MaxInt64 {
			within = " within the range that was asked for"
		}
		return nil, fmt.Errorf("the recordings have no tick in common%s: %s", within, strings.Join(spans, ", and "))
	}
	for side, list := range alone {
		if len(list) == 1 {
			d.notef("only %s has tick %d", sideNames[side], list[0])
		} else if len(list) > 1 {
			d.notef("only %s has %s between %d and %d", sideNames[side], counted(len(list), "tick", "ticks"), list[0], list[len(list)-1])
		}
	}
	d.noteOrigins()
	return shared, nil
}

// noteUnfinished reports whether a recording ends within a tick.
func (d *runDiffer) noteUnfinished(side int, moments []moment) bool {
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

// trim shortens an unfinished tick to what both have done of it, and reports whether that is anything.
func (d *runDiffer) trim(t *sharedTick) bool {
	inA, inB := d.noteUnfinished(0, t.moments[0]), d.noteUnfinished(1, t.moments[1])
	if t.unfinished = inA || inB; !t.unfinished {
		return true
	}
	whole := t.moments
	for side, unfinished := range [...]bool{inA, inB} {
		// The other run may be ahead by a system that this one has, but runs later.
		known := d.runs[side].Info().Systems
		ahead := slices.IndexFunc(whole[1-side], func(s moment) bool {
			return s.system != tape.Outside && slices.Contains(known, s.system) &&
				!slices.ContainsFunc(whole[side], func(taken moment) bool { return taken.system == s.system })
		})
		if unfinished && ahead >= 0 {
			t.moments[1-side] = whole[1-side][:ahead]
		}
	}
	_, last := cutsOf(t.moments)
	if t.moments = [2][]moment{t.moments[0][:last[0]], t.moments[1][:last[1]]}; last == (cut{}) {
		d.notef("tick %d was not compared, since the two have no moment of it in common", t.number)
	}
	return last != cut{}
}

func (d *runDiffer) noteOrigins() {
	info := [2]Info{d.runs[0].Info(), d.runs[1].Info()}
	if info[0].Platform != info[1].Platform {
		d.notef("A ran on %s, and B on %s", info[0].Platform, info[1].Platform)
	}
	for side, own := range info {
		other := info[1-side]
		if own.Damage != "" {
			d.notef("%s is damaged: %s", sideNames[side], own.Damage)
		}
		if len(own.Runs) > 1 && d.runs[side].run == latestRun {
			d.notef("%s has %d runs, of which the last was compared", sideNames[side], len(own.Runs))
		}
		extra := slices.DeleteFunc(slices.Clone(own.Systems), func(name string) bool { return slices.Contains(other.Systems, name) })
		if len(extra) > 0 && len(other.Systems) > 0 {
			d.notef("only %s has these systems: %s", sideNames[side], strings.Join(extra, ", "))
		}
	}
}

// A cut is how many of a tick's moments each run has behind it.
type cut [2]int

// cutsOf returns the cuts at which the two have run the same systems, apart from those that only one
// has, from the start of the tick on. If both finish it, its end is among them. It also returns the
// last cut that follows a system of both.
//
//	A   Move         Fight  Heal   Draw
//	B   Move  Trace  Heal   Fight  Draw
//	  |      |      |             |     |
func cutsOf(moments [2][]moment) (cuts []cut, lastShared cut) {
	// A system may run more than once. A moment without one stands for a whole tick, or all until a panic.
	type turn struct {
		system    string
		earlier   int
		wholeTick bool
	}
	var turns [2][]turn
	takenBy := map[turn]int{}
	for side, list := range moments {
		earlier := map[string]int{}
		for _, s := range list {
			t := turn{s.system, earlier[s.system], s.system == "" && s.endOfTick}
			earlier[s.system]++
			takenBy[t]++
			turns[side] = append(turns[side], t)
		}
	}
	var at cut
	skipOwn := func(side int) (end int) {
		for end = at[side]; end < len(turns[side]) && takenBy[turns[side][end]] == 1; {
			end++
		}
		return end
	}
	open := map[turn]bool{} // taken by one so far
	for cuts = []cut{at}; ; {
		// Where both have systems of their own, those may do the same job under other names.
		for next := (cut{skipOwn(0), skipOwn(1)}); at != next; {
			switch {
			case at[0] < next[0] && at[1] < next[1]:
				at = next
			case at[0] < next[0]:
				at[0]++
			default:
				at[1]++
			}
			if len(open) == 0 {
				cuts = append(cuts, at)
			}
		}
		if at[0] == len(turns[0]) {
			return cuts, lastShared
		}
		for side := range at {
			if t := turns[side][at[side]]; open[t] {
				delete(open, t)
			} else {
				open[t] = true
			}
			at[side]++
		}
		if len(open) == 0 {
			cuts, lastShared = append(cuts, at), at
		}
	}
}
