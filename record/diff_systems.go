package record

// This file names the system that made two runs part.

import (
	"errors"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// blame goes back from the end of a tick to the last cut at which the runs were equal. It returns
// the differences at the next, and the systems that may have made them, if any are known.
func (d *runDiffer) blame(tick sharedTick, found compare.Result) (compare.Result, []string, error) {
	named := func(s moment) bool { return s.system != "" }
	hasSystems := [2]bool{slices.ContainsFunc(tick.moments[0], named), slices.ContainsFunc(tick.moments[1], named)}
	if hasSystems == [2]bool{} {
		d.notef("to name the system, call BeginSystem and record with EachSystem")
		return found, nil, nil
	}
	cuts, _ := cutsOf(tick.moments)
	for i := len(cuts) - 2; i >= 0; i-- {
		if !d.canCompare(tick, cuts[i]) {
			continue
		}
		earlier, err := d.differencesAt(tick.after(cuts[i]))
		if errors.Is(err, ring.ErrForgotten) {
			break
		} else if err != nil {
			return found, nil, err
		}
		if len(earlier.List) > 0 {
			found = earlier
			continue
		}
		if side := slices.Index(hasSystems[:], false); side >= 0 {
			d.notef("%s was not recorded after each system, so the system is what changed the first value in %s", sideNames[side], sideNames[1-side])
		}
		systems, err := d.suspects(tick, cuts[i], cuts[i+1], found)
		return found, systems, err
	}
	return found, nil, nil
}

// canCompare reports whether the recordings hold the moments at a cut. A run that is before its first
// must be at the end of the tick that the other started from.
func (d *runDiffer) canCompare(tick sharedTick, c cut) bool {
	if c[0] > 0 && c[1] > 0 {
		return true
	}
	if !tick.moments[0][0].follows || !tick.moments[1][0].follows {
		return false
	}
	start := tick.after(cut{})
	a, errA := d.runs[0].player.Tape.Moment(start[0])
	b, errB := d.runs[1].player.Tape.Moment(start[1])
	return errA == nil && errB == nil && a.Tick == b.Tick
}

// suspects returns the systems between two cuts. Of several, it keeps those that changed the first
// value that differs.
func (d *runDiffer) suspects(tick sharedTick, from, to cut, found compare.Result) ([]string, error) {
	var all, writers []string
	for side, moments := range tick.moments {
		for _, s := range moments[from[side]:to[side]] {
			if s.system != "" {
				all = addNew(all, s.system)
			}
		}
	}
	for side, moments := range tick.moments {
		for _, s := range moments[from[side]:to[side]] {
			if s.system == "" || len(all) == 1 {
				continue
			}
			around := momentPair{s.number - 1, s.number}
			cursors, err := newCursorPair([2]*Recording{d.runs[side], d.runs[side]}, around)
			if err == nil {
				err = cursors.read(around, func(before, after compare.World) error {
					if wrote(before.Snapshot, after.Snapshot, found.First[side], found.List[0]) {
						writers = addNew(writers, s.system)
					}
					return nil
				})
			}
			if err != nil {
				return nil, err
			}
		}
	}
	if len(writers) == 0 { // the other run wrote it
		return all, nil
	}
	return writers, nil
}

// wrote reports whether the value that a difference is about changed between two moments of one run.
func wrote(before, after *snapshot.Snapshot, entity ecs.Handle, difference compare.Difference) bool {
	if was, is := before.Storage.Alive(entity), after.Storage.Alive(entity); !difference.Resource && (!was || !is) {
		return was != is
	}
	c, err := after.Lookup(difference.Component)
	if err != nil {
		return false
	}
	// No path leads into a map or an interface, so there it takes what holds the value.
	path := difference.Field
	f, err := c.Field(path)
	for err != nil {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
		f, err = c.Field(path)
	}
	if difference.Resource {
		return compare.ResourceChanges(before, after, []snapshot.Field{f}, 0).Cut
	}
	return compare.EntityChanges(before, after, entity, []snapshot.Field{f}, 0).Cut
}
