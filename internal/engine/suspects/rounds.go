package suspects

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// rounds finds an entity that a system has left out. The system had always changed a field, or removed a component, of
// all entities in some condition, such as being in a state, having a link, or having a count above 0.
//
// It does not look at the entities. It keeps a census of each condition, and compares that with the number of writes.
type rounds struct {
	census   byID[[conditions]int]
	writers  byWriter[round]
	ofSystem byID[[]*round] // by system: those that still have candidates
}

// conditions is how many values of an enum are told apart. Any other field is 1 if it is set or above 0, and else 0.
const conditions = 16

// otherCondition stands for the further values of an enum.
const otherCondition = conditions - 1

// A round is one thing that a system does to all entities in some condition.
type round struct {
	site       *writes.Site
	candidates []condition
	habit
	// variety counts the times that the number of entities differed from the last.
	variety, last int
}

type condition struct {
	site  *writes.Site
	value int
	// hasWaited is set once the system has done nothing in a tick in which some entities were in the condition.
	hasWaited bool
}

func isCounted(site *writes.Site) bool {
	switch site.Kind {
	case writes.Amount, writes.Length, writes.Flag, writes.State, writes.Link:
		return site.Whole && !site.Indirect && !site.Resource
	}
	return false
}

// conditionFor returns the condition that a value of a site puts its entity in.
func conditionFor(kind writes.Kind, value writes.Value) int {
	switch kind {
	case writes.Link:
		return int(kernel.OneIf(value != 0))
	case writes.State:
		if x := value.Float(); x >= 0 && x < otherCondition {
			return int(x)
		}
		return otherCondition
	}
	return int(kernel.OneIf(value.Float() > 0))
}

func (r *rounds) observe(s *step) {
	if s.Restart {
		clear(r.census)
	}
	if !s.Fresh && s.moment.Kind != panicked && s.isRegular() {
		r.checkRounds(s)
	}
	for _, c := range s.Changes {
		if isCounted(c.Site) {
			recount(r.census.at(c.ID), c)
		}
	}
}

func recount(census *[conditions]int, c *writes.Changes) {
	for i := range c.Written {
		from := conditionFor(c.Kind, c.Written[i].Old)
		to := conditionFor(c.Kind, c.Written[i].New)
		if from != to {
			census[from]--
			census[to]++
		}
	}
	for i := range c.Appeared {
		census[conditionFor(c.Kind, c.Appeared[i].New)]++
	}
	for i := range c.Vanished {
		census[conditionFor(c.Kind, c.Vanished[i].Old)]--
	}
}

func (r *rounds) checkRounds(s *step) {
	open := r.ofSystem.at(s.system)
	for _, c := range s.Changes {
		isDone := len(c.Written) > 0 || c.Kind == writes.Presence && len(c.Vanished) > 0
		if !isDone || c.Indirect || c.Resource || c.Kind == writes.Storage {
			continue
		}
		if o := r.writers.at(s, c.Site); o.site == nil {
			o.begin(s, c)
			*open = append(*open, o)
		}
	}
	*open = slices.DeleteFunc(*open, func(o *round) bool {
		r.check(s, o)
		return len(o.candidates) == 0
	})
}

// begin takes the conditions of the first entity as the candidates.
func (o *round) begin(s *step, c *writes.Changes) {
	o.site = c.Site
	for _, f := range s.allFields {
		if value, exists := s.conditionAt(f.Site, s.Subjects[firstOf(c).Subject].Before); exists {
			o.candidates = append(o.candidates, condition{site: f.Site, value: value})
		}
	}
}

func firstOf(c *writes.Changes) *writes.Write {
	if len(c.Written) > 0 {
		return &c.Written[0]
	}
	return &c.Vanished[0]
}

// conditionAt returns the condition that a site puts an entity in, before the step.
func (s *step) conditionAt(site *writes.Site, at writes.Row) (int, bool) {
	if !isCounted(site) {
		return 0, false
	}
	x, exists := s.valueAt(site, beforeStep, at)
	return conditionFor(site.Kind, writes.Number(x)), exists
}

