package record

// This file finds the system that made two runs diverge.

import (
	"errors"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// blame walks back from the end of a tick to the last checkpoint at which the runs were equal. It returns
// the differences at the checkpoint after that one, and the systems that may have caused them, if any are
// known. found holds the differences at the end of the tick.
func (d *differ) blame(tick sharedTick, found compare.Result) (compare.Result, []string, error) {
	steps := d.stepsOf(tick)
	named := func(m past.Moment) bool { return m.System != "" }
	var hasSystems [2]bool
	for side, end := range tick.ends {
		hasSystems[side] = named(end) || slices.ContainsFunc(steps[side], named)
	}
	if !hasSystems[0] && !hasSystems[1] {
		d.notef("to name the system, call BeginSystem and record with EachSystem")
		return found, nil, nil
	}
	checkpoints, _ := checkpointsOf(steps)
	for i := len(checkpoints) - 2; i >= 0; i-- {
		at, comparable := d.momentsAt(tick, steps, checkpoints[i])
		if !comparable {
			continue
		}
		earlier, err := d.differencesAt(at)
		if errors.Is(err, tape.ErrForgotten) {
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
		systems, err := d.suspects(steps, checkpoints[i], checkpoints[i+1], found)
		return found, systems, err
	}
	return found, nil, nil
}

// startOf returns the moments from which the two sides began a tick, or false unless those are of the same tick.
func (d *differ) startOf(tick sharedTick) (momentPair, bool) {
	if tick.since != nil {
		return *tick.since, true
	}
	steps := d.stepsOf(tick)
	a, hasA := d.sides[0].timeline.Before(steps[0][0])
	b, hasB := d.sides[1].timeline.Before(steps[1][0])
	return momentPair{a, b}, hasA && hasB && a.Tick == b.Tick
}

// momentsAt returns the moment that each side has reached at a checkpoint, or false if they cannot be compared. A
// side that has run nothing of the tick yet is read at the tick's start.
func (d *differ) momentsAt(tick sharedTick, steps tickSteps, c checkpoint) (momentPair, bool) {
	at, hasStart := d.startOf(tick)
	if !hasStart && (c[0] == 0 || c[1] == 0) {
		return momentPair{}, false
	}
	for side, passed := range c {
		if passed > 0 {
			at[side] = steps[side][passed-1]
		}
	}
	return at, true
}

// suspects returns the systems that ran between two checkpoints. If there are several, it narrows them
// down to those that changed the first value that differs.
func (d *differ) suspects(steps tickSteps, from, to checkpoint, found compare.Result) ([]string, error) {
	var all []string
	for side, moments := range steps {
		for _, m := range moments[from[side]:to[side]] {
			if m.System != "" {
				all = appendUnique(all, m.System)
			}
		}
	}
	if len(all) == 1 {
		return all, nil
	}
	var writers []string
	for side, moments := range steps {
		for _, m := range moments[from[side]:to[side]] {
			if m.System == "" {
				continue
			}
			changed, err := d.changedFirstValue(side, m, found)
			if err != nil {
				return nil, err
			}
			if changed {
				writers = appendUnique(writers, m.System)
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
func (d *differ) changedFirstValue(side int, m past.Moment, found compare.Result) (bool, error) {
	q := d.sides[side]
	earlier, ok := q.timeline.Before(m)
	if !ok {
		return false, nil
	}
	changed := false
	cursors := cursorPair{q.recording.past.NewCursor(), q.recording.past.NewCursor()}
	err := cursors.read(momentPair{earlier, m}, func(before, after compare.World) error {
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
	f, err := compare.Watch(after.Schema, types.Join(difference.Component, difference.Field), search.ParseKey)
	if err != nil {
		return false
	}
	var finder compare.ChangeFinder
	// With a limit of 0, Truncated reports whether there is any change.
	if difference.Resource {
		return finder.ResourceChanges(before, after, []compare.Watched{f}, 0).Truncated
	}
	return finder.EntityChanges(before, after, entity, []compare.Watched{f}, 0).Truncated
}
