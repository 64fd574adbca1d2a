package record

// This file finds the stretches in which two runs differ, after they have first parted.

import (
	"errors"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	maxStretches = 1000
	// describedStretches is how many get a system and a difference, and are printed.
	describedStretches = 10
)

// findStretches compares the ticks after the first divergence. total counts all ticks, for the progress.
func (d *differ) findStretches(first *divergence, later sharedTicks, total int) error {
	walk := d.sides[0].walk
	current := newStretch(first) // nil while the runs are equal
	for i := range later.count() {
		tick := later.at(i)
		if err := walk.Report(total-later.count()+i, total); err != nil {
			return err
		}
		next, err := d.continueStretch(current, tick)
		if errors.Is(err, tape.ErrForgotten) {
			d.notef(forgottenNote)
			continue
		}
		if err != nil && walk.Context.Err() != nil {
			return err
		}
		if err != nil {
			// Damage later in a file must not lose the answer that has been found.
			d.notef("the ticks from %d on were not compared: %v", tick.number, err)
			break
		}
		current = next
	}
	if current != nil {
		d.addStretch(*current)
	}
	return nil
}

// continueStretch compares one more tick, and returns the stretch that it is in, or nil if the runs are equal.
func (d *differ) continueStretch(current *Stretch, tick sharedTick) (*Stretch, error) {
	equal, err := d.equalAt(tick.ends)
	if err != nil {
		return nil, err
	}
	if current != nil && !equal {
		current.To = tick.number
		return current, nil
	}
	var next *Stretch
	if rest, hasRest := d.afterEnd(tick); equal && hasRest {
		tick = rest
		equal, err = d.equalAt(rest.ends)
	}
	if err == nil && !equal {
		next, err = d.beginStretch(tick)
	}
	if err == nil && current != nil {
		current.Heals = true
		d.addStretch(*current)
	}
	return next, err
}

func (d *differ) beginStretch(tick sharedTick) (*Stretch, error) {
	if len(d.result.Parting.Stretches) >= describedStretches {
		return &Stretch{From: tick.number, To: tick.number}, nil
	}
	found, err := d.differencesAt(tick.ends)
	if err != nil {
		return nil, err
	}
	start := &divergence{sharedTick: tick}
	start.found, start.systems, err = d.blame(tick, found)
	return newStretch(start), err
}

func newStretch(start *divergence) *Stretch {
	s := &Stretch{From: start.number, To: start.number}
	if len(start.systems) == 1 {
		s.System = start.systems[0]
	}
	if len(start.found.List) > 0 {
		s.Difference = new(debugcore.Difference(start.found.List[0]))
	}
	return s
}

func (d *differ) addStretch(s Stretch) {
	p := d.result.Parting
	if len(p.Stretches) == maxStretches {
		p.MoreStretches++
	} else {
		p.Stretches = append(p.Stretches, s)
	}
}

func (d *differ) equalAt(at momentPair) (equal bool, err error) {
	err = d.compareAt(at, func(a, b compare.World) error {
		equal, err = d.pair.Equal(a, b)
		return err
	})
	return equal, err
}