func (r *rounds) check(s *step, o *round) {
	c := s.Of(o.site)
	done := len(c.Written) + len(c.Vanished)
	var missed *condition
	kept := o.candidates[:0]
	for _, k := range o.candidates {
		due := r.census.at(k.site.ID)[k.value]
		if done < due && (done > 0 || !k.hasWaited) && missed == nil {
			missed = new(k)
		}
		k.hasWaited = k.hasWaited || done == 0 && due > 0
		if done == 0 || done == due && k.includes(s, s.Subjects[firstOf(c).Subject].Before) {
			kept = append(kept, k)
		}
	}
	isExplained := func(k condition) bool { return r.census.at(k.site.ID)[k.value] == done }
	if missed != nil && !slices.ContainsFunc(kept, isExplained) {
		o.report(s, c, missed, done)
	}
	o.candidates = kept
	if done > 0 {
		o.keep(s, done)
		o.variety += int(kernel.OneIf(done != o.last))
		o.last = done
	}
}

func (k *condition) includes(s *step, at writes.Row) bool {
	value, exists := s.conditionAt(k.site, at)
	return exists && value == k.value
}

func (k *condition) String() string {
	switch k.site.Kind {
	case writes.Link:
		return k.site.Path + [...]string{" == none", " != none"}[k.value]
	case writes.State, writes.Flag:
		return k.site.String() + " == " + k.site.Print(float64(k.value))
	}
	return k.site.String() + [...]string{" <= 0", " > 0"}[k.value]
}

func (o *round) report(s *step, c *writes.Changes, k *condition, done int) {
	const leastVariety = 4
	score := capped(1.5+0.5*o.strength()+0.3*math.Log10(float64(o.variety)), poorLead)
	if o.variety < leastVariety || k.value == otherCondition || !s.wants(score) {
		return
	}
	e, found := s.firstPassedOver(c, k)
	if !found {
		return
	}
	f := s.findingOf(o.site, s.SpotOfSubject(e, o.site))
	f.related = s.LinksOf(e)
	f.Search = f.forEntity("has(" + o.site.Component + ")")
	// Only the counts were compared, and the system may have waited between its rounds.
	const usual = "it had done so as often as there were such entities, %s."
	if o.site.Kind == writes.Presence {
		f.Action = Remove
		f.Text = fmt.Sprintf("%s left %s with its %s, though %s. When it took that away, "+usual,
			s.actor(), f.who(), o.site.Path, k, o.habit)
	} else {
		f.Text = fmt.Sprintf("%s left %s as it was, though %s. When it changed that, "+usual,
			s.actor(), f.what(), k, o.habit)
	}
	if s.hasMovedUp(e.Handle) {
		score += 0.6
	} else {
		score += min(s.weightOfUnchanged(o.site, e), 0)
	}
	if done == 0 {
		score -= 0.4 // the system may have paused
	}
	s.report(f, missedWriteRule, score-s.excuse(f))
}

// firstPassedOver returns an entity that was in a condition, and that is not among some changes.
func (s *step) firstPassedOver(c *writes.Changes, k *condition) (writes.Subject, bool) {
	isDone := map[writes.Row]bool{}
	for _, w := range slices.Concat(c.Written, c.Vanished) {
		isDone[s.Subjects[w.Subject].Before] = true
	}
	for table := range s.Before.Tables {
		for row := range s.Before.Tables[table].Len {
			at := writes.Row{Table: int32(table), Row: int32(row)}
			if !k.includes(s, at) || isDone[at] {
				continue
			}
			if x, has := s.valueAt(c.Site, beforeStep, at); has && (x != 0 || c.Kind != writes.Presence) {
				return writes.Subject{Handle: s.Before.Storage.Entity(table, row), Before: at, After: writes.NoRow}, true
			}
		}
	}
	return writes.Subject{}, false
}
