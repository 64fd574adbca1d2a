package record

// This file finds the system that made two runs diverge.

import (
	"errors"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// blame walks back from the end of a tick to the last checkpoint at which the runs were equal. It returns
// the differences at the checkpoint after that one, and the systems that may have caused them, if any are
// known. found holds the differences at the end of the tick.
func (d *differ) blame(tick sharedTick, found compare.Result) (compare.Result, []string, error) {
	named := func(m moment) bool { return m.system != "" }
	hasSystems := [2]bool{slices.ContainsFunc(tick.moments[0], named), slices.ContainsFunc(tick.moments[1], named)}
	if !hasSystems[0] && !hasSystems[1] {
		d.notef("to name the system, call BeginSystem and record with EachSystem")
		return found, nil, nil
	}
	checkpoints, _ := checkpointsOf(tick.moments)
	for i := len(checkpoints) - 2; i >= 0; i-- {
		if !d.canCompare(tick, checkpoints[i]) {
			continue
		}
		earlier, err := d.differencesAt(tick.momentsAt(checkpoints[i]))
		if errors.Is(err, ring.ErrForgotten) {
			break
		}
		if err != nil {
			return found, nil, err
		}
		if len(earlier.List) > 0 {
			found = earlier
			continue
		}
		if side := slices.Index(hasSystems[:], false); side >= 0 {
			d.notef("%s was not recorded after each system, so the system is what changed the first value in %s",
				sideNames[side], sideNames[1-side])
		}
		systems, err := d.suspects(tick, checkpoints[i], checkpoints[i+1], found)
		return found, systems, err
	}
	return found, nil, nil
}

// canCompare reports whether the recordings hold comparable moments at a checkpoint. A side that has run
// nothing of the tick yet is read at the end of its previous tick, so both sides must then have the same
// previous tick.
func (d *differ) canCompare(tick sharedTick, c checkpoint) bool {
	if c[0] > 0 && c[1] > 0 {
		return true
	}
	if !tick.moments[0][0].hasPrevious || !tick.moments[1][0].hasPrevious {
		return false
	}
	start := tick.momentsAt(checkpoint{})
	a, errA := d.recordings[0].player.Tape.Moment(start[0])
	b, errB := d.recordings[1].player.Tape.Moment(start[1])
	return errA == nil && errB == nil && a.Tick == b.Tick
}

// suspects returns the systems that ran between two checkpoints. If there are several, it narrows them
// down to those that changed the first value that differs.
func (d *differ) suspects(tick sharedTick, from, to checkpoint, found compare.Result) ([]string, error) {
	var all []string
	for side, moments := range tick.moments {
		for _, m := range moments[from[side]:to[side]] {
			if m.system != "" {
				all = appendUnique(all, m.system)
			}
		}
	}
	if len(all) == 1 {
		return all, nil
	}
	var writers []string
	for side, moments := range tick.moments {
		for _, m := range moments[from[side]:to[side]] {
			if m.system == "" {
				continue
			}
			changed, err := d.changedFirstValue(side, m, found)
			if err != nil {
				return nil, err
			}
			if changed {
				writers = appendUnique(writers, m.system)
			}
		}
	}
	if len(writers) == 0 { // none of these systems changed the value, so the other run must have
		return all, nil
	}
	return writers, nil
}

// changedFirstValue reports whether the system that ends at m, on one side, changed the value of the first
// difference in found.
func (d *differ) changedFirstValue(side int, m moment, found compare.Result) (bool, error) {
	r := d.recordings[side]
	around := momentPair{m.number - 1, m.number}
	cursors, err := newCursorPair([2]*Recording{r, r}, around)
	if err != nil {
		return false, err
	}
	changed := false
	err = cursors.read(around, func(before, after compare.World) error {
		changed = valueChanged(before.Snapshot, after.Snapshot, found.First[side], found.List[0])
		return nil
	})
	return changed, err
}

// valueChanged reports whether the value that a difference names changed between two moments of one run.
func valueChanged(before, after *snapshot.Snapshot, entity ecs.Handle, difference compare.Difference) bool {
	wasAlive := before.Storage.Alive(entity)
	isAlive := after.Storage.Alive(entity)
	if !difference.Resource && (!wasAlive || !isAlive) {
		return wasAlive != isAlive
	}
	c, err := after.Lookup(difference.Component)
	if err != nil {
		return false
	}
	// A path cannot lead into a map or an interface, so shorten it until it names the enclosing field.
	path := difference.Field
	f, err := c.Field(path)
	for err != nil {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
		f, err = c.Field(path)
	}
	// With a limit of 0, Cut reports whether there is any change.
	if difference.Resource {
		return compare.ResourceChanges(before, after, []snapshot.Field{f}, 0).Truncated
	}
	return compare.EntityChanges(before, after, entity, []snapshot.Field{f}, 0).Truncated
}
