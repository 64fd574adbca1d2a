package record

// The order of rows and of systems is no difference, but it is often the cause of one. This file finds since when two
// runs that part have had another order.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// orderTracker follows both orders through the ticks in which the runs are equal.
type orderTracker struct {
	anyEqual bool
	// reordered is the first of the latest ticks that all end with their rows in another order, or nil if the last does
	// not. fromFirst says that it is the first tick that was compared.
	reordered *sharedTick
	fromFirst bool

	// swaps is the latest stretch of ticks in which the systems ran in another order, and swapped has the first two
	// such systems in its first tick. isSwapping says that the stretch goes on.
	swaps      tickTally
	swapped    [2]string
	isSwapping bool

	// These are scratch.
	steps   tickSteps
	systems [2][]string
}

// trackRows takes the next tick at whose end the runs are equal.
func (o *orderTracker) trackRows(tick sharedTick, sameOrder bool) {
	if sameOrder {
		o.reordered = nil
	} else if o.reordered == nil {
		o.reordered = new(tick)
		o.fromFirst = !o.anyEqual
	}
	o.anyEqual = true
}

// trackSystems takes the next tick that has been compared.
func (d *differ) trackSystems(tick sharedTick) error {
	o := &d.order
	pair, isSwapped, err := d.swappedIn(tick)
	if err != nil {
		return err
	}
	if isSwapped && !o.isSwapping {
		o.swaps = tickTally{}
		o.swapped = pair
	}
	if isSwapped {
		o.swaps.add(tick.number)
	}
	o.isSwapping = isSwapped
	return nil
}

// noteOrder adds a note for each order that is not the same when the runs part.
func (d *differ) noteOrder(parting sharedTick) error {
	err := errors.Join(d.noteRowOrder(parting), d.noteSystemOrder(parting))
	if errors.Is(err, tape.ErrForgotten) {
		d.notef(forgottenNote)
		return nil
	}
	return err
}

func (d *differ) noteRowOrder(parting sharedTick) error {
	o := &d.order
	tick := parting
	isFirstCompared := !o.anyEqual
	if o.reordered != nil {
		tick = *o.reordered
		isFirstCompared = o.fromFirst
	}
	change := reordering{found: o.reordered != nil}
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
	if isFirstCompared && !change.sawSameOrder {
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
		change.sawSameOrder = d.pair.SameOrder()
		if change.sawSameOrder {
			return change, nil
		}
		change = reordering{found: true}
		if at[0].System == at[1].System {
			change.system = at[0].System
		}
	}
	return reordering{found: change.found}, nil
}

func (d *differ) noteSystemOrder(parting sharedTick) error {
	o := &d.order
	if err := d.trackSystems(parting); err != nil || o.swaps.count == 0 {
		return err
	}
	when := fmt.Sprintf("since tick %d", o.swaps.first)
	if o.swaps.last != parting.number {
		when = fmt.Sprintf("from tick %d to tick %d", o.swaps.first, o.swaps.last)
	}
	d.notef("the systems run in another order %s: %s comes before %s in A, and after it in B",
		when, o.swapped[0], o.swapped[1])
	return nil
}

// swappedIn returns the first two systems that both sides run in a tick, but in another order.
func (d *differ) swappedIn(tick sharedTick) (pair [2]string, isSwapped bool, err error) {
	if tick.isStart() {
		return pair, false, nil
	}
	systems := &d.order.systems
	for side, steps := range d.stepsInto(&d.order.steps, tick) {
		systems[side], err = d.appendSystems(systems[side][:0], side, steps)
		if err != nil {
			return pair, false, err
		}
	}
	if slices.Equal(systems[0], systems[1]) {
		return pair, false, nil
	}
	for side, list := range systems {
		firstRuns := appendUnique(list[:0], list...)
		systems[side] = slices.DeleteFunc(firstRuns, func(name string) bool { return !slices.Contains(systems[1-side], name) })
	}
	for i, name := range systems[0] {
		if name != systems[1][i] {
			return [2]string{name, systems[1][i]}, true, nil
		}
	}
	return pair, false, nil
}

// appendSystems appends the systems of a tick, in the order in which they ran. Without EachSystem only their times
// are recorded, which are in that order too.
func (d *differ) appendSystems(systems []string, side int, steps []past.Moment) ([]string, error) {
	defined := d.recordings[side].past.Player.Tape.Definitions()
	for _, m := range steps {
		if m.System != "" && m.System != tape.Outside {
			systems = append(systems, m.System)
		}
		hasTimes := m.Kind == past.End || m.Kind == past.Gap
		if defined.World.EachSystem || !hasTimes || len(defined.Systems) < 2 {
			continue
		}
		cursor := d.cursors[side]
		err := cursor.Read(m, func(*snapshot.Snapshot) error {
			for _, ran := range cursor.Head.Times() {
				systems = append(systems, defined.SystemName(ran.System))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return systems, nil
}
