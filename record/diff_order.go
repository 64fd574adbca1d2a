package record

// The order of rows and of systems is no difference, but it is often the cause of one. This file finds since when two
// runs that part have had another order.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// noteOrder adds a note for each order that is not the same when the runs part. equal has the ticks before that.
func (d *differ) noteOrder(equal []sharedTick, parting sharedTick) error {
	if parting.since != nil { // the tick's own end is equal too
		whole := sharedTick{number: parting.number, ends: *parting.since}
		equal = append(slices.Clip(equal), whole)
	}
	err := errors.Join(d.noteRowOrder(equal, parting), d.noteSystemOrder(append(slices.Clip(equal), parting)))
	if errors.Is(err, tape.ErrForgotten) {
		d.notef(forgottenNote)
		return nil
	}
	return err
}

func (d *differ) noteRowOrder(equal []sharedTick, parting sharedTick) error {
	first := len(equal) // of the ticks that end in another order
	for ; first > 0; first-- {
		same, err := d.sameOrderAt(equal[first-1].ends)
		if err != nil {
			return err
		}
		if same {
			break
		}
	}
	tick := parting
	if first < len(equal) {
		tick = equal[first]
	}
	change := reordering{found: first < len(equal)}
	if !tick.isStart() {
		var err error
		change, err = d.reorderingIn(tick)
		if err != nil {
			return err
		}
	}
	if !change.found {
		return nil
	}
	when := fmt.Sprintf("since tick %d%s", tick.number, timing.After(change.system))
	if first == 0 && !change.sawSameOrder {
		when = fmt.Sprintf("from the first tick that was compared, %d", tick.number)
	}
	d.notef("the rows are in another order %s, so a query meets the entities in another order", when)
	return nil
}

// A reordering says what happened to the order of the rows within a tick.
type reordering struct {
	// found says that the order is another at the last point at which the runs are equal.
	found bool
	// sawSameOrder says that it was the same at an earlier point. system is the one after which it was not, if known.
	sawSameOrder bool
	system       string
}

func (d *differ) reorderingIn(tick sharedTick) (reordering, error) {
	var change reordering
	steps := d.stepsOf(tick)
	checkpoints, _ := checkpointsOf(steps)
	for _, c := range slices.Backward(checkpoints) {
		at, comparable := d.momentsAt(tick, steps, c)
		if !comparable {
			continue
		}
		equal, err := d.equalAt(at)
		if err != nil {
			return reordering{}, err
		}
		if !equal {
			continue
		}
		change.sawSameOrder, err = d.sameOrderAt(at)
		if change.sawSameOrder || err != nil {
			return change, err
		}
		change = reordering{found: true}
		if at[0].System == at[1].System {
			change.system = at[0].System
		}
	}
	return reordering{found: change.found}, nil
}

func (d *differ) sameOrderAt(at momentPair) (same bool, err error) {
	err = d.compareAt(at, func(a, b compare.World) error {
		same, err = d.pair.SameOrder(a, b)
		return err
	})
	return same, err
}

// noteSystemOrder finds the latest of the ticks in which the systems ran in another order, and goes back from there.
func (d *differ) noteSystemOrder(ticks []sharedTick) error {
	var swapped [2]string
	var since, until int64
	found := false
	for _, tick := range slices.Backward(ticks) {
		pair, isSwapped, err := d.swappedIn(tick)
		if err != nil {
			return err
		}
		if !isSwapped && found {
			break
		}
		if !isSwapped {
			continue
		}
		if !found {
			until = tick.number
		}
		found = true
		swapped = pair
		since = tick.number
	}
	if !found {
		return nil
	}
	when := fmt.Sprintf("since tick %d", since)
	if until != ticks[len(ticks)-1].number {
		when = fmt.Sprintf("from tick %d to tick %d", since, until)
	}
	d.notef("the systems run in another order %s: %s comes before %s in A, and after it in B",
		when, swapped[0], swapped[1])
	return nil
}

// swappedIn returns the first two systems that both sides run in a tick, but in another order.
func (d *differ) swappedIn(tick sharedTick) (pair [2]string, isSwapped bool, err error) {
	err = d.sides[0].walk.Context.Err()
	if tick.isStart() || err != nil {
		return pair, false, err
	}
	var systems [2][]string
	for side, steps := range d.stepsOf(tick) {
		systems[side], err = d.systemsIn(side, steps)
		if err != nil {
			return pair, false, err
		}
	}
	for side, list := range systems {
		systems[side] = slices.DeleteFunc(list, func(name string) bool { return !slices.Contains(systems[1-side], name) })
	}
	for i, name := range systems[0] {
		if name != systems[1][i] {
			return [2]string{name, systems[1][i]}, true, nil
		}
	}
	return pair, false, nil
}

// systemsIn lists the systems of a tick, in the order in which they first ran. Without EachSystem only their times
// are recorded, which are in that order too.
func (d *differ) systemsIn(side int, steps []past.Moment) ([]string, error) {
	defined := d.recordings[side].past.Player.Tape.Definitions()
	var systems []string
	for _, m := range steps {
		if m.System != "" && m.System != tape.Outside {
			systems = appendUnique(systems, m.System)
		}
		hasTimes := m.Kind == past.End || m.Kind == past.Gap
		if defined.World.EachSystem || !hasTimes || len(defined.Systems) < 2 {
			continue
		}
		cursor := d.cursors[side]
		err := cursor.Read(m, func(*snapshot.Snapshot) error {
			for _, ran := range cursor.Head.Times() {
				systems = appendUnique(systems, defined.SystemName(ran.System))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return systems, nil
}
