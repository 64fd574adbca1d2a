package suspects

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const leakRule = "leak"

// leaks finds entities of a kind, or elements of a list, whose number had been steady and then rose to the end of the
// run. It names the system that makes them.
type leaks struct {
	selfContained
	sites byID[stock]
	list  []*stock
	// periodTicks is the length of a period. It doubles whenever the periods are full.
	periodTicks, ticksInPeriod int
}

// periods is how many parts of the run are kept.
const periods = 32

// stock is how many there are of a component, or of the elements in a field.
type stock struct {
	site    *writes.Site
	count   float64
	history []period
	// record is the most that there have been.
	record float64
	// made counts what each system has added.
	made map[string]float64
}

// period has the least and the greatest count in some ticks.
type period struct {
	least, most float64
	// rise is nil unless the count set a record in it.
	rise *rise
}

// rise is the first moment of a period at which a system took a count above its record.
type rise struct {
	moment past.Moment
	clock  int64
	record float64
}

func (r *leaks) observe(s *step) {
	if s.Restart {
		*r = leaks{periodTicks: 1}
	}
	for _, c := range s.Changes {
		if c.Kind == writes.Presence && !c.Resource || c.Kind == writes.Length && !c.InList {
			r.stockOf(c.Site).add(s, c)
		}
	}
	if s.endsTick && !s.Fresh {
		r.endTick()
	}
	if s.endsRun && !s.Fresh {
		r.judge(s)
	}
}

// judge reports the leaks. The components of one kind of entity leak together, so it reports only the one that has grown
// the most, and names the others as its companions.
func (r *leaks) judge(s *step) {
	var worst *Finding
	var components []string
	for _, k := range r.list {
		f := k.judge(s)
		switch {
		case f == nil:
		case s.learning:
			*s.growsWhenHealthy.at(k.site.ID) = true
		case *s.growsWhenHealthy.at(k.site.ID):
		case k.site.Kind == writes.Length:
			s.report(f, leakRule, f.Score)
		default:
			components = append(components, k.site.Component)
			if worst == nil || f.Score > worst.Score {
				worst = f
			}
		}
	}
	if worst != nil {
		worst.companions = components
		s.report(worst, leakRule, worst.Score)
	}
}

func (r *leaks) stockOf(site *writes.Site) *stock {
	k := r.sites.at(site.ID)
	if k.site == nil {
		length := 1
		if len(r.list) > 0 {
			length = len(r.list[0].history)
		}
		*k = stock{site: site, history: make([]period, length), made: map[string]float64{}}
		r.list = append(r.list, k)
	}
	return k
}

func (k *stock) add(s *step, c *writes.Changes) {
	change := 0.0
	for _, list := range [...][]writes.Write{c.Written, c.Appeared, c.Vanished} {
		for i := range list {
			change += changeOf(&list[i])
		}
	}
	k.count += change
	if change > 0 && !s.Fresh {
		k.made[s.moment.System] += change
		if now := &k.history[len(k.history)-1]; now.rise == nil && k.count > k.record {
			now.rise = &rise{s.moment, s.clock, k.record}
		}
	}
	k.record = max(k.record, k.count)
}

func (r *leaks) endTick() {
	r.ticksInPeriod++
	for _, k := range r.list {
		now := &k.history[len(k.history)-1]
		if r.ticksInPeriod == 1 {
			now.least = k.count
		}
		now.least = min(now.least, k.count)
		now.most = max(now.most, k.count)
	}
	if r.ticksInPeriod < r.periodTicks || len(r.list) == 0 {
		return
	}
	r.ticksInPeriod = 0
	if len(r.list[0].history) == periods {
		r.periodTicks *= 2
	}
	for _, k := range r.list {
		if len(k.history) == periods {
			k.halve()
		}
		k.history = append(k.history, period{least: k.count, most: k.count})
	}
}

// halve joins each two periods.
func (k *stock) halve() {
	for i := range periods / 2 {
		joined, next := k.history[2*i], k.history[2*i+1]
		joined.least = min(joined.least, next.least)
		joined.most = max(joined.most, next.most)
		joined.rise = cmp.Or(joined.rise, next.rise)
		k.history[i] = joined
	}
	k.history = k.history[:periods/2]
}

// judge returns a finding if the least count has risen through the last quarter of the run or more, to well above all
// that it had been. Before that, it must have been steady for a while: what grows from the start is meant to.
func (k *stock) judge(s *step) *Finding {
	const leastGain = 20
	history := k.history
	start := len(history) - 1
	for start > 0 && history[start-1].least <= history[start].least {
		start--
	}
	// The leak starts with the first record after the count last fell.
	start += 1 + slices.IndexFunc(history[start+1:], func(p period) bool { return p.rise != nil })
	onset := history[start].rise
	wasSteady := start >= len(history)/6
	roseForLong := len(history)-start >= len(history)/5
	stillRises := k.count > history[max(len(history)-4, 0)].most
	if onset == nil || !wasSteady || !roseForLong || !stillRises || k.count < 2*onset.record+leastGain {
		return nil
	}
	peak := onset.record
	maker := ""
	for system, made := range k.made {
		if made > k.made[maker] || made == k.made[maker] && system < maker {
			maker = system
		}
	}
	total := "count(" + k.site.Path + ")"
	f := s.findingOf(k.site, writes.Spot{Path: k.site.Path})
	f.Action = Create
	if k.site.Kind == writes.Length {
		f.Action = Write
		total = k.site.String()
		if !k.site.Resource {
			total = "sum(" + total + ")"
		}
	}
	f.Moment = onset.moment
	f.clock = onset.clock
	f.Text = fmt.Sprintf("%s rose from here to the end, to %.0f. It had been at most %.0f. In all of the run, %s added the most.",
		total, k.count, peak, nameOfSystem(past.Moment{System: maker}))
	f.Search = fmt.Sprintf("%s > %.0f", total, peak)
	f.Score = 2.2 + min(math.Log10(k.count/(peak+1)), 1.5)
	return f
}
