package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const guardRule = "unusual decision"

// guards finds a decision about an entity that is unlike all those for which its system had made it, such as the
// removal of one that is healthy.
type guards struct {
	readsDeeds
	systems byID[systemGuards]
	// fields and values are scratch: what one entity had before the step.
	fields []writes.Field
	values []float64
}

// systemGuards has a guard for each act of a system.
type systemGuards struct {
	acts byID[guard]
	// isSampled is set once a step has had more than maxGuarded decisions.
	isSampled bool
}

// maxGuarded is how many decisions of one step are looked at. Each reads all fields of an entity.
const maxGuarded = 64

// guard has, for each site, where its values have been before an act.
type guard = byID[extent]

func (r *guards) observe(s *step) {
	if s.Fresh || s.moment.Kind == panicked {
		return
	}
	repertoire := s.repertoires.at(s.system)
	if repertoire.fateful.isEmpty() {
		return
	}
	own := r.systems.at(s.system)
	looked := 0
	for subject := int32(1); int(subject) < len(s.acts); subject++ {
		decisions := s.acts[subject].within(&repertoire.fateful)
		e := &s.Subjects[subject]
		if decisions.isEmpty() || e.Created() {
			continue
		}
		if looked == maxGuarded {
			own.isSampled = true
			return
		}
		looked++
		r.read(s, e.Before)
		for number := range decisions.all {
			r.check(s, own.acts.at(number), repertoire.acts[number], subject)
		}
	}
}

// read fills fields and values from a row before the step.
func (r *guards) read(s *step, at writes.Row) {
	all := s.Fields(r.fields[:0], &s.Before.Tables[at.Table].Mask)
	r.fields = all[:0]
	r.values = r.values[:0]
	for _, field := range all {
		if x, exists := s.FieldBefore(field, at); exists {
			r.fields = append(r.fields, field)
			r.values = append(r.values, x)
		}
	}
}

func (r *guards) check(s *step, g *guard, a act, subject int32) {
	for i, field := range r.fields {
		if field.Site == a.site {
			continue
		}
		x := r.values[i]
		known := g.at(field.ID)
		if known.times > 0 && x > known.limit(low) && x < known.limit(high) {
			known.keep(s, 1)
			continue
		}
		value := newSpread()
		value.add(x, 0)
		if b := known.widen(s, &value, 4*field.Rounding()*math.Abs(x)); b != nil {
			r.report(s, a, subject, field, x, b)
		}
	}
}

func (r *guards) report(s *step, a act, subject int32, field writes.Field, x float64, b *breach) {
	ceiling := poorLead
	if a.verb == removes {
		ceiling = fairLead
	}
	score := capped(b.pastWall(field.Whole)-0.3, ceiling)
	if !s.wants(score) {
		return
	}
	// The habit may be chance. It is real if many entities have been beyond the bound, and the system chose none.
	chances := float64(b.was.times) * s.shareOfTime(field.Site, x, b)
	score = min(score, -0.5*chances*math.Log10(1-min(s.shareBeyond(a, field, b), 0.9)))
	if !s.wants(score) {
		return
	}
	f := s.findingOfAct(a, subject)
	if f == nil {
		return
	}
	name, show := describeField(field.Site, x, b.was.limit(b.side))
	f.Text = fmt.Sprintf("%s %s while %s was %s. Before that act, it had been %s, %s.",
		s.actor(), a.doneTo(f), name, show(x), b.was.usual(show), b.was.habit)
	f.Text += sampleNote(r.systems.at(s.system).isSampled)
	s.report(f, guardRule, score)
}

// shareOfTime returns for how much of an extent's life the field has had values beyond it.
func (s *step) shareOfTime(site *writes.Site, x float64, b *breach) float64 {
	var since int64
	ofField := &s.extents.at(site.ID).bounds[b.side]
	if isState(site) {
		since = s.states.at(site.ID).seen[writes.Number(x)]
	} else if ofField.recentMove >= ofField.value-b.was.bounds[b.side].value {
		since = ofField.movedAt
	}
	return float64(s.clock-max(since, b.was.since)) / float64(s.clock-b.was.since)
}

// shareBeyond estimates how many of the entities that an act could be done to are beyond a bound.
func (s *step) shareBeyond(a act, field writes.Field, b *breach) float64 {
	const maxSamples = 2000
	var values []float64
	needed := s.ComponentOf(a.site)
	stride := s.Before.Entities/maxSamples + 1
	for table := range s.Before.Tables {
		t := &s.Before.Tables[table]
		if needed == nil || !needed.In(&t.Mask) && a.verb != adds {
			continue
		}
		for row := 0; row < t.Len; row += stride {
			if x, exists := s.FieldBefore(field, writes.Row{Table: int32(table), Row: int32(row)}); exists {
				values = append(values, x)
			}
		}
	}
	values = append(values, b.was.limit(b.side))
	return b.share(len(values), func(i int) float64 { return values[i] })
}
