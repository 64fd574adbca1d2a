package suspects

import (
	"fmt"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const oddValueRule = "odd value"

// oddValues finds a number unlike all before it: in its field, among those that its system writes there, or among
// those that its system gives a new entity or element.
type oddValues struct {
	written, started byWriter[extent]
	streaks          byID[streak]
}

func (r *oddValues) observe(s *step) {
	for _, c := range s.Changes {
		if !isOrdered(c.Site) {
			continue
		}
		if len(c.Written) > 0 {
			r.check(s, c.Site, c.Written, r.written.at(s, c.Site), true)
		}
		if len(c.Appeared) > 0 {
			r.check(s, c.Site, c.Appeared, r.started.at(s, c.Site), false)
		}
	}
}

func (r *oddValues) check(s *step, site *writes.Site, list []writes.Write, ofSystem *extent, isWritten bool) {
	values := spreadOfNew(list)
	slack := 4 * site.Rounding() * values.size()
	var worst breach
	var score float64
	var startsStreak bool
	streak := r.streaks.at(site.ID)
	if b := s.extents.at(site.ID).widen(s, &values, slack); b != nil {
		worst = *b
		score = oddness(s, b, site)
		startsStreak = b.startsStreak() && !s.learning && isWritten
		if !s.Fresh && streak.extend(s, b) {
			latest := "the field had reached " + site.Print(list[values.index[b.side]].New.Float())
			streak.rejudge(s, oddValueRule, oddness(s, &streak.whole, site)-0.2, latest)
		}
	}
	if s.Fresh {
		return
	}
	usual := "It had been"
	if b := ofSystem.widen(s, &values, slack); b != nil && oddnessOfOwn(b, site) > score {
		startsStreak = false
		worst = *b
		score = oddnessOfOwn(b, site)
		usual = "Where " + s.actor() + " had started it, it had been"
		if isWritten {
			usual = "Where " + s.actor() + " had changed it, it had been"
		}
	}
	if site.InMap && !isWritten {
		score -= 1.5 // a new key may stand for a new kind of thing
	}
	if !s.wants(score) && !startsStreak {
		return
	}
	w := list[values.index[worst.side]]
	f := s.findingAt(site, w)
	f.setValue(w.New.Float())
	f.record = worst.was.limit(worst.side)
	show := site.Printer(w.Old.Float(), f.value, f.record)
	change := "started at " + show(f.value)
	if isWritten {
		change = fmt.Sprintf("went from %s to %s", show(w.Old.Float()), show(f.value))
	}
	f.Text = fmt.Sprintf("%s %s. %s %s for %s.",
		f.what(), change, usual, worst.was.usual(show), counted(s.clock-worst.was.since, "tick"))
	f.Search = f.forEntity(site.Expression(f.Path) + " " + worst.beyond(site.Literal))
	if startsStreak {
		streak.start(f, &worst, score)
	}
	if !site.Whole && isWhole(f.value) && !isWhole(f.record) && worst.gap < worst.was.width()/4 {
		score -= 1.2 // it has come to its real limit
	}
	score += loneliness(worst.share(len(list), func(i int) float64 { return list[i].New.Float() }), len(list))
	if worst.side == high || !worst.changesSign() {
		score -= s.excuse(f)
	}
	s.report(f, oddValueRule, score)
}

// oddness judges a value beyond all that its field has had. The first that is negative is the oddest.
func oddness(s *step, b *breach, site *writes.Site) float64 {
	if site.Kind == writes.Length {
		return capped(oddnessFor(b, site), poorLead) // a list grows whenever its work piles up
	}
	negative := 0.0
	if b.side == low && b.changesSign() {
		negative = 1.5 + 0.8*b.quiet()
		// A float that rises and falls, as a position or a temperature does, may well wander past 0.
		changes := s.jumps.ofSystem.at(s, site)
		if !site.Whole && changes.times > 0 && !changes.isOneWay() && b.gap < b.was.width()/8 {
			negative -= 1.3
		} else if b.was.width() > 0 && b.was.limit(low) > max(b.was.width()/20, 1) {
			negative -= 0.7 // it had never been near 0, so nothing shows that it stops there
		}
	}
	edge := 0.0
	if !site.Whole {
		edge = b.pastEdge()
	}
	if !site.Whole && !s.jumps.ofSystem.at(s, site).isOneWay() {
		edge = max(edge, b.pastWhole())
	}
	return combined(max(oddnessFor(b, site), capped(edge, goodLead)), negative)
}

// oddnessOfOwn judges a value beyond all that one system has written. That is less odd, if the field has had it.
func oddnessOfOwn(b *breach, site *writes.Site) float64 {
	const onlyForTheSystem = 0.6
	return capped(oddnessFor(b, site)-onlyForTheSystem, poorLead)
}

// oddnessFor judges a value beyond some others.
func oddnessFor(b *breach, site *writes.Site) float64 {
	wall := b.pastWall(site.Whole)
	if b.was.width() == 0 && b.was.limit(b.side) == 0 {
		wall *= 0.5 // a field that was not in use yet
	}
	return combined(capped(wall, fairLead), b.far())
}
