package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const jumpRule = "jump"

// jumps finds a change of a number unlike those before it: much larger, by another amount than always, or the other
// way. It compares with the changes of the same system, and with those of all.
type jumps struct {
	ofSystem byWriter[extent]
	ofAll    byID[extent]
	streaks  byWriter[streak]
}

func (r *jumps) observe(s *step) {
	for _, c := range s.Changes {
		if len(c.Written) > 0 && isOrdered(c.Site) {
			r.check(s, c)
		}
	}
}

func changeOf(w *writes.Write) float64 { return w.New.Float() - w.Old.Float() }

func (r *jumps) check(s *step, c *writes.Changes) {
	changes := spreadOfChanges(c.Written)
	// A difference has the rounding errors of its terms, however small it is itself.
	slack := 0.0
	if !c.Whole {
		values := s.extents.at(c.ID)
		slack = 4*c.Rounding()*max(values.bounds[low].value, values.bounds[high].value) + 1e-3*changes.size()
	}
	own := r.ofSystem.at(s, c.Site)
	isNewWriter := own.times == 0
	if b := own.widen(s, &changes, slack); b != nil {
		w := c.Written[changes.index[b.side]]
		streak := r.streaks.at(s, c.Site)
		if streak.extend(s, b) {
			streak.rejudge(s, jumpRule, surpriseOfJump(s, c.Site, w, &streak.whole), "one had been "+c.Print(changeOf(&w)))
		}
		reportJump(s, c, w, b, streak)
	}
	if b := r.ofAll.at(c.ID).widen(s, &changes, slack); b != nil && isNewWriter && !b.was.isOneWay() {
		reportJump(s, c, c.Written[changes.index[b.side]], b, nil)
	}
}

// reportJump takes the streak of the system's own changes, or nil if the breach is of those of all systems.
func reportJump(s *step, c *writes.Changes, w writes.Write, b *breach, own *streak) {
	score := surpriseOfJump(s, c.Site, w, b)
	if own == nil {
		score = capped(score, fairLead) // another system has its own ways
	}
	startsStreak := own != nil && b.startsStreak() && !s.learning
	if !b.was.isSettled() || !s.wants(score) && !startsStreak {
		return
	}
	whose := "Its changes"
	if own != nil {
		whose = "The changes that " + s.actor() + " made to it"
	}
	f := s.findingAt(c.Site, w)
	f.setValue(w.New.Float())
	f.change = changeOf(&w)
	show := c.Printer(w.Old.Float(), f.value)
	f.Text = fmt.Sprintf("%s went from %s to %s. %s had been %s, %s.",
		f.what(), show(w.Old.Float()), show(f.value), whose, b.was.usual(c.Print), b.was.habit)
	f.Search = f.forEntity(c.Equals(f.Path, f.value))
	if startsStreak {
		own.start(f, b, score)
	}
	score += loneliness(b.share(len(c.Written), func(i int) float64 { return changeOf(&c.Written[i]) }), len(c.Written))
	if !b.changesSign() {
		score -= s.excuse(f) / 2
	}
	s.report(f, jumpRule, score)
}

// surpriseOfJump judges a change. Programs reset, wrap and clamp their numbers, and those are jumps too.
func surpriseOfJump(s *step, site *writes.Site, w writes.Write, b *breach) float64 {
	was := w.Old.Float()
	is := w.New.Float()
	change := is - was
	values := s.extents.at(site.ID)
	usualStep := max(b.was.bounds[low].value, b.was.bounds[high].value)
	isNear := func(x float64, side int) bool { return math.Abs(x-values.limit(side)) <= usualStep }
	isAtLimit := is == 0 || s.isAtLimit(site, is) && values.bounds[b.side].movedAt < s.clock

	isReversed := b.changesSign()
	isSmaller := !isReversed && b.was.bounds[b.side].value < 0
	isWrapped := isNear(was, 1-b.side) && isNear(is, b.side) && values.width() > 4*usualStep
	startsOver := isNear(is, b.side) || math.Abs(is) <= usualStep || math.Abs(was) <= usualStep
	isReset := isAtLimit || isReversed && startsOver && math.Abs(change) > 2*usualStep
	// If the changes have been the values themselves, a list is being written for the second time, as a ring is.
	isRefilled := site.InList && b.was.limit(high) == s.oddValues.written.at(s, site).limit(high)
	switch {
	case isWrapped && site.Whole && b.was.width() == 0 && !s.isAtLimit(site, is):
		return 1.3 + 0.7*b.was.strength() // a counter that wraps has missed its start
	case isWrapped || isReset || isRefilled:
		return 0.4 * b.was.strength()
	case isSmaller:
		return 0.6 * b.pastWall(site.Whole)
	case isReversed:
		surprise := combined(0.8+0.8*b.was.strength(), b.far())
		if !s.jumps.ofAll.at(site.ID).isOneWay() {
			return capped(surprise-0.4, weakLead)
		}
		return capped(surprise, goodLead)
	}
	wall := 0.8 * b.pastWall(site.Whole)
	surprise := combined(capped(wall, poorLead), b.far())
	// A recording has only the sum of a system's writes, so this may be the usual change, several times over.
	if times := math.Abs(change) / usualStep; times < 8.5 && math.Abs(times-math.Round(times)) < 0.01 {
		surprise -= 0.7
	}
	return surprise
}
