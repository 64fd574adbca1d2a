package suspects

import (
	"cmp"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// The scores that a suspect needs.
const (
	// A suspect below leastCause is not listed, and is not taken as the cause of a later one.
	leastCause = 2.1
	// A suspect below leastStrong is marked as weak.
	leastStrong = 2.55
	// leastSure is seldom reached by the rare branches of a healthy program.
	leastSure = 3
)

// shortList is how many suspects are usually listed. If all of those reach leastSure, every strong one is listed.
const shortList = 3

// Suspect is what one system did in one tick, and what came of it.
type Suspect struct {
	// Findings has the habits that it broke, the most surprising first.
	Findings []*Finding
	Score    float64
	// Symptoms has the later suspects that it may have caused, in order.
	Symptoms []*Suspect
}

// Rank returns the suspects, best first.
func (h *Hunt) Rank() []*Suspect {
	causes := h.fold(h.groupByMoment())
	// A system that surprises again and again, in unrelated ways, is just irregular.
	surprises := map[string]float64{}
	for _, cause := range causes {
		surprises[cause.Findings[0].Moment.System]++
	}
	for _, cause := range causes {
		cause.Score += cause.weightOfSymptoms()
		discount := 0.5 * math.Log10(surprises[cause.Findings[0].Moment.System])
		cause.Score -= min(discount, 0.9*max(cause.Score-leastCause, 0))
		if slices.ContainsFunc(cause.Symptoms, (*Suspect).isPanic) {
			cause.Score = math.Inf(1)
		}
	}
	slices.SortStableFunc(causes, func(a, b *Suspect) int { return cmp.Compare(b.Score, a.Score) })
	return causes[:countListed(causes)]
}

// countListed returns how many of the ranked suspects are worth listing.
func countListed(ranked []*Suspect) int {
	for i, s := range ranked {
		hasRoom := i < shortList || ranked[shortList-1].Score >= leastSure && !s.IsWeak()
		if s.Score < leastCause || !hasRoom {
			return i
		}
	}
	return len(ranked)
}

// IsWeak reports whether a suspect is listed only because there are few others.
func (s *Suspect) IsWeak() bool { return s.Score < leastStrong }

func (s *Suspect) isPanic() bool { return s.Findings[0].Rule == panicRule }

func (s *Suspect) isStuck() bool { return s.Findings[0].Rule == stuckRule }

// isAbout reports whether a suspect has a finding about another's entity, or a leak of its kind, and no earlier.
func (s *Suspect) isAbout(other *Finding) bool {
	return slices.ContainsFunc(s.Findings, func(f *Finding) bool {
		isSame := f.Handle == other.Handle || slices.Contains(f.companions, other.site.Component)
		return isSame && f.Moment.Seq >= other.Moment.Seq
	})
}

// IsWorthTelling reports whether a finding would be a suspect by itself.
func (f *Finding) IsWorthTelling() bool { return f.Score >= leastCause }

// groupByMoment makes one suspect of the findings of each moment, in order. A panic is one by itself.
func (h *Hunt) groupByMoment() []*Suspect {
	var findings []*Finding
	for _, found := range h.findings {
		f := *found
		f.Score += 2.5*h.ending.relevance(&f) - h.warmUp(&f)
		findings = append(findings, &f)
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int {
		panicLast := kernel.OneIf(a.Rule == panicRule) - kernel.OneIf(b.Rule == panicRule)
		return cmp.Or(cmp.Compare(a.Moment.Seq, b.Moment.Seq), int(panicLast), cmp.Compare(b.Score, a.Score))
	})
	var all []*Suspect
	for i, f := range findings {
		if i == 0 || f.Moment.Seq != findings[i-1].Moment.Seq || f.Rule == panicRule {
			all = append(all, &Suspect{Score: f.Score})
		}
		s := all[len(all)-1]
		s.Findings = append(s.Findings, f)
		if isSecondRule := s.Score == s.Findings[0].Score && f.Rule != s.Findings[0].Rule; isSecondRule {
			s.Score += 0.1 * max(f.Score, 0)
		}
	}
	return all
}

// warmUp returns a discount for a finding early in a run, while the program still does much for the first time.
func (h *Hunt) warmUp(f *Finding) float64 {
	const longest = 200
	if f.Rule == panicRule || f.Rule == notFiniteRule {
		return 0
	}
	ticks := min(float64(h.clock)/6, longest)
	return max(2.5*math.Log10(ticks/float64(f.clock)), 0)
}

// fold returns the suspects that no earlier one explains, and adds the others to the symptoms of those.
func (h *Hunt) fold(all []*Suspect) []*Suspect {
	var causes []*Suspect
	for _, s := range all {
		if s.Score < leastCause || s.isStuck() {
			continue
		}
		i := slices.IndexFunc(causes, func(cause *Suspect) bool { return cause.explains(s) })
		if s.isPanic() {
			i = h.causeOfPanic(causes)
		}
		if i >= 0 {
			causes[i].Symptoms = append(causes[i].Symptoms, s)
		} else {
			causes = append(causes, s)
		}
	}
	// An entity gets stuck because of what comes after the start of its stay, so these are folded last.
	for _, s := range all {
		if s.Score < leastCause || !s.isStuck() {
			continue
		}
		i := slices.IndexFunc(causes, func(cause *Suspect) bool { return cause.isAbout(s.Findings[0]) })
		if i < 0 {
			causes = append(causes, s)
		} else {
			causes[i].Score = max(causes[i].Score, s.Score)
		}
	}
	return causes
}

// causeOfPanic returns the index of the suspect that most surely leads to the panic, or -1.
func (h *Hunt) causeOfPanic(causes []*Suspect) int {
	best, bestRelevance := -1, 0.55
	for i, cause := range causes {
		for _, s := range append([]*Suspect{cause}, cause.Symptoms...) {
			if relevance := h.ending.relevance(s.Findings[0]); relevance > bestRelevance {
				best = i
				bestRelevance = relevance
			}
		}
	}
	return best
}

// weightOfSymptoms is what a suspect gains from its symptoms.
func (s *Suspect) weightOfSymptoms() float64 {
	best := s.Score
	for _, symptom := range s.Symptoms {
		best = max(best, symptom.Score)
	}
	return 0.7*(best-s.Score) + 0.1*math.Log2(1+float64(len(s.Symptoms)))
}

func (s *Suspect) explains(later *Suspect) bool {
	return s.leadsTo(later) || slices.ContainsFunc(s.Symptoms, func(symptom *Suspect) bool { return symptom.leadsTo(later) })
}

func (s *Suspect) leadsTo(later *Suspect) bool {
	const compared = 2
	for _, a := range s.Findings[:min(len(s.Findings), compared)] {
		for _, b := range later.Findings[:min(len(later.Findings), compared)] {
			// A weak lead must not hide a strong one. The looser their tie, the sooner both are listed.
			lead := later.Score - s.Score
			if lead < 1.5 && a.flowsInto(b) || lead < 0.4 && a.leadsTo(b) {
				return true
			}
		}
	}
	return false
}

// hasMade reports whether a number is among those that were new with a finding.
func (f *Finding) hasMade(x float64) bool {
	return x != 0 && x != f.record && (x-f.record)*(f.value-x) >= 0
}

// soon is for how many ticks a finding may have an effect on what is near it.
const soon = 10

// flowsInto reports whether a later finding is about the same element of a list, or about a number that came from this one.
func (f *Finding) flowsInto(later *Finding) bool {
	const common = 10 // numbers up to this are often equal by chance
	ticks := later.clock - f.clock
	switch {
	case f.Moment.Run != later.Moment.Run:
		return false
	case f.site == later.site && f.Handle == later.Handle && f.Path == later.Path && f.site.InList:
		return true
	case !f.hasValue || !later.hasValue:
		return false
	case math.IsNaN(f.value) && math.IsNaN(later.value), f.Handle != 0 && f.Handle == later.Handle && f.value == later.value:
		return true
	case ticks <= 1 && f.hasMade(later.value):
		return true // one of its new values has been passed on
	}
	// Its value has been added to something.
	return ticks <= 3*soon && math.Abs(f.value) > common && math.Abs(later.change) == math.Abs(f.value)
}

// leadsTo reports whether a later finding is near enough to this one to be its effect.
func (f *Finding) leadsTo(later *Finding) bool {
	ticks := later.clock - f.clock
	isSameEntity := f.Handle != 0 && f.Handle == later.Handle
	isLinked := later.Handle != 0 && slices.Contains(f.related, later.Handle) ||
		f.Handle != 0 && slices.Contains(later.related, f.Handle)
	switch {
	case f.Moment.Run != later.Moment.Run:
		return false
	case later.Rule == leakRule:
		return f.site.Component == later.site.Component || slices.Contains(later.companions, f.site.Component)
	case f.site == later.site && f.Moment.System == later.Moment.System && f.Score >= later.Score:
		return true
	case isSameEntity || isLinked:
		return ticks <= soon || f.site == later.site && isLinked
	}
	return f.site == later.site && ticks <= soon
}
