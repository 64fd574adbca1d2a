package suspects

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const missedWriteRule = "missed write"

// missedWrites finds an entity that a system has left out, though it had written a field of every entity of that kind.
// It also finds a tick in which a system leaves out a field that it had written in every tick.
type missedWrites struct {
	writers byWriter[duty]
	// duties has, for each system, those that it has not failed in both ways.
	duties byID[[]*duty]
}

// duty is a field that a system writes.
type duty struct {
	site *writes.Site
	// kinds has the sets of components of the entities that the system writes it for.
	kinds                  []ecs.Mask
	forAll, inEveryTick    habit
	skippedOne, skippedAll bool
}

// maxKinds is the most archetypes that a duty may be for.
const maxKinds = 64

func (r *missedWrites) observe(s *step) {
	if s.Fresh || s.moment.Kind == panicked {
		return
	}
	duties := r.duties.at(s.system)
	for _, c := range s.Changes {
		if len(c.Written) == 0 || c.Indirect || !c.Kind.IsNumber() {
			continue
		}
		if d := r.writers.at(s, c.Site); d.site == nil {
			d.site = c.Site
			*duties = append(*duties, d)
		}
	}
	if !s.isRegular() {
		return
	}
	*duties = slices.DeleteFunc(*duties, func(d *duty) bool {
		d.check(s)
		return d.skippedAll && (d.skippedOne || d.site.Resource)
	})
}

func (d *duty) check(s *step) {
	list := s.Of(d.site).Written
	if d.site.Resource {
		d.checkTick(s, len(list) > 0, 1)
		return
	}
	knownKinds := len(d.kinds)
	written := d.noteKinds(s, list)
	due := d.countDue(s)
	d.checkTick(s, len(list) > 0, due)
	switch {
	case len(list) == 0 || d.skippedOne:
	case written >= due:
		d.forAll.keep(s, due)
	case len(d.kinds) > knownKinds:
		d.skippedOne = true // the habit was about other kinds
	default:
		d.skippedOne = true
		d.reportSkipped(s, list, due-written, due)
	}
}

// noteKinds adds the kinds of the entities that were written, and returns how many of those have stayed of theirs.
func (d *duty) noteKinds(s *step, list []writes.Write) (written int) {
	lastTable := int32(-1)
	for i := 0; i < len(list) && !d.skippedOne; i++ {
		if !s.Stayed(list[i].Subject) {
			continue
		}
		written++
		if table := s.Subjects[list[i].Subject].After.Table; table != lastTable {
			lastTable = table
			if mask := s.After.Tables[table].Mask; !slices.Contains(d.kinds, mask) {
				d.kinds = append(d.kinds, mask)
				d.skippedOne = len(d.kinds) > maxKinds
			}
		}
	}
	return written
}

// countDue returns how many entities were of the duty's kinds both before and after the step.
func (d *duty) countDue(s *step) (due int) {
	for i := range s.After.TableRuns {
		if run := &s.After.TableRuns[i]; slices.Contains(d.kinds, run.Mask) {
			due += run.Rows
		}
	}
	for i := int32(1); i < s.Moved; i++ {
		at := s.Subjects[i].After
		if at.Exists() && !s.Stayed(i) && slices.Contains(d.kinds, s.After.Tables[at.Table].Mask) {
			due--
		}
	}
	return due
}

func (d *duty) checkTick(s *step, wrote bool, due int) {
	switch {
	case d.skippedAll || due == 0:
	case wrote:
		d.inEveryTick.keep(s, 1)
	default:
		d.skippedAll = true
		// Of a field that only some entities have written, a tick with none is no surprise.
		if score := d.inEveryTick.strength(); (d.site.Resource || !d.skippedOne) && s.wants(score) {
			d.reportIdle(s, score)
		}
	}
}

func (d *duty) reportIdle(s *step, score float64) {
	e, _ := d.firstSkipped(s, nil)
	f := s.findingOf(d.site, s.SpotOfSubject(e, d.site))
	turns := counted(d.inEveryTick.ticks, "turn")
	if !d.site.Resource {
		turns += " with such entities"
	}
	f.Text = fmt.Sprintf("%s left %s as it was. It had changed that in each of its last %s.", s.actor(), d.site, turns)
	f.Search = f.forEntity(d.valueSearch(s, e))
	if d.site.Resource && s.jumps.ofSystem.at(s, d.site).width() > 0 {
		score -= 0.8 // it adds up events, and there may have been none
	}
	s.report(f, missedWriteRule, score+s.weightOfUnchanged(d.site, e)-s.excuse(f))
}

