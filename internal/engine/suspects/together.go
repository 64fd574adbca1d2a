package suspects

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const togetherRule = "not together"

// together finds an act without another that its system had always done with it: to the same entity, or to anything
// in the same tick.
type together struct {
	selfContained
	deeds
	forEntity, inTick byID[companions] // by system
}

// companions has, for each act of a system, those that have always come with it.
type companions struct {
	always []actSet
	habits []habit
}

func (r *together) observe(s *step) {
	if s.Fresh || len(s.Changes) == 0 || s.moment.Kind == panicked {
		return
	}
	r.noteDeeds(s)
	forEntity := r.forEntity.at(s.system)
	// Most entities have the same few sets of acts, so each set is checked once.
	var seen [256]struct {
		acts    actSet
		subject int32
		count   int
	}
	var all, reported actSet
	flush := func(i int) {
		if seen[i].count > 0 {
			lonely := forEntity.check(s, &r.deeds, &seen[i].acts, seen[i].count, seen[i].subject, nil)
			reported.addAll(&lonely)
			all.addAll(&seen[i].acts)
		}
	}
	for subject := range r.acts {
		acts := &r.acts[subject]
		i := int((acts[0] + 3*acts[1] + 5*acts[2]) * kernel.Golden >> 56)
		if seen[i].acts != *acts {
			flush(i)
			seen[i].acts = *acts
			seen[i].subject = int32(subject)
			seen[i].count = 0
		}
		seen[i].count++
	}
	for i := range seen {
		flush(i)
	}
	r.inTick.at(s.system).check(s, &r.deeds, &all, 1, anySubject, &reported)
}

// anySubject stands for all subjects of a step together.
const anySubject = -1

// check learns from the acts that some subjects had. It returns those that lacked a companion, and reports the worst,
// unless it is among the skipped.
func (c *companions) check(s *step, d *deeds, acts *actSet, count int, subject int32, skipped *actSet) actSet {
	r := d.repertoires.at(s.system)
	for len(c.always) < len(r.acts) {
		c.always = append(c.always, actSet{})
		c.habits = append(c.habits, habit{})
	}
	var lonely actSet
	var worst loneAct
	for done := range acts.all {
		h := &c.habits[done]
		if h.times == 0 {
			c.always[done] = *acts
		}
		if missing := c.always[done].without(acts); !missing.isEmpty() {
			lonely.add(done)
			c.always[done] = c.always[done].within(acts)
			for left := range missing.all {
				score := 0.9*h.strength() + r.weightOf(done, left, acts, subject)
				if score > worst.score && (skipped == nil || !skipped.has(done)) {
					worst = loneAct{r.acts[done], r.acts[left], done, *h, score}
				}
			}
		}
		h.keep(s, count)
	}
	if s.wants(worst.score) {
		worst.report(s, d, subject)
	}
	return lonely
}

// weightOf says how much it means that one act came without another. Two amounts often change together by chance, and
// so does anything with what a system does all the time.
func (r *repertoire) weightOf(done, left int, acts *actSet, subject int32) float64 {
	a, b := r.acts[done], r.acts[left]
	weight := 0.0
	switch {
	case a.site == b.site:
		return -10 // another rule is about one field's own changes
	case b.verb == links || b.verb == changes && b.site.Kind != writes.Length && r.decisive.has(done):
		weight = -0.4 // it may have been written with the value that it had
	case r.decisive.has(done) && r.decisive.has(left):
		weight = 0.4
	case r.decisive.has(left):
		weight = 0.1
	default:
		weight = -0.7
	}
	if subject == anySubject {
		weight -= 0.1
	}
	if b.verb != changes && r.isAmong(acts, b.site, changes) {
		weight -= 0.4 // it was written, only in another way
	}
	if other, exists := sameEffect[b.verb]; exists && r.isAmong(acts, b.site, other) {
		weight -= 1.5
	}
	return weight
}

// sameEffect pairs the verbs that change the count of a component in the same way.
var sameEffect = map[verb]verb{adds: creates, creates: adds, takes: removes, removes: takes}

func (r *repertoire) isAmong(acts *actSet, site *writes.Site, v verb) bool {
	number := r.numbers.at(site.ID)[v]
	return number > 0 && acts.has(int(number)-1)
}

// A loneAct was done without its companion.
type loneAct struct {
	done, left act
	number     int // of done
	habit
	score float64
}

func (l *loneAct) report(s *step, d *deeds, subject int32) {
	where := "for the same entity"
	ceiling := weakLead
	if subject == writes.World {
		where = "with it"
	}
	if subject == anySubject {
		where = "in the same tick"
		ceiling = poorLead
		subject = int32(slices.IndexFunc(d.acts, func(acts actSet) bool { return acts.has(l.number) }))
	}
	f := s.findingOfAct(l.done, subject)
	if f == nil {
		return
	}
	f.Text = fmt.Sprintf("%s %s, and did not %s. It had always done that %s, %s.",
		s.actor(), l.done.doneTo(f), l.left.infinitive(), where, l.habit)
	f.pointAt(l.left)
	s.report(f, togetherRule, capped(l.score, ceiling)-s.excuse(f)/2)
}

// pointAt makes an act that is missing the finding's field, since the fault is where that is usually done.
func (f *Finding) pointAt(missing act) {
	switch missing.verb {
	case creates:
		f.Action = Create
	case removes:
		f.Action = Remove
	case adds:
		f.Action = AddComponent
	case takes:
		f.Action = RemoveComponent
	default:
		f.Action = Write
	}
	f.site = missing.site
	f.Path = missing.site.Path
}
