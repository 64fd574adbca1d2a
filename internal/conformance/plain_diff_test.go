package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// race is the latest runs of two stories. It works out the answer of record.Diff from their scenes.
type race struct {
	naming
	lines      [2]timeline
	eachSystem bool
}

// pair has a moment of each side.
type pair [2]*moment

func newRace(n naming, a, b *story) race {
	return race{n, [2]timeline{a.oneRun(a.last().run), b.oneRun(b.last().run)}, a.plot.eachSystem}
}

// plainParting says where two runs part. at has the first moments that differ, or is zero if none do.
type plainParting struct {
	at         pair
	tick       int64
	system     string
	unfinished bool
	// ends is where the difference is first measured.
	ends pair
	// panic is the moment at which one run panics and the other goes on, unless they have parted in an earlier tick.
	panic      *moment
	equalTicks []int64
}

// sharedTicks returns the moments of each tick that both sides have.
func (r race) sharedTicks() [][2]timeline {
	var shared [][2]timeline
	for _, a := range r.lines[0].ticks() {
		b := r.lines[1].where(func(m *moment) bool { return m.tick == a[0].tick })
		if len(b) > 0 {
			shared = append(shared, [2]timeline{a, b})
		}
	}
	return shared
}

// endsOf returns the last point up to the end of a tick that both sides have recorded, or false if there is none.
func endsOf(tick [2]timeline) (pair, bool) {
	var ends pair
	for side, steps := range tick {
		ends[side] = steps.where(func(m *moment) bool { return m.isState })[0]
	}
	for side, end := range ends {
		other := ends[1-side]
		if end.kind != atPanic || other.kind == atPanic {
			continue
		}
		same := tick[1-side].where(func(m *moment) bool { return m.system == end.scene.system })
		if len(same) == 0 {
			return pair{}, false
		}
		ends[1-side] = same[0]
	}
	return ends, true
}

// lastMomentsOf returns the last moments of a tick, if both runs are closed after it.
func (r race) lastMomentsOf(tick [2]timeline) (pair, bool) {
	last := pair{tick[0].last(), tick[1].last()}
	bothEnd := last == pair{r.lines[0].last(), r.lines[1].last()}
	return last, last[0].finished && last[1].finished && bothEnd
}

func (r race) parting() plainParting {
	var p plainParting
	for _, tick := range r.sharedTicks() {
		ends, hasEnds := endsOf(tick)
		if last, ok := r.lastMomentsOf(tick); ok && r.differences(ends).isEmpty() {
			ends = last
		}
		if hasEnds && !r.differences(ends).isEmpty() {
			r.goBack(&p, ends)
			break
		}
		if tick[0][0].finished && tick[1][0].finished {
			p.equalTicks = append(p.equalTicks, tick[0][0].tick)
		}
	}
	for side, line := range r.lines {
		last := line.last()
		partedEarlier := p.at[0] != nil && p.tick < last.tick
		if last.kind == atPanic && r.lines[1-side].last().kind != atPanic && !partedEarlier {
			p.panic = last
		}
	}
	return p
}

// goBack goes from moments that differ to the first such moments, one system at a time.
func (r race) goBack(p *plainParting, ends pair) {
	p.ends = ends
	p.at = ends
	for p.at[0].kind != startingState {
		earlier, system := r.stepBack(p.at)
		if earlier[0] == nil || earlier[1] == nil || earlier[0].tick != earlier[1].tick && !r.eachSystem {
			break
		}
		if r.differences(earlier).isEmpty() {
			p.system = system
			break
		}
		// With no system to blame, the differences are those at the tick's end, which is its last call of Tick.
		if !r.eachSystem && (p.at[0].isAfterEnd() || p.at[1].isAfterEnd()) {
			break
		}
		p.at = earlier
		if max(earlier[0].tick, earlier[1].tick) < p.ends[0].tick {
			p.ends = earlier
		}
	}
	p.tick = p.ends[0].tick
	p.unfinished = p.ends[0].kind == atPanic || p.ends[1].kind == atPanic
	p.equalTicks = slices.DeleteFunc(p.equalTicks, func(tick int64) bool { return tick == p.tick })
}

// stepBack undoes the last system on the side that is ahead, or on both. It returns that system, if it is known.
func (r race) stepBack(at pair) (earlier pair, system string) {
	earlier = at
	for side, m := range at {
		if slices.Compare(m.progress(), at[1-side].progress()) < 0 {
			continue
		}
		system = cmp.Or(system, m.system)
		earlier[side] = m.before
		for !r.eachSystem && m.isAfterEnd() && earlier[side].isAfterEnd() {
			earlier[side] = earlier[side].before
		}
	}
	return earlier, system
}

