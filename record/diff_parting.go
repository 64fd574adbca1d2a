package record

// This file finds the tick in which two runs part, and measures how the difference spreads.

import (
	"cmp"
	"math"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/past"
)

const forgottenNote = "a recorder forgot some ticks before they were compared"

// divergence is a tick, or the rest of one after its end, at whose ends the runs differ.
type divergence struct {
	sharedTick
	// found has the differences, and systems those that may have caused them.
	found   compare.Result
	systems []string
}

// compareTicks compares the ticks in turn, and describes the first that differs.
func (d *differ) compareTicks(ticks sharedTicks) error {
	var first *divergence
	anyEqual := false
	next := 0 // the first of the ticks that has not been reached
	a := d.sides[0]
	noteSkip := func() { d.notef(forgottenNote) }
	shared := a.timeline.Between(ticks.number(0), ticks.number(ticks.count()-1)).Ticks()
	err := a.walk.Forward(shared, noteSkip, func(m past.Moment) error {
		for ticks.number(next) < m.Tick {
			next++
		}
		if ticks.number(next) != m.Tick {
			return nil
		}
		tick := ticks.at(next)
		var err error
		first, err = d.compareTick(tick)
		if err != nil {
			return err
		}
		if first != nil {
			return past.ErrStop
		}
		anyEqual = true
		d.countEqual(tick)
		return nil
	})
	if err != nil {
		return err
	}
	if first != nil {
		if !first.isStart() {
			first.found, first.systems, err = d.blame(first.sharedTick, first.found)
		}
		if err != nil {
			return err
		}
		d.reportParting(first, !anyEqual)
		later := ticks.from(next + 1)
		if err := d.noteOrder(first.sharedTick); err != nil {
			return err
		}
		if err := d.measureSpread(first.sharedTick, later); err != nil {
			return err
		}
		if err := d.findStretches(first, later, ticks.count()); err != nil {
			return err
		}
	}
	return a.walk.Report(ticks.count(), ticks.count())
}

// compareTick compares the ends of a tick, and then what follows them. It returns nil if the runs agree.
func (d *differ) compareTick(tick sharedTick) (*divergence, error) {
	first, err := d.divergenceAt(tick)
	if first != nil || err != nil {
		return first, err
	}
	d.order.trackRows(tick, d.pair.SameOrder())
	if err := d.trackSystems(tick); err != nil {
		return nil, err
	}
	rest, hasRest := d.afterEnd(tick)
	if !hasRest {
		return nil, nil
	}
	return d.divergenceAt(rest)
}

// divergenceAt returns nil if the runs are equal at the ends of a tick.
func (d *differ) divergenceAt(tick sharedTick) (*divergence, error) {
	found, err := d.differencesAt(tick.ends)
	if err != nil || len(found.List) == 0 {
		return nil, err
	}
	return &divergence{sharedTick: tick, found: found}, nil
}

// countEqual counts a tick if it is finished. As in a series, the starting state counts only if a range asks for it.
func (d *differ) countEqual(tick sharedTick) {
	from, _ := d.bounds()
	if tick.unfinished || tick.isStart() && from == math.MinInt64 {
		return
	}
	if d.result.Equal == 0 {
		d.result.From = tick.number
	}
	d.result.To = tick.number
	d.result.Equal++
}

// reportParting sets the result's Parting. isFirstCompared says that no earlier tick was compared.
func (d *differ) reportParting(first *divergence, isFirstCompared bool) {
	p := &Parting{
		Tick:       first.number,
		Unfinished: first.unfinished,
		Suspects:   []string{},
		Cut:        first.found.Truncated,
		Spread:     []Spread{},
	}
	if len(first.systems) == 1 {
		p.System = first.systems[0]
	} else {
		p.Suspects = append(p.Suspects, first.systems...)
	}
	for _, difference := range first.found.List {
		p.Differences = append(p.Differences, debugcore.Difference(difference))
	}
	d.result.Parting = p
	switch {
	case first.isStart():
		d.notef("tick %d is the starting state, so they differ before any system has run", first.number)
	case first.since != nil:
		d.notef("they are equal at the end of tick %d, and part between that and Close", first.number)
	case isFirstCompared && len(first.systems) == 0:
		d.notef("tick %d is the first that was compared, so they may have parted before it", first.number)
	}
}

// measureSpread counts the differences at a sample of the finished ticks: those at indices 0, 1, 10, 100
// and so on, and the last.
func (d *differ) measureSpread(first sharedTick, later sharedTicks) error {
	later = later.finished()
	var sample []sharedTick
	if !first.unfinished {
		sample = append(sample, first)
	}
	before := len(sample) // the index of the first of the later ticks
	count := before + later.count()
	for i := before; i < count; i = nextSpreadIndex(i, count-1) {
		sample = append(sample, later.at(i-before))
	}
	for i, tick := range sample {
		var counts compare.Spread
		err := d.compareAt(tick.ends, func(a, b compare.World) error {
			var err error
			counts, err = d.pair.Spread(a, b)
			return err
		})
		if err != nil {
			if d.sides[0].walk.Context.Err() != nil || i == 0 {
				return err
			}
			// Damage later in a file must not lose the answer that has been found.
			d.notef("the spread ends at tick %d: %v", tick.number, err)
			return nil
		}
		d.result.Parting.Spread = append(d.result.Parting.Spread, newSpread(tick.number, counts))
	}
	return nil
}

// nextSpreadIndex returns the index after i in the sequence 0, 1, 10, 100, ..., last, last+1.
func nextSpreadIndex(i, last int) int {
	if i == last {
		return last + 1
	}
	return min(max(1, 10*i), last)
}

func newSpread(tick int64, counts compare.Spread) Spread {
	components := []ComponentSpread{}
	for name, entities := range counts.Components {
		components = append(components, ComponentSpread{Name: name, Entities: entities})
	}
	slices.SortFunc(components, func(x, y ComponentSpread) int {
		return cmp.Or(y.Entities-x.Entities, cmp.Compare(x.Name, y.Name))
	})
	return Spread{
		Tick:       tick,
		Entities:   counts.Entities,
		OnlyA:      counts.Only[0],
		OnlyB:      counts.Only[1],
		Components: components,
		Resources:  append([]string{}, counts.Resources...),
	}
}