func (d *duty) reportSkipped(s *step, list []writes.Write, skipped, due int) {
	score := d.forAll.strength() + loneliness(float64(skipped)/float64(due), due)
	if !s.wants(score) {
		return
	}
	e, found := d.firstSkipped(s, list)
	if !found {
		return
	}
	f := s.findingOf(d.site, s.SpotOfSubject(e, d.site))
	f.related = s.LinksOf(e)
	f.Text = fmt.Sprintf("%s left %s as it was. When it changed that, it had done so for all of an archetype, %s.",
		s.actor(), f.what(), d.forAll)
	f.Search = f.forEntity(d.valueSearch(s, e))
	if s.hasMovedUp(e.Handle) {
		score++
	}
	s.report(f, missedWriteRule, score+s.weightOfUnchanged(d.site, e)-s.excuse(f))
}

// hasMovedUp reports whether the step has moved an entity to another row, or has shortened a list that it is in.
// A removal puts an entity in the place of another, and a loop then easily skips it.
func (s *step) hasMovedUp(entity ecs.Handle) bool {
	isMoved := func(e writes.Subject) bool { return e.Handle == entity }
	isInShortened := func(c *writes.Changes) bool {
		return c.Kind == writes.Link && c.InList && len(c.Vanished) > 0 && len(s.Find(c.Site, writes.Value(entity), 0, 1)) > 0
	}
	return slices.ContainsFunc(s.Subjects[1:s.Moved], isMoved) || slices.ContainsFunc(s.Changes, isInShortened)
}

// firstSkipped returns an entity of the duty's kinds that is not among some writes.
func (d *duty) firstSkipped(s *step, list []writes.Write) (writes.Subject, bool) {
	done := map[writes.Row]bool{}
	for i := range list {
		done[s.Subjects[list[i].Subject].After] = true
	}
	for i := int32(1); i < s.Moved; i++ {
		if !s.Stayed(i) {
			done[s.Subjects[i].After] = true
		}
	}
	for table := range s.After.Tables {
		t := &s.After.Tables[table]
		for row := 0; row < t.Len && slices.Contains(d.kinds, t.Mask); row++ {
			if at := (writes.Row{Table: int32(table), Row: int32(row)}); !done[at] {
				return writes.Subject{Handle: s.After.Storage.Entity(table, row), Before: writes.NoRow, After: at}, true
			}
		}
	}
	return s.Subjects[writes.World], false
}

// unchangedValue returns a value that is the same on both sides of the step, from a side whose row is known.
func (s *step) unchangedValue(site *writes.Site, e writes.Subject) float64 {
	side, at := afterStep, e.After
	if e.Before.Exists() {
		side, at = beforeStep, e.Before
	}
	x, _ := s.valueAt(site, side, at)
	return x
}

func (d *duty) valueSearch(s *step, e writes.Subject) string {
	x := s.unchangedValue(d.site, e)
	if !isFinite(x) {
		return "nan(" + d.site.Path + ")"
	}
	return d.site.Equals(d.site.Path, x)
}

// weightOfUnchanged says how likely it is that a value which has not changed was not written either. It may have
// reached a limit, or be computed anew from what has not changed. That is not so for one that only ever moves one way.
func (s *step) weightOfUnchanged(site *writes.Site, e writes.Subject) float64 {
	if !isOrdered(site) {
		return 0
	}
	x := s.unchangedValue(site, e)
	if math.Abs(x) >= 1<<53 {
		return math.Inf(-1) // a small change does not show in a float
	}
	if written := s.oddValues.written.at(s, site); written.width() == 0 && x != written.limit(low) {
		return 1.3 // the system always writes one value, and this is another
	}
	if x == 0 || !isFinite(x) || !site.Whole && isWhole(x) || s.isAtLimit(site, x) {
		return -1.5
	}
	if s.jumps.ofSystem.at(s, site).isOneWay() {
		return 0.2
	}
	return -1
}