// isAfterEnd reports whether a moment follows the first recorded end of its tick.
func (m *moment) isAfterEnd() bool { return m.beat.isPause() && !m.startsTick() }

// progress orders the moments of two runs: by tick, then by system, and then by how long a pause has lasted.
func (m *moment) progress() []int64 {
	if m.isAfterEnd() {
		progress := m.before.progress()
		progress[2]++
		return progress
	}
	system := len(storySystems)
	if !m.callsTick() {
		system = 1 + slices.Index(storySystems, m.scene.system)
	}
	if m.scene.system == debugcore.OutsideSystems && !m.callsTick() {
		system = 0
	}
	return []int64{m.tick, int64(system), 0}
}

// spread measures the difference in the tick of a parting, in the 1st and the 10th after it, and in the last.
func (r race) spread(p plainParting) []string {
	if p.unfinished {
		return nil
	}
	later := []pair{p.ends}
	for _, tick := range r.sharedTicks() {
		if ends, _ := endsOf(tick); tick[0][0].tick > p.tick && tick[0][0].finished && tick[1][0].finished {
			later = append(later, ends)
		}
	}
	var lines []string
	for i, ends := range later {
		if i <= 1 || i == 10 || i == len(later)-1 {
			lines = append(lines, spreadText(r.differences(ends).spread(ends[0].tick)))
		}
	}
	return lines
}

// plainDifferences is all that two scenes differ in.
type plainDifferences struct {
	season   []string
	entities []entityDifference
}

type entityDifference struct {
	who     label
	changes []string
}

func (d plainDifferences) isEmpty() bool { return len(d.season)+len(d.entities) == 0 }

func (r race) differences(at pair) plainDifferences {
	var d plainDifferences
	if at[0].day != at[1].day {
		d.season = []string{describeChange("Season.Day", fmt.Sprint(at[0].day), fmt.Sprint(at[1].day))}
	}
	holders := map[label][2][]actor{}
	for side, m := range at {
		for _, a := range m.cast {
			both := holders[r.label(&a)]
			both[side] = append(both[side], a)
			holders[r.label(&a)] = both
		}
	}
	for who, both := range holders {
		for _, changes := range compareHolders(both[0], both[1]) {
			d.entities = append(d.entities, entityDifference{who, changes})
		}
	}
	return d
}

// compareHolders pairs the entities that share a UID: equal ones first, and the rest by index. It returns the
// changes in each pair that differs.
func compareHolders(inA, inB []actor) [][]string {
	byIndex := func(a, b actor) int { return cmp.Compare(a.handle.index, b.handle.index) }
	slices.SortFunc(inA, byIndex)
	slices.SortFunc(inB, byIndex)
	var unequal []actor
	for _, a := range inA {
		i := slices.IndexFunc(inB, a.looksLike)
		if i >= 0 {
			inB = slices.Delete(inB, i, i+1)
		} else {
			unequal = append(unequal, a)
		}
	}
	var changes [][]string
	for i := range max(len(unequal), len(inB)) {
		switch {
		case i >= len(inB):
			changes = append(changes, []string{"entity removed"})
		case i >= len(unequal):
			changes = append(changes, []string{"entity added"})
		default:
			changes = append(changes, unequal[i].changesTo(inB[i]))
		}
	}
	return changes
}

// looksLike reports whether two actors have equal components.
func (a actor) looksLike(other actor) bool {
	other.handle = a.handle
	other.entity = a.entity
	return a.equals(other)
}

func (d plainDifferences) lines() []string {
	lines := slices.Clone(d.season)
	for _, e := range d.entities {
		for _, change := range e.changes {
			lines = append(lines, fmt.Sprint(e.who.number, " ", change))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (d plainDifferences) spread(tick int64) record.Spread {
	counts := map[string]int{}
	for _, e := range d.entities {
		differing := map[string]bool{}
		for _, change := range e.changes {
			what := change
			if !strings.HasPrefix(change, "entity") {
				what = change[:strings.IndexAny(change, ". ")]
			}
			differing[what] = true
		}
		for what := range differing {
			counts[what]++
		}
	}
	s := record.Spread{Tick: tick, Entities: len(d.entities), OnlyA: counts["entity removed"], OnlyB: counts["entity added"]}
	maps.DeleteFunc(counts, func(what string, _ int) bool { return strings.HasPrefix(what, "entity") })
	for component, entities := range counts {
		s.Components = append(s.Components, record.ComponentSpread{Name: component, Entities: entities})
	}
	if len(d.season) > 0 {
		s.Resources = []string{"Season"}
	}
	return s
}
