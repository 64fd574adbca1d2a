package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const outcomeRule = "left behind"

// outcomes finds a field that is left as it was, where a decision about an entity had always brought it to one value,
// such as a timer that is not reset with its state. It compares with the decisions of the same system, and with those
// of all.
//
// A field may have had that value by chance. So the evidence is only the times at which it had to be changed.
type outcomes struct {
	selfContained
	ofSystem byWriter[decisions]
	ofAll    byID[decisions]
}

// decisions has the outcomes of each condition that a write to one site can put an entity in.
type decisions struct {
	byCondition [conditions]struct {
		outcomes []outcome
		isKnown  bool
	}
	// isSampled is set once a step has had more than maxDecided writes.
	isSampled bool
}

// An outcome is the value that a field has always had after a decision.
type outcome struct {
	site  *writes.Site
	value float64
	// enforced counts the times at which it had another value before.
	enforced habit
}

// maxDecided is how many writes to one field in a step are looked at.
const maxDecided = 32

func (r *outcomes) observe(s *step) {
	if s.Fresh || s.moment.Kind == panicked {
		return
	}
	for _, c := range s.Changes {
		if !isState(c.Site) && c.Kind != writes.Link || c.Indirect || c.Resource {
			continue
		}
		lists := [...][]writes.Write{c.Written, nil}
		if c.Kind == writes.Presence {
			lists = [...][]writes.Write{c.Appeared, c.Vanished}
		}
		own := r.ofSystem.at(s, c.Site)
		all := r.ofAll.at(c.ID)
		for _, list := range lists {
			for i := range list[:min(len(list), maxDecided)] {
				own.check(s, c.Site, &list[i], "It")
				all.check(s, c.Site, &list[i], "All systems")
			}
			if len(list) > maxDecided {
				own.isSampled = true
				all.isSampled = true
			}
		}
	}
}

func (d *decisions) check(s *step, site *writes.Site, w *writes.Write, keeper string) {
	e := &s.Subjects[w.Subject]
	condition := conditionFor(site.Kind, w.New)
	if e.Created() || e.Removed() || condition == otherCondition {
		return
	}
	known := &d.byCondition[condition]
	if !known.isKnown {
		known.isKnown = true
		known.outcomes = s.valuesAfter(e, site)
	}
	kept := known.outcomes[:0]
	for _, o := range known.outcomes {
		is, exists := s.valueAt(o.site, afterStep, e.After)
		was, existed := is, exists
		if exists && sizeOf(s.Of(o.site)) > 0 {
			was, existed = s.valueAt(o.site, beforeStep, e.Before)
		}
		isLeft := existed && was == is
		switch {
		case !exists:
		case is != o.value:
			o.report(s, site, w, is, isLeft, keeper, d.isSampled)
			continue
		case existed && !isLeft:
			o.enforced.keep(s, 1)
		}
		kept = append(kept, o)
	}
	known.outcomes = kept
}

// valuesAfter returns all fields of an entity but one.
func (s *step) valuesAfter(e *writes.Subject, except *writes.Site) []outcome {
	var list []outcome
	for _, f := range s.allFields {
		if x, exists := s.FieldAfter(f, e.After); exists && !f.Resource && f.Site != except {
			list = append(list, outcome{site: f.Site, value: x})
		}
	}
	return list
}

func (o *outcome) report(s *step, site *writes.Site, w *writes.Write, is float64, isLeft bool, keeper string, isSampled bool) {
	const leastTicks = 3
	score := capped(1.7+0.6*o.enforced.strength(), fairLead)
	if !isLeft || o.site.Kind == writes.Presence {
		score -= 0.4 // the system may have chosen something else
	}
	if o.enforced.ticks < leastTicks || math.IsNaN(is) || !s.wants(score) {
		return
	}
	f := s.findingAt(site, *w)
	f.Search = s.searchFor(f, site, *w)
	name, show := describeField(o.site, is, o.value)
	f.Text = fmt.Sprintf("%s %s, and left %s at %s. %s had always made that %s then, which took a change %s.",
		s.actor(), decisionOf(site, w.New).doneTo(f), name, show(is), keeper, show(o.value), o.enforced)
	f.Text += sampleNote(isSampled)
	f.pointAt(act{site: o.site})
	s.report(f, outcomeRule, score-s.excuse(f)/2)
}

func decisionOf(site *writes.Site, value writes.Value) act {
	a := act{site: site, verb: sets, to: value}
	switch {
	case site.Kind == writes.Presence && value == 0:
		a.verb = takes
	case site.Kind == writes.Presence:
		a.verb = adds
	case site.Kind == writes.Link && value == 0:
		a.verb = unlinks
	case site.Kind == writes.Link:
		a.verb = links
	}
	return a
}

// describeField returns the name of a field in a sentence, and how to print some of its values. A link reads as
// whether it is set.
func describeField(site *writes.Site, values ...float64) (string, func(float64) string) {
	if site.Kind == writes.Link {
		return "(" + site.Path + " != none)", func(x float64) string { return fmt.Sprint(x != 0) }
	}
	return site.String(), site.Printer(values...)
}
